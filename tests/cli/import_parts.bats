#!/usr/bin/env bats
# One process that Callgrind wrote as several files.
load common

# profile NAME [OPTION...]
profile() {
    valgrind -q --tool=callgrind --callgrind-out-file="$1" "${@:2}" ./threads
}

setup_file() {
    command -v valgrind >/dev/null || return 0
    cd "$BATS_FILE_TMPDIR" || return
    compile import/threads
    profile whole
    profile part --dump-after=work
    profile again --dump-after=work
    profile thread --separate-threads=yes
    profile both --dump-after=work --separate-threads=yes
    profile combined --dump-after=work --separate-threads=yes --combine-dumps=yes
    profile period --dump-every-bb=100000
}

setup() {
    need valgrind
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/* .
}

# reads_as PATTERN FILE...: importing the files gives one row, with the totals of all that match.
reads_as() {
    local total
    # shellcheck disable=SC2086 # a pattern
    total=$(awk '/^totals:/ { sum += $2 } END { print sum }' $1)
    benchgrind import "${@:2}" -o out.json
    holds out.json "[.benchmarks[] | [.region, .counts.Ir]] == [[null, $total]]"
}

@test "parts and threads add up, whether all of their files are named or only the plain one" {
    for stem in part both period combined; do
        reads_as "$stem*" "$stem"*
        reads_as "$stem*" "$stem"
    done
    reads_as 'thread-*' thread thread-*
    reads_as 'thread-*' thread-01
    reads_as 'part*' --name mine part.2 part
    mv part.1 renamed
    reads_as 'part* renamed' part renamed
}

@test "compare and explain take the plain name for the whole process" {
    for stem in part thread both; do
        run -0 benchgrind compare --two-sided whole "$stem"
        benchgrind explain whole "$stem" --top 0 -o out.json
        holds out.json '.benchmarks[0].functions[] | select(.name == "work") | .Ir.old == .Ir.new and .calls.new == 3'
    done
}

@test "a missing, repeated or foreign part is refused by name" {
    run -2 benchgrind import part part.1 part.1
    contains "$output" "repeats part 1"
    run -2 benchgrind import part.1 part.2 part.3
    contains "$output" "part 4 is missing"
    run -2 benchgrind import period.1
    contains "$output" "part 2 is missing"
    rm both-02
    run -2 benchgrind import both
    contains "$output" "thread 2 is missing"
    cp again.2 part.2
    for command in 'import part' 'compare whole part' 'explain whole part'; do
        # shellcheck disable=SC2086 # several words
        run -2 benchgrind $command
        contains "$output" "part 2 is missing"
    done
}

@test "two processes are never added up" {
    run -2 benchgrind import part* again*
    contains "$output" --name
    benchgrind import --name one --name two part again -o out.json
    holds out.json '[.benchmarks[].name] == ["one", "two"]'
}

@test "one dump that was asked for compares only with its like" {
    run -0 benchgrind compare part.3 again.3
    contains "$output" "part 3"
    run -0 benchgrind explain part.3 again.3
    contains "$output" "only part 3"
    mv thread-01 moved
    for portion in part.1 thread-02 moved; do
        run -3 benchgrind compare whole "$portion"
        run -3 benchgrind explain whole "$portion"
    done
}
