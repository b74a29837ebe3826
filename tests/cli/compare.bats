#!/usr/bin/env bats
# Live comparisons, from the command line to the verdict.
load common
load measuring

# checkouts OLD_SPINS NEW_SPINS: old/ and new/, each with a build of its own.
checkouts() {
    for side in old new; do
        mkdir $side
        cp "$SOURCE_DIR/tests/programs/harness/work.c" $side
        printf 'build: cc -O1 -g -pthread -DSPINS=%s work.c -o work\nbenchmarks:\n  - {name: spin, command: ./work}\n' \
            "$1" >$side/benchgrind.yaml
        shift
    done
}

@test "counts and samples stand side by side, each judged by its own threshold" {
    compile harness/work
    run -1 benchgrind compare --commands './work 1000' './work 9000000' --threshold time=10000% -o out.json
    contains "$output" counts
    contains "$output" samples
    holds out.json '.verdict == "regressed" and (.benchmarks[0].metrics |
        .Ir.verdict == "regressed" and .wall_ns.verdict != "regressed" and .wall_ns.new > 0)'
}

@test "a slowdown that counts cannot see regresses on time" {
    run -1 benchgrind compare --commands 'sleep 0.001' 'sleep 0.080' -o out.json
    holds out.json '.benchmarks[0].metrics | .Ir.verdict == "unchanged" and .wall_ns.verdict == "regressed"'
}

@test "too few runs for a verdict on time is a usage error, unless time does not gate" {
    run -2 benchgrind compare --commands true true --runs 5
    contains "$output" "at least"
    benchgrind compare --commands true true --runs 5 --threshold time=off
}

@test "the same build on both sides is said to be so" {
    checkouts 1000 1000
    cp old/benchgrind.yaml new
    sed -i 's/ -g / /' {old,new}/benchgrind.yaml
    run -0 benchgrind compare --dirs old new --measure counts
    contains "$output" "same"
}

@test "different output is reported" {
    run benchgrind compare --commands 'seq 2000' 'seq 1000' --measure counts
    contains "$output" "output"
}

@test "each checkout is built by its own build, and thresholds come from the suite, the benchmark or the command line" {
    checkouts 1000000 1100000
    run -1 benchgrind compare --dirs old new --measure counts
    echo 'thresholds: {ir: 20 %, est_cycles: 20}' >>new/benchgrind.yaml
    benchgrind compare --dirs old new --measure counts
    sed -i 's|command: ./work|&, thresholds: {Ir: 2%}|' new/benchgrind.yaml
    run -1 benchgrind compare --dirs old new --measure counts
    benchgrind compare --dirs old new --measure counts --threshold Ir=15%
}

@test "new, removed and redefined benchmarks each say so" {
    checkouts 1000 1000
    printf '  - {name: dropped, command: "true"}\n  - {name: redefined, command: ./work 1}\n' >>old/benchgrind.yaml
    printf '  - {name: added, command: "true"}\n  - {name: redefined, command: ./work 900000}\n' >>new/benchgrind.yaml
    run -0 benchgrind compare --dirs old new --measure counts -o out.json
    contains "$output" "definition"
    holds out.json '[.benchmarks[] | {(.name): .verdict}] | add ==
        {spin: "unchanged", added: "new", dropped: "removed", redefined: "unchanged"}'
}

@test "no benchmark in common is an error before anything runs" {
    checkouts 1000 1000
    sed -i -e s/spin/renamed/ -e 's/^build: /&touch built; /' new/benchgrind.yaml
    grep -q 'touch built' new/benchgrind.yaml
    run -3 benchgrind compare --dirs old new --measure counts
    contains "$output" "no benchmark in common"
    [ ! -e new/built ]
}

@test "a side that does not build is exit 3" {
    checkouts 1000 'broken+'
    run -3 benchgrind compare --dirs old new
    contains "$output" "the build exited"
    run -3 benchgrind compare --dirs new old --measure counts
}

library_checkouts() {
    for side in old new; do
        mkdir -p $side/lib
        cc -shared -fPIC -DSPINS="$1" "$SOURCE_DIR/tests/programs/harness/library.c" -o $side/lib/libwork.so
        compile harness/library -L$side/lib -lwork -o $side/program
        shift
    done
    echo 'benchmarks: [{name: a, command: ./program}]' | suite
}

@test "each side loads its own library when LD_LIBRARY_PATH points into one checkout" {
    library_checkouts 100000 200000
    for option in --jobs=2 --no-namespaces; do
        run -1 env LD_LIBRARY_PATH="$PWD/new/lib" benchgrind compare --dirs old new --measure counts $option
    done
}

@test "an old side that runs the new side's program or library is an error" {
    library_checkouts 100000 200000
    compile harness/library -Lnew/lib -lwork -Wl,-rpath,"$PWD/new/lib" -o new/program
    cp new/program old
    for kind in counts time; do
        run -3 benchgrind compare --dirs old new --measure $kind
        contains "$output" "new/lib/libwork.so"
    done
    echo "benchmarks: [{name: a, command: $PWD/new/program}]" | suite
    run -3 benchgrind compare --dirs old new --measure counts
    contains "$output" "not this side's own"
}

