#!/usr/bin/env bats
# allocs and alloc_bytes.
load common
load measuring
load tally
load regions

setup_file() {
    cd "$BATS_FILE_TMPDIR" && build cc allocate.c allocate
}

setup() {
    need_tally
    find_valgrind
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/allocate" .
}

# grows_by ALLOCS BYTES PROGRAM [ARGUMENT]: from 1,000 rounds to 2,000.
grows_by() {
    counts "$3 1000 ${4-}" "$3 2000 ${4-}"
    holds out.json "[.benchmarks[].counts] | .[1].allocs - .[0].allocs == $1 and .[1].alloc_bytes - .[0].alloc_bytes == $2"
}

are_absent() {
    holds out.json '.benchmarks[0] | .counts.Ir > 0 and (.counts | has("allocs") or has("alloc_bytes") | not)'
    contains "$(jq -r '.benchmarks[0].absent.allocs' out.json)" "$1"
}

@test "each call of the malloc family counts once, and a failed one not at all" {
    counts './allocate 0' './allocate 1000'
    holds out.json '[.benchmarks[].counts | .allocs, .alloc_bytes] == [0, 0, 10000, 1023000]'
}

@test "threads and children add up, and a child does not inherit its parent's count" {
    grows_by 40000 4092000 ./allocate threads
    grows_by 20000 2046000 ./allocate fork
}

@test "a static program's allocations are counted" {
    build cc allocate.c static -static
    grows_by 10000 1023000 ./static
}

@test "a stripped program's own allocator is watched, and its inner calls of malloc are not counted again" {
    build cc allocate.c own -s -fno-builtin "$SOURCE_DIR/tests/programs/regions/own-malloc.c"
    grows_by 10000 1023000 ./own
}

@test "each form of new counts once, whether it calls malloc, is static or is replaced" {
    need c++
    for flag in -pie -static -DPOOL; do
        build c++ new.cc new -std=c++17 $flag
        grows_by 6000 1008000 ./new
    done
}

@test "allocations are absent when a static program is stripped, even as one process of several" {
    build cc allocate.c stripped -static -s
    counts './stripped 10'
    are_absent "no symbol for malloc"
    counts "sh -c './allocate 10; ./stripped 10'"
    are_absent "no symbol for malloc"
}

@test "allocations are absent for Go, even where it links the C library" {
    need go
    printf 'package main\nimport "C"\nfunc main() {}\n' >main.go
    GOCACHE=$PWD/cache GOFLAGS=-buildvcs=false go build -o program main.go
    tally counts --detail=totals ./program
    grep '^desc: object: .*/libc[.-]' counts
    grep '^desc: allocations: hidden Go' counts
}

@test "allocations are absent under other engines" {
    counts --engine cachegrind './allocate 10'
    are_absent "only the engine tally"
}

@test "watching moves none of the 13 counts" {
    tally unwatched --detail=totals --pin=yes --watch=no ./allocate 100
    tally watched --detail=totals --pin=yes --count-function=malloc ./allocate 100
    grep '^desc: allocations: seen allocs=1000 ' watched
    run ! grep '^desc: allocations' unwatched
    same_counts totals watched unwatched
}

@test "allocations agree with DHAT on a real program" {
    local command=(jq -n '[range(300) | {key: tostring}] | sort_by(.key) | tojson') ours theirs
    ours=$(allocations_by_tally . "${command[@]}")
    theirs=$(allocations_by_dhat . "${command[@]}")
    [ "${ours% *}" -gt 1000 ]
    [ "$ours" = "$theirs" ]
}

@test "more bytes allocated is a regression" {
    run -1 benchgrind compare --measure counts -o out.json --commands './allocate 10' './allocate 11'
    contains "$output" Alloc.B
    holds out.json '.benchmarks[0].metrics | .alloc_bytes.verdict == "regressed" and .allocs.new == 110'
}
