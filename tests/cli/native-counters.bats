#!/usr/bin/env bats
# shellcheck disable=SC2016
load common
load native

# Each of three runs touches 3,000 pages, in main, a thread or a child.
check_faults() {
    for place in main thread child; do
        drive --runs 3 "$STAGE/subject" "$place" touch 3000
        reported '.samples["page-faults"] | length == 3 and min > 3000 and max < 3300'
        reported '.samples | .["task-clock"] + .cpu_ns + .wall_ns | length == 9 and min > 0'
    done
    drive "$STAGE/subject" main nap 5
    reported '.samples["context-switches"][0] >= 1'
}

@test "each run's events are counted once, in threads and children too" {
    check_faults
}

@test "a user without privileges gets the same counts" {
    as_user
    check_faults
}

@test "where perf_event_open is refused, the rest is still measured" {
    refusing perf_event_open
    check_faults
    reported '.samples.cycles == null and (.absent.cycles | test("not permitted"))'
}

@test "a child counts even if its parent ignores SIGCHLD" {
    as_user
    need_perf_event
    drive "$STAGE/subject" disowned touch 10000
    reported '.samples | .["page-faults"][0] > 10000 and .cpu_ns[0] >= .["task-clock"][0]'
}

@test "a hardware event is counted or has a reason, and is never zero" {
    drive "$STAGE/subject" main work 2
    for event in cycles instructions; do
        reported "if .samples.$event then .samples.${event}[0] > 100000 else .absent.$event | length > 10 end"
    done
}

@test "events can be chosen by name" {
    need_perf_event
    drive --runs 2 --events minor-faults,nonsense "$STAGE/subject" child touch 1000
    reported '.samples["minor-faults"] | length == 2 and min > 1000 and max < 1300'
    reported '.samples["page-faults"] == null and .absent == {nonsense: "no event has this name"}'
    run -3 drive --events "$(seq -s, 49)" /bin/true
    contains "$output" 'at most 48 events'
}

@test "an event that only the kernel sees is absent for a user, not zero" {
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -ge 2 ] || skip 'users may count in the kernel here'
    as_user
    drive --events cpu-migrations /bin/true
    reported '.samples["cpu-migrations"] == null and (.absent["cpu-migrations"] | test("paranoid|not permitted"))'
}

@test "peak memory is the command's own, in each run" {
    page=$(getconf PAGESIZE)
    drive --runs 2 /bin/sh -c '[ -e once ] || "$1" child touch 10000; : >once' sh "$STAGE/subject"
    reported ".samples.max_rss_bytes | .[0] > 10000 * $page and .[0] < 11000 * $page and .[1] < 1000 * $page"
}

@test "the machine has a class and an id that repeat and do not name the host" {
    drive /bin/true
    first=$(jq -c .machine report.json)
    drive /bin/true
    reported ".machine == $first"
    reported ".machine | .kernel == \"$(uname -r)\" and (.class + .id | test(\"^[0-9a-f]{24}$\")) and .class != .id"
}
