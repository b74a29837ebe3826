#!/usr/bin/env bats
# tally's call stacks: each cost is under the calls that led to it, and all of them add up to the ordinary counts.
load common
load tally
load stacks

setup_file() {
    cd "$BATS_FILE_TMPDIR" && compile stacks/flow -O2 -D_GNU_SOURCE -I"$SOURCE_DIR/harness/include"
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
    for column in Ir D1mw Bim; do
        diff <(folded spliced $column lines) <(folded stacks $column lines)
    done
    # The misprediction of a conditional tail call, as in the C library, may have the jump's own frame above it.
    diff <(folded spliced Bcm lines | grep -v '\] [0-9]*$') <(folded stacks Bcm lines | grep -v '\] [0-9]*$')
}

@test "beyond the limit, costs lose their callers and still add up" {
    trace --stacks-limit=20 ./flow recursion coroutines
    [ "$(folded stacks Calls | cost_of '^;other callers;[^;]*;work$')" = 5019 ]
    [ "$(folded stacks Calls | cost_of ';step;work$')" = 6 ]
    [ "$(grep -c '^frame' stacks)" -lt 100 ]
}

@test "in random recursion with jumps, each function has the inclusive count that the program itself kept" {
    compile stacks/tangle
    for seed in 1 2 3 4; do
        trace ./tangle $seed >expected
        folded stacks Calls >calls
        diff expected <(for number in 0 1 2 3 4; do cost_of ";tangle$number;(.*;)?work$" <calls; done)
    done
}

# The 13 counts of each line, without the lines of calls.
line_counts() {
    awk '/^calls=/ { getline; next } /^events/ { for (i = 2; i <= NF && $i != "Calls"; i++) last = i }
        /^[0-9]/ { for (i = 2; i <= last; i++) if ($i) sums[$1 " " i] += $i }
        END { for (key in sums) print key, sums[key] }' "$1" | sort
}

@test "random programs in random caches have the same counts on each line with stacks as without" {
    [ "$(uname -m)" = x86_64 ] || skip "the generator writes x86-64 code"
    compile tally/generate
    for seed in 1 2 3 4 5 57; do
        ./generate program-without-avx2 $seed >generated.s && cc -g -nostdlib -static -o generated generated.s
        mapfile -t options < <(./generate options $seed)
        tally plain "${options[@]}" --detail=lines ./generated >/dev/null
        tally counts "${options[@]}" --check-ir=yes --stacks-out-file=stacks --callgrind-out-file=graph ./generated >/dev/null
        adds_up counts stacks
        diff <(line_counts plain) <(line_counts graph)
    done
}

@test "an exception ends the calls that it leaves" {
    need c++
    c++ -O2 -g -o throw "$SOURCE_DIR/tests/programs/stacks/throw.cc"
    trace ./throw
    [ "$(calls_of_work)" = "guarded;Guard::~Guard;work 3,work 3" ]
}

@test "the call graph has Callgrind's inclusive counts" {
    need c++
    c++ -O2 -g -o throw "$SOURCE_DIR/tests/programs/stacks/throw.cc"
    agree_with_callgrind . ./throw
    inclusive_costs ours | grep -q '^guarded()'
    need callgrind_annotate
    callgrind_annotate --inclusive=yes --show=Ir ours | grep -q 'throw.cc:guarded()'
}

@test "a goroutine keeps its callers when it waits, grows, panics or is preempted" {
    need go
    go build -o routines "$SOURCE_DIR/tests/programs/stacks/routines.go"
    trace ./routines
    folded stacks Calls >calls
    for expected in 'producer;main.send=50' consumer=50 grow=1000 'hog;main.spin=1' hog=1; do
        [ "$(cost_of "main.main.*;main.${expected%=*};main.work$" <calls)" = "${expected#*=}" ]
    done
}

