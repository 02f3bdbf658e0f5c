rules:
  # `uses: $/` is too new for actionlint and act, which check and run these workflows.
  self-repository:
    disable: true
