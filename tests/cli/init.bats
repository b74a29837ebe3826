#!/usr/bin/env bats
# shellcheck disable=SC2016 # the variables are CMake's
load common

# put FILE LINE...
put() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" >"$1"
}

# The suite that init writes must be standard input, less comments, blank lines and thresholds.
init_writes() {
    benchgrind init
    diff - <(grep -Ev '^(#|$|thresholds:)' benchgrind.yaml)
}

@test "Cargo: a workspace is one entry for each harness, with the features that its benchmarks need" {
    put Cargo.toml '[workspace]'
    put a/Cargo.toml '[[bin]]' 'required-features = ["cli"]' '[[bench]]' 'name = "x"' 'required-features = ["one", "two"]'
    put a/benches/x.rs 'criterion_main!(all);'
    put b/Cargo.toml '[package]'
    put b/src/lib.rs '#![cfg_attr(all(test, feature = "nightly"), feature(test))]' '    #[bench]'
    put 'own tool/Cargo.toml' '[workspace]'
    put 'own tool/benches/y.rs' 'criterion::criterion_main!(all);'
    put vendor/c/Cargo.toml '[workspace]'
    put vendor/c/benches/z.rs '#[bench]'
    init_writes <<'END'
benchmarks:
  - name: criterion
    framework: criterion
    command: cargo bench --workspace --features one --features two --features nightly
    env:
      RUSTC_BOOTSTRAP: 1
  - name: own tool
    framework: criterion
    command: cargo bench --workspace
    dir: own tool
  - name: libtest
    framework: libtest
    command: cargo bench --workspace --features one --features two --features nightly
    env:
      RUSTC_BOOTSTRAP: 1
END
}

@test "Go and Python: only what has benchmarks is named" {
    put go.mod 'module a'
    put deep/a_test.go 'func BenchmarkA(b *testing.B) {'
    put tool/go.mod 'module b'
    put tool/b_test.go 'func TestB(t *testing.T) {'
    put src/package/__init__.py
    put benchmarks/test_a.py 'def test_a(' '    data: list[int],' '    benchmark: BenchmarkFixture,' '):'
    put "tests/it's #1.py" '    def test_b(self, benchmark):'
    put tests/test_c.py 'def test_c():' '    run(benchmark)'
    put .venv/bin/python
    put other/pyvenv.cfg
    put other/test_d.py 'def test_d(benchmark):'
    init_writes <<'END'
benchmarks:
  - name: go
    framework: go
    command: go test -bench . ./...
  - name: pytest
    framework: pytest
    command: ".venv/bin/python -m pytest benchmarks 'tests/it'\\''s #1.py'"
    env:
      PYTHONPATH: src
END
}

@test "npm: packages are installed if they are missing, and built if a benchmark imports what is built" {
    put package.json '{"name": "@a/b", "scripts": {"build": "tsc"}, "devDependencies": {"vitest": "3"}}'
    put package-lock.json '{}'
    put src/a.bench.ts "import { bench } from 'vitest'" "bench('a', () => {})"
    put perf/sort.mjs "import { Bench } from 'tinybench'" "import '@a/b'" "await new Bench().add('a', f).run()"
    put perf/helper.mjs "import { Bench } from 'tinybench'"
    init_writes <<'END'
build: |
  npm ci
  npm run build
benchmarks:
  - name: vitest
    framework: vitest
    command: npx vitest bench
  - name: sort
    framework: tinybench
    command: node perf/sort.mjs
END
}

@test "CMake: the targets are those that CMake builds from the benchmarks, under the options that add them" {
    need cmake
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.14)' 'project(a CXX)' 'option(A_BENCHMARKS "" OFF)' \
        'option(A_NO_BENCH "" OFF)' 'option(A_BENCH_BOOST "" OFF)' 'set(A_TESTS OFF CACHE BOOL "")' \
        'add_executable(tool tool.cc)' \
        'if(A_BENCHMARKS AND A_TESTS)' 'add_subdirectory(perf)' 'endif()'
    put perf/CMakeLists.txt 'add_library(parts OBJECT google.cc)' 'add_executable(speed $<TARGET_OBJECTS:parts>)' \
        'add_executable(tests catch.cc)' 'set_target_properties(tests PROPERTIES OUTPUT_NAME all' \
        'RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/bin)'
    put tool.cc '// BENCHMARK("none")'
    put perf/google.cc 'static void sort(benchmark::State &state) {}'
    put perf/catch.cc '    BENCHMARK("sort") {};'
    init_writes <<'END'
build: |
  mkdir -p build/benchgrind && echo '*' >build/benchgrind/.gitignore
  cmake -S . -B build/benchgrind -DCMAKE_BUILD_TYPE=RelWithDebInfo -DA_BENCHMARKS=ON -DA_TESTS=ON
  cmake --build build/benchgrind -j"$(nproc)" --target tests speed
benchmarks:
  - name: tests
    framework: catch2
    command: ./bin/all
  - name: speed
    framework: google-benchmark
    command: build/benchgrind/perf/speed
END
    [ ! -e build ]

    rm benchgrind.yaml
    put CMakeLists.txt 'message(FATAL_ERROR "zlib is missing")'
    run -0 benchgrind init
    contains "$output" "perf/catch.cc has benchmarks"
    contains "$output" "zlib is missing"
}
