#!/usr/bin/env bats
# shellcheck disable=SC2016
load common
load native

# Three generations that ignore SIGTERM, one of them in a session of its own.
write_stubborn_tree() {
    cat >tree <<'END'
#!/bin/sh
trap '' TERM INT HUP
echo $$ >>ids
case $1 in
    '') ./tree child & ;;
    child) setsid ./tree grandchild & ;;
    *) touch ready ;;
esac
exec sleep 600
END
    chmod +x tree
}

@test "arguments, input and exit status pass through unchanged" {
    echo fed >in
    drive --input in /bin/sh -c 'cat; printf "<%s>" "$@"; echo late >&2; exit 7' sh 'a b' '' '$HOME' '*'
    [ "$(cat out)" = $'fed\n<a b><><$HOME><*>late' ]
    reported '.ending == "exit" and .code == 7 and .backtrace == null'
}

@test "a megabyte of arguments arrives whole" {
    mapfile -t words < <(seq 1000000 1060000)
    drive /bin/sh -c 'echo $# ${60001}' sh "${words[@]}"
    [ "$(cat out)" = '60001 1060000' ]
}

@test "each run starts with an empty output file" {
    drive --runs 2 /bin/sh -c '[ -e once ] && echo b || echo aaaa; touch once'
    [ "$(cat out)" = b ]
}

@test "a command inherits no ignored or blocked signal and no descriptor" {
    wrap env --ignore-signal=PIPE --ignore-signal=CHLD --block-signal=USR1
    drive /bin/grep -E '^Sig(Blk|Ign)' /proc/self/status
    [ "$(grep -c '0000000000000000$' out)" = 2 ]
    drive /bin/sh -c 'ls /proc/$$/fd; :' 7</dev/null
    [ "$(xargs <out)" = '0 1 2' ]
}

@test "limits and umask do not depend on the caller" {
    drive /bin/sh -c 'umask; cat /proc/self/limits'
    mv out usual
    (
        umask 077
        ulimit -S -n 200 -s 4096 -t 1000
        drive /bin/sh -c 'umask; cat /proc/self/limits'
    )
    diff usual out
}

@test "addresses are random in native runs, and repeat in steady ones" {
    setarch -R true || skip 'personality() is refused'
    [ "$(cat /proc/sys/kernel/randomize_va_space)" != 0 ] || skip 'this kernel does not randomise addresses'
    drive --runs 3 /bin/sh -c 'grep stack /proc/self/maps >>native'
    drive --runs 3 --steady /bin/sh -c 'grep stack /proc/self/maps >>steady; chrt -p $$'
    [ "$(sort -u native | wc -l)" = 3 ]
    [ "$(sort -u steady | wc -l)" = 1 ]
    contains "$(cat out)" SCHED_BATCH
    reported '.randomised | not'
}

@test "a steady run goes on when personality is refused, and records that" {
    refusing personality
    drive --steady /bin/true
    reported '.code == 0 and .randomised'
}

@test "a run can be pinned, but not to a CPU that is not there" {
    cpu=$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    drive --cpu "$cpu" /bin/grep Cpus_allowed_list /proc/self/status
    [ "$(cut -f2 out)" = "$cpu" ]
    run -3 drive --cpu 99999 /bin/true
    contains "$output" 'CPU 99999'
}

@test "a failed exec names its cause" {
    while IFS='|' read -r text cause; do
        printf '%b' "$text" >program
        chmod +x program
        run -3 drive "$PWD/program"
        contains "$output" "cannot run $PWD/program"
        contains "$output" "$cause"
    done <<'END'
echo hello\n|lacks a #! line
#!/bin/sh\r\necho hello\r\n|CRLF
#!/usr/bin/env sh\r\necho hello\r\n|CRLF
\xef\xbb\xbf#!/bin/sh\n|byte order mark
#! /no/such/shell -e\n|interpreter /no/such/shell is missing
\x7fELF rubbish|another architecture
END
    chmod -x program
    run -3 drive "$PWD/program"
    contains "$output" 'chmod +x'
    run -3 drive "$PWD"
    contains "$output" 'is a folder'
    run -3 drive "$PWD/absent"
    contains "$output" 'No such file'
}

