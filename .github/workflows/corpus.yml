# Checks the board with a job for each subject. The last job joins their reports and comments.
# A pull request plays only the cells that it can have moved; every other event plays them all.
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
          fetch-depth: 2
          persist-credentials: false
      # A subject with no file is not overlooked: with a base, every job's check fails on it.
      # With no name, one job checks for all: it applies the gate, or says why no list could be made.
      - id: list
        run: |
          if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            make .venv/installed
            names=$(.venv/bin/corpus-bench check --base 'HEAD^1' --exact --changed --list) || names=
          else
            names=$(basename -s .json results/*.json)
          fi
          python3 -I -c 'import json, sys
          print("names=" + json.dumps(sys.argv[1].split() or [""]))' "$names" >>"$GITHUB_OUTPUT"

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
      - id: cache
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: .corpus-bench/cache
          key: corpus-${{ matrix.subject }}-${{ runner.arch }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-${{ matrix.subject }}-${{ runner.arch }}-
      - id: bench
        uses: ./
        with:
          subjects: ${{ matrix.subject }}
          changed-only: ${{ github.event_name == 'pull_request' }}
          cache: .corpus-bench/cache
          comment: false
      # Only main saves, so nothing that a pull request builds is run by another.
      - if: ${{ !cancelled() && github.event_name == 'push' && steps.bench.outputs.cache-changed == 'true' }}
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: .corpus-bench/cache
          key: ${{ steps.cache.outputs.cache-primary-key }}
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
