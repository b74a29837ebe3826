#!/usr/bin/env bats
load common

@test "doctor reports on each topic, and gives a remedy for all that is not ok" {
    need valgrind
    run -0 benchgrind doctor
    for topic in valgrind engine counters namespaces governor turbo smt load; do
        grep -Eq "^(ok|limited) +$topic " <<<"$output"
    done
    [ "$(grep -c '^limited' <<<"$output")" = "$(grep -c 'to mend: ' <<<"$output")" ]
}

@test "doctor fails without Valgrind, and names the package" {
    run -3 env PATH=/nowhere "$BUILD_DIR/bin/benchgrind" doctor
    contains "$output" 'BROKEN   valgrind'
    contains "$output" 'apt-get install valgrind'
}

@test "doctor fails without its launcher" {
    mkdir bin
    cp "$BUILD_DIR/bin/benchgrind" bin
    mkdir -p libexec/benchgrind
    touch libexec/benchgrind/launcher
    run -3 bin/benchgrind doctor
    contains "$output" 'BROKEN   launcher'
}

@test "doctor names what a container refuses" {
    compile native/refuse
    run ./refuse unshare benchgrind doctor
    contains "$output" 'cannot create a user namespace'
    run ./refuse perf_event_open benchgrind doctor
    contains "$output" 'no cycles or misses: not permitted'
}

@test "doctor notices a noisy processor, and its remedies work" {
    unshare -rm mount -t tmpfs none /sys/devices/system/cpu || skip 'cannot mount a stand-in for sysfs'
    cat >noisy <<'END'
mount -t tmpfs none /sys/devices/system/cpu
cd /sys/devices/system/cpu
mkdir -p cpu0/cpufreq intel_pstate smt
echo powersave >cpu0/cpufreq/scaling_governor
echo 0 >intel_pstate/no_turbo
echo 1 >smt/active
benchgrind doctor >"$1/before" || :
sed -n 's|.*to mend: \(echo .* \)sudo \(tee /sys/devices/system/cpu/\)|\1\2|p' "$1/before" | sh
benchgrind doctor >"$1/after" || :
END
    unshare -rm sh -e noisy "$PWD"
    [ "$(grep -Ec '^limited +(governor +powersave|turbo +on|smt +on)' before)" = 3 ]
    [ "$(grep -Ec '^ok +(governor +performance|turbo +off)' after)" = 2 ]
}
