name: corpus-bench rerun

on:
  workflow_dispatch:
    inputs:
      tag:
        description: The tag, or any git ref, to reproduce
        required: true
  release:
    types: [published]

permissions: {}

jobs:
  rerun:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: bench
        uses: org/corpus-bench@v1 # zizmor: ignore[unpinned-uses] the tag's `release` pins the scores
        with:
          mode: rerun
          config: corpus-bench.yml
          tag: ${{ inputs.tag }}
      - if: ${{ !cancelled() && steps.bench.outputs.results }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: corpus-bench-rerun
          path: ${{ steps.bench.outputs.results }}
          include-hidden-files: true
