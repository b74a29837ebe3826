#!/usr/bin/env bats
# Which function and line a regression is blamed on, in each language and for each kind of row and metric.
# shellcheck disable=SC2016 # the variables are jq's or the suite's
load common
load measuring

# sides PROGRAM BUILD COMMAND [KEYS]: makes the checkouts old and new. The new one lacks each "SLOW:" comment's marker.
sides() {
    need_tally
    mkdir old new
    cp "$SOURCE_DIR/tests/programs/blame/$1" old
    sed -E 's@(//|#) SLOW: @@' "old/$1" >"new/$1"
    printf 'build: %s\nbenchmarks: [{name: b, command: %s, %s}]\n' "$2" "$3" "${4-}" | tee {old,new}/benchgrind.yaml
}

regress() {
    run -1 benchgrind compare --dirs old new --measure counts -o out.json "$@"
}

# blames ROW FUNCTION_PATTERN TEXT CALLEE_PATTERN: the first culprit, and the line of it that rose most.
blames() {
    holds out.json ".benchmarks[$1] | (.culprits // .functions)[0] | .own and (.name | test(\"$2\")) and
        (.lines | max_by(to_entries | map(.value | objects | select(has(\"old\") and has(\"new\")) | .new - .old) | max) |
            .touched and (.text | contains(\"$3\")) and (.callee // \"\" | test(\"$4\")))"
}

@test "a copy in an inlined C++ template is blamed on its line, with either compiler and with LTO" {
    need c++
    sides cart.cc 'c++ -O2 -g -flto cart.cc -o cart' ./cart
    regress -o out.md -o out.html
    blames 0 'Cart.*::total' 'auto copy = items' 'std::vector::vector'
    for report in "$output" "$(cat out.md)"; do
        contains "$report" 'shop::Cart::total (inlined)'
        contains "$report" '* cart.cc:12 in std::vector::vector'
    done
    contains "$(cat out.html)" 'auto copy = items;'

    need clang++
    sed -i 's/c++ -O2 -g -flto/clang++ -O2 -g/' {old,new}/benchgrind.yaml
    benchgrind explain --dirs old new -o out.json
    blames 0 'Cart.*::total' 'auto copy = items' 'std::vector::vector'
}

@test "native samples are charged to the user's line too" {
    need c++
    need_perf_event
    sides cart.cc 'c++ -O2 -g -DITEMS=1000 cart.cc -o cart' ./cart
    benchgrind explain --dirs old new --measure time --runs 12 -o out.json
    holds out.json '.benchmarks[0].culprits[0] | (.name | test("Cart.*::total")) and .cpu_ns.new > .cpu_ns.old and
        any(.lines[]; .touched and .callee != null)'
}

@test "without debug information the standard library is still told from the program" {
    need c++
    sides cart.cc 'c++ -O0 cart.cc -o cart' ./cart
    benchgrind explain --dirs old new -o out.json
    holds out.json '.benchmarks[0].culprits[0] | (.name | test("Cart.*::total")) and any(.lines[]; .callee == "std::vector::vector")'
}

@test "each metric has its own culprit, and the gate names that of the one that failed" {
    sides wasteful.c 'cc -O1 -g -pthread wasteful.c -o wasteful' ./wasteful
    while read -r metric function text callee; do
        benchgrind explain --dirs old new --metric "$metric" -o out.json
        blames 0 "^$function\$" "$text" "$callee"
    done <<'END'
allocs churn malloc .*
alloc_bytes hoard malloc .*
peak_bytes hoard memset memset
syscalls chatter getppid syscall.getppid
est_wall_ns await mutex_lock waiting.for.doze
END
    regress --threshold Ir=off --threshold est_cycles=off --threshold est_wall_ns=off --threshold peak_bytes=off
    holds out.json '.benchmarks[0].functions[0] | .name == "hoard" and .alloc_bytes.new > 4000000'
    run -0 benchgrind explain --dirs old new
    contains "$output" 'try --metric alloc_bytes'
}

@test "threads are blamed for what moved most, or not at all" {
    sides crowd.c true true
    printf '%s\n' 'build: cc -O1 -g -pthread crowd.c -o crowd' 'benchmarks:' \
        '  - {name: "${case}", command: "./crowd ${case}", params: {case: [share, nap, uneven, lock]}}' \
        '  - {name: inside, command: ./crowd lock, function: run_two}' | tee {old,new}/benchgrind.yaml
    regress
    holds out.json '.benchmarks[0].functions[0] | .name == "count" and any(.lines[]; .callee == "[shares a cache line]")'
    holds out.json '.benchmarks[1] | .metrics.Ir.verdict == "regressed" and
        (.functions | map(.name) == ["nap"] and .[0].est_wall_ns.new > 1e8)'
    holds out.json '.benchmarks[2] | .verdict == "regressed" and .functions == null'
    contains "$output" "add up to more than the row's"
    contains "$output" 'waiting for other threads or processes went from'
}

@test "each region is explained by what ran inside it, and adds up to its row" {
    sides parts.c "cc -O1 -g -I$SOURCE_DIR/harness/include parts.c -o parts" ./parts
    regress
    contains "$output" $'b/big\n  The same functions as for the whole program\n\nb/small\n     '
    holds out.json '.benchmarks | map([.region, [.functions[].name]]) == [[null, ["big"]], ["big", ["big"]], ["small", ["small"]]]'
    benchgrind explain --dirs old new -o explained.json
    [ "$(jq -c '[.benchmarks[].totals.Ir]' explained.json)" = "$(jq -c '[.benchmarks[].metrics.Ir | {old, new}]' out.json)" ]
    benchgrind explain --dirs old new -b b/small -o explained.json
    holds explained.json '[.benchmarks[].name] == ["b/small"]'
    run -2 benchgrind explain --dirs old new -b b/none

    benchgrind compare --dirs new old --measure counts -o faster.html -o out.json
    holds out.json '.benchmarks[2] | .verdict == "improved" and .functions[0].name == "small" and .stacks.metric == "Ir"'
}

@test "a server is explained without its client, for each request" {
    sides serve.c 'cc -O1 -g serve.c -o serve' '"./serve ${PORT} 4"' 'server: "./serve ${PORT}", per: 4'
    regress
    holds out.json '.benchmarks[0] | .metrics.Ir.difference as $all | .functions | map(.name) == ["answer"] and
        (.[0].calls.new == 1) and (.[0].Ir | .new - .old) * 4 / $all > 0.99'
}

@test "a framework's benchmark is explained by one iteration of its timed code" {
    need c++
    echo '#include <benchmark/benchmark.h>' | c++ -E -x c++ - >/dev/null 2>&1 || skip "Google Benchmark is not installed"
    sides timed.cc 'c++ -O1 -g timed.cc -o timed -lbenchmark' ./timed 'framework: google-benchmark'
    regress
    holds out.json '.benchmarks[0].functions | map([.name, .calls]) == [["timed()", {old: 1, new: 1}]]'
}

@test "Python's functions and lines are named" {
    need /usr/bin/python3
    sides cart.py true '/usr/bin/python3 -S cart.py'
    benchgrind explain --dirs old new -o out.json
    blames 0 '^Cart.total$' 'copy.deepcopy' '^deepcopy$'
    holds out.json '.benchmarks[0].culprits[0].calls == {old: 30, new: 30}'
}

@test "JavaScript's functions are named, also where Node would inline them" {
    need node
    sides cart.js true 'node cart.js'
    benchgrind explain --dirs old new --sim none -o out.json
    holds out.json '.benchmarks[0].culprits[0] | .name == "total" and .calls.new > 1000 and any(.lines[]; .touched)'
}

@test "Rust's functions are named through inlined iterators" {
    need rustc
    sides cart.rs 'rustc -O -g cart.rs' ./cart
    benchgrind explain --dirs old new -o out.json
    blames 0 'Cart.*::total' 'items.clone()' 'clone'
}
