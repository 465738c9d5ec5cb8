# On a tag such as v0.2.0: build for each system, try each result there, and publish everything.
# The environment "release" needs the secrets CARGO_REGISTRY_TOKEN, PYPI_TOKEN and NPM_TOKEN.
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
        system: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.10" }
      - run: rustup update stable
      - run: scripts/dist
      - run: scripts/try-dist
      - uses: actions/upload-artifact@v4
        with: { name: "dist-${{ matrix.system }}", path: dist/boxnest-* }

  browser:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: scripts/debian-packages clang llvm wasi-libc
      - run: scripts/site && cargo build --locked
      - run: source scripts/python-env test && BOXNEST_SITE=dist/site pytest tests/test_javascript.py tests/test_site.py
      - run: cd js && npm pack --pack-destination ../dist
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
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { pattern: dist-*, merge-multiple: true, path: dist }
      - run: rustup update stable
      - run: cargo publish --locked -p boxnest -p boxnest-io -p boxnest-cli
        env: { CARGO_REGISTRY_TOKEN: "${{ secrets.CARGO_REGISTRY_TOKEN }}" }
      - run: pipx run maturin sdist --out sdist && pipx run twine upload dist/*.whl sdist/*
        env: { TWINE_USERNAME: __token__, TWINE_PASSWORD: "${{ secrets.PYPI_TOKEN }}" }
      - name: Publish to npm
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish ./dist/*.tgz
        env: { NPM_TOKEN: "${{ secrets.NPM_TOKEN }}" }
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*
        env: { GH_TOKEN: "${{ github.token }}" }
      - uses: actions/deploy-pages@v4
