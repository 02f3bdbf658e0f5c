# Pushing vX.Y.Z publishes it, if it is the version and reproduces. Only then does v1 move, to a
# commit whose action.yml names the release's image. Every job is safe to run again.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

env:
  REGISTRY: ${{ vars.IMAGE_REGISTRY || 'ghcr.io' }}

jobs:
  version:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      image: ${{ steps.name.outputs.image }}
      # One for each processor that the image serves.
      runners: ${{ vars.IMAGE_RUNNERS || '["ubuntu-24.04", "ubuntu-24.04-arm"]' }}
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
      # A runner pulls an Action's image with no login, so a private repository's v1 has none.
      - id: name
        if: ${{ !github.event.repository.private }}
        run: echo "image=$REGISTRY/${GITHUB_REPOSITORY,,}" >>"$GITHUB_OUTPUT"

  reproduce:
    needs: version
    permissions:
      contents: read
    uses: ./.github/workflows/rerun-at-tag.yml
    with:
      tag: ${{ github.ref_name }}

  build:
    needs: [version, reproduce]
    if: ${{ needs.version.outputs.image }}
    strategy:
      matrix:
        runner: ${{ fromJSON(needs.version.outputs.runners) }}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      PART: ${{ needs.version.outputs.image }}:${{ github.ref_name }}-${{ matrix.runner }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - env:
          # An image with provenance of its own is an index, and cannot be a part of another.
          BUILDX_NO_DEFAULT_ATTESTATIONS: "1"
        run: |
          docker build --tag "$PART" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
      - env:
          TOKEN: ${{ github.token }}
        run: |
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$PART"

  image:
    needs: [version, build]
    runs-on: ubuntu-latest
    permissions:
      attestations: write
      id-token: write
      packages: write
    outputs:
      pinned: ${{ needs.version.outputs.image }}@${{ steps.join.outputs.digest }}
    steps:
      - id: join
        env:
          IMAGE: ${{ needs.version.outputs.image }}:${{ github.ref_name }}
          RUNNERS: ${{ join(fromJSON(needs.version.outputs.runners), ' ') }}
          TOKEN: ${{ github.token }}
        run: |
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          parts=()
          for runner in $RUNNERS; do parts+=("$IMAGE-$runner"); done
          # Unlike Docker's other commands, these must be told that loopback needs no TLS.
          case $REGISTRY in localhost:*) insecure=true ;; *) insecure=false ;; esac
          docker manifest create --insecure=$insecure "$IMAGE" "${parts[@]}"
          docker manifest push --insecure=$insecure --purge "$IMAGE" >pushed
          digest=$(grep -Ex 'sha256:[0-9a-f]{64}' pushed)
          echo "digest=$digest" >>"$GITHUB_OUTPUT"
      - uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-name: ${{ needs.version.outputs.image }}
          subject-digest: ${{ steps.join.outputs.digest }}
          push-to-registry: true
          create-storage-record: false

  publish:
    needs: [version, reproduce, build, image]
    if: >-
      !cancelled() && needs.reproduce.result == 'success'
      && (needs.image.result == 'success' || !needs.version.outputs.image)
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      IMAGE: ${{ needs.image.outputs.pinned }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: rerun
          path: rerun
      # This job never logs in, so it pulls as a user's runner will.
      - if: ${{ env.IMAGE }}
        run: |
          if ! docker pull --quiet "$IMAGE"; then
            echo "::error::$IMAGE cannot be pulled with no login. Make the package public, and run this job again."
            exit 1
          fi
          test "$(docker run --rm "$IMAGE" --version)" = "corpus-bench ${GITHUB_REF_NAME#v}"
      - run: make .venv/installed
      - env:
          GITHUB_TOKEN: ${{ github.token }}
        run: .venv/bin/python scripts/release.py "$GITHUB_REF_NAME" rerun --image "$IMAGE"
