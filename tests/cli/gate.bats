# shellcheck disable=SC2154
load common
load measuring
load project

@test "a regression fails with a trailer that accepts it and a command that reproduces it" {
    git checkout -qb change
    steps 1050
    gate 1 --threshold Ir=2% --env TOKEN=hunter2
    remarks "built and measured now"
    remarks "To reproduce: benchgrind gate --base $(git rev-parse --short=12 main) --env TOKEN --threshold Ir=2%"
    contains "$output" spin
    commit Accept "$(grep -o 'Benchmark-Accept: .*' <<<"$output")"
    commit Later
    gate 0
    holds ~/gate.json '.benchmarks[0].verdict == "accepted"'
    steps 1100
    gate 1
}

@test "a trailer survives a squash, and accepts nothing in later changes" {
    git checkout -qb change
    steps 1050 'Benchmark-Accept: st* +6%'
    commit Typo 'Benchmark-Accept: steps Irr'
    git checkout -q main
    git merge -q --squash change
    git commit -q --no-edit
    git push -q origin main
    gate 0
    remarks "unknown metric 'Irr'"
    steps 1100
    gate 1
}

@test "a fresh clone fetches the stored base, and counts only what the change reaches" {
    need_tally
    benchgrind record --push
    rm -r "$XDG_CACHE_HOME"
    git clone -q ../project.git ../fork
    cd ../fork
    git remote set-url --push origin /no/write/access
    steps 1001
    gate 0
    remarks "stored counts were used"
    [ "$builds" = 2 ]
    holds ~/gate.json '.old.benchmarks[0].reused and (.benchmarks[0].reused | not) and .unreached == null'
    holds ~/gate.json '.benchmarks[0].metrics.Ir.change | . > 0.0009 and . < 0.0011'
    benchgrind report ~/gate.json --format markdown | grep -q "stored counts were used"
    steps 1000
    gate 0
    holds ~/gate.json '.benchmarks[0].reused and .unreached == 1'
    for format in table markdown html; do
        contains "$(benchgrind report ~/gate.json --format $format)" "did not reach 1 of 1 row"
    done
}

@test "wrong stored counts, too high or too low, never decide the verdict" {
    instructions=$(benchgrind record --format json | jq '.benchmarks[0].counts.Ir')
    note=$(git notes --ref benchgrind show)
    steps 1001
    for wrong in 1 999999999; do
        git notes --ref benchgrind add -f -m "${note/$instructions /$wrong }" HEAD~
        rm -r "$XDG_CACHE_HOME"
        gate 0
        remarks "measured now"
        holds ~/gate.json '.benchmarks[0].verdict == "unchanged"'
    done
}

@test "stored counts of a base that now builds or runs otherwise are not used, nor any under --no-cache" {
    need_tally
    echo 'int f(void) { return 1; }' | cc -shared -o ~/libf.so -xc - && chmod -x ~/libf.so
    echo '#define STEPS (1000 << LEVEL)' >steps.h
    echo "cc -O1 -DLEVEL=\${LEVEL:-0} -o steps steps.c -Wl,--no-as-needed $HOME/libf.so" >compile
    sed -i '1s/cc .*/sh compile/' benchgrind.yaml
    commit Link
    git push -q origin main
    LEVEL=1 benchgrind record
    sed -i 's/:-0/:-1/' compile
    commit Double
    gate 1
    remarks "measured now"
    LEVEL=1 gate 0
    remarks "stored counts were used"
    LEVEL=1 gate 0 --no-cache
    remarks "measured now"
    echo 'int f(void) { return 2; }' | cc -shared -o ~/libf.so -xc - && chmod -x ~/libf.so
    LEVEL=1 gate 0
    remarks "measured now"
    lacks "$(git log -p refs/notes/benchgrind)" libf.so
}

@test "drift fails no harmless change for an outside file that grew, or for how the stored commits were built" {
    need_tally
    seq 1000 >~/words
    echo '#define STEPS (1000 + 45 * LEVEL)' >steps.h
    # shellcheck disable=SC2016 # for the build's shell
    echo 'cc -O1 -DLEVEL=${LEVEL:-1} -o steps steps.c' >compile
    printf 'build: sh compile\ndrift: {Ir: 3%%}\nbenchmarks:\n- {name: a, command: ./steps}\n- {name: b, command: sort %s}\n' \
        ~/words >benchgrind.yaml
    commit Origin
    LEVEL=0 benchgrind record
    for _ in 1 2 3 4 5; do commit 'Not stored'; done
    commit Base
    benchgrind record
    git push -q origin main
    seq 4000 >~/words
    commit Nothing
    gate 0
    remarks "$(git rev-parse --short=12 HEAD~7) was built again"
    holds ~/gate.json '[.benchmarks[].metrics.Ir.drift] == [0, 0]'
}

