# Pushing vX.Y.Z publishes it, if it is the version and reproduces. Only then does vX move.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release

jobs:
  version:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: match
        run: |
          version=$(sed -n 's/^version: *\([0-9.]*\).*/\1/p' corpus-bench.yml)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error file=corpus-bench.yml::The tag is $GITHUB_REF_NAME, and the version is $version."
            exit 1
          fi

  reproduce:
    needs: version
    permissions:
      contents: read
    uses: ./.github/workflows/rerun-at-tag.yml
    with:
      tag: ${{ github.ref_name }}

  publish:
    needs: reproduce
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: rerun
          path: rerun
      - id: publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tag=$GITHUB_REF_NAME major=${GITHUB_REF_NAME%%.*}
          commit=$(git rev-parse "refs/tags/$tag^{commit}")
          # A tag can be moved while the rerun plays.
          grep -q "^  \"commit\": \"$commit\"" rerun/receipt.json
          grep -q '^  "verdict": "pass"' rerun/receipt.json

          if gh release view "$tag" >/dev/null 2>&1; then
            gh release upload "$tag" --clobber rerun/*
          else
            gh release create "$tag" --verify-tag --generate-notes rerun/*
          fi

          # A fix to an older minor must not pull the major tag back.
          newest=$(git tag --list --sort=-version:refname | grep -Exm1 "$major\.[0-9]+\.[0-9]+")
          if [ "$newest" != "$tag" ]; then
            echo "$major stays where it is, because $newest is newer."
          elif git rev-parse --verify --quiet "refs/tags/$major" >/dev/null; then
            gh api --method PATCH "repos/$GH_REPO/git/refs/tags/$major" -f sha="$commit" -F force=true
          else
            gh api --method POST "repos/$GH_REPO/git/refs" -f ref="refs/tags/$major" -f sha="$commit"
          fi
