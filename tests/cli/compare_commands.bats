#!/usr/bin/env bats
load common

@test "each further command has a row, against the first" {
    run -1 benchgrind compare --measure counts -o out.json --commands 'seq 1000' 'seq 10000' 'seq 1000' 'seq 1'
    holds out.json '[.benchmarks[] | [.name, .verdict]] ==
        [["seq 10000", "regressed"], ["seq 1000", "unchanged"], ["seq 1", "improved"]] and
        .old.label == "seq 1000" and ([.old.benchmarks[].counts.Ir] | unique | length == 1)'
}

@test "names are for all commands, or for all but the first" {
    quick=(--measure time --runs 2 --threshold time=off -o out.json)
    benchgrind compare "${quick[@]}" -n one -n two -n three --commands true true true
    holds out.json '.old.label == "one" and [.benchmarks[].name] == ["two", "three"] and
        all(.old.benchmarks[]; .samples.wall_ns | length == 2)'
    benchgrind compare "${quick[@]}" -n two -n three --commands true true true
    holds out.json '.old.label == "true" and [.benchmarks[].name] == ["two", "three"]'
    run -2 benchgrind compare -n a -n b -n c --commands true true
    contains "$output" "--name 'c'"
}

@test "commands that lost their quotes are refused" {
    run -2 benchgrind compare --commands seq 1000 seq 2000
    contains "$output" "no program '1000'; quote each command"
}
