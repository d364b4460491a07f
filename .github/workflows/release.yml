name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install --profile minimal "$RUSTUP_TOOLCHAIN"
      - run: python scripts/release.py --unsigned
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*.zip

  publish:
    needs: build
    runs-on: ubuntu-24.04
    # Each release adds to the registry that the last one left.
    concurrency: publish
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Sign
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
          GPG_FINGERPRINT: ${{ vars.GPG_FINGERPRINT }}
        run: |
          gpg --batch --import <<<"$GPG_PRIVATE_KEY"
          scripts/release.py --no-build --key "$GPG_FINGERPRINT"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        # The pattern matches nothing, and fails, if the tag is not the version in Cargo.toml.
        run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*_"${GITHUB_REF_NAME#v}"_*
      - name: Fetch the registry
        if: vars.REGISTRY_REPOSITORY
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.REGISTRY_REPOSITORY }}
          ssh-key: ${{ secrets.REGISTRY_DEPLOY_KEY }}
          path: registry
      - name: Publish to the registry
        if: vars.REGISTRY_REPOSITORY
        env:
          GPG_FINGERPRINT: ${{ vars.GPG_FINGERPRINT }}
          NAMESPACE: ${{ vars.REGISTRY_NAMESPACE }}
        run: |
          scripts/release.py --no-build --key "$GPG_FINGERPRINT" --registry registry --namespace "$NAMESPACE"
          cd registry
          git add --all --force
          git -c user.name=release -c user.email=release@localhost commit -m "Release guard $GITHUB_REF_NAME"
          git push