@test "a damaged note and a dead remote are reported, and the base is measured" {
    git notes --ref benchgrind add -m 'benchgrind 1 cut sh'
    steps 1050
    rm -rf ../project.git
    gate 1
    remarks "is damaged"
    remarks "could not be fetched"
    git checkout -q HEAD~
    benchgrind record
    git checkout -q main
    gate 0 --threshold Ir=9% --threshold est_cycles=9% --no-fetch
    holds ~/gate.json '.remarks | length == 1 and (.[0] | contains("stored counts were used"))'
}

@test "a change cannot loosen its own gate" {
    sed -i 's/steps}$/steps, gate: false}/' benchgrind.yaml
    echo 'thresholds: {Ir: 50%, est_cycles: off}' >>benchgrind.yaml
    steps 1050
    gate 1
    remarks "the base's apply"
}

@test "a removal fails until it is accepted, also against stored counts" {
    echo '  - {name: old name, command: "true"}' >>benchgrind.yaml
    commit Add
    git push -q origin main
    benchgrind record
    sed -i 's/old name/new name/' benchgrind.yaml
    commit Rename
    gate 1
    holds ~/gate.json '[.benchmarks[].verdict] == ["unchanged", "new", "removed"]'
    commit Accept "$(grep -o 'Benchmark-Accept: .*' <<<"$output")"
    gate 0
}

@test "a suite's only benchmark can be renamed by a trailer, and is still measured against the base" {
    benchgrind record
    sed -i 's/name: steps/name: walk/' benchgrind.yaml
    commit Rename
    gate 1
    holds ~/gate.json '[.benchmarks[] | [.name, .verdict]] == [["walk", "unchanged"], ["steps", "removed"]]'
    commit Accept "$(grep -o 'Benchmark-Accept: .*' <<<"$output")"
    gate 0
    steps 1100
    gate 1
    holds ~/gate.json '[.benchmarks[].verdict] == ["regressed", "accepted"]'
}

@test "a drift limit that has no stored counts to go by says so" {
    echo 'drift: {Ir: 2%}' >>benchgrind.yaml
    commit Limit
    git push -q origin main
    commit Nothing
    gate 0
    remarks "'drift:' was not checked"
    git checkout -q HEAD^
    benchgrind record
    git checkout -q main
    gate 0
    lacks "$output" "was not checked"
}

@test "a CMake build folder that is not ignored neither breaks the head's build nor hides its change" {
    need cmake
    printf 'cmake_minimum_required(VERSION 3.10)\nproject(steps C)\nadd_executable(steps steps.c)\n' >CMakeLists.txt
    printf 'build: cmake -B build && cmake --build build\nbenchmarks: [{name: steps, command: build/steps}]\n' >benchgrind.yaml
    commit CMake
    git push -q origin main
    benchgrind run --measure counts
    echo '#define STEPS 1100' >steps.h
    gate 1
}

@test "a script that both sides would take from the work tree is refused, but an ignored input is not" {
    echo 'echo old' >script
    echo input | tee input >.gitignore
    echo "benchmarks: [{name: script, command: sh $PWD/script}]" >benchgrind.yaml
    commit Script
    git push -q origin main
    echo 'seq 1000' >script
    gate 2
    contains "$output" "'script' names script by an absolute path"
    run -2 benchgrind compare --revs HEAD
    echo "benchmarks: [{name: script, command: sh script $PWD/input}]" >benchgrind.yaml
    gate 1
}

@test "the repair of a benchmark that follows the clock can be accepted" {
    need_tally
    cp steps.c "$HOME"
    printf '#include <time.h>\nint main(void) { struct timespec now, start; clock_gettime(CLOCK_MONOTONIC, &start);
        do clock_gettime(CLOCK_MONOTONIC, &now);
        while ((now.tv_sec - start.tv_sec) * 1e9 + now.tv_nsec - start.tv_nsec < 2e7); }\n' >steps.c
    commit Wait
    git push -q origin main
    commit Nothing 'Benchmark-Accept: *'
    gate 3
    git reset -q origin/main
    cp "$HOME/steps.c" .
    commit Repair
    gate 3
    commit Accept "$(grep -o 'Benchmark-Accept: .*' <<<"$output")"
    gate 0
}

@test "regions are stored and gated as rows of their own" {
    cp "$SOURCE_DIR/harness/include/benchgrind.h" .
    sed -i -e '1i#include "benchgrind.h"' -e 's/^    spin();/BENCHGRIND_BEGIN("loop"); & BENCHGRIND_END("loop");/' steps.c
    commit Mark
    git push -q origin main
    benchgrind record
    rm -r "$XDG_CACHE_HOME"
    steps 1001
    gate 0
    holds ~/gate.json '[.old.benchmarks[].reused] == [true, true]'
    holds ~/gate.json '.benchmarks[] | select(.region == "loop") | .metrics.Ir.change > 0.0009'
    sed -i 's/"loop"/"renamed"/g' steps.c
    commit Rename
    gate 1
    holds ~/gate.json '.benchmarks[] | select(.region == "loop") | .verdict == "removed"'
}

