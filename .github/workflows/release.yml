# On a tag such as v0.2.0: build for each system, try each result there, and publish everything.
#
# There are no secrets. crates.io, PyPI and npm must each trust this workflow and its environment
# "release". crates.io and npm allow that only for a package that exists, so its first version is
# published by hand.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run: { shell: bash }
jobs:
  build:
    strategy:
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.10" }
      - run: rustup update stable
      - run: scripts/dist
      - run: scripts/try-dist
      - uses: actions/upload-artifact@v4
        with: { name: "dist-${{ matrix.system }}", path: dist/boxnest-* }

  browser:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: scripts/debian-packages clang llvm wasi-libc
      - run: scripts/site && cargo build --locked
      - run: source scripts/python-env test && BOXNEST_SITE=dist/site pytest tests/test_javascript.py tests/test_site.py
      # npm takes a package from a workflow only if it names that workflow's repository.
      - run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
        working-directory: js
      - run: npm pack --pack-destination ../dist
        working-directory: js
      - uses: actions/upload-artifact@v4
        with: { name: dist-npm, path: dist/*.tgz }
      - uses: actions/upload-pages-artifact@v3
        with: { path: dist/site }

  publish:
    needs: [build, browser]
    runs-on: ubuntu-24.04
    environment: release
    permissions: { contents: write, pages: write, id-token: write }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with: { pattern: dist-*, merge-multiple: true, path: dist }
      # Trusted publishing needs npm 11.5.1 or later, which this Node has.
      - uses: actions/setup-node@v5
        with: { node-version: "24" }
      - run: rustup update stable

      # All that can fail or be taken back comes before the registries, which keep a version for good.
      - name: The tag is the version of each package
        run: |
          test "v$(cargo pkgid -p boxnest-cli | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
          test "v$(node --print "require('./js/package.json').version")" = "$GITHUB_REF_NAME"
      - name: Rehearse
        run: |
          cargo publish --dry-run --locked -p boxnest -p boxnest-io -p boxnest-cli
          pipx run maturin sdist --out dist/python
          cp dist/*.whl dist/python
          pipx run twine check dist/python/*
          npm publish --dry-run ./dist/*.tgz
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/boxnest-*
        env: { GH_TOKEN: "${{ github.token }}" }
      - uses: actions/deploy-pages@v4
      - uses: rust-lang/crates-io-auth-action@v1
        id: crates

      - run: cargo publish --locked --no-verify -p boxnest -p boxnest-io -p boxnest-cli
        env: { CARGO_REGISTRY_TOKEN: "${{ steps.crates.outputs.token }}" }
      - uses: pypa/gh-action-pypi-publish@release/v1
        with: { packages-dir: dist/python }
      - run: npm publish ./dist/*.tgz
      - run: gh release edit "$GITHUB_REF_NAME" --draft=false
        env: { GH_TOKEN: "${{ github.token }}" }
