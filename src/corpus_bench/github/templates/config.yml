# The release that scores this project. It changes only when you change this line.
release: %RELEASE%
source: %SOURCE%

# To add scenarios of your own, run `corpus-bench new ID`.
scenarios: [bundled]

subjects:
  - none
  # - name: mine
  #   observer: ./my-checker
