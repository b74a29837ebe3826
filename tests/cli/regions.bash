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

# count_twice CASE: runs $PROGRAM with 100,000 turns into low.json, and 200,000 into high.json.
count_twice() {
    need_tally
    counts "$PROGRAM $1 100000" && mv out.json low.json
    counts "$PROGRAM $1 200000" && mv out.json high.json
}

# region_burns TIMES REGION
region_burns() {
    [ "$(growth Ir "$2" low.json high.json)" = $(($1 * 200000)) ]
    [ "$(growth Bc "$2" low.json high.json)" = $(($1 * 100000)) ]
}

samples() {
    benchgrind run --measure time --runs 3 --format json "$@" >out.json
}

# row_holds REGION JQ_FILTER
row_holds() {
    holds out.json "[.benchmarks[] | select(.region == \"$1\") | $2] == [true]"
}

has_regions() {
    holds "$1" "[.benchmarks[].region | values] == $2"
}

# refused ARGUMENTS MESSAGE: in counts and in samples alike.
refused() {
    need_tally
    for kind in counts time; do
        run -3 benchgrind run --measure $kind -o out.json "$PROGRAM $1"
        contains "$(jq -r '.benchmarks[0].error' out.json)" "$2"
    done
}
