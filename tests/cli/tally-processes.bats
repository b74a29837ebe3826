#!/usr/bin/env bats
# Every instruction of a tree of processes is counted once, or a file shows that it was not.
load tally-setup

follow() {
    tally 'out/%p' --trace-children=yes --count-calls=yes "$@"
}

# How often each image called unit(), in the order of the files' names.
units() {
    local file
    for file in "$@"; do
        grep -A 1 -x fn=unit "$file" | awk 'END { print $NF }'
    done | paste -s -d ' '
}

@test "a forked child starts from zero" {
    follow "$SUBJECT" fork
    [ "$(units out/* | tr ' ' '\n' | sort -n | paste -s -d ' ')" = "30 1200" ]
}

@test "a forked child starts from zero when only totals are kept" {
    tally 'out/%p' --detail=totals "$SUBJECT" fork
    read -r child parent < <(awk '/^summary/ { print $2 }' out/* | sort -n | paste -s)
    [ "$child" -gt 60 ]
    [ "$((child * 10))" -lt "$parent" ]
}

@test "a child does not overwrite its parent's file when the name has no %p" {
    tally out/counts --count-calls=yes "$SUBJECT" fork
    [ "$(units out/counts out/counts.1)" = "1200 30" ]
}

@test "each program that a process execs gets a file of its own" {
    follow "$SUBJECT" exec
    files=(out/*)
    [ "${files[*]}" = "${files[0]} ${files[0]}.1 ${files[0]}.2" ]
    [ "$(units "${files[@]}")" = "100 20 7" ]
}

@test "what ran before an exec is kept when children are not followed" {
    tally out/counts --count-calls=yes "$SUBJECT" exec
    [ "$(units out/*)" = 100 ]
}

@test "a failed exec neither loses nor doubles anything" {
    follow "$SUBJECT" fail-to-exec
    [ "$(units out/*)" = 120 ]
    [ "$(grep -c '^summary' out/*)" = 1 ]
}

@test "a process that is killed after a failed exec leaves an empty file" {
    follow "$SUBJECT" fail-to-exec waiting 3>&- &
    for _ in $(seq 600); do
        [ -e waiting ] || sleep 0.05
    done
    files=(out/*)
    kill -KILL "${files[0]#out/}"
    wait $! || true
    [ -e waiting ]
    [ ! -s "${files[0]}" ]
}

@test "a killed child leaves an empty file" {
    follow "$SUBJECT" lose-child
    [ "$(find out -type f -empty | wc -l) $(find out -type f | wc -l)" = "1 2" ]
}

@test "a program that dies of a signal is counted up to there" {
    ulimit -c 0
    run -134 follow "$SUBJECT" crash
    [ "$(units out/*)" = 50 ]
}

@test "threads are counted" {
    follow "$SUBJECT" threads
    [ "$(units out/*)" = 300000 ]
}

@test "memory does not grow with the code that a program generates" {
    [ -x /usr/bin/time ] || skip "GNU time is not installed"
    # A small cache of translations, which both runs fill, leaves only tally's own memory to differ.
    peak() {
        local launcher=$VALGRIND
        VALGRIND=$PWD/timed
        printf '#!/bin/sh\nexec /usr/bin/time -f %%M -o peak "%s" "$@"\n' "$launcher" >timed
        chmod +x timed
        tally out/counts --num-transtab-sectors=2 --avg-transtab-entry-size=50 "$SUBJECT" generate "$1" && cat peak
    }
    few=$(peak 40000)
    many=$(peak 120000)
    [ "$((many - few))" -lt 1024 ]
}

@test "a 32-bit program is refused with the engine to use, and leaves an empty file" {
    [ "$(uname -m)" = x86_64 ] || skip "the program is x86 code"
    # shellcheck disable=SC2016 # assembly
    echo '.globl _start; _start: mov $1, %eax; mov $0, %ebx; int $0x80' >narrow.s
    cc -m32 -nostdlib -static -o narrow narrow.s
    run -0 tally 'out/%p' --trace-children=yes --detail=totals sh -c './narrow; true'
    contains "$output" "--engine cachegrind"
    [ "$(find out -type f -empty | wc -l)" = 1 ]
}
