# benchgrind gates its own parser and comparator: run "benchgrind gate" here.
build: |
  autoreconf -i
  mkdir -p build/gate
  cd build/gate
  ../../configure
  make -j"$(nproc)" bin/benchgrind
  ../../scripts/check/make-gate-inputs inputs
# Where a string constant happens to lie changes what glibc's memcmp and strcmp execute, and the parser calls them a lot.
thresholds: {Ir: 2%}
drift: {Ir: 5%}
benchmarks:
  - name: parse-profiles
    dir: build/gate
    command: bin/benchgrind explain inputs/old.out inputs/new.out
  - name: compare-${format}
    dir: build/gate
    command: bin/benchgrind compare inputs/old.json inputs/new.json --format ${format}
    params: {format: [table, json]}
