#!/usr/bin/env bats
load common
load verdict

stored() {
    echo "{name: \"a\", samples: {wall_ns: noisy($1 * 1e6)}}"
}

@test "paired samples gate on time, under its threshold" {
    judge 1 "$(stored 100) | paired" "$(stored 110) | paired"
    holds out.json '.benchmarks[0].metrics.wall_ns | .verdict == "regressed" and .pairs == 20
        and .change_low <= .change and .change <= .change_high and (.change - 0.1 | fabs) < 1e-9'
    judge 0 "$(stored 100) | paired" "$(stored 110) | paired" --threshold time=20
    judge 0 "$(stored 100) | paired" "$(stored 90) | paired"
    [ "${lines[-1]}" = "pass: 1 improved" ]
}

@test "a higher confidence needs more pairs, and a median past its threshold is an error until it has them" {
    judge 3 "$(stored 100) | paired" "$(stored 110) | paired" --confidence 99.9999
    [ "${lines[-1]}" = "error: 1 inconclusive" ]
    judge 1 "$(stored 100) | paired" "$(stored 110) | paired" --confidence 99.9999 --strict
}

@test "samples from separate runs only advise, and that is not called a pass" {
    for time in 100 150; do
        judge 0 "$(stored 100)" "$(stored "$time")"
        [ "${lines[-1]}" = "nothing to gate on: 1 inconclusive" ]
        lacks "$output" pass
        holds out.json '.verdict == "inconclusive"'
    done
    says "+50.0%?"
    run -0 benchgrind report out.json --format markdown
    lacks "$output" pass
    run -0 benchgrind report out.json --format junit
    contains "$output" "<skipped"
}

@test "samples with other pair ids are from separate runs" {
    judge 0 "$(stored 100) | paired" "$(stored 150) | paired | .origins.wall_ns.batches[0].pair = \"q\""
    holds out.json '.benchmarks[0].metrics.wall_ns | .pairs == null and .p_value < 0.001'
}

@test "--gate-stored-times needs both a sure test and medians apart by the threshold" {
    judge 1 "$(stored 100)" "$(stored 110)" --gate-stored-times
    judge 0 "$(stored 100)" "$(stored 103)" --gate-stored-times
    [ "${lines[-1]}" = "pass: 1 unchanged" ]
    judge 3 "$(stored 100)" "$(stored 110) | .samples.wall_ns |= .[:2]" --gate-stored-times
    holds out.json '.benchmarks[0].verdict == "inconclusive"'
}

@test "stored times are taken from a machine that both sides share, and never gate across machines" {
    side old.json '{name: "a", samples: {wall_ns: noisy(100)}, origins: {wall_ns: {batches: [{machine: "x", size: 20}]}}}' \
        '{machines: {x: {cpu: "old chip"}}}'
    side new.json '{name: "a", samples: {wall_ns: (noisy(900) + noisy(900) + noisy(100))},
        origins: {wall_ns: {batches: [{machine: "y", size: 40}, {machine: "x", size: 20}]}}}' \
        '{machines: {x: {cpu: "old chip"}, y: {class: "2", cpu: "new chip"}}}'
    run -0 benchgrind compare old.json new.json --gate-stored-times
    says "0.0% unchanged"

    jq '.benchmarks[0].origins.wall_ns.batches[1].machine = "y"' new.json >other.json
    run -0 benchgrind compare old.json other.json
    says "cpu is 'old chip' on the old side and 'new chip' on the new"
    run -3 benchgrind compare old.json other.json --gate-stored-times
}

@test "samples of zero give neither NaN nor infinity" {
    judge 1 '{name: "a", samples: {sys_ns: noisy(0), "page-faults": noisy(0)}} | paired' \
        '{name: "a", samples: {sys_ns: noisy(0), "page-faults": [range(20) | 5]}} | paired' \
        --threshold page-faults=5 --threshold sys_ns=5
    says "a 0.0% +5! regressed"
}

@test "a scaled counter is marked, and one of another scope is not compared" {
    local row='{name: "a", samples: {cycles: noisy(100), wall_ns: noisy(100)}} | paired'
    judge 0 "$row" "$row | .origins.cycles.running = 0.18" --detail
    says "a 0.0%* 0.0% unchanged"
    says "its counter ran as little as 18% of the time"
    judge 0 "$row" "$row | .origins.cycles.scope = \"user\""
    says "a - 0.0% unchanged"
    judge 3 "$row" "$row | .origins.cycles.scope = \"user\"" --threshold cycles=5
}

# timed IR LAST_LEVEL_MISSES TIME
timed() {
    echo "({name: \"${4:-a}\", counts: {Ir: $1, DLmr: $2, est_cycles: ($1 + 100 * $2)}, samples: {wall_ns: noisy($3 * 1e6)}} | paired)"
}

@test "where counts and time disagree, the report says so and shows the misses" {
    judge 1 "$(timed 100000 100 100)" "$(timed 94000 900 130)"
    says "counts and time disagree: fewer instructions, but slower: last-level misses rose 9x, from 100 to 900"
    judge 1 "$(timed 100000 900 100)" "$(timed 130000 300 100)"
    says "more instructions, but about the same time: last-level misses fell 67%"
    judge 1 "$(timed 100000 100 100)" "$(timed 130000 100 130)"
    lacks "$output" disagree
}

@test "a sure change in time with unchanged counts may be layout luck" {
    judge 1 "$(timed 100000 100 100)" "$(timed 100000 100 108)"
    says "slower with unchanged counts, which may be luck of code layout"
    judge 1 "$(timed 100000 100 100)" "$(timed 100000 100 1600)"
    says "slower with unchanged counts, so it is time that counts do not see"
}

@test "the counter that moves with the slow runs is named" {
    local row='{name: "a", samples: {wall_ns: noisy(100), cpu_ns: noisy(90), "page-faults": noisy(7),
        "context-switches": [range(20) | . % 2]}}'
    judge 0 "$row | del(.samples.\"page-faults\")" "$row" --detail
    says "new side: the slow runs have more page-faults (rank correlation 1.00 over 20 runs)"
    holds out.json '.benchmarks[0].slow_runs == {new: {metric: "page-faults", correlation: 1, runs: 20}}'
    benchgrind report new.json -o side.json
    holds side.json '.benchmarks[0].slow_runs.metric == "page-faults"'
}

@test "the report says how well each count predicted time across the suite" {
    judge 1 "$(timed 1000 0 100 a), $(timed 1000 0 100 b), $(timed 1000 0 100 c)" \
        "$(timed 1100 0 110 a), $(timed 1000 2 120 b), $(timed 900 5 140 c)" --detail
    says "est_cycles 3 1.00 0.0 points"
    holds out.json '.time_predicted_by | .est_cycles.correlation == 1 and .Ir.correlation < 0 and .Ir.median_error == 0.2'
}

@test "P-values and correlations agree with SciPy, with and without ties" {
    need_python scipy
    /usr/bin/python3 "$SOURCE_DIR/tests/programs/compare/against_scipy.py"
}
