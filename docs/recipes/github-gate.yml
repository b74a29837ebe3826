# Copy to .github/workflows/benchgrind.yml. A pull request, from a fork too, runs with a read-only token and no secrets.
name: benchgrind
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read
env:
  BENCHGRIND_SOURCE: https://example.org/benchgrind-0.1.0.tar.gz # the address of the release that you use

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
      - name: Install benchgrind
        run: |
          cd "$(mktemp -d)"
          curl -fsSL "$BENCHGRIND_SOURCE" | tar -xz --strip-components 1
          sudo scripts/install-deps
          ./configure
          sudo make -j"$(nproc)" install
      - run: benchgrind gate -o "markdown:$GITHUB_STEP_SUMMARY" -o "$RUNNER_TEMP/gate.json"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: benchgrind
          path: ${{ runner.temp }}/gate.json

  # Optional: it saves later gates from measuring their base, and lets them report drift.
  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
      - name: Install benchgrind
        run: |
          cd "$(mktemp -d)"
          curl -fsSL "$BENCHGRIND_SOURCE" | tar -xz --strip-components 1
          sudo scripts/install-deps
          ./configure
          sudo make -j"$(nproc)" install
      - run: benchgrind record --push
