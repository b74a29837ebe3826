#!/usr/bin/env bats
# The tests themselves must not hide a break.
load common

@test "a build that lacks tally fails the tests that need it, unless it was configured so" {
    need_tally
    pkg-config --exists 'valgrind >= 3.19' || skip "pkg-config finds no Valgrind"
    # shellcheck disable=SC2317 # the probe calls it
    skip() {
        echo "skipped: $1"
        exit 0
    }
    export BUILD_DIR=$PWD
    printf '#!/bin/sh\necho --enable-werror\n' >config.status
    chmod +x config.status
    run -1 need_tally
    contains "$output" "tally was not built"
    echo 'echo --disable-tally' >>config.status
    run -0 need_tally
    contains "$output" skipped
}

@test "the probes notice what a container refuses" {
    compile native/refuse
    # shellcheck disable=SC2317 # the probe calls it
    skip() {
        echo "skipped: $1"
    }
    WRAPPER=(./refuse perf_event_open)
    run need_perf_event
    contains "$output" "refuses perf_event"
    for call in unshare mount; do
        # shellcheck disable=SC2034 # the probe reads it
        WRAPPER=(./refuse "$call")
        run need_namespaces
        contains "$output" "refuses user namespaces"
    done
}
