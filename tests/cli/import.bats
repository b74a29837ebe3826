#!/usr/bin/env bats
load common

imported() {
    benchgrind import --format json "$@" >out.json
}

@test "each framework's own file gives its rows" {
    cd "$SOURCE_DIR/tests/programs/import/frameworks"
    sed -n 's/^== //p' expected | while read -r file; do
        echo "== $file"
        benchgrind import --format json "$file" | jq -r '.benchmarks[] |
            .name + (if .variant then " [\(.variant)]: " else ": " end) +
            if .error then "\(.status), \(.error)" else .samples.wall_ns[:3] | map(. * 100 | round / 100) | join(" ") end'
    done | diff expected -
}

@test "Go's files compare across machines, by package, and keep what -cpu sets apart" {
    results() { printf 'pkg: a\n' && printf 'Benchmark%s\t10\t%s ns/op\t3 allocs/op\n' "$@"; }
    results A/n-1-8 100 A/n-1-8 102 B-8 5 >old
    results A/n-1 100 B 5 >new
    run -0 benchgrind compare old new -o out.json
    holds out.json '[.benchmarks[].name] == ["BenchmarkA/n-1", "BenchmarkB"] and
        .old.benchmarks[0].samples == {"wall_ns": [100, 102], "allocs/op": [3, 3]}'
    { results A 9 A-2 5 && results A 7 | sed 's/: a/: b/'; } >cpus
    imported cpus
    holds out.json '[.benchmarks[] | [.name, .variant]] == [["BenchmarkA", "a"], ["BenchmarkA-2", "a"], ["BenchmarkA", "b"]]'
    results A -5 >bad
    run -2 benchgrind import bad
    contains "$output" "bad:2: a time of 'BenchmarkA'"
}

@test "repeats of cargo bench are samples, and namesakes in other programs are rows" {
    program() {
        printf '\e[1m     Running\e[0m benches/%s.rs (target/release/deps/%s-0123abcd)\n' "$1" "$1"
        printf 'test sum ... bench: %s ns/iter (+/- 1)\n' "$2"
    }
    { program a 1,000 && program b 20 && program a 1,002; } >out
    imported out
    holds out.json '[.benchmarks[] | [.variant, .samples.wall_ns]] == [[null, [1000, 1002]], ["b", [20]]]'
    echo '{"reason":"benchmark-complete","id":"a","iteration_count":[2,4],"measured_values":[10,24],"unit":"ns"}' >out
    imported out
    holds out.json '.benchmarks[0].samples.wall_ns == [5, 6]'
}

@test "a framework's file that is cut short never reads as a whole one" {
    for case in catch2.xml:12 catch2.txt:16 go-verbose.txt:5 criterion.txt:6 libtest.txt:4 jmh.json:6; do
        head -n "${case#*:}" "$SOURCE_DIR/tests/programs/import/frameworks/${case%:*}" >short
        run benchgrind compare short short
        [ "$status" -ge 2 ]
    done
}

@test "every file of the corpus gives its expected values" {
    need_shared corpus/expected.tsv
    for file in $(tail -n +2 "$SHARED_DIR/corpus/expected.tsv" | cut -f 1 | sort -u); do
        if [[ $file == */gungraun-summary_and_totals.out ]]; then
            run -2 benchgrind import "$SHARED_DIR/corpus/$file"
            contains "$output" totals
            continue
        fi
        imported "$SHARED_DIR/corpus/$file"
        jq -nRr --arg file "$file" --slurpfile results out.json -f "$SOURCE_DIR/tests/programs/import/expected.jq" \
            "$SHARED_DIR/corpus/expected.tsv" >>outcomes
    done
    cut -d ' ' -f 1 outcomes | sort | uniq -c | xargs echo '# corpus values:' >&3
    run -1 grep ^wrong outcomes
    [ "$(grep -c ^right outcomes)" -gt 400 ]
}

