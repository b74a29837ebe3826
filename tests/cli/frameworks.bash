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
