name: corpus-bench

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - id: bench
        uses: org/corpus-bench@v1 # zizmor: ignore[unpinned-uses] the config's `release` pins the scores
        with:
          config: corpus-bench.yml
          fail-on-regression: false
      # For the comment on a fork's pull request, whose own token cannot write.
      - if: ${{ !cancelled() && steps.bench.outputs.report }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: corpus-bench-report
          path: ${{ steps.bench.outputs.report }}
          include-hidden-files: true
