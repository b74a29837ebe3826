# Small projects for each framework, for scripts/bench/frameworks and scripts/check/frameworks.
#
# project_NAME UNITS... writes one into the current folder. Its Nth benchmark is named for N, as in "case7", and does so
# many units of work in each iteration. A unit sorts, formats and allocates, in some thousands of instructions.
# PREFIX names an installation with other versions of the frameworks, such as a conda environment.

cxx_flags="-O2 -g -std=c++17 -pthread${PREFIX:+ -isystem $PREFIX/include -L$PREFIX/lib -Wl,-rpath,$PREFIX/lib}"
PATH=${PREFIX:+$PREFIX/bin:}$PATH

# suite FRAMEWORK COMMAND [BUILD]
suite() {
    printf 'build: %s\nbenchmarks:\n  - {name: lib, framework: %s, command: "%s"}\n' "${3:-exit}" "$1" "$2" >benchgrind.yaml
}

# cases FORMAT UNITS...: prints FORMAT with each number and its units.
cases() {
    local format=$1 number=0 units
    shift
    for units; do
        # shellcheck disable=SC2059
        printf "$format\n" $((number++)) "$units"
    done
}

cxx_work() {
    cat <<'END'
#include <algorithm>
#include <string>
#include <vector>
__attribute__((noinline)) static size_t work(long units)
{
    size_t sum = 0;
    for (long unit = 0; unit < units; unit++) {
        std::vector<std::string> words;
        for (int i = 0; i < 8; i++)
            words.push_back("a word that is long " + std::to_string(i * 37 % 11));
        std::sort(words.begin(), words.end());
        sum += words[0].size();
    }
    return sum;
}
END
}

project_google-benchmark() {
    {
        cxx_work
        echo '#include <benchmark/benchmark.h>'
        echo '#define CASE(N, U) static void case##N(benchmark::State &s) { for (auto _ : s) benchmark::DoNotOptimize(work(U)); } BENCHMARK(case##N);'
        cases 'CASE(%d, %d)' "$@"
        echo 'BENCHMARK_MAIN();'
    } >bench.cc
    suite google-benchmark ./bench "c++ $cxx_flags bench.cc -o bench -lbenchmark"
}

project_catch2() {
    local libraries='-lCatch2Main -lCatch2'
    if [ ! -d "${PREFIX-}/include/catch2/benchmark" ]; then
        libraries=$work/catch2_main.o
        [ -e "$libraries" ] || c++ -c "$source/tests/programs/frameworks/catch2_main.cc" -o "$libraries"
    fi
    {
        cxx_work
        sed -n '/^#if/,/^#endif/p' "$source/tests/programs/frameworks/catch2.cc"
        echo 'TEST_CASE("all") {'
        cases 'BENCHMARK("case%d") { return work(%d); };' "$@"
        echo '}'
    } >tests.cc
    suite catch2 ./tests "c++ $cxx_flags tests.cc -o tests $libraries"
}

project_go() {
    printf 'module example.org/m\n\ngo 1.19\n' >go.mod
    {
        cat <<'END'
package m

import ("sort"; "strconv"; "testing")

var kept []string

func work(units int) {
	for unit := 0; unit < units; unit++ {
		kept = nil
		for i := 0; i < 8; i++ {
			kept = append(kept, "a word that is long "+strconv.Itoa(i*37%11))
		}
		sort.Strings(kept)
	}
}
END
        cases 'func Benchmark_case%d(b *testing.B) { for i := 0; i < b.N; i++ { work(%d) } }' "$@"
    } >m_test.go
    suite go 'go test -bench . ./...'
}

rust_package() {
    mkdir -p .cargo benches src
    cp "$source/tests/programs/frameworks/debian-crates.toml" .cargo/config.toml
    printf '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
    cat >src/lib.rs <<'END'
#[inline(never)]
pub fn work(units: usize) -> usize {
    let unit = |_| {
        let mut words: Vec<String> = (0..8).map(|i| format!("a word that is long {}", i * 37 % 11)).collect();
        words.sort();
        words[0].len()
    };
    (0..units).map(unit).sum()
}
END
}

# Its crates are left unoptimised, for a quick build. What it times is generic, and so compiled with the benchmark.
project_criterion() {
    rust_package
    printf '%s\n' '[dev-dependencies]' 'criterion = "0.3"' '[[bench]]' 'name = "all"' 'harness = false' \
        '[profile.bench]' 'strip = false' 'codegen-units = 1' '[profile.bench.package."*"]' 'opt-level = 0' >>Cargo.toml
    {
        echo 'fn all(c: &mut criterion::Criterion) {'
        cases 'c.bench_function("case%d", |b| b.iter(|| m::work(%d)));' "$@"
        echo '} criterion::criterion_group!(group, all); criterion::criterion_main!(group);'
    } >benches/all.rs
    suite criterion 'cargo bench --bench all'
}

project_libtest() {
    rust_package
    {
        echo '#![feature(test)] extern crate test;'
        cases '#[bench] fn case%d(b: &mut test::Bencher) { b.iter(|| m::work(%d)); }' "$@"
    } >benches/all.rs
    suite libtest 'env RUSTC_BOOTSTRAP=1 cargo bench'
}

project_pytest() {
    local python=${PREFIX:+$PREFIX/bin/python3}
    {
        cat <<'END'
def work(units):
    for _ in range(units):
        sorted(["a word that is long " + str(i * 37 % 11) for i in range(2)])
END
        cases 'def test_case%d(benchmark): benchmark(work, %d)' "$@"
    } >test_all.py
    suite pytest "${python:-/usr/bin/python3} -m pytest"
}

# node_project PACKAGE FILE: the file gets its import and the work.
node_project() {
    ln -sfn "${NODE_MODULES:-$source/build/node/node_modules}" node_modules
    cat >"$2" <<END
import * as framework from "$1";
function work(units) {
    for (let unit = 0; unit < units; unit++)
        globalThis.kept = Array.from({ length: 4 }, (_, i) => "a word that is long " + (i * 37 % 11)).sort();
}
END
}

project_tinybench() {
    node_project tinybench bench.mjs
    echo "await new framework.Bench()$(cases '.add("case%d", () => work(%d))' "$@").run();" >>bench.mjs
    suite tinybench 'node bench.mjs'
}

project_vitest() {
    node_project vitest all.bench.mjs
    cases 'framework.bench("case%d", () => work(%d));' "$@" >>all.bench.mjs
    suite vitest 'npx vitest bench --run'
}

# start [FRAMEWORK...]: sets $frameworks, by default to all that have a project, and enters a temporary folder.
start() {
    source=$(cd "$(dirname "$0")/../.." && pwd)
    PATH=${BUILD_DIR:+$BUILD_DIR/bin:}$PATH
    # shellcheck disable=SC2034
    frameworks=${*:-$(compgen -A function project_ | sed 's/^project_//')}
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cd "$work" || exit
}

# project FOLDER FRAMEWORK UNITS...
project() {
    mkdir -p "$1"
    (cd "$1" && "project_$2" "${@:3}")
}
