#!/usr/bin/env bats
load common
load verdict

FORMATS=(table json markdown junit csv bencher github-action-benchmark lnt)

# full NAME FACTOR: a row with every usual metric.
full() {
    echo "({name: \"$1\", stability: \"exact\", counts: {size_bytes: 4096, allocs: 10, Ir: (5000000 * $2), est_cycles: (9000000 * $2)},
        samples: {cycles: noisy(3e6 * $2), cpu_ns: noisy(1e6 * $2), wall_ns: noisy(2e6 * $2), max_rss_bytes: [range(20) | 1048576]}}
        | paired)"
}

mixed_comparison() {
    judge 3 "$(full same 1), $(full slow 1), $(full crash 1), $(full gone 1)" \
        "$(full same 1), $(full slow 2), {name: \"crash\", status: \"failed\", error: \"exit 1\", stderr: \"\`\`\`\"}, $(full fresh 1)" "$@"
}

@test "the table has a line for each benchmark, with counts and samples side by side" {
    judge 1 "$(full compress-6 1), $(full lookup 1)" "$(full compress-6 1.25), $(full lookup 1)"
    diff - <(echo "$output") <<'TABLE'
old: old.json
new: new.json

Benchmark      ----------- counts ------------  ---------- samples -----------
                 Size  Allocs      Ir  Est.cyc  Cycles     CPU    Wall     RSS  Verdict
compress-6       0.0%    0.0%  +25.0%!  +25.0%! +25.0%! +25.0%! +25.0%!   0.0%  regressed
lookup           0.0%    0.0%    0.0%     0.0%    0.0%    0.0%    0.0%    0.0%  unchanged

Min              0.0%    0.0%    0.0%     0.0%    0.0%    0.0%    0.0%    0.0%
Max              0.0%    0.0%  +25.0%   +25.0%  +25.0%  +25.0%  +25.0%    0.0%
Geometric mean   0.0%    0.0%  +11.8%   +11.8%  +11.8%  +11.8%  +11.8%    0.0%

! past its threshold

regressed: 1 regressed, 1 unchanged
TABLE
}

@test "columns that nothing measured are left out, and --columns chooses them" {
    judge 0 '{name: "a", counts: {Ir: 1, D1mr: 4}}' '{name: "a", counts: {Ir: 1, D1mr: 5}}'
    says "Benchmark counts Ir Verdict a 0.0% unchanged"
    run -0 benchgrind report out.json --columns d1mr,cycles
    says "D1mr Verdict a +25.0% unchanged"
    says "No benchmark has cycles."
}

@test "the detail view has absolute values and intervals" {
    mixed_comparison --detail
    says "Ir 5,000,000 10,000,000 +100.0% regressed at 1%"
    says "wall_ns 2.010 ms 4.019 ms +100.0% +100.0%..+100.0% 20 pairs regressed at 5%"
    side one.json '{name: "a", per: 3, counts: {Ir: 1000, syscalls: 1}}'
    run -0 benchgrind report one.json --detail
    says "Ir 333 "
    says "syscalls 0.33 "
}

@test "one side's table has values, stability, failures and what is absent" {
    side one.json "$(full steady 1), ($(full busy 1) + {stability: \"varies\", causes: [\"threads\", \"pipes\"]}),
        {name: \"hang\", status: \"timeout\", error: \"no end after 1s\", stderr: \"waiting\", backtrace: \"#0 pause\"},
        {name: \"bare\", samples: {wall_ns: [1500]}, absent: {counts: \"no valgrind\", cycles: \"no PMU\",
            instructions: \"no PMU\"}}"
    run -3 benchgrind report one.json --columns instructions
    says "Unavailable: cycles, instructions (no PMU)"
    run -3 benchgrind report one.json
    says "5,000,000 9.000M"
    says "2.010 ms 1.000 MiB exact"
    says "varies (1)"
    says "(1) counts vary from run to run: threads, pipes (2) no end after 1s (3) no counts: no valgrind"
    says "Unavailable: cycles (no PMU)"
    says "hang end of stderr: | waiting backtrace: | #0 pause"
    [ "${lines[-1]}" = "2 failed, 2 measured" ]
}

@test "a saved comparison holds both sides and renders as the live one did, in any locale" {
    for format in "${FORMATS[@]}"; do
        mixed_comparison --format "$format" --detail
        local live=$output
        LC_ALL=C run -3 benchgrind report out.json --format "$format" --detail
        diff <(echo "$live") <(echo "$output")
    done
    holds out.json '[.old, .new | .benchmarks[1].samples.wall_ns | length] == [20, 20]'
}

@test "a comparison with only the documented keys renders, and a damaged one is refused" {
    jq -n '{format: 1, verdict: "regressed", benchmarks: [{name: "zip", verdict: "regressed",
        metrics: {Ir: {old: 1000, new: 1100, change: 0.1, verdict: "regressed"}},
        functions: [{name: "longest_match", Ir: {old: 600, new: 700}, calls: {old: 10, new: 12}}]}]}' >saved.json
    run -1 benchgrind report saved.json
    says "zip +10.0%! regressed"
    says "Ir Function +100 +16.7% longest_match (10 -> 12 calls)"
    for damage in '.verdict = "fine"' 'del(.benchmarks[0].verdict)' '.benchmarks[0].metrics.Ir.old = "1"' \
        '.benchmarks = 1' '.benchmarks[0].functions = [1]' '.old = []' '.remarks = [1]'; do
        jq "$damage" saved.json >damaged.json
        run -2 benchgrind report damaged.json
        contains "$output" "damaged.json: "
    done
}

