# A tag vVERSION publishes the portable archives, their sources, the installer and the checksums.
name: release
on:
  push:
    tags: ['v*']
permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # arm64 is published only if it passes the same check, and does not hold up the release.
    continue-on-error: ${{ endsWith(matrix.runner, '-arm') }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build on Debian 12
        run: |
          docker run --rm -v "$PWD:/source" -w /source -e "RELEASE_REPOSITORY=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" debian:12 \
            sh -ec 'scripts/install-deps; apt-get install -qq curl; scripts/make-package --portable'
      - name: Try it in clean roots
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq debootstrap debian-archive-keyring
          sudo scripts/check/portable "build/benchgrind-${GITHUB_REF_NAME#v}-linux-$(uname -m).tar.xz" bookworm trixie
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: build/benchgrind-*.tar*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          packaging/portable/finish-release release
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes 'See CHANGELOG.md.' release/*
