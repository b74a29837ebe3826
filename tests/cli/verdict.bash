# Result files written by hand, for the tests of verdicts and reports.

# side FILE ROWS [KEYS]: ROWS and KEYS are jq. In ROWS, noisy(X) is 20 samples near X, and paired marks a row's
# samples as taken in pairs.
side() {
    jq -n '
        def noisy(x): [range(20) | x * (2000 + . * 7 % 20) / 2000];
        def paired: .origins = (.samples | map_values({batches: [{pair: "p", size: length}]}));
        {format: 1, fingerprint: {engine: "tally"}, benchmarks: ['"$2"']} + '"${3:-"{}"}" >"$1"
}

# judge STATUS OLD_ROWS NEW_ROWS [OPTION...]: leaves the table in $output and the comparison in out.json.
judge() {
    local expected=$1
    side old.json "$2"
    side new.json "$3"
    shift 3
    run "-$expected" benchgrind compare old.json new.json -o out.json "$@"
}

# says PART: like contains on $output, wherever its lines were broken.
says() {
    # shellcheck disable=SC2154 # bats sets it
    contains "$(tr -s ' \n' '  ' <<<"$output")" "$1"
}

need_python() {
    /usr/bin/python3 -c "import $1" 2>/dev/null || skip "python3 with $1 is not installed"
}
