#!/usr/bin/env bats
# tally's call stacks: each cost is under the calls that led to it, and all of them add up to the ordinary counts.
load common
load tally
load stacks

setup_file() {
    cd "$BATS_FILE_TMPDIR" && compile stacks/flow -O2 -I"$SOURCE_DIR/harness/include"
}

setup() {
    need_tally
    need addr2line
    find_valgrind
    cd -P "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/flow" .
}

trace() {
    tally counts --pin=yes --check-ir=yes --stacks-out-file=stacks "$@" && adds_up counts stacks
}

# Each stack that ends in work(), from main() on, with its number of calls. Libraries' frames are left out.
calls_of_work() {
    folded stacks Calls | sed -n 's/;\[[^];]*\]//g; s/.*;main;//; s/^;//; /work [0-9]*$/p' | LC_ALL=C sort | paste -s -d ,
}

# counted KIND NAME: the instructions of a region or of the function, in the file of counts.
counted() {
    sed -n "s/^desc: $1: $2 .* Ir=\([0-9]*\) .*/\1/p" counts
}

@test "recursion is folded, and loses no function" {
    trace ./flow recursion
    [ "$(calls_of_work)" = "recursion;after;work 1,recursion;ping;pong;ping;work 5000,recursion;ping;work 1" ]
}

@test "a tail call is a frame, and endless ones take no room" {
    trace ./flow tail_calls resources
    [ "$(calls_of_work)" = "tail_calls;after;work 1,tail_calls;even;work 1" ]
    [ "$(folded stacks Calls | cost_of ';even;odd$')" = 50000 ]
}

@test "longjmp ends the calls that it leaves" {
    trace ./flow long_jumps
    [ "$(calls_of_work)" = "long_jumps;after;work 3" ]
}

@test "a handler runs under what it interrupted, on any stack, and may jump out" {
    trace ./flow signals
    [ "$(calls_of_work)" = "signals;after;work 2,signals;signal;handler;work 2" ]
}

@test "each coroutine has its own callers" {
    trace ./flow coroutines
    [ "$(calls_of_work)" = "coroutines;after;work 8,first_routine;step;work 3,second_routine;after;work 3,second_routine;step;work 3" ]
}

@test "a wait is under the waiter, and the thread that ended it is under the wait" {
    trace ./flow threads
    [ "$(calls_of_work)" = "threads;after;work 1,waiter;work 1" ]
    [ "$(folded stacks wait_ns | cost_of ';hog;.*;sleeps$')" = 50000000 ]
    [ "$(folded stacks wait_ns | cost_of ';waiter;.*;waits for;.*;hog')" -gt 49000000 ]
}

@test "allocations, system calls and the peak are under their causes" {
    trace ./flow resources
    [ "$(folded stacks alloc_bytes | cost_of ';resources;lasting;')" = 1024 ]
    [ "$(folded stacks allocs | cost_of ';resources;lasting;')" = 2 ]
    [ "$(folded stacks syscalls | cost_of ';resources;.*;syscall getppid$')" = 7 ]
    folded stacks peak_bytes >peak
    [ "$(cost_of ';highest;fill$' <peak) $(cost_of ';lasting;fill$' <peak) $(cost_of ';early;fill$' <peak)" = "8388608 1048576 0" ]
    grep -q "^desc: run: .* peak_bytes=$(cost_of . <peak) " counts
}

@test "the stacks of a region or a function add up to its counts, descendants included" {
    trace --trace-children=yes --count-function=after ./flow regions
    for file in stacks*; do folded "$file" Ir; done >all
    for region in outer inner family; do
        [ "$(cost_of "^[^;]*region:$region" <all)" = "$(counted region $region)" ]
    done
    [ "$(folded stacks Ir | cost_of '^function')" = "$(counted function after)" ]
    [ "$(cost_of '^function,region:family;.*;long_jumps;after;work$' <all)" -gt 0 ]
}

@test "stacks can be kept inside regions alone" {
    trace --stacks-outside=no --trace-children=yes ./flow regions
    [ "$(folded stacks Ir | cost_of '^;.*;')" = 0 ]
    [ "$(folded stacks Calls | cost_of '^region:outer;.*;after;work$')" = 1 ]
}

@test "keeping stacks changes no count, and each back end keeps the same" {
    ways=(recursion long_jumps signals coroutines threads resources)
    tally plain --pin=yes --detail=totals ./flow "${ways[@]}"
    trace ./flow "${ways[@]}"
    diff plain counts
    mv stacks spliced
    trace --splice=no ./flow "${ways[@]}"
    for column in Ir D1mw Bcm Bim; do
        diff <(folded spliced $column lines) <(folded stacks $column lines)
    done
}

@test "beyond the limit, costs lose their callers and still add up" {
    trace --stacks-limit=20 ./flow recursion coroutines
    [ "$(folded stacks Calls | cost_of '^;other callers;.*work$')" = 5019 ]
    [ "$(grep -c '^frame' stacks)" -lt 100 ]
}
