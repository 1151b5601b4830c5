name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
          cache: npm
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95.0 --profile default && rustup default 1.95.0
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cargo/registry
            .tools
            target
          key: rust-${{ runner.os }}-${{ hashFiles('Cargo.lock', 'python/Cargo.lock', 'python/tests/requirements.txt') }}
      - run: .ci/run
      - run: npm pack --ignore-scripts
      - uses: actions/upload-artifact@v7
        with:
          name: package
          path: beliefcover-*.tgz

  # One abi3 wheel for each platform serves every Python from 3.10 on.
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: 1.95.0
          manylinux: auto
          args: --release --manifest-path python/Cargo.toml --out wheels
      - name: Run the README's example on the wheel
        run: |
          python -m pip install wheels/*.whl pandas pytest
          python -m pytest python/tests/test_docs.py -k README
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.os }}
          path: wheels/*.whl

  publish:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: test
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v8
        with:
          name: package
      # Embed code points to a version's own folder, so the branch `pinned` keeps every one that was ever published.
      - name: Add this version to the earlier ones
        run: |
          if git rev-parse --verify --quiet origin/pinned; then
            git worktree add site pinned
          else
            git worktree add --orphan -b pinned site
          fi
          tar -xzf beliefcover-*.tgz
          node package/cli/main.js site site
          cd site
          git add v[0-9]*
          if ! git diff --cached --quiet; then
            git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" commit -m "Keep a version"
            git push origin pinned
          fi
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5