@test "the extension picks the format" {
    mixed_comparison -o a.md -o a.XML -o a.csv -o a.bencher.json -o a.gab.json -o a.lnt.json -o a.txt
    for pair in a.md:markdown a.XML:junit a.csv:csv a.bencher.json:bencher a.gab.json:github-action-benchmark \
        a.lnt.json:lnt a.txt:table; do
        benchgrind report out.json --format "${pair#*:}" | cmp - "${pair%:*}"
    done
    run -2 benchgrind report out.json -o a.pdf
}

@test "1,000 benchmarks fit a pull-request comment, worst first, with the number left out" {
    local rows='range(1000) | {name: "a benchmark with a long and telling name, number \(.)", counts: {Ir: (10000 + STEP)}}'
    judge 1 "${rows/STEP/0}" "${rows/STEP/.}" -o out.md
    [ "$(wc -c <out.md)" -lt 65536 ]
    contains "$(grep -m1 'number' out.md)" "number 999 |"
    contains "$(cat out.md)" "$((1000 - $(grep -c 'number' out.md))) of 1000 benchmarks are left out"
}

@test "huge names and stderr still fit a comment" {
    local rows='range(40) | {name: ("\(.)" + "<@" * 5000), status: "failed", error: ("&" * 9000), stderr: ("日\n" * 9000)}'
    judge 3 "$rows" "$rows" -o out.md
    [ "$(wc -c <out.md)" -lt 65536 ]
    contains "$(cat out.md)" "of 40 benchmarks are left out"
}

@test "JUnit tells passes, failures, errors and rows that nothing gated apart" {
    need xmllint
    mixed_comparison -o out.xml
    [ "$(xmllint --xpath 'concat(//testcase[failure]/@name, " ", //testcase[error]/@name, " ", count(//skipped))' out.xml)" = "slow crash 2" ]
    [ "$(xmllint --xpath 'concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors, //testsuite/@skipped)' out.xml)" = 5112 ]
    run -3 benchgrind report new.json -o side.xml
    [ "$(xmllint --xpath 'concat(count(//testcase), count(//error), count(//skipped))' side.xml)" = 410 ]
}

@test "CSV has a record for each metric, and empty fields for what was not measured" {
    need_python csv
    mixed_comparison -o out.csv
    /usr/bin/python3 "$SOURCE_DIR/tests/programs/compare/csv_to_json.py" <out.csv >records.json
    holds records.json 'map(select(.metric == "Ir") | [.benchmark, .verdict, .old, .new, .change] | join(" ")) ==
        ["same unchanged 5000000 5000000 0", "slow regressed 5000000 10000000 1", "crash failed 5000000  ",
         "fresh new  5000000 ", "gone removed 5000000  "]'
    run -3 benchgrind report new.json --format csv
    contains "$output" "slow,exact,Ir,events,10000000,,,"
    contains "$output" "crash,failed,,,,,,exit 1"
}

@test "exports hold the new side's values, and nothing for a row that failed" {
    mixed_comparison
    for file in out.json new.json; do
        run -3 benchgrind report "$file" -o a.bencher.json -o a.gab.json -o a.lnt.json
        holds a.bencher.json 'keys == ["fresh", "same", "slow"] and .slow.Ir == {value: 10000000}
            and (.slow.wall_ns | .lower_value < .value and .value < .upper_value)'
        holds a.gab.json 'all(.name | startswith("crash") or startswith("gone") | not) and all(.range // "" | type == "string")
            and any([.name, .unit, .value] == ["slow: Ir", "events", 10000000])'
        holds a.lnt.json '.format_version == "2" and .machine.name and .run.llvm_project_revision and .tests[1:3] ==
            [{name: "slow", execution_time: 0.004019, mem_bytes: 1048576, code_size: 4096}, {name: "crash", execution_status: 1}]'
    done
}

@test "rows that share a name, or the start of a long one, stay apart" {
    side one.json '{name: "a", params: {n: ("1", "2")}, counts: {Ir: 1}}, {name: ("é" * 600 + ("x", "y")), counts: {Ir: 1}}'
    benchgrind report one.json -o one.bencher.json
    holds one.bencher.json 'keys | length == 4 and .[:2] == ["a (n=1)", "a (n=2)"] and all(utf8bytelength <= 1024)'
}

