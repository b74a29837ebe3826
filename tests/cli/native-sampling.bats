#!/usr/bin/env bats
# shellcheck disable=SC2016
load common
load native

# All work is in burn(): three quarters for heavy(), below 20 levels of descend(), and the rest for light().
check_shares() {
    reported '.sampling | .samples > 50 and .functions.burn.self > 0.7 * .samples'
    reported '.sampling.functions | .heavy.inclusive / (.heavy.inclusive + .light.inclusive) | . > 0.55 and . < 0.9'
    reported '.sampling.functions | .perform.inclusive >= 0.98 * .burn.self and .heavy.self < 0.1 * .burn.self'
    reported '.sampling.functions | .descend.inclusive >= .heavy.inclusive and .descend.inclusive < .perform.inclusive'
}

@test "samples reach callers without frame pointers, in main, a thread or a child" {
    need_perf_event
    for place in main thread child; do
        drive --sample /bin/sh -c "$STAGE/subject $place work 300; :"
        check_shares
    done
}

@test "a user's samples work in a namespace, and name the real file" {
    as_user
    need_perf_event
    need_namespaces
    drive --sample --runs 2 --checkout "$STAGE" /benchgrind/4/3/2/1/checkout/subject thread work 150
    check_shares
    reported ".sampling.functions.burn.object == \"$STAGE/subject\""
}

@test "programs are unwound however they are linked" {
    need_perf_event
    for linking in -no-pie -static; do
        compile native/subject -fomit-frame-pointer "$linking"
        drive --sample "$PWD/subject" main work 300
        check_shares
    done
}

@test "sampled times add up to the CPU time" {
    need_perf_event
    as_user
    drive --sample "$STAGE/subject" main work 300
    reported '.sampling.ns / .samples.cpu_ns[0] | . > 0.5 and . < 2'
    reported '.sampling | ([.functions[].ns] | add) == .ns and ([.functions[].self] | add) == .samples'
}

@test "stacks are followed out of the vDSO and out of the kernel" {
    need_perf_event
    drive --sample "$STAGE/subject" main clock 3000000
    reported '.sampling | .functions.read_clock.inclusive > 0.8 * .samples'
    drive --sample "$STAGE/subject" main touch 30000
    reported '.sampling | .user_only or (.functions | .["[kernel]"].self > .touch_pages.self and
        .touch_pages.inclusive > .["[kernel]"].self / 2)'
}

@test "sampling says why when perf_event_open is refused" {
    refusing perf_event_open
    run -3 drive --sample /bin/true
    contains "$output" 'not permitted'
}

@test "a probe counts every call, in main, a thread or a child" {
    need_probes
    for place in main thread child; do
        drive --probe tick --runs 2 /bin/sh -c "$STAGE/subject $place call 5000; :"
        reported '.probe | .calls == 10000 and .timed == 10000 and .lost == 0 and .min_ns > 0'
    done
}

@test "a probe pairs each return with its own entry" {
    need_probes
    drive --probe nap /bin/sh -c '"$1" thread nap 20 & "$1" child nap 60; wait' sh "$STAGE/subject"
    reported '.probe | .timed == 2 and .min_ns >= 20e6 and .max_ns >= 60e6'
    drive --probe descend "$STAGE/subject" main recurse 50
    reported '.probe | .calls == 50 and .timed == 50'
    drive --probe descend "$STAGE/subject" main recurse 200
    reported '.probe | .calls == 200 and .timed < 200 and .lost == 0'
    drive --probe leave_if "$STAGE/subject" main jump 1000
    reported '.probe | .calls == 1000 and .timed == 500'
}

@test "a probe finds a library's function, and a program in a namespace under an odd name" {
    need_probes
    need_namespaces
    drive --probe usleep "$STAGE/subject" main nap 1
    reported '.probe.calls == 1'
    cp "$STAGE/subject" 'odd name:#1'
    drive --checkout . --probe tick '/benchgrind/4/3/2/1/checkout/odd name:#1' main call 7
    reported '.probe.calls == 7'
}

@test "a probe does not count other processes that run the same file" {
    need_probes
    drive --probe tick --set-up "while :; do $STAGE/subject main call 100; done &" \
        /bin/sh -c "sleep 0.1; $STAGE/subject main call 7"
    reported '.probe.calls == 7'
}

@test "lost events are reported, and the count stays exact" {
    need_probes
    # The command stops its reader, which is the launcher's parent, until the rings have overflowed.
    drive --probe tick /bin/sh -c 'reader=$(cut -d" " -f4 /proc/$PPID/stat); kill -STOP $reader
        taskset -c "$2" "$1" main call 60000; kill -CONT $reader' sh "$STAGE/subject" \
        "$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)"
    reported '.probe | .calls == 60000 and .lost > 0 and .timed < .calls'
}

@test "a function that exceptions pass through is counted, though not timed" {
    need_probes
    need c++
    c++ -O1 -o throws "$SOURCE_DIR/tests/programs/native/throws.cc"
    drive --probe thrower "$PWD/throws"
    reported '.code == 0 and .probe.calls == 100 and .probe.timed == 0'
}

@test "a probe refuses a name that it cannot count" {
    need_probes
    run -3 drive --probe absent /bin/true
    contains "$output" 'has a function absent'
    run -3 drive --probe tick /bin/sh -c "cp $STAGE/subject new; mv new program; ./program main call 7"
    contains "$output" 'changed while it was probed'
}

@test "without the privilege, a probe says what is needed" {
    as_user
    run -3 drive --probe tick "$STAGE/subject" main call 1
    contains "$output" 'need root, or CAP_SYS_ADMIN'
}
