#!/usr/bin/env bats
load common
load verdict

@test "counts regress only past their default thresholds" {
    judge 0 '{name: "a", counts: {Ir: 100000, est_cycles: 100000, alloc_bytes: 100000, D1mr: 10}}' \
        '{name: "a", counts: {Ir: 101000, est_cycles: 103000, alloc_bytes: 105000, D1mr: 90}}'
    [ "${lines[-1]}" = "pass: 1 unchanged" ]
    for metric in Ir:101001 est_cycles:103001 alloc_bytes:105001; do
        judge 1 "{name: \"a\", counts: {Ir: 100000, ${metric%:*}: 100000}}" "{name: \"a\", counts: {Ir: 100000, $metric}}"
        holds out.json ".verdict == \"regressed\" and .benchmarks[0].metrics.${metric%:*}.verdict == \"regressed\""
        says "%! regressed"
    done
}

@test "a file with only the documented keys gives the documented comparison" {
    judge 1 '{name: "zip", status: "ok", stability: "exact", counts: {Ir: 1000}, samples: {wall_ns: [10, 11.5]}}' \
        '{name: "zip", status: "ok", stability: "exact", counts: {Ir: 1100}, samples: {wall_ns: [10, 11.5]}}'
    holds out.json '.format == 1 and (.benchmarks[0] | .name == "zip" and .verdict == "regressed"
        and (.metrics.Ir | [.old, .new, .change, .verdict]) == [1000, 1100, 0.1, "regressed"])'
}

@test "the new side's thresholds apply, under the command line's" {
    local old='{name: "a", counts: {Ir: 1000, D1mr: 10}, thresholds: {Ir: "50%"}}'
    local new='{name: "a", counts: {Ir: 1040, D1mr: 20}, thresholds: {Ir: "5%"}}'
    judge 0 "$old" "$new"
    judge 1 "$old" "$new" --threshold Ir=3
    judge 1 "$old" "$new" --threshold D1mr=50%
    says "D1mr Verdict a +4.0% +100.0%! regressed"
}

@test "gate: false shows a regression without failing, but does not excuse a crash" {
    judge 0 '{name: ("a", "b"), counts: {Ir: 100}}' '{name: "a", counts: {Ir: 200}, gate: false}, {name: "b", counts: {Ir: 100}}'
    [ "${lines[-1]}" = "pass: 1 regressed, 1 unchanged (1 not gated)" ]
    judge 3 '{name: "a", counts: {Ir: 100}}' '{name: "a", status: "failed", gate: false}'
}

@test "0 to 0 is unchanged, and 0 to 5 is an absolute change" {
    judge 1 '{name: ("none", "some"), counts: {Ir: 9, allocs: 0, alloc_bytes: 0}}' \
        '{name: "none", counts: {Ir: 9, allocs: 0, alloc_bytes: 0}}, {name: "some", counts: {Ir: 9, allocs: 5, alloc_bytes: 8000}}'
    says "none 0.0% 0.0% 0.0% unchanged some +5 0.0% +7.813 KiB! regressed"
    holds out.json '.benchmarks[1].metrics.allocs | .change == null and .difference == 5'
}

@test "a failed row has no change, stays out of the mean and outranks a regression" {
    judge 3 '{name: ("a", "b", "c"), counts: {Ir: 100}}' '{name: "a", counts: {Ir: 400}}, {name: "b", counts: {Ir: 100}},
        {name: "c", status: "failed", error: "killed by SIGSEGV", stderr: "out of cheese\n", backtrace: "#0 main",
         counts: {Ir: 1}}'
    says "c - failed (1) Min 0.0% Max +300.0% Geometric mean +100.0%"
    says "the new side failed: killed by SIGSEGV"
    says "| out of cheese"
    says "| #0 main"
    holds out.json '.verdict == "error" and .benchmarks[2].metrics.Ir == {old: 100}'
}

@test "a failure on the old side alone, or of a new benchmark, is an error" {
    judge 3 '{name: "a", status: "timeout"}' '{name: "a", counts: {Ir: 1}}'
    says "the old side failed: it ran out of time"
    judge 3 '{name: "a", counts: {Ir: 1}}' '{name: "a", counts: {Ir: 1}}, {name: "b", status: "failed"}'
    holds out.json '[.benchmarks[].verdict] == ["unchanged", "failed"]'
}

@test "a count of no instructions is an error, not a speed-up" {
    judge 3 '{name: "a", counts: {Ir: 100}}' '{name: "a", counts: {Ir: 0}}'
    lacks "$output" "-100"
}

@test "sides with no benchmark or no metric in common are an error" {
    judge 3 '{name: "a", counts: {Ir: 1}}' '{name: "b", counts: {Ir: 1}}'
    says "no benchmark in common"
    judge 3 '' '{name: "b", counts: {Ir: 1}}'
    says "the old side has no benchmarks"
    judge 3 '{name: "a", counts: {Ir: 1}}' '{name: "a", samples: {wall_ns: [1]}}'
    says "no metric in common"
    judge 3 '{name: "a"}' '{name: "a"}'
}