@test "a missing folder or input is named" {
    run -3 drive --directory /no/such/folder /bin/true
    contains "$output" 'cannot enter /no/such/folder'
    run -3 drive --input absent.txt /bin/true
    contains "$output" 'cannot read absent.txt'
}

@test "a timeout ends a tree that ignores SIGTERM, and the next run starts afresh" {
    write_stubborn_tree
    drive --timeout 1 --runs 2 /bin/sh -c '[ -e ready ] || ./tree'
    reported '.ending == "exit" and (.samples.wall_ns | length) == 1'
    [ "$(wc -l <ids)" = 3 ]
    all_ended ids
}

@test "a command gets SIGTERM first, to clean up" {
    drive --timeout 0.5 /bin/sh -c 'trap "touch cleaned; exit" TERM; sleep 600 & wait'
    reported '.ending == "timeout"'
    [ -e cleaned ]
}

@test "an interrupt ends the tree before we return" {
    write_stubborn_tree
    "$DRIVER" "$PWD/tree" 2>errors &
    eventually test -e ready
    kill -INT $!
    wait $! || code=$?
    [ "$code" = 3 ]
    contains "$(cat errors)" interrupted
    all_ended ids
}

@test "the tree ends when we are killed" {
    write_stubborn_tree
    "$DRIVER" "$PWD/tree" &
    eventually test -e ready
    kill -KILL $!
    eventually all_ended ids
}

@test "a child that outlives the command is part of the run, or is ended" {
    drive --linger 60 /bin/sh -c "(sleep 0.1; $STAGE/subject main touch 5000; touch finished) &"
    reported '.ending == "exit" and .samples["page-faults"][0] > 5000 and .samples.max_rss_bytes[0] > 5000 * 4096'
    [ -e finished ]
    drive --linger 0.05 /bin/sh -c 'setsid sleep 600 & echo $! >ids'
    reported '.ending == "outlived"'
    all_ended ids
}

@test "a set-up script's server lives through the runs, is not counted in them, and ends with us" {
    drive --runs 3 --set-up "while :; do $STAGE/subject main touch 2000; done & echo \$! >>ids" \
        /bin/sh -c 'sleep 0.1; kill -0 $(cat ids)'
    reported '.ending == "exit" and .code == 0 and (.samples["page-faults"] | max) < 1000'
    all_ended ids
}

check_fixed_paths() {
    need_namespaces
    mkdir -m 777 top top/my\ project private
    echo near >top/data
    echo far >data
    cp /proc/self/mountinfo mounts
    drive --checkout 'top/my project' --private private --directory /benchgrind/4/3/2/1/checkout /bin/sh -ec \
        'pwd -P; cat ../data ../../data "$1/data"; cd "../my project"; pwd -P; id -u; touch made /benchgrind/private/too' \
        sh "$PWD"
    [ "$(xargs <out)" = "/benchgrind/4/3/2/1/checkout near far far /benchgrind/4/3/2/1/checkout $(wrapped id -u)" ]
    [ -e 'top/my project/made' ]
    [ -e private/too ]
    diff mounts /proc/self/mountinfo
}

@test "the checkout appears at a fixed path, among its real neighbours" {
    check_fixed_paths
}

@test "the checkout appears at a fixed path for a user without privileges" {
    as_user
    check_fixed_paths
}

@test "namespaces nest" {
    as_user
    need_namespaces
    mkdir -m 777 outer outer/inner
    echo own >outer/inner/data
    echo beside >outer/data
    drive --checkout outer --directory /benchgrind/4/3/2/1/checkout "$DRIVER" --checkout inner --output "$PWD/nested" \
        --directory /benchgrind/4/3/2/1/checkout /bin/cat data ../data
    [ "$(xargs <nested)" = 'own beside' ]
}

@test "the probe for namespaces notices a refusal at any step" {
    need_namespaces
    run -1 "$STAGE/refuse" unshare "$DRIVER"
    contains "$output" 'cannot create a user namespace: Operation not permitted'
    run -1 "$STAGE/refuse" mount "$DRIVER"
    contains "$output" 'mount'
}
