#!/usr/bin/env bats
# libtest by default. scripts/check/criterion runs the same with HARNESS=criterion, whose build is too long for here.
# shellcheck disable=SC2016 # the variable is jq's
load common

HARNESS=${HARNESS:-libtest}

setup_file() {
    need cargo
    need_tally
    cd "$BATS_FILE_TMPDIR" || return
    cp -r "$SOURCE_DIR/tests/programs/frameworks/rust" project
    cd project || return
    if [ "$HARNESS" = libtest ]; then
        sed -i '/^\[dev-dependencies/,/^harness/d; /^# For a quick/,$d' Cargo.toml
        rm benches/by_criterion.rs
    fi
    echo "benchmarks: [{name: $HARNESS, framework: $HARNESS, command: cargo bench, env: [RUSTC_BOOTSTRAP=1]}]" >benchgrind.yaml
    git init -q
    git add .
    git -c user.name=test -c user.email=test@example.invalid commit -qm First
    benchgrind run --runs 1 --warmup 0 -o ../all.json || true
}

setup() {
    cd "$BATS_FILE_TMPDIR/project" || return
    git checkout -q .
    out=$BATS_TEST_TMPDIR/out.json
}

@test "a row has the instructions of one iteration, without set-up or first use, and with its threads" {
    holds ../all.json '[.benchmarks[] | (.name | capture("[^#0-9](?<n>[0-9]+)$").n | tonumber) as $due | .counts.Ir / .per / $due]
        | length >= 7 and all(. >= 0.9 and . <= 1.02)'
    holds ../all.json 'all(.benchmarks[] | select(.counts); .stability == "exact" and .samples.wall_ns[0] > 0)'
    holds ../all.json '[.benchmarks[] | select(.name | test("tiny|heavy")) | .samples.cpu_ns[0] / .per] | max > 1000 * min'
}

@test "failures are named, what is ignored is skipped, and tests are left out" {
    holds ../all.json '[.benchmarks[] | select(.status == "failed") | .error] | length == 2 and
        any(test("panicked at benches/.*wrong answer")) and any(test("SIGABRT"))'
    holds ../all.json 'all(.benchmarks[]; .name | test("ordinary") | not)'
    if [ "$HARNESS" = libtest ]; then
        holds ../all.json '.benchmarks[] | select(.name == "libtest/ignored") | .status == "skipped" and (.error | test("no GPU"))'
    else
        holds ../all.json '[.benchmarks[] | select(.name | test("longlong")) | .counts.Ir / .per / 100 | round] == [20, 60]'
    fi
}

@test "cargo's own filter chooses the rows, which count as they do among all" {
    RUSTC_BOOTSTRAP=1 benchgrind run --measure counts --no-cache --framework "$HARNESS" -n one -o "$out" 'cargo bench tiny'
    holds "$out" ".benchmarks | length == 1 and (.[0].counts.Ir / .[0].per | round) ==
        $(jq '.benchmarks[] | select(.name | test("tiny")) | .counts.Ir / .per | round' ../all.json)"
    RUSTC_BOOTSTRAP=1 run -3 benchgrind run --framework "$HARNESS" 'cargo bench nothing'
    contains "$output" "no benchmark"
}

@test "a planted 3% shows in its row alone, is traced to its function, and is built once" {
    sed -i 's/work(1000);/work(1030);/' src/lib.rs
    run -1 benchgrind compare --revs HEAD --measure counts -b "$HARNESS/planted*" -b "$HARNESS/tiny*" -o "$out"
    holds "$out" '[.benchmarks[] | [.verdict, (.metrics.Ir.change * 1000 | round)]] | sort == [["regressed", 30], ["unchanged", 0]]'
    contains "$output" "subject::planted"

    built() { find "$XDG_CACHE_HOME/benchgrind/builds" -name 'libsubject-*.rlib' -printf '%T@\n' | sort; }
    first=$(built)
    run -1 benchgrind compare --revs HEAD --measure counts -b "$HARNESS/planted*"
    [ "$(wc -l <<<"$first")" = 2 ]
    [ "$(built)" = "$first" ]
}