# shellcheck disable=SC2016 # the backticks are text
HOSTILE='"<script>x</script>", "a|b\\|c", "`x` **y** [z](http://z) @me", "=1+1", "\u001b[2J\n\u202e", "café, \"日本\" &amp;"'
SHOWN='map(gsub("\u001b"; "\\x1b") | gsub("\n"; "\\n") | gsub("\u202e"; "\\u202e"))'

# hostile EXTENSION: writes comparison.EXTENSION and side.EXTENSION, with the names as a reader should see them in shown.
hostile() {
    judge 3 "{name: ($HOSTILE), counts: {Ir: 1}}" "($HOSTILE) | {name: ., counts: {Ir: 1}, absent: {samples: .}, stderr: .}"
    LC_ALL=C run -3 benchgrind report out.json -o "comparison.$1"
    LC_ALL=C run -3 benchgrind report new.json -o "side.$1"
    jq -rn "[$HOSTILE] | $SHOWN | .[]" >shown
}

@test "hostile names stay text in the table, and its columns stay aligned" {
    hostile txt
    for file in {comparison,side}.txt; do
        [ "$(grep -oFf shown "$file" | sort -u | wc -l)" = 6 ]
        run -1 grep -P '\x1b' "$file"
        grep ' failed (' "$file" | sed 's/ failed (.*//' >rows
        while IFS= read -r row; do LC_ALL=C.UTF-8 wc -L <<<"$row"; done <rows | sort -u >widths
        [ "$(wc -l <widths)" = 1 ]
    done
}

@test "hostile names stay text in Markdown" {
    need cmark-gfm
    need xmllint
    hostile md
    for file in {comparison,side}.md; do
        { echo '<body>' && cmark-gfm --unsafe -e table -e autolink -e strikethrough "$file" && echo '</body>'; } >page.xml
        for row in 1 2 3 4 5 6; do xmllint --xpath "string(//tbody/tr[$row]/td[1])" page.xml; done | diff - shown
        [ "$(xmllint --xpath 'count(//script | //a | //em | //del | //p/strong | //td[1]/strong)' page.xml)" = 0 ]
    done
}

@test "hostile names stay text in JUnit" {
    need xmllint
    hostile xml
    for file in {comparison,side}.xml; do
        for row in 1 2 3 4 5 6; do xmllint --xpath "string(//testcase[$row]/@name)" "$file"; done | diff - shown
    done
}

@test "hostile names stay text in CSV, and no formula runs" {
    need_python csv
    hostile csv
    for file in {comparison,side}.csv; do
        /usr/bin/python3 "$SOURCE_DIR/tests/programs/compare/csv_to_json.py" <"$file" | jq -r '.[].benchmark' |
            diff - <(sed "s/^=/'=/" shown)
    done
}

@test "hostile names come back whole from every JSON format" {
    for case in 'json=[.benchmarks[].name]' 'bencher.json=keys_unsorted' 'gab.json=map(.name | rtrimstr(": Ir"))' \
        'lnt.json=[.tests[].name]'; do
        hostile "${case%%=*}"
        holds "comparison.${case%%=*}" "${case#*=} == [$HOSTILE]"
        holds "side.${case%%=*}" "${case#*=} == [$HOSTILE]"
    done
}

@test "remarks are wrapped, but a command to paste is not" {
    judge 0 '{name: "a", counts: {Ir: 1}}' '{name: "a", counts: {Ir: 1}}'
    jq '.remarks = ["word " * 30, "To reproduce: " + "word " * 30]' out.json >remarks.json
    run -0 benchgrind report remarks.json
    [ "$(grep -E '.{101}' <<<"$output" | cut -c1-12)" = "To reproduce" ]
}

@test "a table without numbers has one line of headings" {
    side results.json '{name: "a", status: "failed", error: "it crashed"}'
    run benchgrind report results.json
    [[ ${lines[0]} == Benchmark*Status ]]
}

@test "a long report is whole in a file and in a pipe, and one that cannot be finished leaves the old file alone" {
    side results.json 'range(2000) | {name: "row \(.)", counts: {Ir: 1000, Dr: 10}}'
    benchgrind compare results.json results.json -o out.json -o out.csv -o out.xml --format json >piped.json
    cmp out.json piped.json
    jq . out.json | cmp - out.json
    holds out.json '[., .old, .new] | all(.benchmarks | length == 2000)'
    [ "$(wc -l <out.csv) $(grep -c '</testcase>' out.xml)" = '4001 2000' ]
    run -3 bash -c 'ulimit -f 100; benchgrind compare results.json results.json -o out.json --format markdown'
    contains "$output" "cannot write out.json"
    cmp out.json piped.json
    [ "$(echo out.json*)" = out.json ]
}
