# What a change to the suite can and cannot do to its own gate.
# shellcheck disable=SC2154
load common
load measuring
load project

# define KEYS: commits them as the definition of the benchmark "steps".
define() {
    sed -i "s#{name: steps, .*#{name: steps, $1}#" benchgrind.yaml
    commit Define
}

accept() {
    commit Accept "$(grep -o 'Benchmark-Accept: .*' <<<"$output")"
}

notes() {
    contains "$(jq -r '.benchmarks[].notes[]?' ~/gate.json)" "$1"
}

@test "a changed definition needs no trailer, but hides no regression" {
    benchgrind record
    define 'command: ./steps now, env: {MODE: fast}'
    gate 0
    notes "definition changed"
    [ "$builds" = 2 ]
    steps 1100
    gate 1
    holds ~/gate.json '[.benchmarks[].verdict] == ["regressed"]'
}

@test "a changed definition has to succeed, and to keep a fifth of the work unless that is accepted" {
    define 'command: ls /nowhere'
    commit Plead 'Benchmark-Accept: *'
    gate 3
    notes "under its new definition"
    contains "$output" /nowhere
    git reset -q --hard origin/main
    define 'command: /bin/true'
    commit Plead 'Benchmark-Accept: * +100%'
    gate 1
    accept
    gate 0
}

@test "a wider exit status does not excuse a program that has begun to fail" {
    sed -i 's/^    spin();/& return 1;/' steps.c
    define 'command: ./steps, exit: [0, 1]'
    gate 1
    notes "the base's no longer does"
    accept
    gate 0
}

@test "a change that adopts the gate passes, and what the base can run is still compared" {
    git mv benchgrind.yaml later
    commit Drop
    git push -q origin main
    git mv later benchgrind.yaml
    echo 'seq 100' >script
    echo '  - {name: script, command: sh script}' >>benchgrind.yaml
    commit Adopt
    gate 0
    holds ~/gate.json '[.benchmarks[].verdict] == ["unchanged", "new"]'
    sed -i '1s/build: /&cat script; /' benchgrind.yaml
    gate 0 --base origin/main
    holds ~/gate.json '[.benchmarks[].verdict] == ["new", "new"]'
    remarks "the base cannot run it"
}

@test "a program that stops working needs a trailer, also against stored counts and without a threshold" {
    benchgrind record
    steps 1
    gate 1 --threshold Ir=off
    notes "stopped running"
    accept
    gate 0
}

@test "a trailer restarts the drift of the metric that it names, and no other" {
    echo 'drift: {Ir: 1.5%}' >>benchgrind.yaml
    steps 1000
    benchgrind record
    steps 1009 'Benchmark-Accept: * est_cycles +9%'
    benchgrind record
    steps 1018
    gate 1 --base HEAD~
    holds ~/gate.json '.benchmarks[0].metrics | .Ir.drift > 0.015 and .est_cycles.drift < 0.01'
}

@test "a trailer goes with its commit when that is reverted" {
    git checkout -qb change
    steps 1100 'Benchmark-Accept: steps'
    git revert --no-edit HEAD
    steps 1050
    gate 1
    remarks "was reverted"
}
