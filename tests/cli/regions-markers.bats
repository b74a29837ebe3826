#!/usr/bin/env bats
# Regions marked by looking up a path.
load common
load measuring
load regions

setup_file() {
    cd "$BATS_FILE_TMPDIR" && build cc markers.c markers
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/markers" . && export PROGRAM=./markers
}

@test "each way to look up a path marks a region, which stays exact" {
    count_twice calls
    has_regions low.json '["access", "stat/s"]'
    region_burns 1 access
    region_burns 2 stat/s
    holds low.json '.benchmarks | all(.stability == "exact")'
}

@test "a marked region counts all threads, and may end in another" {
    count_twice threads
    region_burns 2 moved
}

@test "a marked region counts the work of descendants while it is open, and that of no other process" {
    count_twice children
    region_burns 1 worker
    region_burns 4 child
    region_burns 0 sibling
}
