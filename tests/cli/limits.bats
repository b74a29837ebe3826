#!/usr/bin/env bats
load common
load project
load verdict

# limited LIMITS [COUNTS_AND_MORE]: a row for judge.
limited() {
    echo "{name: \"a\", stability: \"exact\", counts: {Ir: 1000, peak_bytes: 2097152, est_wall_ns: 5000000}, limits: $1}${2:+ * $2}"
}

@test "a gate fails a count past the base's limit, though no threshold is passed, until a trailer accepts it" {
    need_tally
    ir=$(benchgrind run --measure counts --format json | jq .benchmarks[0].counts.Ir)
    echo "limits: {Ir: $((ir + ir / 400))}" >>benchgrind.yaml
    commit Limit
    steps 1001
    gate 0 --base HEAD~1
    sed -i 's/^limits.*/limits: {Ir: 1G}/' benchgrind.yaml
    steps 1006
    gate 1 --base HEAD~1
    says "past its limit of $((ir + ir / 400))"
    says "Benchmark-Accept: steps Ir +1%"
    remarks "This change edits thresholds, limits"
    holds ~/gate.json '.benchmarks[0] | .verdict == "regressed" and .metrics.Ir.past_limit and .functions != null'
    commit Accept "Benchmark-Accept: steps Ir +1%"
    gate 0 --base HEAD~2
    commit Later
    gate 0 --base HEAD~1
}

@test "a run notes a limit without failing, and a benchmark overrides the suite's" {
    need valgrind
    printf '%s\n' 'limits: {Ir: 1k}' 'benchmarks:' '- {name: a, command: "true"}' \
        '- {name: b, command: "true", limits: {Ir: off}}' >benchgrind.yaml
    run -0 benchgrind run --measure counts
    [ "$(grep -c '(1)' <<<"$output")" = 2 ]
    says "past its limit of 1k"
}

@test "limits take the units of their metric, and a value at the limit passes" {
    for limit in 'peak_bytes: "2MiB"' 'peak_bytes: "2048 k"' 'est_wall_ns: "5ms"' 'est_wall_ns: "5000µs"' 'Ir: "1k"'; do
        judge 0 "$(limited {})" "$(limited "{$limit}")"
    done
    for limit in 'peak_bytes: "2MB"' 'est_wall_ns: "0.004 s"' 'est_wall_ns: "4999999"' 'Ir: "999"' 'Ir: "0"'; do
        judge 1 "$(limited {})" "$(limited "{$limit}")"
    done
    says "Ir is 1,000, past its limit of 0"
}

@test "a limit is for one in 'per', holds for a new benchmark, and needs its metric" {
    judge 0 "$(limited {} '{per: 10}')" "$(limited '{Ir: "100"}' '{per: 10}')"
    judge 1 "$(limited {} '{per: 10}')" "$(limited '{peak_bytes: "1MiB"}' '{per: 10}')"
    judge 1 "$(limited {})" "$(limited {}), $(limited '{Ir: "5"}' '{name: "b"}')"
    judge 0 "$(limited {})" "$(limited '{Ir: "5"}' '{gate: false}')"
    judge 3 "$(limited {})" "$(limited '{allocs: "5"}')"
    says "allocs has a limit, but was not measured"
    judge 0 "$(limited {})" "$(limited '{wall_ns: "1ms"}')"
}

@test "neither luck nor noise passes for a limit that is broken" {
    local draws='{draws: {Ir: [range(8) | 990]}}' times='{samples: {wall_ns: noisy(1000000)}}'
    judge 0 "$(limited {} "$draws")" "$(limited '{Ir: "995"}' "$draws")"
    says "past its limit of 995 by luck"
    judge 1 "$(limited {} "$times")" "$(limited '{wall_ns: "0.9ms"}' "$times")"
    judge 3 "$(limited {} "$times")" "$(limited '{wall_ns: "1.004ms"}' "$times")"
    says "too noisy to decide"
}

@test "the suite's rules for the peak pass over regions and functions, and their own are refused" {
    need_tally
    cc -O1 -I"$SOURCE_DIR/harness/include" "$SOURCE_DIR/tests/programs/blame/parts.c" -o parts
    printf '%s\n' 'limits: {peak_bytes: 1GiB}' 'thresholds: {peak_bytes: 5%}' 'benchmarks:' \
        '- {name: a, command: ./parts}' '- {name: b, command: ./parts, function: small}' >benchgrind.yaml
    benchgrind run --measure counts -o out.json
    benchgrind compare out.json out.json
    sed -i '$d' benchgrind.yaml
    benchgrind run --measure counts -o out.json
    benchgrind compare out.json out.json --threshold size_bytes=1%

    for keys in 'function: f, thresholds: {peak_bytes: 1%}' 'framework: go, limits: {Peak_Bytes: 1k}'; do
        echo "benchmarks: [{name: a, command: go test, $keys}]" >benchgrind.yaml
        run -2 benchgrind run
        says "benchgrind.yaml:1: only a whole program has peak_bytes"
    done
}

@test "a bad limit is refused with its place" {
    while IFS='|' read -r limits message; do
        printf 'benchmarks:\n- {name: a, command: "true"}\nlimits: %s\n' "$limits" >benchgrind.yaml
        run -2 benchgrind run
        contains "$output" "benchgrind.yaml:3: "
        contains "$output" "$message"
    done <<'END'
{peak_bytes: 5%}|'5%' is not a size such as 200MiB
{peak_bytes: 50ms}|is not a size
{est_wall_ns: 1MiB}|is not a time such as 50ms
{Ir: -1}|is not an amount
{Ir: 1,5M}|decimal comma
{Ir: "1,000"}|leave it out
{time: 1ms}|est_wall_ns, wall_ns or cpu_ns
{peek_bytes: 1MiB}|did you mean 'peak_bytes'
{Ir: 1, ir: 2}|repeated key
END
}