@test "perf's output in other locales reads as printed" {
    need_shared corpus/perf-locales
    while read -r file clock faults wall; do
        imported "$SHARED_DIR/corpus/perf-locales/perf-$file"
        holds out.json ".benchmarks[0] | .samples[\"task-clock\"] == [$clock] and .samples[\"page-faults\"] == [$faults]
            and .samples.wall_ns == $wall and .samples.instructions == null and .absent.instructions != null"
    done <<'END'
de_CH.txt 950000 84 [11363538]
de_DE.txt 1640000 83 [12403358]
en_IN.txt 990000 84 [11402271]
fr_FR.txt 1010000 85 [11460791]
de_DE.csv 960000 81 null
de_DE.json 959639 81 null
r3.csv 910000 76 null
r3.json 930125 73 null
END
}

@test "what perf stat writes here is read, in each of its styles" {
    need perf
    perf stat -e page-faults true 2>/dev/null || skip "perf cannot count here"
    for style in '' '-r 2' '-x,' '-x; -r 2' '-j' '-I 50' '-I 50 -x,' '-I 50 -j' '-x::' '-x: -r 2' \
        '-I 50 --summary' '-I 50 --summary -x@' '-I 50 --summary --no-csv-summary -x,' '-I 50 --summary -j'; do
        # shellcheck disable=SC2086 # several options
        perf stat $style -e page-faults,task-clock -o perf.out sh -c 'sleep 0.12; /bin/true'
        imported perf.out
        holds out.json '.benchmarks | length == 1 and (.[0].samples |
            (.["page-faults"] | length == 1 and .[0] > 60 and .[0] < 2000) and (.["task-clock"][0] | . > 1e5 and . < 1e9))'
    done
}

@test "a user-mode count gets our name and keeps its scope, and a hybrid run is not counted twice" {
    cat >perf.txt <<'END'
12 apples
 Performance counter stats for 'a':

         1,000      instructions:u
           300      branches:u
           400      branches
            70      cycles:k
         2,000      cpu_core/cache-misses/u                  (75.00%)
         6,000      cpu_atom/cache-misses/u                  (25.00%)
      1.500000      task-clock (msec)      #    0.5 CPUs utilized

         1.234 +- 0.001 seconds time elapsed  ( +-  0.10% )
34 pears
END
    imported perf.txt
    holds out.json '.benchmarks[0] | .origins.instructions.scope == "user" and .samples == {
        "instructions": [1000], "branches": [400], "branches:u": [300], "cycles:k": [70], "cache-misses": [3000],
        "cpu_core/cache-misses/u": [2000], "cpu_atom/cache-misses/u": [6000], "task-clock": [1500000],
        "cpu_ns": [1500000], "wall_ns": [1234000000]}'
}

@test "GHC's notes are averaged, and gate on allocation" {
    printf 'local\tT1\tnormal\truntime/bytes allocated\t%s\n\n' 10000 10200 >old
    printf 'local\tT1\tnormal\tcompile_time/max_bytes_used\t7\r\n' >>old
    imported old
    holds out.json '[.benchmarks[] | [.name, .region, .variant, .counts]] ==
        [["T1", "runtime", "normal", {"alloc_bytes": 10100}], ["T1", "compile_time", "normal", {"max_bytes_used": 7}]]'
    sed 's/10[02]00/12000/' old >new
    run -1 benchgrind compare old new
    echo broken >>old
    run -2 benchgrind import old
    contains "$output" old:6:
}

profile() {
    printf 'cmd: %s\nevents: Ir\nfl=a.c\nfn=main\n1 %s\nsummary: %s\n' "$1" "$2" "$2"
}

@test "two one-benchmark files compare although their commands differ" {
    profile ./old 1000 >old
    profile ./new 1100 >new
    run -1 benchgrind compare old new
    contains "$output" "+10.0%"
    profile ./new 0 >empty
    run -3 benchgrind compare old empty
}

