#!/usr/bin/env bats
# Counting through each engine: right sums, or a refusal with the cause.
load common
load measuring

@test "a program of known length is counted exactly by every engine" {
    [ "$(uname -m)" = x86_64 ] || skip "the program is x86-64 assembly"
    need_shared workloads/src/exact.s
    cc -nostdlib -static "$SHARED_DIR/workloads/src/exact.s" -o exact
    for engine in --engine=cachegrind --engine=callgrind --sim=all; do
        counts "$engine" ./exact
        [ "$(count_of Ir)" = 5000005 ]
        [ "$(count_of Bc)" = 2000000 ]
    done
}

@test "all 13 counts, the estimate and the size are reported" {
    compile harness/work
    counts --engine cachegrind ./work
    holds out.json '.format == 1 and .fingerprint.engine == "cachegrind" and .benchmarks[0].stability == "unchecked"'
    holds out.json '.benchmarks[0].counts | length == 15 and .est_cycles ==
        .Ir + 10 * (.Bcm + .Bim + .I1mr + .D1mr + .D1mw) + 100 * (.ILmr + .DLmr + .DLmw)'
    near "$(count_of size_bytes)" "$(size work | awk 'END { print $4 }')" 1500
}

@test "--sim picks what is simulated, and the rest is absent" {
    for engine in --engine=cachegrind --jobs=1; do
        counts "$engine" --sim none true
        holds out.json '.benchmarks[0].counts | has("Ir") and (has("Bc") or has("D1mr") or has("est_cycles") | not)'
        counts "$engine" --sim branch true
        holds out.json '.benchmarks[0].counts | has("Bcm") and (has("D1mr") | not)'
        counts "$engine" --sim cache true
        holds out.json '.benchmarks[0].counts | has("D1mr") and (has("Bcm") | not)'
    done
}

@test "the cache geometry is settable, checked and recorded" {
    counts true
    usual=$(count_of D1mr)
    counts --D1 1K,2,64 true
    [ "$(count_of D1mr)" -gt $((usual * 2)) ]
    holds out.json '.fingerprint.D1 == "1024,2,64"'
    run -2 benchgrind run --D1 48K,8,64 true
    contains "$output" "power of two"
}

@test "work behind a shell or in a thread is counted once, in full" {
    compile harness/work -DSPINS=1000000
    for engine in --engine=cachegrind --jobs=2; do
        counts "$engine" './work 0' ./work './work thread'
        loop=$(($(count_of Ir 1) - $(count_of Ir 0)))
        near $(($(count_of Ir 2) - $(count_of Ir 0))) "$loop" 50000
        counts "$engine" --shell './work 0000000 | cat' './work 1000000 | cat'
        near $(($(count_of Ir 1) - $(count_of Ir 0))) "$loop" 50000
    done
}

@test "a stock engine counts children that fork and exec, such as a compiler's" {
    echo 'int answer(void) { return 42; }' >tiny.c
    counts --engine cachegrind --sim none 'cc -S tiny.c -o /dev/null' 'cc --version'
    [ "$(count_of Ir 0)" -gt $(($(count_of Ir 1) * 5)) ]
}

@test "a stock engine refuses the process trees that it would miscount" {
    compile harness/work
    run -3 --separate-stderr benchgrind run --engine cachegrind --measure counts --format json \
        './work fork' './work exec' './work fork 9000000 exec' './work fork exec'
    echo "$output" >out.json
    holds out.json '.benchmarks[0] | .status == "failed" and (.error | test("forked without exec")) and .counts == null'
    holds out.json '.benchmarks[1].error | test("replaced itself")'
    holds out.json '.benchmarks[2].error | test("between fork and exec")'
    holds out.json '.benchmarks[3].status == "ok"'
}

@test "tally counts a fork and an exec right" {
    need_tally
    compile harness/work
    counts './work 1000000' './work 1000000 fork' './work 1000000 exec' /bin/true
    near "$(count_of Ir 1)" "$(count_of Ir 0)" 10000
    near "$(count_of Ir 2)" $(($(count_of Ir 0) + $(count_of Ir 3))) 10000
}

