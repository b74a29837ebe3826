#!/usr/bin/env bats
# What the harness fixes, so that every caller gets the same counts.
load common
load measuring

all_counts() {
    "$@" --no-cache --measure counts --format json | jq -ce '.benchmarks[0].counts'
}

@test "the caller's environment, signals, limits and Valgrind options do not move counts" {
    compile harness/work
    echo --cache-sim=no >.valgrindrc
    for engine in --engine=cachegrind --jobs=1 --no-namespaces; do
        usual=$(all_counts benchgrind run $engine ./work)
        changed=$(
            trap '' HUP USR1
            umask 077
            ulimit -S -s 16384 -n 200
            mkdir -p tmp
            export PADDING LC_ALL=C TMPDIR=$PWD/tmp HOME=$PWD VALGRIND_OPTS=--branch-sim=no PATH=$PATH:/no/such/folder
            PADDING=$(printf '%4096s' '')
            all_counts benchgrind run $engine ./work 7</dev/null
        )
        [ "$changed" = "$usual" ]
    done
}

@test "the same binary counts the same under a 100-character folder" {
    need_namespaces
    long=$(printf 'x%.0s' {1..100})
    mkdir a "$long"
    compile harness/work -o a/work
    cp a/work "$long"
    for engine in --engine=cachegrind --jobs=1; do
        usual=$(cd a && all_counts benchgrind run $engine ./work)
        [ "$(cd "$long" && all_counts benchgrind run $engine ./work)" = "$usual" ]
    done
}

@test "counts are the same wherever benchgrind is installed, and for another user" {
    [ "$(id -u)" = 0 ] || skip "only root can become another user"
    need_tally
    shared=$(mktemp -d /tmp/sameness.XXXXXX)
    chmod 755 "$shared"
    compile harness/work -o "$shared/work"
    for prefix in a a-much-longer-prefix; do
        mkdir "$shared/$prefix"
        cp -r "$BUILD_DIR/bin" "$BUILD_DIR/libexec" "$shared/$prefix"
    done
    cd "$shared"
    options=(--no-namespaces)
    ! setpriv --reuid=nobody unshare -rm true || options+=(--jobs=1)
    for option in "${options[@]}"; do
        all_counts env PATH=/usr/bin a/bin/benchgrind run "$option" './work random' >>"$BATS_TEST_TMPDIR/root"
        all_counts setpriv --reuid=nobody --regid=nogroup --clear-groups env -i PATH=/usr/bin \
            a-much-longer-prefix/bin/benchgrind run "$option" './work random' >>"$BATS_TEST_TMPDIR/nobody"
    done
    rm -r "$shared"
    diff "$BATS_TEST_TMPDIR/root" "$BATS_TEST_TMPDIR/nobody"
}

@test "a program is certified exact from one run, threads or not, and one with a cause is repeated for its spread" {
    need_tally
    compile harness/work
    counts './work random' './work thread' 'cat /proc/vmstat'
    holds out.json '.benchmarks[:2] | all(.stability == "exact" and .count_runs == 1)'
    holds out.json '.benchmarks[2] | .stability == "varies" and .causes == ["/proc/vmstat"] and .count_runs >= 5'
}

@test "a benchmark can ask for real entropy" {
    need_tally
    compile harness/work
    echo 'benchmarks: [{name: a, command: ./work random, entropy: real}]' | suite
    counts
    holds out.json '.benchmarks[0] | .stability == "varies" and .spread.Ir.min < .spread.Ir.max'
}

@test "a cache that the first run leaves behind does not count" {
    need_tally
    compile harness/work
    cold=$(all_counts benchgrind run './work cache')
    [ "$(all_counts benchgrind run './work cache')" = "$cold" ]
}

@test "a benchmark that loops for a fixed time gets no verdict on counts" {
    need_tally
    compile harness/work
    run -3 benchgrind compare --measure counts --commands './work clock' './work clock'
    contains "$output" "number of iterations"
    counts './work calibrate'
    holds out.json '.benchmarks[0].clock_bound'
    counts './work clock 90000000'
    holds out.json '.benchmarks[0] | .stability == "exact" and (.clock_bound | not)'
}

@test "--verify passes on steady counts, and names the functions that moved" {
    need_tally
    compile harness/work
    run -0 benchgrind run --measure counts --verify './work random'
    contains "$output" "same counts"
    echo 'benchmarks: [{name: a, command: ./work random, entropy: real}]' | suite
    run -0 benchgrind run --measure counts --verify
    contains "$output" spin
}
