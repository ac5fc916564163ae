# Tests on Linux, Windows and macOS. For a tag such as v0.2.0, it also publishes a release archive for each of them.
name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: cargo test --workspace --locked

  archive:
    if: startsWith(github.ref, 'refs/tags/')
    needs: test
    strategy:
      matrix:
        # A Linux program needs a glibc that is at least as new as the one that it was built with.
        os: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: .ci/archive
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            target/archive/*.tar.gz
            target/archive/*.zip
          if-no-files-found: error

  publish:
    needs: archive
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
          merge-multiple: true
      - name: Give each archive the engines of all three
        run: |
          mkdir engines published
          for archive in built/*.tar.gz; do tar -xzf "$archive"; done
          7z x built/*.zip
          for folder in runewheel-*; do cp "$folder"/engines/* engines; done
          for folder in runewheel-*; do
            cp engines/* "$folder/engines"
            case $folder in
              *-windows-*) zip -qr "published/$folder.zip" "$folder" ;;
              *) tar -czf "published/$folder.tar.gz" "$folder" ;;
            esac
          done
      - run: gh release create "$GITHUB_REF_NAME" published/* --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md in an archive."
        env:
          GH_TOKEN: ${{ github.token }}
