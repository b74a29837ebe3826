# For the tests of frameworks. Load it after common.

need_header() {
    need c++
    echo "#if !__has_include(<$1>)
#error
#endif" | c++ -E -x c++ - >/dev/null 2>&1 || skip "$1 is not installed"
}

# costs FILE ROW LEAST MOST: of instructions for one iteration.
costs() {
    holds "$1" "[.benchmarks[] | select(.name == \"$2\") | .counts.Ir / .per] | length == 1 and .[0] >= $3 and .[0] <= $4"
}

# changes COMPARISON ROW LEAST MOST: as a fraction of its instructions.
changes() {
    holds "$1" "[.benchmarks[] | select(.name == \"$2\").metrics.Ir.change] | length == 1 and .[0] >= $3 and .[0] <= $4"
}

# shares FILE ROW OTHER_FILE OTHER_ROW LEAST MOST: the ratio of their instructions for one iteration. A ROW is its end.
shares() {
    local ratio
    ratio=$(jq -n --arg one "$2" --arg other "$4" '
        def cost($row): input.benchmarks[] | select(.name | endswith($row)) | .counts.Ir / .per;
        [cost($one), cost($other)] | .[0] / .[1]' "$1" "$3")
    jq -ne "$ratio >= $5 and $ratio <= $6" >/dev/null || {
        echo "$2 is $ratio times $4, and not from $5 to $6" >&2
        return 1
    }
}

need_long_tests() {
    need_tally
    [ -n "${LONG_TESTS-}" ] || skip "long; scripts/check/plugins runs it"
}
