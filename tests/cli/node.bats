#!/usr/bin/env bats
# tinybench and Vitest. scripts/check/plugins runs the same with other NODE_MODULES, and the long tests too.
load common
load frameworks

NODE_MODULES=${NODE_MODULES:-$SOURCE_DIR/build/node/node_modules}

setup() {
    need node
    [ -d "$NODE_MODULES/vitest" ] || skip "Vitest is not installed in $NODE_MODULES"
    cd "$BATS_TEST_TMPDIR" && cp "$SOURCE_DIR"/tests/programs/frameworks/node/{work,tinybench}.mjs . || return
    mkdir node_modules && ln -s "$NODE_MODULES"/{.bin,*} node_modules
    local major
    major=$(jq '.version | split(".")[0] | [tonumber, 4] | max' node_modules/vitest/package.json)
    cp "$SOURCE_DIR/tests/programs/frameworks/node/vitest$major.bench.mjs" lib.bench.mjs
}

# project FRAMEWORK COMMAND
project() {
    echo "benchmarks: [{name: lib, framework: $1, command: $2}]" >benchgrind.yaml
}

once() {
    benchgrind run --measure time --runs 1 --warmup 0 --env TURNS=1000 -o out.json "$@"
}

# has_rows JSON: the last part of each name, and its status.
has_rows() {
    holds out.json "[.benchmarks[] | {key: .name | split(\" > \")[-1], value: .status}] | from_entries == $1"
}

# Leaves all.json.
finds_planted_change() {
    benchgrind run --measure counts -j 1 --env TURNS=1000 -b 'lib/*[!g]' -o all.json
    holds all.json '.benchmarks | all(.stability == "exact" or .status == "skipped")'
    benchgrind run --measure counts --env TURNS=1030 -b '*planted' -o one.json
    shares one.json planted all.json planted 1.025 1.035
    shares all.json tiny all.json planted 0 0.005
}

@test "each task of tinybench is a row, one that fails loses no other, and only selected ones run" {
    project tinybench 'node tinybench.mjs'
    run -3 once
    has_rows '{planted: "ok", tiny: "ok", hooked: "ok", awaited: "ok", throwing: "failed"}'
    contains "$output" 'Error: the answer is wrong'
    rm events
    once -b 'lib/work > tiny'
    [ "$(cat events)" = tiny ]
}

@test "a row counts one call of compiled code, with no loop around it" {
    need_tally
    project tinybench 'node tinybench.mjs'
    benchgrind run --measure counts -b '*tiny' -o out.json
    costs out.json 'lib/work > tiny' 3 30
}

@test "a script may use runSync(), need its tasks' effects, and do what a worker cannot" {
    project tinybench 'node script.mjs'
    cat >script.mjs <<'END'
import { Bench } from "tinybench";
process.chdir(".");
let one, other;
new Bench().add("one", () => void (one = [])).add("other", () => void (other = [])).runSync();
console.log(one.length + other.length);
END
    once
    has_rows '{"lib/one": "ok", "lib/other": "ok"}'
    echo 'console.log("no benchmark")' >script.mjs
    run -3 once
    contains "$output" 'the command has no benchmark of tinybench'
}

@test "tasks that a script runs in its own workers are rows too" {
    project tinybench 'node script.mjs'
    echo 'import { Worker } from "node:worker_threads"; new Worker("./tinybench.mjs");' >script.mjs
    once -b '*tiny'
    has_rows '{tiny: "ok"}'
}

@test "each benchmark of Vitest is a row, as is a file that fails to load" {
    project vitest 'npx vitest bench --run'
    echo 'throw new Error("cannot load")' >broken.bench.mjs
    run -3 once
    has_rows '{"lib/broken.bench.mjs": "failed", planted: "ok", tiny: "ok", throwing: "failed", skipped: "skipped"}'
    contains "$output" 'Error: the answer is wrong'
    contains "$output" 'Error: cannot load'
}

@test "a selected benchmark of Vitest runs alone, through a script of npm too" {
    need_long_tests
    project vitest 'npm run bench'
    echo '{"scripts": {"bench": "vitest bench"}}' >package.json
    once -b '*tiny'
    [ "$(cat events)" = tiny ]
}

@test "tinybench shows a planted change, and leaves hooks out" {
    need_long_tests
    project tinybench 'node tinybench.mjs'
    finds_planted_change
    shares all.json hooked all.json planted 0.95 1.05
    shares all.json awaited all.json planted 1 1.2
}

@test "a slow call is counted in compiled code" {
    need_long_tests
    project tinybench 'node tinybench.mjs'
    benchgrind run --measure counts --env TURNS=300000000 -b '*planted' -o out.json
    costs out.json 'lib/work > planted' 2000000000 5000000000
}

@test "Vitest shows a planted change" {
    need_long_tests
    project vitest 'npx vitest bench'
    finds_planted_change
}
