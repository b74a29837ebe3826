#!/usr/bin/env bats
# pytest-benchmark. scripts/check/plugins runs the same with another PYTHON, and the long test too.
load common
load frameworks

PYTHON=${PYTHON:-/usr/bin/python3}

# project [ARGUMENT...]: for pytest.
project() {
    echo "benchmarks: [{name: lib, framework: pytest, command: $PYTHON -m pytest $*}]" >benchgrind.yaml
}

setup() {
    "$PYTHON" -c 'import pytest_benchmark' 2>/dev/null || skip "$PYTHON has no pytest-benchmark"
    cd "$BATS_TEST_TMPDIR" && cp "$SOURCE_DIR/tests/programs/frameworks/pytest/test_lib.py" . && project
}

once() {
    benchgrind run --measure time --runs 1 --warmup 0 --env TURNS=2000 -o out.json "$@"
}

# loses_no_other MEASURE
loses_no_other() {
    run -3 once --measure "$1" -b '*wrong' -b '*crashing' -b '*skipped' -b '*tiny'
    holds out.json '[.benchmarks[].status] == ["ok", "failed", "failed", "skipped"]'
    contains "$output" 'AssertionError: the answer is wrong'
    contains "$output" 'it was killed by SIGSEGV'
    contains "$output" 'not today'
}

@test "each test is a row for one call, the same in any selection" {
    need_tally
    touch all.json some.json # pytest lists the folder, so a new file is an edit
    benchgrind run --measure counts -j 1 --env TURNS=2000 -b 'lib/*[!g]' -o all.json
    holds all.json '[.benchmarks[] | select(.status == "ok" and .stability == "exact")] | length == 6'
    costs all.json lib/test_lib.py::test_tiny 50 600
    shares all.json test_pedantic all.json test_planted 0.99 1.01
    shares all.json test_delegated all.json test_planted 10 15

    benchgrind run --measure counts --env TURNS=2060 -b '*planted' -b '*loads?2?' -o some.json
    shares some.json test_planted all.json test_planted 1.025 1.035
    shares some.json 'test_loads[2]' all.json 'test_loads[2]' 1 1
}

@test "a timed benchmark that fails, crashes or is skipped says so, and loses no other" {
    loses_no_other time
}

@test "nor does a counted one" {
    need_long_tests
    loses_no_other counts
}

@test "a fixture of wide scope is set up once a run, and only selected benchmarks run" {
    once -b '*loads?1?'
    [ "$(paste -sd , events)" = 'set up,loads 1,torn down' ]
    holds out.json '.benchmarks | length == 1 and (.[0].samples | .wall_ns[0] > 0 and .cpu_ns[0] > 0)'
}

@test "threads that a module or a shared fixture has started go on serving its benchmarks" {
    cat >test_lib.py <<'END'
import pytest
from concurrent.futures import ThreadPoolExecutor

def started():
    pool = ThreadPoolExecutor(1)
    pool.submit(int).result()
    return pool

pool = pytest.fixture(scope="session", name="pool")(started)

def test_served(benchmark, pool):
    benchmark(lambda: pool.submit(int).result())
END
    once --timeout 60
    printf 'EARLY = started()\npool = pytest.fixture(name="pool")(lambda: EARLY)\n' >>test_lib.py
    once --timeout 60
}

@test "options that turn benchmarks off are overruled, and a file that cannot be collected is a row that fails" {
    project --benchmark-skip --benchmark-autosave -k tiny
    echo 'import absent_module' >test_broken.py
    run -3 once
    holds out.json '[.benchmarks[] | [.name, .status]] == [["lib/test_broken.py", "failed"], ["lib/test_lib.py::test_tiny", "ok"]]'
    contains "$output" "No module named 'absent_module'"
    [ -z "$(find . -path "./.benchmarks/*.json")" ]
}

@test "to find no benchmark is an error with its cause" {
    project -k absent
    run -3 once
    contains "$output" 'its filter matches no benchmark'
    project -p no:benchmark
    run -3 once
    contains "$output" 'pytest-benchmark is not installed'
}
