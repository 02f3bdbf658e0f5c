# Plays one run on four machines, joins the shards, and holds the whole against the committed results.
name: shards

on:
  workflow_dispatch:

permissions: {}

jobs:
  play:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    strategy:
      matrix:
        shard: [1/4, 2/4, 3/4, 4/4]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # `run` alone would play the config's default_subjects.
      - id: list
        run: echo "names=$(basename -s .json results/*.json | paste -sd,)" >>"$GITHUB_OUTPUT"
      - id: bench
        uses: ./
        with:
          mode: run
          shard: ${{ matrix.shard }}
          subjects: ${{ steps.list.outputs.names }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: shard-${{ strategy.job-index }}
          path: ${{ steps.bench.outputs.results }}
          include-hidden-files: true
          overwrite: true

  merge:
    needs: play
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: |
          make .venv/installed
          .venv/bin/corpus-bench merge shards/*.json --out merged/all.json
          .venv/bin/corpus-bench diff results merged/all.json --format markdown --exit-code >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: results
          path: merged
          overwrite: true
