# Runs tally --pin=yes as a bare Valgrind tool. Needs tally.bash, and RESULTS set to a folder.

# For setup(): enters an empty folder, and sets RESULTS.
enter_checkout() {
    need_tally
    find_valgrind
    RESULTS=$BATS_TEST_TMPDIR/results
    mkdir "$RESULTS" "$BATS_TEST_TMPDIR/checkout" && cd "$BATS_TEST_TMPDIR/checkout" || return
}

# pinned [OPTION...] COMMAND...: leaves the output and each process's counts in $RESULTS.
pinned() {
    rm -f "$RESULTS"/*
    tally "$RESULTS/out.%p" --detail=totals --trace-children=yes --pin=yes "$@" </dev/null >"$RESULTS/output" 2>&1 || {
        cat "$RESULTS/output" >&2
        return 1
    }
}

# outcome [OPTION...] COMMAND...: prints the output, the counts and the causes.
outcome() {
    pinned "$@" && cat "$RESULTS/output" && grep -hE '^(summary|desc: (costs|run):)' "$RESULTS"/out.* | sort &&
        echo "causes: $(causes)"
}

# described KEY: the distinct values in the last run.
described() {
    sed -n "s/^desc: $1: //p" "$RESULTS"/out.* | sort -u | paste -sd ,
}

causes() {
    described varies
}

instructions() {
    awk '/^summary/ { print $2 }' "$RESULTS"/out.*
}
