# Checks the board with a job for each subject. The last job joins their reports and comments.
name: corpus

on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  subjects:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # A subject with no file is not overlooked: with a base, every job's check fails on it.
      - id: list
        run: |
          cd results
          python3 -I -c 'import glob, json
          print("names=" + json.dumps(sorted(name[:-5] for name in glob.glob("*.json"))))' >>"$GITHUB_OUTPUT"

  check:
    needs: subjects
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        subject: ${{ fromJSON(needs.subjects.outputs.names) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - id: bench
        uses: ./
        with:
          subjects: ${{ matrix.subject }}
          comment: false
      - if: ${{ !cancelled() && steps.bench.outputs.report }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: report-${{ matrix.subject }}
          path: ${{ steps.bench.outputs.report }}
          include-hidden-files: true
          overwrite: true

  # The one check to require. It runs after a cancellation too, since a skipped job counts as passed.
  verdict:
    needs: check
    if: ${{ always() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - if: ${{ needs.check.result == 'cancelled' || needs.check.result == 'skipped' }}
        run: exit 1
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: report-*
          path: reports
      - id: bench
        uses: ./
        with:
          mode: comment
          report: reports
          # A fork's comment comes from fork-comment.yml.
          comment: ${{ !github.event.pull_request || github.event.pull_request.head.repo.full_name == github.repository }}
      - if: ${{ needs.check.result != 'success' || steps.bench.outputs.verdict != 'pass' }}
        run: exit 1