@test "a stock engine repeats a benchmark before it calls it regressed" {
    compile harness/work
    run -1 benchgrind compare --engine cachegrind --sim none --measure counts --commands \
        './work 1000' './work 900000' -o out.json
    holds out.json '.old.benchmarks[0].count_runs == 5 and .new.benchmarks[0].count_runs == 5'
}

@test "a random loop count raises no alarm under a stock engine" {
    compile harness/work -static
    benchgrind compare --engine cachegrind --sim none --measure counts --commands './work random' './work random'
}

@test "saved results compare, and a differing fingerprint is refused by name" {
    compile harness/work
    benchgrind run -n a --runs 3 -o old.json './work 1000'
    benchgrind run -n a --runs 3 -o new.json './work 900000'
    run -1 benchgrind compare old.json new.json
    benchgrind run -n a --measure counts --env SECRET=hunter2 -o other.json './work 1000'
    run -3 benchgrind compare old.json other.json
    contains "$output" env.SECRET
    run -1 grep hunter2 other.json
    run -0 benchgrind compare old.json other.json --allow-different env.SECRET
    contains "$output" ignored
}

@test "a file of a later format, or a damaged one, is refused with the cause" {
    echo '{"format": 2, "benchmarks": []}' >later.json
    run -2 benchgrind report later.json
    contains "$output" "newer"
    printf '{"format": 1,\n"benchmarks": [{"name": "a", "counts": {"Ir": "many"}}]}' >wrong.json
    run -2 benchgrind compare wrong.json wrong.json
    contains "$output" "wrong.json: benchmark 'a': \"Ir\""
    head -c 30 wrong.json >short.json
    run -2 benchgrind report short.json
    contains "$output" short.json:2:
}

@test "a region's title selects its benchmark, or its saved row, and a wrong one never passes" {
    cc -O1 -pthread -D_GNU_SOURCE -I"$SOURCE_DIR/harness/include" "$SOURCE_DIR/tests/programs/regions/regions.c" -o regions
    echo 'benchmarks: [{name: a/b, command: ./regions simple 10}, {name: a, command: "false"}]' | suite
    benchgrind run --runs 2 -b a/b/work -o out.json
    holds out.json '[.benchmarks[] | [.name, .region]] == [["a/b", null], ["a/b", "work"], ["a/b", "empty"]]'
    run -3 benchgrind compare --dirs . . --measure time --threshold time=off --runs 2 -b a/b/wrok
    contains "$output" "never reached"
    benchgrind compare out.json out.json -b a/b/work --gate-stored-times -o both.json
    holds both.json '.benchmarks | length == 1'
    run -2 benchgrind compare out.json out.json -b a/b/work -b a/b/wrok
    contains "$output" "matches 'a/b/wrok'"
}

@test "a comparison never replaces a file that it reads, and a file without rows is no pass" {
    echo '{"format": 1, "benchmarks": []}' | tee old.json >new.json
    run -2 benchgrind compare old.json new.json -o ./old.json
    cmp old.json new.json
    run -3 benchgrind report old.json
}

@test "a script that is named by its path in one checkout is refused once the other has its own version" {
    mkdir old new
    echo : | tee old/script >new/script
    echo "benchmarks: [{name: a, command: [sh, '$PWD/new/script']}]" >new/benchgrind.yaml
    benchgrind compare --dirs old new --measure counts
    echo ': more work' >new/script
    run -3 benchgrind compare --dirs old new --measure counts
    contains "$output" "its own version; use a relative path"
}

@test "a machine that slows down partway through the pairs raises no alarm" {
    cat >work <<'END'
#!/bin/sh
echo >>runs
[ "$(wc -l <runs)" -lt 16 ] || sleep 0.03
END
    chmod +x work
    benchgrind compare --measure time --commands ./work ./work -o out.json
    holds out.json '.benchmarks[0].verdict | IN("unchanged", "inconclusive")'
}

@test "outputs that differ only in timings get no note, and an installed interpreter has no size" {
    printf 'BM_sort     981 ns   1,020.5 µs\t700000\nfound 7 in 3ms\n' >old
    printf 'BM_sort    1.20 us       998 µs\t52000\nfound 7 in 12.5 seconds\n' >timings
    sed 's/found 7/found 8/' old >answer
    for other in timings:false answer:true; do
        benchgrind compare --measure time --threshold time=off --runs 2 --commands 'cat old' "cat ${other%:*}" -o out.json
        holds out.json "any(.benchmarks[0].notes[]?; contains(\"outputs differ\")) == ${other#*:}"
    done
    cp "$(command -v bash)" bash5
    benchgrind run --measure counts -o out.json 'bash -c :' './bash5 -c :' true
    holds out.json '[.benchmarks[].counts | has("size_bytes")] == [false, true, true]'
}