@test "perf stat and Cachegrind files of one benchmark become one row" {
    profile './a b' 1000 >counts
    printf " Performance counter stats for './a b':\n\n   5 cycles\n" >text
    printf '7,,cycles,10,100.00,,\n' >csv
    imported counts text text
    holds out.json '.benchmarks | length == 1 and .[0].counts.Ir == 1000 and .[0].samples.cycles == [5, 5]'
    imported --name both csv counts
    holds out.json '.benchmarks | length == 1 and .[0].name == "both" and .[0].counts.Ir == 1000'
    run -2 benchgrind import counts counts
    contains "$output" "--name"
}

@test "failed runs of other tools never read as a speed-up" {
    echo '{"results": [{"command": "a", "times": [2, 2]}]}' >old
    echo '{"results": [{"command": "a", "times": [1, 1], "exit_codes": [0, 139]}]}' >new
    run -3 benchgrind compare old new
    contains "$output" "status 139"
    echo '{"context": {}, "benchmarks": [{"name": "a", "real_time": 0, "cpu_time": 0, "error_occurred": true},
        {"name": "b_mean", "run_type": "aggregate", "real_time": 2, "cpu_time": 1, "time_unit": "ms"}]}' >new
    imported new
    holds out.json '.benchmarks | .[0].status == "failed" and .[1].name == "b" and .[1].samples.wall_ns == [2e6]'
}

@test "a file that is no measurement, or is cut short or too large, is refused with the cause" {
    echo hello >prose
    : >empty
    printf '7,,cycles,10,100.00,,\n9,,instructions,1' >short
    printf 'CPU0,7,,cycles,10,100.00,,\n' >per-cpu
    truncate -s 2G huge
    for case in 'prose:no measurements' 'empty:is empty' 'short:short:2:' 'per-cpu:without -A' 'huge:limit of 1024 MiB'; do
        run -2 benchgrind import "${case%%:*}"
        contains "$output" "${case#*:}"
    done
    run -2 benchgrind explain <(echo '{"results": []}') prose
}

@test "no row is lost to other line ends, and a unit is read in any letter case" {
    for end in '\n' '\r\n' '\r'; do
        printf "x86\\t%s\\tnormal\\truntime/bytes allocated\\t1000$end" T1 T2 >notes
        benchgrind import notes -o out.json
        holds out.json '[.benchmarks[].name] == ["T1", "T2"]'
    done
    echo '0.91,MSEC,task-clock,910000,100.00,,' >perf.csv
    benchgrind import perf.csv -o out.json
    holds out.json '.benchmarks[0].samples["task-clock"] == [910000]'
}

@test "a skipped benchmark is shown as such, and fails only if the old side ran it" {
    google() {
        jq -n '{context: {}, benchmarks: [$ARGS.positional[] | {name: ltrimstr("!"), real_time: 5, cpu_time: 5}
            + if startswith("!") then {skipped: true, skip_message: "no GPU", real_time: 0} else {} end]}' --args "$@"
    }
    google a b >runs
    google a '!b' >skips
    google '!a' '!b' >idle
    run -0 benchgrind compare skips skips -o out.json -o out.xml
    contains "$output" "1 skipped"
    contains "$output" "no GPU"
    holds out.json '.benchmarks[1].verdict == "skipped" and .new.benchmarks[1].status == "skipped"'
    run -0 benchgrind report out.json
    run -0 benchgrind compare skips runs -o out.json
    holds out.json '.benchmarks[1].verdict == "new"'
    run -3 benchgrind compare runs skips -o out.json
    contains "$output" "only the new side skipped it: no GPU"
    holds out.json '.benchmarks[1] | .fails_with == "error" and all(.metrics[]; .change == null)'
    run -3 benchgrind compare idle idle
    run -0 benchgrind import skips -o saved.json
    run -0 benchgrind report saved.json
    contains "$output" "1 skipped, 1 measured"
}

@test "libtest's events that end in a crash are no pass" {
    events=$SOURCE_DIR/tests/programs/import/frameworks/libtest.json
    head -n 8 "$events" >cut.json
    run -3 benchgrind compare cut.json cut.json
    contains "$output" c_bad
    contains "$output" "it has no result"
    head -n 5 "$events" | cat - "$events" >next.json
    run -3 benchgrind compare next.json next.json
    contains "$output" "a program ended before its summary"
}
