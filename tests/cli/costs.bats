#!/usr/bin/env bats
# The estimates: what they see beyond instructions, and how they name it.
load common
load tally
load pinned

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile slowdowns -O2 -I"$SOURCE_DIR/harness/include"
}

setup() {
    enter_checkout
    cp "$BATS_FILE_TMPDIR/slowdowns" .
}

# slower CASE CAUSE: it fails even if the instructions are not judged.
slower() {
    run -1 benchgrind compare --measure counts --threshold Ir=off --commands "./slowdowns $1" "./slowdowns $1 slow"
    contains "$output" "$2"
}

@test "costly instructions and longer chains fail, and are named" {
    slower division "costly instructions"
    slower chains "chains of dependent instructions"
    [ "$(uname -m)" != x86_64 ] || slower atomics "costly instructions"
}

@test "more work for the kernel fails, and is named" {
    slower calls "system calls went from"
    slower copies "bytes copied by the kernel"
    slower faults "page faults"
    slower threads "starting processes and threads"
    slower processes "starting processes and threads"
}

@test "waiting fails, and is named" {
    slower sleeps "sleeping went from 0 ns to 50.00 ms"
    slower flushes "waiting for the disk"
    slower synced_writes "waiting for the disk"
    slower long_lock "wait longer for a lock"
    slower serial "less of the work is parallel"
    lacks "$output" "for a lock"
}

@test "a line that threads fight over fails, and one that they only read does not" {
    slower false_sharing "false sharing"
    slower short_lock "a shared lock"
    benchgrind compare --measure counts --commands './slowdowns shared_reading' './slowdowns shared_reading too' -o out.json
    holds out.json '.benchmarks[0].metrics.est_sharing.new == 0'
}

@test "the peak is of the pages that all processes have touched and not given back" {
    slower peak "the peak of memory rose"
    benchgrind run --measure counts './slowdowns known_peak' -o out.json
    holds out.json '.benchmarks[0].counts.peak_bytes / 1048576 | . > 8 and . < 9'
}

@test "regions and functions have their own time and system calls, and the parts add up" {
    printf 'benchmarks:\n  - {name: a, command: ./slowdowns parts}\n  - {name: b, command: ./slowdowns parts, function: nap}\n' >benchgrind.yaml
    benchgrind run --measure counts -o out.json
    holds out.json '[.benchmarks[] | select(.region == "nap" or .name == "b").counts] | length == 2 and
        all(.syscalls == 2 and .est_sleep_ns == 20000000 and .est_wall_ns - .est_sleep_ns < 50000 and .peak_bytes == null)'
    holds out.json '.benchmarks[] | select(.region == "work").counts | .syscalls == 0 and
        (.est_wall_ns * 4 - .est_cycles | fabs) < 10 and .est_cycles > 2900000'
    holds out.json 'all(.benchmarks[].counts; .est_cycles - .est_issue - .est_chains - .est_costly - .est_branches -
        .est_memory - .est_sharing - .est_faults - .est_syscalls - .est_copies - .est_tasks | . >= 0 and . < 10)'
}

@test "a parent that waits takes as long as its children, and does not sleep" {
    benchgrind run --measure counts './slowdowns children' -o out.json
    holds out.json '.benchmarks[0].counts | .est_sleep_ns == 0 and .est_wall_ns * 4 / .est_cycles > 0.9'
}

@test "est_wall_ns follows a looser est_cycles, unless it is set too" {
    compare() {
        benchgrind compare --measure counts --commands './slowdowns sleeps' './slowdowns sleeps slow' "$@"
    }
    compare --threshold est_cycles=off
    compare --threshold est_cycles=9000%
    run -1 compare --threshold est_cycles=50%
    run -1 compare --threshold est_cycles=off --threshold est_wall_ns=5%
}

@test "every back end and every detail gives the same estimates" {
    estimates() {
        pinned "$@" ./slowdowns short_lock slow && described costs && described run
    }
    usual=$(estimates)
    contains "$usual" est_wall_ns=
    for option in --splice=no --vectors=no --detail=lines; do
        diff <(echo "$usual") <(estimates $option)
    done
}

@test "a pinned string instruction does what it should, and counts once for 32 bytes" {
    [ "$(uname -m)" = x86_64 ] || skip "only x86 has string instructions"
    compile tally/strings
    ./strings
    pinned --check-ir=yes ./strings
    pinned --splice=no ./strings
    pinned ./strings 0032000
    few=$(instructions)
    pinned ./strings 0320000
    [ $(($(instructions) - few)) = 9000 ]
}

@test "a runtime with a heap of its own reports no allocations" {
    echo 'void JNI_CreateJavaVM(void) {} int main(void) { return 0; }' | cc -x c - -o runtime
    benchgrind run --measure counts ./runtime -o out.json
    holds out.json '.benchmarks[0] | .counts.alloc_bytes == null and .counts.peak_bytes > 0 and (.absent.alloc_bytes | test("JVM"))'
}

@test "a server's time leaves out its client's work and sleep" {
    compile pin/serve
    echo 'benchmarks: [{name: a, server: ./serve server socket 10000, command: sleep 1 && ./serve client socket 10, shell: true}]' >benchgrind.yaml
    benchgrind run --measure counts -o out.json
    holds out.json '.benchmarks[0].counts | .est_sleep_ns == 0 and (.est_wall_ns * 4 / .est_cycles | . > 0.9 and . < 1.1)'
}
