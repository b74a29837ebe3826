load common
load project

# bisect STATUS [OPTION...]: from the first commit to HEAD. The result is in ~/out.json, and the builds in $builds.
bisect() {
    : >"$HOME/builds"
    run "-$1" benchgrind bisect "$(git rev-list --max-parents=0 HEAD)" HEAD -o "$HOME/out.json" "${@:2}"
    builds=$(wc -l <"$HOME/builds")
}

blames() {
    holds "$HOME/out.json" ".commit == \"$(git rev-parse "$1")\""
}

@test "bisect finds a step in counts past a commit that does not build, and leaves nothing behind" {
    need valgrind
    commit Idle
    steps 'no number'
    steps 1001
    steps 1200
    commit Idle
    before=$(state_of_files)
    bisect 0
    [ "$(state_of_files)" = "$before" ]
    [ -z "$(ls -A "$TMPDIR")" ]
    blames HEAD~1
    contains "$output" "Take 1200 steps"
}

@test "bisect counts both commits again before it blames one on counts that nothing vouches for" {
    need valgrind
    steps 1200
    bisect 0 --engine cachegrind --measure counts
    contains "$output" "counting $(git rev-parse --short=12 HEAD) against"
    blames HEAD
}

@test "bisect lists the candidates when a broken commit hides the culprit" {
    need valgrind
    steps 'no number'
    steps 1200
    bisect 3
    contains "$output" "all but the last do not build"
    holds "$HOME/out.json" ".commit == null and .benchmarks[0].candidates == $(git rev-parse HEAD~1 HEAD | jq -Rn '[inputs]')"
}

@test "bisect counts nothing that the notes have, unless it is told to" {
    need_tally
    benchgrind record
    for length in 1000 800 800; do
        steps $length
        benchgrind record
    done
    rm -r "$XDG_CACHE_HOME"
    bisect 0 --measure counts
    blames HEAD~1
    holds "$HOME/out.json" '.benchmarks[0].verdict == "improved"'
    holds "$HOME/out.json" ".builds == $builds and .reused == $builds"
    run -0 benchgrind bisect HEAD~2 HEAD~1 --measure counts --no-cache
    contains "$output" "Results reused: 0."
}

@test "bisect refuses ends that do not differ, and blames nobody for a drift" {
    need valgrind
    steps 1008
    bisect 3 --measure counts
    contains "$output" "do not differ"
    steps 1016
    bisect 3
    contains "$output" "gradually"
    holds "$HOME/out.json" '.commit == null'
}

@test "bisect finds a step in time alone" {
    echo 'benchmarks: [{name: nap, command: sh nap}]' >benchgrind.yaml
    for pause in 0.001 0.001 0.04 0.04; do
        echo "exec sleep $pause" >nap
        commit "Sleep $pause s"
    done
    run -0 benchgrind bisect HEAD~3 HEAD --measure time --threshold cpu_ns=off --threshold cycles=off \
        --threshold wall_ns=50% -o "$HOME/out.json"
    blames HEAD~1
}

@test "bisect explains ends that are swapped, equal, missing or broken" {
    need valgrind
    steps 'no number'
    run -2 benchgrind bisect HEAD HEAD~1
    contains "$output" "not an ancestor"
    run -2 benchgrind bisect HEAD HEAD
    run -2 benchgrind bisect HEAD
    run -2 benchgrind bisect HEAD~1 HEAD -b nothing
    run -2 benchgrind bisect HEAD~1 HEAD --variant nothing
    bisect 3
    contains "$output" "cannot be compared"
}
