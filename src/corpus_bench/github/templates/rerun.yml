name: %NAME% rerun

on:
  workflow_dispatch:
    inputs:
      tag:
        description: The tag, or any git ref, to reproduce
        required: true
  release:
    types: [published]
  # A release that a workflow makes with its own token starts no other workflow. That one can call
  # this one; if it doesn't, the weekly run finds the latest release.
  workflow_call:
    inputs:
      tag:
        type: string
        required: true
  schedule:
    - cron: 43 4 * * 1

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
      - id: latest
        if: ${{ github.event_name == 'schedule' && !inputs.tag }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_ENTERPRISE_TOKEN: ${{ github.token }}
        run: |
          tag=$(gh api "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/releases" \
            --jq 'map(select(.draft or .prerelease | not))[0].tag_name // ""')
          echo "tag=$tag" >>"$GITHUB_OUTPUT"
      - id: bench
        if: ${{ steps.latest.outcome == 'skipped' || steps.latest.outputs.tag }}
        uses: %ACTION% # zizmor: ignore[unpinned-uses] the tag's `release` pins the scores
        with:
          mode: rerun
          config: %CONFIG%
          tag: ${{ inputs.tag || steps.latest.outputs.tag }}
      # Enterprise Server cannot run this step.
      - if: ${{ !cancelled() && steps.bench.outputs.results && !endsWith(github.api_url, '/api/v3') }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: corpus-bench-rerun
          path: ${{ steps.bench.outputs.results }}
          include-hidden-files: true