@test "a renamed benchmark is removed and new" {
    judge 0 '{name: ("kept", "before"), counts: {Ir: 1}}' '{name: ("kept", "after"), counts: {Ir: 1}}'
    holds out.json '[.benchmarks[] | .name + " " + .verdict] == ["kept unchanged", "after new", "before removed"]'
}

@test "a kind that could not be measured is an error, and the other kind is still shown" {
    local whole='{name: "a", counts: {Ir: 100}, samples: {wall_ns: noisy(100e6)}} | paired'
    local uncounted='{name: "a", absent: {counts: "valgrind is missing"}, samples: {wall_ns: noisy(101e6)}} | paired'
    judge 3 "$whole" "$uncounted"
    says "+1.0% failed"
    says "no counts on the new side: valgrind is missing"
    judge 3 '{name: "a", counts: {Ir: 102}, absent: {samples: "no launcher"}}' "$whole"
    says "-2.0%"
    says "no samples on the old side: no launcher"
}

@test "a metric gated by name must be measured" {
    local row='{name: "a", counts: {Ir: 1}, absent: {allocs: "no allocator was found"}}'
    judge 0 "$row" "$row"
    says "Unavailable: allocs (no allocator was found)"
    judge 3 "$row" "$row + {thresholds: {allocs: \"1%\"}}"
    says "allocs has a threshold, but was not measured: no allocator was found"
    judge 0 "$row" "$row + {thresholds: {cycles: \"1%\"}}"
    judge 3 "$row" "$row" --threshold cycles=1
}

@test "differing fingerprints and engines are refused by name, if both sides have counts" {
    side old.json '{name: "a", counts: {Ir: 1}, samples: {wall_ns: [1]}}' '{fingerprint: {libc: "2.36"}}'
    side new.json '{name: "a", counts: {Ir: 1}}' '{fingerprint: {libc: "2.39"}}'
    run -3 benchgrind compare old.json new.json
    says "libc is '2.36' on the old side and '2.39' on the new"
    side new.json '{name: "a", samples: {wall_ns: [1]}}' '{fingerprint: {}}'
    run -0 benchgrind compare old.json new.json

    judge 3 '{name: "a", engine: "callgrind", counts: {Ir: 1}}' '{name: "a", engine: "cachegrind", counts: {Ir: 1}}'
    says "engine is 'callgrind' on the old side and 'cachegrind' on the new"
}

varying() {
    echo "{name: \"a\", stability: \"varies\", causes: [\"threads\"], count_runs: ${2:-5}, counts: {Ir: $1},
        spread: {Ir: {min: ($1 - 10), max: ($1 + 10)}}}"
}

@test "counts that vary gate only well beyond their spread, and are an error until then" {
    judge 3 "$(varying 1000)" "$(varying 1030)"
    says "~+3.0%? inconclusive"
    says "counts vary from run to run: threads"
    [ "${lines[-1]}" = "error: 1 inconclusive" ]
    judge 1 "$(varying 1000)" "$(varying 1030)" --strict
    judge 1 "$(varying 1000)" "$(varying 1100)"
    judge 3 "$(varying 1000)" "$(varying 1100 2)"
    holds out.json '.benchmarks[0].verdict == "inconclusive"'
}

@test "a benchmark that follows the clock gets no verdict on counts, and never passes as unchanged" {
    local row='{name: "a", clock_bound: true, counts: {Ir: 100, size_bytes: 1}}'
    judge 3 "$row" "$row | .counts.Ir = 50"
    says "fix the number of iterations"
    lacks "$output" "-50"
    holds out.json '.benchmarks[0] | .verdict == "inconclusive" and .metrics.Ir.verdict == null'

    row="$row + {samples: {wall_ns: noisy(1)}} | paired"
    judge 0 "$row" "$row"
    holds out.json '.benchmarks[0].verdict == "inconclusive"'
}

@test "equal programs whose counts moved are not called the same build" {
    judge 1 '{name: "a", counts: {Ir: 1000}, hashes: {programs: "p"}}' '{name: "a", counts: {Ir: 1200}, hashes: {programs: "p"}}'
    lacks "$output" "same build"
}

@test "the same build, other output and another definition are each noted" {
    local row='{name: "a", counts: {Ir: 1}, hashes: {programs: "1", output: "1", definition: "1"}}'
    judge 0 "$row" "$row"
    says "both sides are the same build"
    judge 0 "$row | .hashes.outside = \"1\"" "$row | .hashes.outside = \"1\""
    lacks "$output" "same build"
    judge 0 "$row" "$row | .hashes += {programs: \"2\", output: \"2\"}"
    says "the outputs differ"
    lacks "$output" "same build"
    judge 0 "$row" "$row | .hashes.definition = \"2\""
    says "definition changed"
}
