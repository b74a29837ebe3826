#!/usr/bin/env bats
# explain with sides that it runs.
load common
load measuring

# calls FILE FUNCTION OLD NEW
calls() {
    holds "$1" ".benchmarks[0].functions | map(select(.name == \"$2\").calls) == [{old: $3, new: $4}]"
}

two_builds() {
    compile explain/lookup -DSTEPS="$1" -o old
    compile explain/lookup -DSTEPS="$2" -o new
}

@test "calls are exact through recursion, tail calls and longjmp, under either engine" {
    compile explain/calls -O2
    for engine in "" callgrind; do
        benchgrind explain --commands './calls 10' './calls 12' ${engine:+--engine "$engine"} -o out.json
        calls out.json fibonacci 177 465
        calls out.json is_even 501 601
        calls out.json is_odd 500 600
        calls out.json descend 30 36
        calls out.json leap 10 12
        calls out.json after_leap 10 12
        holds out.json '.benchmarks[0].functions[0] | .name == "fibonacci" and .inclusive == .Ir'
        holds out.json '.benchmarks[0].functions | INDEX(.name) | .is_even.inclusive.new == .is_even.Ir.new + .is_odd.Ir.new'
    done
}

@test "calls are exact through exceptions, under demangled names" {
    need c++
    c++ -O2 -g -o throws "$SOURCE_DIR/tests/programs/explain/throws.cc"
    for engine in "" callgrind; do
        benchgrind explain --commands './throws 10' './throws 20' ${engine:+--engine "$engine"} --sim none -o out.json
        calls out.json 'shop::descend(int)' 30 60
        calls out.json 'shop::Guard::~Guard()' 30 60
        calls out.json 'shop::attempt(long)' 10 20
        calls out.json 'shop::recover(long)' 10 20
    done
}

@test "a function called 100 million times is counted exactly, in small files" {
    need_tally
    compile explain/lookup
    benchgrind explain --commands './lookup 1' './lookup 100000000' --sim none --keep kept -o out.json
    calls out.json EQ 1 100000000
    [ "$(du -sk kept | cut -f1)" -lt 10000 ]
}

@test "the totals are those that compare judges" {
    two_builds 5 9
    benchgrind explain --commands './old 1000' './new 1000' --metric est_cycles -o explained.json
    benchgrind compare --commands './old 1000' './new 1000' --measure counts --threshold Ir=off \
        --threshold est_cycles=99% -o compared.json
    for metric in Ir est_cycles; do
        holds explained.json ".benchmarks[0].totals.$metric == $(jq ".benchmarks[0].metrics.$metric | {old, new}" compared.json)"
    done
    holds explained.json '.benchmarks[0].functions[0] | .name == "EQ" and .inclusive.new >= .est_cycles.new'
    holds explained.json '[.benchmarks[0].functions[] | select(.inclusive.new)] | all(.inclusive.new >= .est_cycles.new)'
}

@test "--function shows callers and each checkout's own source" {
    for side in old new; do
        mkdir $side
        cp "$SOURCE_DIR/tests/programs/explain/lookup.c" $side
        printf '%s\n' 'build: cc -O1 -g -DSTEPS=9 lookup.c -o lookup' 'benchmarks:' \
            '  - {name: lookup, command: ./lookup 1000}' '  - {name: other, command: "false"}' >$side/benchgrind.yaml
    done
    sed -i 's/^    return left == right;/    left ^= left >> 7;\n&/' new/lookup.c
    run -0 benchgrind explain --dirs old new -b 'look*' --function EQ
    lacks "$output" 'Both sides name this file'
    [[ $output =~ 1,000\ +1,000\ +search ]]
    [[ $output =~ \ 0\ +[1-9],000\ +-\ +16\ +left\ \^=\ left ]]
    [[ $output =~ 16\ +17\ +return\ left ]]
}

@test "stripped code is grouped by object, and kept profiles give the same answer" {
    need_tally
    two_builds 5 50
    strip old new
    mkdir kept && touch kept/callgrind.out.a%2Fb.new.2
    benchgrind explain --commands './old 1000' './new 1000' --name a/b --keep kept -o live.json
    benchgrind explain kept/callgrind.out.a%2Fb.{old,new}.1 -o kept.json
    [ ! -e kept/callgrind.out.a%2Fb.new.2 ]
    for file in live.json kept.json; do
        holds $file '.benchmarks[0].functions[0] | .name == "[unnamed code in old or new]" and .Ir.new - .Ir.old > 100000'
    done
}

@test "a program that is stripped on one side has unknown counts there, not zeros" {
    compile explain/calls -O2
    strip -o bare calls
    run -0 benchgrind explain --commands './calls 10' './bare 10' --function fibonacci -o out.json -o out.svg -o out.folded
    contains "$output" "the new side's program has no symbols"
    holds out.json '.benchmarks[0].functions[0] | .calls.old == 177 and [.calls.new, .Ir.new, .inclusive.new] == [null, null, null]'
    lacks "$output$(cat out.svg out.folded)" nan
    run -1 benchgrind compare --measure counts --commands './bare 10' './calls 16' -o out.json
    holds out.json '[.benchmarks[0].functions[]?.name] | index("fibonacci") == null'
}

