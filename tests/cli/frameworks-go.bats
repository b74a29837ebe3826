#!/usr/bin/env bats

load common
load frameworks
load project

# In the repository of project.bash.
eval "project_$(declare -f setup)"
setup() {
    need_tally
    need go
    project_setup
    git rm -q steps.c steps.h
    cp -r "$SOURCE_DIR"/tests/programs/frameworks/go/. .
    chmod -R u+w .
    export GOCACHE=${GOCACHE:-$BATS_FILE_TMPDIR/cache}
}

# A round of work() has four or five instructions, by the version of Go.
@test "every package's benchmarks and sub-benchmarks are rows, and a panic loses no other" {
    run -3 benchgrind run --measure counts --env TROUBLE=1 --framework go -n lib 'go test -bench . ./...' -o all.json
    costs all.json lib/other/BenchmarkTiny 10 30
    costs all.json lib/steps/BenchmarkPlanted 4000 5030
    costs all.json 'lib/steps/BenchmarkSized/a+b_(500)/n-500' 2000 2530
    costs all.json lib/steps/BenchmarkPaused 400000 501000
    costs all.json lib/steps/BenchmarkDelegated 400000 510000
    costs all.json lib/steps/BenchmarkTroubled/survives 400 530
    holds all.json '[.benchmarks[] | select(.status != "ok").name | split("/")[-1]] == ["fails", "panics"]'
    holds all.json 'all(.benchmarks[] | select(.status == "ok"); .stability == "exact")'
    contains "$output" 'the answer is wrong'
    contains "$output" 'out of its depth'
}

@test "the command's own filter and -cpu choose the rows, and a skipped one is shown so" {
    run -0 benchgrind run --measure time --runs 2 --framework go -n lib -o some.json \
        'go test ./steps -bench "Sized/5000|Troubled" -cpu 1,2 -count 9'
    holds some.json '[.benchmarks[] | [(.name | sub(".*Benchmark"; "")), .status]] == [["Sized/a+b_(5000)/n-5000", "ok"],
        ["Sized/a+b_(5000)/n-5000-2", "ok"], ["Troubled", "skipped"], ["Troubled-2", "skipped"]]'
    holds some.json '.benchmarks[0] | .per > 1 and (.samples.wall_ns | length) == 2'
}

@test "a package that does not compile is an error with the compiler's words" {
    echo 'func (' >>steps/steps_test.go
    run -3 benchgrind run --framework go 'go test -bench . ./steps'
    contains "$output" "the build with 'go' exited"
    contains "$output" steps_test.go
}

@test "without namespaces, both sides' programs are found and their functions named" {
    mkdir old new
    cp -r go.mod steps old
    cp -r go.mod steps new
    echo 1000 >old/steps/rounds
    echo 1030 >new/steps/rounds
    echo 'benchmarks: [{name: lib, framework: go, command: go test -bench Planted ./steps}]' >benchgrind.yaml
    run -1 benchgrind compare --no-namespaces --measure counts --dirs old new -o both.json
    changes both.json lib/steps/BenchmarkPlanted 0.028 0.032
    holds both.json '.benchmarks[0].functions[0] | (.name | endswith("steps.work")) and .Ir.old > 4000 and .Ir.new > 4000'
}

@test "a profile holds the same timed code as the row, however often the timer is paused" {
    echo 'benchmarks: [{name: lib, framework: go, command: go test -bench "Often|Troubled" ./steps}]' >benchgrind.yaml
    commit Adopt
    echo 1030 >steps/rounds
    run -0 benchgrind explain --revs HEAD
    contains "$output" "'lib/steps/BenchmarkTroubled' is skipped"
    [[ $output =~ Ir:\ [45],0..\ -\>\ [45],[12]..\ \(\+(2\.[89]|3\.[01])%\) ]]
    [[ $output != *readmemstats* ]]
}

@test "the gate takes a benchmark that begins to skip itself for a removal, which a trailer accepts" {
    echo 'benchmarks: [{name: lib, framework: go, command: go test -bench Planted ./steps}]' >benchgrind.yaml
    commit Adopt
    echo 0 >steps/rounds
    commit Skip
    gate 1 --base HEAD~
    contains "$output" 'there is nothing to do'
    commit Accept "$(grep ^Benchmark-Accept <<<"$output")"
    gate 0 --base HEAD~2
    holds ~/gate.json '[.benchmarks[].verdict] == ["accepted"]'
}

@test "a skipped benchmark does not break a commit for a sweep" {
    echo 'benchmarks: [{name: lib, framework: go, command: go test -bench "Planted|Troubled" ./steps}]' >benchgrind.yaml
    commit Adopt
    run -0 benchgrind sweep --measure counts --revs HEAD..
    contains "$output" lib/steps/BenchmarkTroubled
    [[ $output != *roken* ]]
}
