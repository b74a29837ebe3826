#!/usr/bin/env bats
# What all frameworks share, through Google Benchmark.

load common
load frameworks

setup_file() {
    need_tally
    need_header benchmark/benchmark.h
    c++ -O1 -g -o "$BATS_FILE_TMPDIR/bench" "$SOURCE_DIR/tests/programs/frameworks/google_benchmark.cc" -lbenchmark -pthread
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR/bench" .
    echo 'benchmarks: [{name: lib, framework: google-benchmark, command: ./bench}]' >benchgrind.yaml
}

@test "each benchmark is a row for one iteration of its timed code, and one that fails loses no other" {
    run -3 benchgrind run --measure counts --env TROUBLE=1 -o all.json
    holds all.json '[.benchmarks[] | select(.status == "ok" and .stability == "exact" and .group == "lib")] | length == 7'
    costs all.json lib/planted 4000 4020
    costs all.json lib/tiny 10 14
    costs all.json 'lib/sized<a+b>/5000' 20000 20400
    costs all.json lib/paused 40000 40200
    costs all.json lib/delegated/real_time 400000 410000
    costs all.json lib/parallel/threads:2 40000 40200
    holds all.json '.benchmarks[] | select(.name == "lib/sized<a+b>/500") | .counts.alloc_bytes == 24 * .per'
    contains "$output" 'the answer is wrong'
    contains "$output" 'killed by SIGABRT'

    run -0 benchgrind run --measure counts --env TROUBLE=1 --no-cache -b lib/paused -o one.json
    [ "$(jq -c '.benchmarks[].counts' one.json)" = "$(jq -c '.benchmarks[] | select(.name == "lib/paused").counts' all.json)" ]
}
