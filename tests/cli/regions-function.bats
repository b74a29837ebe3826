#!/usr/bin/env bats
# "function:" counts inside one function.
load common
load measuring
load tally
load regions

setup_file() {
    cd "$BATS_FILE_TMPDIR" && build cc function.c function
}

setup() {
    need_tally
    find_valgrind
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/function" .
}

# inside METRIC FUNCTION COMMAND...: the count, over all processes.
inside() {
    rm -f counts.*
    tally counts.%p --detail=totals --pin=yes --count-function="$2" "${@:3}"
    sed -n "s/^desc: function: [^ ]* reached .* $1=\([0-9]*\).*/\1/p" counts.* | awk '{ sum += $1 } END { print sum }'
}

# burns TIMES FUNCTION COMMAND...: 100,000 more turns add exactly TIMES as many, of two instructions each.
burns() {
    local added=$(($(inside Ir "${@:2}" 200000) - $(inside Ir "${@:2}" 100000)))
    [ $added = $(($1 * 200000)) ] || {
        echo "$2 grew by $added instructions, not by $1 times 200000" >&2
        return 1
    }
}

# benchmark FUNCTION COMMAND
benchmark() {
    printf 'benchmarks:\n  - {name: part, function: "%s", command: "%s"}\n' "$1" "$2" | suite
}

# refused FUNCTION COMMAND MESSAGE
refused() {
    benchmark "$1" "$2"
    run -3 benchgrind run --measure counts -o out.json
    holds out.json '.benchmarks[0].counts.Ir == null'
    contains "$(cat out.json)" "function '$1' $3"
}

@test "a function counts from its first instruction to its return" {
    need objdump
    local listed
    listed=$(objdump -d --no-show-raw-insn --disassemble=helper function | awk '/^ +[0-9a-f]+:/ { n++ } /\tret/ { print n; exit }')
    [ "$(inside Ir helper ./function none 1000)" = $((2 * (listed - 2 + 2000))) ]
}

@test "callees count, recursion counts once, and a tail call stays inside" {
    burns 2 plain ./function plain
    burns 10 recursive ./function recursive
    burns 4 tail_calling ./function tail_calling
}

@test "longjmp leaves a function only if it lands outside" {
    burns 2 jumping ./function jumping
    burns 4 catching ./function catching
}

@test "only the threads inside the function count" {
    near "$(inside Ir threaded ./function threaded 1000000)" 8000000 5000
}

@test "a switch to another stack does not leave the function" {
    burns 4 signalled ./function signalled
    burns 2 yielding ./function yielding
}

@test "a function that forks or exits counts to the end of each process" {
    burns 6 forking ./function forking
    burns 1 exiting ./function exiting
}

@test "a compiler's copy of a function goes by the original's name" {
    need gcc
    build gcc function.c copied -O3 -static
    nm copied | grep ' cloned\.constprop'
    burns 6 cloned ./copied cloned
}

@test "C++ functions go by their demangled names, and an exception leaves them" {
    need c++
    build c++ function.cc shop
    burns 1 shop::cart::cart ./shop
    burns 6 shop::cart::add ./shop
    burns 4 'shop::cart::add(double)' ./shop
    burns 3 'shop::cart::operator<' ./shop
    burns 5 'shop::cart::operator()' ./shop
    burns 9 shop::fill ./shop
    burns 8 'shop::fill<long>' ./shop
    burns 7 hidden ./shop
    burns 2 shop::throwing ./shop
    burns 1 _ZN4shop4failEv ./shop
    refused throwing './shop 1' 'was not found; give its whole name, such as shop::throwing'
}

@test "Rust functions go by their paths, without a hash" {
    need rustc
    for flag in -Copt-level=1 -Csymbol-mangling-version=v0; do
        rustc $flag -o shop "$SOURCE_DIR/tests/programs/regions/function.rs"
        [ "$(inside allocs function::shop::Cart::add ./shop 10)" = 10 ]
        [ "$(inside allocs function::shop::Priced::price ./shop 10)" = 20 ]
        [ "$(inside allocs function::shop::fill ./shop 10)" = 50 ]
    done
}

@test "a Go function counts its own goroutine, wherever that and its stack move" {
    need go
    go build -o shop "$SOURCE_DIR/tests/programs/regions/function.go"
    local once name
    once=$(inside Ir main.plain ./shop 2000000)
    for name in 2:main.deep 6:main.sleeping 1:main.panicking 1:main.exiting '1:main.(*cart).add' 1:main.cart.add \
        2:main.generic; do
        near "$(inside Ir "${name#*:}" ./shop 2000000)" $((${name%%:*} * once)) $((once / 2))
    done
    refused plain './shop 1' 'was not found; give its whole name, such as main.plain'
}

@test "the suite's function: gives the row the counts and allocations of that function" {
    benchmark plain './function plain 100000'
    counts
    holds out.json '.benchmarks[0].counts | .allocs == 2 and .alloc_bytes == 200 and .est_cycles > 0'
    near "$(count_of Ir)" 400000 10000
}

@test "a function that cannot be counted is an error, never zero" {
    refused nowhere './function plain 1' 'was not found'
    refused recursive './function plain 1' 'was never reached'
    refused yielding './function abandoned 1' 'was entered on a coroutine'
    strip function
    refused plain './function plain 1' 'was not found'
}
