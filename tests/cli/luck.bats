#!/usr/bin/env bats
load common
load project
load verdict

# seeded PADDING ROUNDS: commits a program whose work lies anywhere within 10%, by the address of a variable.
seeded() {
    cp "$SOURCE_DIR/tests/programs/compare/seeded.c" .
    printf '#define PADDING %s\n#define ROUNDS %s\n' "$1" "$2" >seeded.h
    # shellcheck disable=SC2016 # for the build's shell
    printf '%s\n' 'build: echo >>"$HOME/builds"; cc -O1 -fPIE -pie -o seeded seeded.c' "${DRIFT-}" \
        'benchmarks: [{name: seeded, command: ./seeded}]' >benchgrind.yaml
    commit "Pad by $1, for $2 rounds"
}

# find_luck: sets $lucky and $unlucky to the paddings with the least and the most instructions in the first draw.
find_luck() {
    local padding
    need_tally
    mkdir ~/paddings
    cp "$SOURCE_DIR/tests/programs/compare/seeded.c" ~/paddings
    echo benchmarks: >~/paddings/benchgrind.yaml
    for padding in 64 128 192 256 320 384; do
        printf '#define PADDING %s\n#define ROUNDS 100\n' "$padding" >~/paddings/seeded.h
        cc -O1 -fPIE -pie -o ~/paddings/"$padding" ~/paddings/seeded.c
        echo "- {name: '$padding', command: ./$padding}" >>~/paddings/benchgrind.yaml
    done
    read -r lucky unlucky < <(cd ~/paddings && benchgrind run --measure counts --format json |
        jq -r '.benchmarks | "\(min_by(.counts.Ir).name) \(max_by(.counts.Ir).name)"')
}

@test "a gate passes luck with its range, reuses its draws, and fails a shift that holds" {
    find_luck
    seeded "$lucky" 100
    benchgrind record
    seeded "$unlucky" 100
    gate 0 --base HEAD~1
    says "by luck: over"
    says "can hide a change of the threshold's size"
    holds ~/gate.json '.old.benchmarks[0].reused and (.benchmarks[0].metrics.Ir |
        .new > 1.02 * .old and .verdict == "unchanged" and .draws >= 8 and .luck_low < 0 and .luck_high > 0.02)'
    cp ~/gate.json ~/first.json
    gate 0 --base HEAD~1
    [ "$(jq -c '.benchmarks[0].metrics' ~/gate.json)" = "$(jq -c '.benchmarks[0].metrics' ~/first.json)" ]
    [ "$(benchgrind report ~/gate.json | grep -c 'by luck')" = 1 ]

    seeded "$lucky" 140
    gate 1 --base HEAD~1
    holds ~/gate.json '.benchmarks[0].metrics.Ir | .change > 0.2 and .draws <= 12'
    lacks "$output" luck
}

@test "a quiet row takes one draw, and a plain regression four more, which are counted only once" {
    need_tally
    steps 1001
    gate 0 --base HEAD~1
    holds ~/gate.json '[.old, .new | .benchmarks[0].draws] == [null, null]'
    steps 1100
    gate 1 --base HEAD~2
    holds ~/gate.json '[.old, .new | .benchmarks[0].draws.Ir | length] == [4, 4]
        and (.benchmarks[0] | .metrics.Ir | .difference == .new - .old)'
    find "$XDG_CACHE_HOME/benchgrind/rows" -type f -printf '%i %p\n' | sort >~/kept
    [ "$(wc -l <~/kept)" -ge 11 ]
    gate 1 --base HEAD~2
    find "$XDG_CACHE_HOME/benchgrind/rows" -type f -printf '%i %p\n' | sort | diff ~/kept -
}

@test "luck is no drift" {
    find_luck
    DRIFT='drift: {Ir: 1.5%}'
    seeded "$lucky" 100
    benchgrind record
    seeded "$unlucky" 100
    benchgrind record
    commit Idle
    gate 0 --base HEAD~1
    holds ~/gate.json '.benchmarks[0].metrics.Ir.drifted | not'
    gate 0 --base HEAD~3 --bench seeded
}

@test "a sweep and a bisection blame the commit that added work, and none that was only unlucky" {
    find_luck
    seeded "$lucky" 100
    git tag first
    seeded "$unlucky" 100
    run -0 benchgrind sweep --revs first..HEAD --measure counts
    run -3 benchgrind bisect first HEAD --measure counts
    contains "$output" "do not differ"

    seeded "$unlucky" 130
    run -1 benchgrind sweep --revs first..HEAD --measure counts -o ~/sweep.json
    holds ~/sweep.json "[.steps[].commit] == [\"$(git rev-parse HEAD)\"]"
    : >~/builds
    run -1 benchgrind sweep --revs first..HEAD --measure counts -o ~/sweep.json
    lacks "$output" Narrowing
    [ ! -s ~/builds ]
    benchgrind bisect first HEAD --measure counts -o ~/bisect.json
    holds ~/bisect.json ".commit == \"$(git rev-parse HEAD)\""
}

@test "the runs of counts that vary are draws too" {
    need_tally
    compile compare/seeded -fPIE -pie
    echo 'benchmarks: [{name: seeded, command: ./seeded, clock: real}]' >benchgrind.yaml
    benchgrind run --measure counts -o out.json
    holds out.json '.benchmarks[0] | .stability == "varies" and (.spread.Ir | .max > 1.01 * .min)'
}

@test "a draw that fails leaves the verdict to the first, and says so" {
    need_tally
    # shellcheck disable=SC2016 # for the benchmark's shell
    run -1 benchgrind compare --measure counts --shell --commands 'true' 'test -z "$BENCHGRIND_PHASE"; /bin/true'
    says "luck was not ruled out, since the new side's draws ended early: in draw 1, the command exited"
}

@test "both runs of a pair have the same size of environment, and each pair another" {
    # shellcheck disable=SC2016 # for the benchmark's shell
    local command='echo ${#BENCHGRIND_PADDING} >>'"$HOME/sizes"
    benchgrind compare --measure time --threshold time=off --warmup 0 --runs 6 --shell --commands "$command" "$command #"
    [ "$(wc -l <~/sizes)" = 12 ]
    [ "$(paste - - <~/sizes | awk '$1 == $2' | wc -l)" = 6 ]
    [ "$(sort -u ~/sizes | wc -l)" -gt 3 ]
}

@test "saved draws decide between files" {
    local old='{name: "a", stability: "exact", counts: {Ir: 1000000}, draws: {Ir: [range(8) | 1000000 + . % 2 * 90000]}}'
    local new='{name: "a", stability: "exact", counts: {Ir: 1090000}, draws: {Ir: [range(8) | 1090000 - . % 2 * 90000]}}'
    judge 0 "$old" "$new"
    says "a 0.0% unchanged (1)"
    says "Ir read +9.0% by luck: over 9 draws of seeds, addresses and collections, its change runs from -9.0% to +9.0%"

    # Sure to be a rise, but as likely within the threshold as past it.
    old='{name: "a", stability: "exact", counts: {Ir: 1000000}, draws: {Ir: [range(16) | 1000000]}}'
    new='{name: "a", stability: "exact", counts: {Ir: 1020000}, draws: {Ir: [range(16) | 1002000 + . % 2 * 16500]}}'
    judge 3 "$old" "$new"

    side old.json '{name: "a", counts: {Ir: 1}, draws: {Ir: [-1]}}'
    run -2 benchgrind compare old.json new.json
    contains "$output" '"draws" must be lists of whole numbers'
}
