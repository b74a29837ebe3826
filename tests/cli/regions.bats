#!/usr/bin/env bats
# Regions marked with benchgrind.h.
load common
load measuring
load tally
load regions

setup_file() {
    cd "$BATS_FILE_TMPDIR" && build cc regions.c regions
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/regions" . && export PROGRAM=./regions
}

@test "a region counts what lies between its markers, and an empty one nothing" {
    count_twice simple
    has_regions low.json '["work", "empty"]'
    region_burns 1 work
    mv low.json out.json
    row_holds work '.counts.Ir - 200000 | . >= 0 and . <= 3'
    row_holds empty '.counts | [.Ir, .Dr, .Dw, .Bc, .allocs] | all(. == 0)'
}

@test "regions nest, repeat, overlap and recur, each with its allocations" {
    count_twice nested
    has_regions low.json '["outer", "inner", "overlapping", "recursive"]'
    region_burns 20 outer
    region_burns 10 inner
    region_burns 1 overlapping
    region_burns 3 recursive
    mv low.json out.json
    row_holds inner '.counts | .allocs == 10 and .alloc_bytes == 240'
    row_holds recursive '.counts.allocs == 0'
}

@test "a region counts only the threads that are in it" {
    need_tally
    counts './regions threads 1000000'
    row_holds first '.counts.Ir - 2000000 | . > 0 and . < 5000'
    row_holds others '.counts.Ir - 6000000 | . > 0 and . < 5000'
}

@test "regions add up over fork and exec, and one that a child inherits stays its parent's" {
    count_twice children
    region_burns 4 work
    region_burns 0 parent
    samples './regions children 1'
    has_regions out.json '["work", "empty", "parent"]'
}

@test "each native run gives each region one sample of each metric" {
    samples './regions native 50'
    has_regions out.json '["touch", "sleep"]'
    row_holds touch '.samples | has("wall_ns") and has("cpu_ns") and all(length == 3)'
    row_holds sleep '.samples | (.wall_ns | min) > (.cpu_ns | max)'
}

@test "a region's native counters are its own" {
    need_perf_event
    samples './regions native 50'
    row_holds touch '.samples["page-faults"] | all(. >= 50 and . < 55)'
    row_holds sleep '.samples["page-faults"] | all(. < 5)'
}

@test "markers leak no descriptor and read none of the program's" {
    samples './regions descriptors'
    has_regions out.json '["brief"]'
}

@test "compare finds a slower region that the whole program hides" {
    need_tally
    run -1 benchgrind compare --measure counts -o out.json --commands './regions simple 100' './regions simple 110'
    holds out.json '[.benchmarks[] | [.region, .verdict]] ==
        [[null, "unchanged"], ["work", "regressed"], ["empty", "unchanged"]]'
}

@test "a region that the new side no longer reaches fails, and one that it has dropped is removed" {
    need_tally
    run -3 benchgrind compare --measure counts -o out.json --commands './regions simple 1' './regions repeated 1'
    row_holds work '.verdict == "failed"'
    run benchgrind compare --measure counts -o out.json --commands './regions many 2' './regions many 1'
    row_holds r1 '.verdict == "removed"'
}

@test "a name may hold any bytes, and is the same row in counts and samples" {
    need_tally
    suite <<'END'
benchmarks:
  - {name: odd, command: [./regions, named, "a b%20=\n\t\"é/"]}
END
    benchgrind run --runs 2 -o out.json
    has_regions out.json '["a b%20=\n\t\"é/"]'
    holds out.json '.benchmarks[1] | .counts.Ir > 0 and (.samples.wall_ns | length) == 2'
    benchgrind run --runs 1 -o out.json "./regions named $(printf 'a\377')"
    has_regions out.json '["a\\xff"]'
}

@test "markers that do not pair up are an error that names the region" {
    refused unended "region 'lonely' was begun and never ended"
    refused unended_in_thread "region 'lonely' was begun and never ended"
    refused unbegun "region 'lonely' was ended and never begun"
}

@test "past a limit, the error names the region and the limit" {
    refused named "region '' needs a name of 1 to 255 bytes"
    refused "named $(printf 'x%.0s' {1..256})" "xxx' needs a name"
    refused 'deep 33' "region 'r32' was begun inside 32 others"
    refused 'many 4097' "region 'r4096' is one more than the 4096"
    benchgrind run --runs 1 -o out.json './regions deep 32' "./regions named $(printf 'x%.0s' {1..255})"
    holds out.json '.benchmarks | length == 35'
}

@test "outside the harness a pair of markers is a few instructions" {
    counts --engine cachegrind './regions repeated 1000' './regions repeated 2000'
    has_regions out.json '[]'
    [ $(($(count_of Ir 1) - $(count_of Ir 0))) -le 20000 ]
}

@test "the header leaves alone a file that is not its own" {
    echo precious >notes
    BENCHGRIND_REGIONS=notes ./regions simple 1
    [ "$(cat notes)" = precious ]
}

@test "the header is free of warnings in every standard of C and C++" {
    local strict=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wundef -Werror) way
    for way in 'cc -std=c89 -O2' 'cc -std=c11' 'cc -DBENCHGRIND_DISABLE' 'c++ -std=c++98 -O2' \
        'c++ -std=c++20 -Wold-style-cast -Wzero-as-null-pointer-constant' 'clang -Weverything' 'clang++ -Weverything'; do
        need "${way%% *}"
        [[ $way == *++* ]] && language=c++ || language=c
        $way -x "$language" "${strict[@]}" -I"$SOURCE_DIR/harness/include" "$SOURCE_DIR/tests/programs/regions/strict.c"
        ./a.out
    done
}

@test "KEEP and HIDE keep work that the compiler would drop" {
    need_tally
    build cc strict.c kept
    build cc strict.c dropped -DDROP_RESULTS
    counts ./kept ./dropped
    holds out.json '[.benchmarks[] | select(.region == "loop").counts.Ir] | .[0] >= 3000 and .[1] < 10'
}
