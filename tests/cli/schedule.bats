#!/usr/bin/env bats
# One schedule for all threads and processes, on simulated time.
load common
load measuring
load tally
load pinned

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for program in together demanding unpinned; do compile pin/$program; done
    compile pin/timed_region -I"$SOURCE_DIR/harness/include"
}

setup() {
    enter_checkout
    PATH=$BATS_FILE_TMPDIR:$BUILD_DIR/bin:$(dirname "$(command -v valgrind)"):/usr/bin:/bin
    cp "$BATS_FILE_TMPDIR"/{demanding,unpinned,timed_region} .
}

@test "threads and processes that work together repeat exactly" {
    for case in $(together); do
        echo "$case"
        together "$case"
        first=$(outcome together "$case")
        diff <(echo "$first") <(outcome together "$case")
        [ -z "$(causes)" ]
    done
}

@test "they also work under the real clock, where nothing is simulated" {
    for case in timed_waits requeued_waiters named_pipes event_loop signals_under_a_passing_mask ids_inside_arguments; do
        pinned --pin-clock=no together $case
    done
}

@test "a program that polls every descriptor does not find Valgrind's" {
    counts --sim none "sh -c 'echo a b | xargs -n 1 -P 2 true'"
    [ "$(jq -r '.benchmarks[0].stability' out.json)" = exact ]
}

@test "a spinning thread gives way early" {
    for case in plain_spins spins_with_pause spins_with_yield; do
        pinned together $case
        [ "$(instructions)" -lt 1000000 ]
    done
}

@test "a sleep passes on the clock, and a timeout is not hurried by the simulation" {
    pinned sh -c 'sleep 86400; date -u +%F'
    [ "$(cat "$RESULTS/output")" = 2037-01-02 ]
    pinned timeout 0.01 demanding cores
    run -1 pinned timeout 0.001 demanding cores
}

@test "the program sees the cores that it is given, and they share its work" {
    for expected in '1 4' '2 2' '4 1'; do
        pinned --cpus="${expected% *}" demanding cores
        [ "$(cat "$RESULTS/output")" = "$expected" ]
    done
    suite <<'EOF'
benchmarks:
  - {name: usual, command: 'test $(nproc) = 2', shell: true}
  - {name: many, command: 'test $(nproc) = 7', shell: true, cpus: 7}
EOF
    counts
    holds out.json '[.benchmarks[].stability] == ["exact", "exact"]'
}

@test "a deadlock is reported with each thread's stack" {
    run -3 benchgrind run --measure counts './demanding deadlock'
    contains "$output" "the command is deadlocked"
    contains "$output" want_the_mutex
    contains "$output" "deadlock (demanding.c"
}

@test "sleeping for longer than the timeout is a timeout" {
    for command in 'sleep 600' "sh -c 'while sleep 0.3; do :; done'"; do
        run -3 counts --timeout 1 "$command"
        [ "$(jq -r '.benchmarks[0].status' out.json)" = timeout ]
    done
}

@test "the run goes on when the process whose turn it is dies" {
    tally "$RESULTS/out.%p" --trace-children=yes --pin=yes \
        sh -c 'sh -c "echo ready; while :; do :; done"; echo "ended with $?"' </dev/null >output 2>&1 &
    wait_for grep -q ready output
    for file in "$RESULTS"/out.*.1; do kill -KILL "$(basename "$file" | cut -d . -f 2)"; done
    wait $!
    contains "$(cat output)" "ended with 137"
    [ "$(causes)" = signals ]
}

@test "a thread that waits for input from outside holds up neither the others nor the end" {
    mkfifo input
    exec 5<>input
    tally "$RESULTS/out.%p" --trace-children=yes --pin=yes sh -c 'cat <&5 & sleep 0.1; kill $!; wait' </dev/null
    [ "$(causes)" = pipes ]
}

@test "a loop that an alarm, a sleeper or the clock ends follows the clock, also in a small part of the run" {
    suite <<'EOF'
benchmarks:
  - {name: alarm, command: ./unpinned loops_until_an_alarm}
  - {name: sleeper, command: ./unpinned loops_beside_a_sleeper}
  - {name: function, command: ./timed_region, function: loop_for_a_time}
  - {name: regions, command: ./timed_region}
EOF
    counts --sim none
    holds out.json '[.benchmarks[] | select(.clock_bound) | .region // .name] == ["alarm", "sleeper", "function", "timed"]'
}

@test "fixed work beside a thread that keeps time does not follow the clock" {
    cp "$BATS_FILE_TMPDIR/together" .
    counts --sim none './together timed_waits'
    holds out.json '.benchmarks[0] | .stability == "exact" and (.clock_bound | not)'
}

@test "the reads that Python's locks make are not taken for a measurement, but its program's are" {
    need python3
    pinned python3 -c 'import json'
    [ "$(described clock-steered)" -lt $(($(instructions) / 10)) ]
    pinned python3 -c 'import _thread, time
lock, end = _thread.allocate_lock(), time.monotonic() + 0.02
while time.monotonic() < end:
    with lock: pass'
    [ "$(described clock-steered)" -gt $(($(instructions) / 3)) ]
}

@test "a program may have many threads, set its own limits and use a new system call" {
    counts --sim none './demanding '{many_threads,deep_stack,fewer_files,new_system_call}
    holds out.json '[.benchmarks[].stability] == ["exact", "exact", "exact", "varies"]'
    holds out.json '.benchmarks[3].causes[0] | contains("openat2")'
}

@test "a limit of Valgrind's that stays is named" {
    run -3 benchgrind run --measure counts './demanding huge_reservation'
    contains "$output" "GiB of addresses"
}