@test "a killed child fails the row, unless the schedule lets it write its counts first" {
    compile harness/work
    run -3 benchgrind run --engine=cachegrind --measure counts './work kill'
    contains "$output" "was killed"
    need_tally
    echo 'benchmarks: [{name: real, command: ./work kill, clock: real}, {name: pinned, command: ./work kill}]' | suite
    run -3 counts
    holds out.json '(.benchmarks[0].error | contains("was killed")) and .benchmarks[1].stability == "exact"'
}

@test "a child that outlives the command is waited for and counted" {
    need_tally
    compile harness/work
    counts './work 3000000' './work leave 3000000'
    near "$(count_of Ir 1)" "$(count_of Ir 0)" 10000
}

@test "an instruction that Valgrind lacks gives the cause and cure, and keeps the samples" {
    grep -qw avx512f /proc/cpuinfo || skip "this processor has no AVX-512"
    compile harness/work
    run -3 benchgrind run --runs 2 -o out.json './work avx512'
    contains "$output" "-march="
    holds out.json '.benchmarks[0] | .status == "ok" and .counts == null and (.samples.wall_ns | length) == 2'
}

@test "an argument that reads like Valgrind's complaint is only an argument" {
    counts --engine cachegrind "true 'unhandled instruction'"
    counts "true 'unhandled instruction'"
}

@test "debug information that Valgrind cannot read gives the cure, or counts all the same" {
    need clang
    clang -g -gdwarf-5 -O1 -c -DSPINS=10 "$SOURCE_DIR/tests/programs/harness/library.c" -o library.o
    clang -g -gdwarf-5 -O1 "$SOURCE_DIR/tests/programs/harness/library.c" library.o -o program
    run benchgrind run --engine cachegrind --runs 2 -o out.json ./program
    if [ "$status" = 0 ]; then count_of Ir; else [ "$status" = 3 ] && contains "$output" "-gdwarf-4"; fi
    holds out.json '.benchmarks[0].samples.wall_ns | length == 2'
    need_tally
    counts ./program
}

@test "Valgrind is found on a custom PATH, and named when it is missing" {
    mkdir tools
    ln -s "$BUILD_DIR/bin/benchgrind" tools
    run -3 env PATH="$PWD/tools" benchgrind run /bin/true
    contains "$output" "install the package 'valgrind'"
    PATH=$PWD/tools benchgrind run --measure time --runs 2 /bin/true
    ln -s "$(command -v valgrind)" tools
    PATH=$PWD/tools benchgrind run --measure counts /bin/true
}

@test "tally refuses another Valgrind than its own, which the stock engines use" {
    need_tally
    [ -n "${OTHER_VALGRIND-}" ] || skip "OTHER_VALGRIND does not name the prefix of a second Valgrind"
    compile harness/work
    PATH=$OTHER_VALGRIND/bin:$PATH
    run -3 benchgrind run ./work
    contains "$output" "rebuild benchgrind, or use its portable archive"
    for engine in cachegrind callgrind; do
        counts --engine $engine --shell './work | cat'
        holds out.json ".fingerprint.valgrind == \"$(valgrind --version | cut -d- -f2)\" and .benchmarks[0].counts.Bim > 0"
        run -3 benchgrind run --engine $engine --measure counts './work fork'
    done
}

@test "a stock engine gives no verdict on a loop that runs for a fixed time, and one on a loop that only reads the clock" {
    compile harness/work
    run -3 benchgrind compare --engine cachegrind --measure counts --commands './work budget' './work budget'
    contains "$output" "number of iterations"
    counts --engine cachegrind './work timed' './work random timed'
    holds out.json 'all(.benchmarks[]; .clock_bound | not)'
}

@test "a stock engine saves random work with its spread, and counts steady work once" {
    compile harness/work
    counts --engine cachegrind --sim none './work random' ./work
    holds out.json '.benchmarks[0] | .stability == "varies" and .count_runs == 5 and .spread.Ir.min < .spread.Ir.max'
    holds out.json '.benchmarks[1] | .stability == "unchecked" and .count_runs == 1'
}
