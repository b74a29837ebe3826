# Helpers for the tests of allocations, functions and regions. Shared with scripts/check/allocations.

# build COMPILER SOURCE OUTPUT [FLAGS...]: SOURCE is in tests/programs/regions.
build() {
    "$1" -O2 -pthread -D_GNU_SOURCE -I"$SOURCE_DIR/harness/include" "$SOURCE_DIR/tests/programs/regions/$2" -o "$3" "${@:4}"
}

# allocations_by_tally FOLDER COMMAND...: prints "ALLOCS BYTES".
allocations_by_tally() {
    tally "$1/tally.out" --detail=totals "${@:2}" </dev/null >/dev/null &&
        sed -n 's/^desc: allocations: seen allocs=\([0-9]*\) alloc_bytes=/\1 /p' "$1/tally.out" | grep .
}

# allocations_by_dhat FOLDER COMMAND...: likewise. DHAT takes a request for no bytes as one for a byte.
allocations_by_dhat() {
    env -i PATH="$PATH" PYTHONHASHSEED=0 PERL_HASH_SEED=0 VALGRIND_LIB="$VALGRIND_TOOLS" "$VALGRIND" --tool=dhat \
        --command-line-only=yes --vgdb=no -q --dhat-out-file="$1/dhat.json" "${@:2}" </dev/null >/dev/null &&
        jq -r '"\([.pps[].tbk] | add) \([.pps[].tb] | add)"' "$1/dhat.json"
}

# growth METRIC ROW LOW HIGH: by how much the row's count differs between two files of results.
growth() {
    jq -n --arg metric "$1" --arg row "$2" '
        def count: input.benchmarks[] | select((.region // .name) == $row) | .counts[$metric] | numbers;
        [count, count] | .[1] - .[0]' "$3" "$4"
}