@test "a forked child's calls and stacks are added to its parent's" {
    need_tally
    compile explain/lookup
    benchgrind explain --commands './lookup 100 fork' './lookup 200 fork' -o out.json
    calls out.json EQ 200 400
    holds out.json '.benchmarks[0].functions | INDEX(.name) | .search.inclusive.new == .search.Ir.new + .EQ.Ir.new'
}

@test "a side that fails is reported with its stderr, and no function" {
    compile explain/lookup
    run -3 benchgrind explain --commands './lookup 1' './lookup 1 fail' -o out.json
    contains "$output" 'Failed: new side'
    contains "$output" 'the index is corrupt'
    holds out.json '.benchmarks[0] | .status == "failed" and .functions == [] and .totals == null'
}

@test "a failure is named although folded stacks have no place for it" {
    run -3 benchgrind explain --commands true false --format folded --no-graph
    contains "$output" "new side: the command exited with status 1"
}

@test "Ctrl-C keeps the benchmarks that had finished" {
    need_namespaces
    suite <<'END'
benchmarks:
  - {name: quick, command: "true"}
  - {name: slow, command: sleep 600, clock: real, prepare: touch started}
END
    env --default-signal=INT benchgrind explain --dirs . . -j 1 --no-graph -o out.json >table 3>&- &
    wait_for test -e started
    kill -INT $!
    status=0
    wait $! || status=$?
    [ $status = 130 ]
    holds out.json '.benchmarks[0] | .status == "ok" and .totals.Ir.new > 0 and (.functions | length) > 0'
    holds out.json '.benchmarks[1] | .status == "failed" and .error == "not finished"'
    contains "$(cat table)" "Ir: "
}

@test "sampled time stands beside the counts, with its error" {
    need_perf_event
    two_builds 0 1000
    run benchgrind explain --commands './old 20000' './new 20000' --measure both --sim none --no-graph --runs 8 \
        --sort time -o out.json
    [ "$status" = 0 ]
    contains "$output" '+/-'
    holds out.json '.benchmarks[0] | .sampled.pairs == 8 and
        (.functions[0] | .name == "EQ" and .Ir.new > 20000000 and .time_ns.error.new > 0)'
}

@test "probes count native calls, or say what they need" {
    compile explain/lookup
    run benchgrind explain --commands './lookup 100' './lookup 300' --no-graph --probe EQ --runs 2 -o out.json
    if [ "$status" = 3 ]; then
        holds out.json '.benchmarks[0] | (.error | test("root|CAP_|uprobe")) and .functions != []'
        need_probes
    fi
    holds out.json '.benchmarks[0].probe | .calls == {old: 100, new: 300} and .lost.new == 0 and .per_call_ns.new > 0'
    run -2 benchgrind explain --commands './lookup 1' './lookup 1' --no-graph --probe NE
    contains "$output" "no function 'NE'"
}

@test "a regressed row names the functions that account for it" {
    two_builds 5 50
    run -1 benchgrind compare --commands './old 1000' './new 1000' --measure counts -o out.json
    contains "$output" EQ
    holds out.json '.benchmarks[0].functions | length == 1 and .[0].Ir.new > .[0].Ir.old'
    calls out.json EQ 1000 1000
}

@test "a benchmark that counts one function blames nothing outside it" {
    need_tally
    mkdir old new
    compile explain/lookup -DSTEPS=5 -o old/lookup
    sed 's/^    wait(NULL);/    for (volatile int i = 0; i < 900000; i++);/' \
        "$SOURCE_DIR/tests/programs/explain/lookup.c" | cc -O1 -DSTEPS=50 -o new/lookup -x c -
    echo 'benchmarks: [{name: lookup, command: ./lookup 1000, function: search}]' | tee {old,new}/benchgrind.yaml
    run -1 benchgrind compare --dirs old new --measure counts -o out.json
    holds out.json '.benchmarks[0].functions | map(.name) == ["EQ"]'
}

@test "regressed regions name functions too" {
    need_tally
    printf '%s\n' '#include <benchgrind.h>' 'int main(void) { BENCHGRIND_BEGIN("loop");' \
        'for (volatile int i = 0; i < ROUNDS; i++); BENCHGRIND_END("loop"); }' >region.c
    cc -I"$SOURCE_DIR/harness/include" -DROUNDS=100 region.c -o old
    cc -I"$SOURCE_DIR/harness/include" -DROUNDS=120 region.c -o new
    run -1 benchgrind compare --commands ./old ./new --measure counts -o out.json
    holds out.json '.benchmarks | map(select(.verdict == "regressed").functions[0].name) == ["main"]'
    holds out.json '.benchmarks[1] | (.functions[0].Ir | .new - .old) == .metrics.Ir.difference'
}

@test "a row that regressed in time alone names functions by sampling" {
    need_perf_event
    two_builds 0 1000
    run -1 benchgrind compare --commands './old 20000' './new 20000' --measure time --runs 25 -o out.json
    holds out.json '.benchmarks[0].functions[0] | .name == "EQ" and .cpu_ns.new > .cpu_ns.old'
}

@test "options that cannot work together are refused before anything runs" {
    for options in '--measure time -o flame.svg' '--sort time' '--measure time --keep kept' '--metric Irr' \
        '--metric wall_ns' '--metric D1mr --sim branch'; do
        read -ra words <<<"$options"
        run -2 benchgrind explain --commands 'touch ran' 'touch ran' "${words[@]}"
    done
    [ ! -e ran ]
}