@test "a stripped Go program has the functions, lines and inlined calls that its debug information would give" {
    need go
    go build -o whole "$SOURCE_DIR/tests/programs/stacks/routines.go"
    go build -ldflags='-s -w' -o stripped "$SOURCE_DIR/tests/programs/stacks/routines.go"
    for program in whole stripped; do
        trace ./$program
        folded stacks Ir lines | grep -o 'main.producer:.*main.work:.*' >$program.costs
    done
    [ -s whole.costs ]
    diff whole.costs stripped.costs
    folded stacks Ir | grep -q 'main.main.func[0-9]*;sync.(\*WaitGroup).Done;sync.(\*WaitGroup).Add '
}

@test "Python's functions and lines are frames" {
    need python3
    python=$(python3 -c 'import sys; print(sys.executable if sys.version_info >= (3, 11) else "")')
    [ "$python" ] || skip "python3 is older than 3.11"
    trace "$python" -I -S "$SOURCE_DIR/tests/programs/stacks/calls.py"
    folded stacks Calls lines >calls
    for expected in 34=1 '35;gr%C3%B6%C3%9Fe:14=30' '36;produce:19=20' 41=1 '43;Shop.__init__:30=100'; do
        [ "$(cost_of ";<module>:46;main:${expected%=*};spin:6$" <calls)" = "${expected#*=}" ]
    done
    [ "$(cost_of ';main:39;fail:24;fail:22$' <calls)" = 50 ]
    folded stacks Ir lines >by_line
    [ "$(cost_of ';main:34;spin:9' <by_line)" -gt "$(($(cost_of ';main:34' <by_line) / 2))" ]
}

@test "each greenlet has its own Python frames" {
    /usr/bin/python3 -c 'import greenlet, sys; sys.exit(sys.version_info < (3, 11))' || skip "no greenlet for Python 3.11 or later"
    trace /usr/bin/python3 "$SOURCE_DIR/tests/programs/stacks/greenlets.py"
    folded stacks Calls >calls
    [ "$(cost_of '^;first;pause;work$' <calls) $(cost_of '^;second;pause;work$' <calls) $(cost_of ';main;work$' <calls)" = "5 5 12" ]
}

@test "JavaScript's functions are frames, with lines once they are optimised" {
    need node
    cp "$SOURCE_DIR/tests/programs/stacks/calls.js" 'the calls.js'
    trace node --perf-prof --perf-basic-prof --interpreted-frames-native-stack --no-turbo-inlining 'the calls.js'
    grep -q "^source [0-9]* 2 $PWD/the%20calls.js spin$" stacks
    folded stacks Ir >costs
    [ "$(cost_of ';main;weigh;spin' <costs)" -gt "$(($(cost_of ';main' <costs) / 2))" ]
    [ "$(cost_of ';main;spin' <costs)" -gt 0 ]
    [ "$(cost_of ';later;spin' <costs)" -gt 0 ]
    [ "$(cost_of ';fail;.*spin' <costs)" = 0 ]
    [ "$(folded stacks Ir lines | cost_of ';spin:5$')" -gt 0 ]
}

@test "Java's methods and lines are frames, whether interpreted, compiled or inlined" {
    need javac
    javac -J-XX:TieredStopAtLevel=1 -d . "$SOURCE_DIR/tests/programs/stacks/Calls.java"
    trace java -Xbatch -XX:+UseSerialGC -XX:-UsePerfData -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints shop.Calls
    grep -q '^source [0-9]* 8 shop/Calls.java shop.Calls.spin [0-9]*$' stacks
    folded stacks Ir lines | sed 's/shop.Calls.//g' >by_line
    [ "$(cost_of ';main:32;weigh:14;spin:[78]$' <by_line)" -gt "$(($(cost_of ';main:32' <by_line) * 3 / 4))" ]
    [ "$(cost_of ';main:29;spin:8$' <by_line)" -gt 0 ]
    [ "$(cost_of ';main:27;fail:21' <by_line)" -gt 0 ]
}
