# Gates each pull request, and stores the default branch's results so that drift shows.
name: benchgrind
on:
  pull_request:
  merge_group:
  push:
    branches: [@BRANCHES@]
permissions:
  contents: read

jobs:
  gate:
    if: github.event_name != 'push'
    runs-on: ubuntu-24.04
    steps: &steps
      - uses: actions/checkout@v4
        with:
          submodules: recursive
      # Install what your build needs here.
      - uses: @ACTION@@INPUTS@

  # A job of its own, so that no pull request runs with a token that can write.
  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps: *steps
