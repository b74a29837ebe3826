#!/usr/bin/env bats
# What all frameworks share, through Google Benchmark.

load common
load frameworks
load project

setup_file() {
    need_tally
    need_header benchmark/benchmark.h
    c++ -O1 -g -o "$BATS_FILE_TMPDIR/bench" "$SOURCE_DIR/tests/programs/frameworks/google_benchmark.cc" -lbenchmark -pthread
}

# In the repository of project.bash.
eval "project_$(declare -f setup)"
setup() {
    project_setup
    git rm -q steps.c steps.h
    cp "$BATS_FILE_TMPDIR/bench" .
    echo 'benchmarks: [{name: lib, framework: google-benchmark, command: ./bench}]' >benchgrind.yaml
}

@test "each benchmark is a row for one iteration of its timed code, and one that fails loses no other" {
    run -3 benchgrind run --measure counts --env TROUBLE=1 -o all.json
    holds all.json '[.benchmarks[] | select(.status == "ok" and .stability == "exact" and .group == "lib")] | length == 8'
    costs all.json lib/planted 4000 4020
    costs all.json lib/tiny 10 14
    costs all.json 'lib/sized<a+b>/5000' 20000 20400
    costs all.json lib/lazy/repeats:2 4000 4020
    costs all.json lib/paused 40000 40200
    costs all.json lib/delegated/real_time 400000 410000
    costs all.json lib/parallel/threads:2 40000 40200
    holds all.json '.benchmarks[] | select(.name == "lib/sized<a+b>/500") | .counts.alloc_bytes == 24 * .per'
    contains "$output" 'the answer is wrong'
    contains "$output" 'killed by SIGABRT'

    run -0 benchgrind run --measure counts --env TROUBLE=1 --no-cache -b lib/paused -o one.json
    [ "$(jq -c '.benchmarks[].counts' one.json)" = "$(jq -c '.benchmarks[] | select(.name == "lib/paused").counts' all.json)" ]
}

@test "a planted change shows in its own row, with times in pairs and the function to blame" {
    mkdir old new
    cp bench benchgrind.yaml old
    cp bench benchgrind.yaml new
    echo 1000 >old/rounds
    echo 1030 >new/rounds
    run -1 benchgrind compare --dirs old new -b lib/planted -b '*tiny' --runs 3 --threshold time=off -o both.json
    changes both.json lib/planted 0.029 0.031
    changes both.json lib/tiny 0 0
    holds both.json '[.benchmarks[].verdict] == ["regressed", "unchanged"]'
    holds both.json '[.old, .new | .benchmarks[].samples.wall_ns | length] == [3, 3, 3, 3]'
    holds both.json '.benchmarks[0].functions[0].name | startswith("work")'
}

@test "what selects nothing, or is no program of the framework, is an error that names it" {
    run -3 benchgrind run -b lib/absent
    contains "$output" "none of its benchmarks matches 'lib/absent'"
    run -3 benchgrind explain --dirs . . -b lib/absent
    contains "$output" "none of its benchmarks matches 'lib/absent'"
    run -2 benchgrind run -b other/planted
    contains "$output" "no benchmark matches 'other/planted'"
    run -3 benchgrind run --framework google-benchmark './bench --benchmark_filter=absent'
    contains "$output" "its filter matches nothing"
    run -3 benchgrind run --framework google-benchmark true
    contains "$output" "the command has no benchmark of google-benchmark"
    run -2 benchgrind run --framework google-benchmarks true
    contains "$output" "did you mean 'google-benchmark'"
    echo 'benchmarks: [{name: lib, framework: go, command: go test, per: 5}]' >benchgrind.yaml
    run -2 benchgrind run
    contains "$output" "benchgrind.yaml:1: 'per' does not go with a framework"
}

# rounds NUMBER [BODY]
rounds() {
    echo "$1" >rounds
    commit "Take $1 rounds" "${2-}"
}

@test "the gate reuses rows, knows new and removed ones, and offers one trailer for many" {
    cat >benchgrind.yaml <<'END'
benchmarks:
  - name: lib
    framework: google-benchmark
    command: [./bench, "--benchmark_filter=planted|tiny|late|copy"]
    env: {COPIES: 3}
    thresholds: {est_cycles: off, "copy/2": {Ir: 50%}}
END
    rounds 2000
    run -0 benchgrind record --measure counts
    git push -q origin main
    git checkout -q -b change
    rounds 2100
    gate 1 -b 'lib/[ct]*' -b lib/planted -b lib/late
    holds ~/gate.json '[.benchmarks[] | [.name, .verdict]] == [["lib/planted", "regressed"], ["lib/tiny", "unchanged"],
        ["lib/copy/0", "regressed"], ["lib/copy/1", "regressed"], ["lib/copy/2", "unchanged"], ["lib/late", "new"]]'
    holds ~/gate.json '.old.benchmarks[] | select(.name == "lib/tiny").reused'
    [ "$(grep Benchmark-Accept <<<"$output")" = "Benchmark-Accept: 'lib/*' Ir +6%" ]
    commit Accept "Benchmark-Accept: 'lib/*' Ir +6%"
    gate 0 -b lib/planted

    rounds 2000
    gate 1 --base HEAD~ -b lib/late -b lib/tiny
    holds ~/gate.json '[.benchmarks[].verdict] == ["unchanged", "removed"]'
}

@test "sweep, history and bisect find a row's step, past a commit that does not build" {
    printf '%s\n' 'build: test ! -e broken' 'benchmarks:' \
        '  - {name: lib, framework: google-benchmark, command: [./bench, "--benchmark_filter=planted|tiny"]}' >benchgrind.yaml
    rounds 1000
    first=$(git rev-parse HEAD)
    touch broken && rounds 1000
    rm broken && rounds 1002
    rounds 1500
    culprit=$(git rev-parse HEAD)
    rounds 1501

    run -0 benchgrind bisect --measure counts -b lib/planted "$first" HEAD
    contains "$output" "${culprit:0:12}"
    run -0 benchgrind sweep --measure counts --revs "$first.." -b lib/tiny
    run -0 benchgrind sweep --measure counts --revs "$first.." --dry-run
    contains "$output" "with 4 to do"
    benchgrind sweep --measure counts --revs "$first.." || true
    run -0 benchgrind sweep --measure counts --revs "$first.." --dry-run
    contains "$output" "with 0 to do"
    run -0 benchgrind history -b lib -o ~/history.json
    holds ~/history.json "[.steps[] | .commit, .name] == [\"$culprit\", \"lib/planted\"]"
    contains "$output" 6.014k
}

@test "a new definition cannot lose a row unseen, and exports are for one iteration" {
    echo 'benchmarks: [{name: lib, framework: google-benchmark, command: [./bench, "--benchmark_filter=planted|tiny"]}]' >benchgrind.yaml
    rounds 1000
    git push -q origin main
    git checkout -q -b change
    sed -i 's/planted|//' benchgrind.yaml
    commit Narrow
    gate 1
    contains "$output" "Benchmark-Accept: lib/planted"
    holds ~/gate.json '[.benchmarks[].verdict] == ["removed", "unchanged"]'
    run -1 benchgrind report ~/gate.json --format bencher
    echo "$output" >~/bencher.json
    holds ~/bencher.json '.["lib/planted"].Ir.value | . > 4000 and . < 4020'

    sed -i 's/tiny/absent/' benchgrind.yaml
    gate 3
    contains "$output" "under its new definition, 'lib' failed"
}