@test "a build that fails is exit 3, and only the base's can be accepted" {
    steps '(' 'Benchmark-Accept: *'
    gate 3
    git push -q origin main
    steps 1000
    gate 3
    contains "$output" "Benchmark-Accept: steps"
    commit Accept 'Benchmark-Accept: *'
    gate 0
}

@test "a base whose submodule is lost can be accepted like one that does not build" {
    printf '[submodule "lost"]\npath = lost\nurl = ../lost.git\n' >.gitmodules
    git add .gitmodules
    git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),lost"
    git commit -qm Lose
    git push -q origin main
    commit Repair
    gate 3
    contains "$output" "submodule lost"
    commit Accept 'Benchmark-Accept: *'
    gate 0
}

@test "a base with no suite or an unreadable one is measured by the head's" {
    cp benchgrind.yaml ~/good.yaml
    echo 'nonsense: [' >benchgrind.yaml
    commit Break
    git rm -q benchgrind.yaml
    commit Remove
    cp ~/good.yaml benchgrind.yaml
    steps 1050
    gate 1 --base HEAD~
    remarks "has no suite"
    gate 1 --base HEAD~2
    remarks "cannot be read"
}

@test "a two-sided gate fails on a speed-up until it is accepted" {
    steps 700
    gate 0
    gate 1 --two-sided
    commit Accept "$(grep -o 'Benchmark-Accept: .*' <<<"$output")"
    gate 0 --two-sided
}

@test "small steps add up to a drift that gates, and that starts anew at an accepted merge" {
    echo 'drift: {Ir: 2%}' >>benchgrind.yaml
    for length in 1000 1008 1016; do
        steps $length
        benchgrind record
    done
    git push -q origin main
    git checkout -qb change
    commit Nothing
    gate 0
    contains "$output" "drifted +1.6%"
    steps 1024
    gate 1
    commit Accept "$(grep -o 'Benchmark-Accept: .*' <<<"$output")"
    gate 0
    git checkout -q main
    git merge -q --no-ff --no-edit change
    git push -q origin main
    benchgrind record
    steps 1032
    gate 0
}

@test "a step that landed without its trailer is not drift, stored or not, but what creeps in after it is" {
    echo 'drift: {Ir: 2%}' >>benchgrind.yaml
    commit Limit
    benchgrind record
    steps 1200
    commit Unrelated
    gate 0 --base HEAD~
    benchgrind record
    steps 1209
    steps 1218
    benchgrind record
    steps 1227
    gate 1 --base HEAD~
    holds ~/gate.json ".benchmarks[0].drift_since == \"$(git rev-parse HEAD~3)\""

    git notes --ref benchgrind append -m 'Benchmark-Accept: steps Ir +3%'
    benchgrind record
    steps 1228
    gate 0 --base HEAD~
    holds ~/gate.json '.benchmarks[0].metrics.Ir.drift < 0.001'
}

@test "--measure both times the sides in pairs, although the base is stored" {
    printf 'benchmarks: [{name: nap, command: sh nap}]\n' >benchgrind.yaml
    echo 'sleep 0.001' >nap
    commit Nap
    benchgrind record
    echo 'sleep 0.080' >nap
    commit Longer
    gate 1 --base HEAD~ --measure both
    holds ~/gate.json '.benchmarks[0].metrics | .Ir.verdict == "unchanged" and .wall_ns.verdict == "regressed"'
}

@test "a SHA-256 repository is recorded and gated" {
    new_project wide --object-format=sha256
    benchgrind record --push
    git clone -q ../wide.git ../other
    cd ../other
    commit Nothing
    gate 0
    remarks "stored counts were used"
    steps 1050
    gate 1
}

@test "a gate that is killed in its build leaves nothing that the next one does not clear away" {
    # shellcheck disable=SC2016
    sed -i '1s/build: /&test -z "$HANG" || { touch "$HANG"; sleep 60; }; /' benchgrind.yaml
    commit Hang
    HANG=$HOME/hanging benchgrind gate 3>&- &
    while [ ! -e ~/hanging ]; do
        kill -0 $!
        sleep 0.05
    done
    kill -KILL $!
    wait $! || true
    gate 0
    [ -z "$(git status --porcelain; ls -A "$TMPDIR")" ]
}

@test "counts that vary are counted until their ranks decide, although the base is stored" {
    need_tally
    printf '#include <sys/random.h>\n#include "steps.h"\nint main(void) { unsigned extra; getrandom(&extra, 4, 0);
        for (volatile long i = 0; i < STEPS * 100 + extra %% 40000; i++); }\n' >steps.c
    sed -i 's/steps}$/steps, entropy: real}/' benchgrind.yaml
    commit Vary
    git push -q origin main
    benchgrind record
    steps 1500
    gate 1
    remarks "measured now"
}
