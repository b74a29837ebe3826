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

@test "native runs time the same regions, with or without counts and namespaces" {
    need_seccomp_notices
    samples './markers rest'
    row_holds sleep '.samples | keys == ["cpu_ns", "wall_ns"] and all(length == 3) and (.wall_ns | min) > (.cpu_ns | max)'
    samples --no-namespaces './markers threads' './markers children 1'
    has_regions out.json '["moved", "worker", "child", "access", "stat/s", "sibling"]'
    need_tally
    benchgrind run --runs 2 --warmup 0 -o out.json './markers calls'
    row_holds stat/s '.counts.Ir > 0 and (.samples.wall_ns | length) == 2'
}

@test "a failure of the watched run alone is not taken for the watch's fault" {
    run -3 benchgrind run --measure time --runs 3 "sh -c 'test -e ran || { touch ran; exit 4; }'"
    contains "$output" "status 4"
}

@test "a command that makes no marker is timed unwatched, even if it cannot work while watched" {
    samples "sh -c 'test \"\$(grep NoNewPrivs /proc/self/status)\" = \"$(grep NoNewPrivs /proc/self/status)\"'"
    holds out.json '.benchmarks[0].samples.wall_ns | length == 3'
}

@test "markers that do not pair up or have no name are an error" {
    need_seccomp_notices
    refused /benchgrind/begin/lonely "region 'lonely' was begun and never ended"
    refused '/benchgrind/begin/once /benchgrind/end/once /benchgrind/end/once' "region 'once' was ended and never begun"
    refused /benchgrind/begin/ "region '' needs a name"
}

# example LANGUAGE: the block of the manual.
example() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$SOURCE_DIR/docs/regions.md"
}

@test "the manual's examples mark a region in each language" {
    need_seccomp_notices
    for tool in python3 node go rustc java; do need $tool; done
    { echo 'import os; work = int' && example python; } >mark.py
    { echo 'const work = () => {};' && example js; } >mark.js
    printf 'package main\nimport "os"\nfunc work() {}\nfunc main() {\n%s\n}\n' "$(example go)" >mark.go
    printf 'fn work() {}\nfn main() {\n%s\n}\n' "$(example rust)" >mark.rs
    printf 'class Mark { static void work() {}\npublic static void main(String[] all) {\n%s\n} }\n' "$(example java)" >Mark.java
    go build -o mark-go mark.go
    rustc -o mark-rust mark.rs
    benchgrind run --measure time --runs 1 -o out.json 'python3 mark.py' 'node mark.js' ./mark-go ./mark-rust 'java Mark.java'
    has_regions out.json '["parse", "parse", "parse", "parse", "parse"]'
    need_tally
    counts ./mark-go ./mark-rust
    has_regions out.json '["parse", "parse"]'
}
