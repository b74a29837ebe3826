#!/usr/bin/env bats
# tally's counts are Cachegrind's.
load tally-setup

# agree DETAIL [OPTION...] COMMAND...
agree() {
    cachegrind theirs "${@:2}" >/dev/null
    tally ours --detail="$1" "${@:2}" >/dev/null
    same_counts "$1" theirs ours
}

@test "random programs in random caches get Cachegrind's counts, from each back end" {
    [ "$(uname -m)" = x86_64 ] || skip "the generator writes x86-64 code"
    compile tally/generate
    for seed in $(seq 14) 57 61; do # the last two jump through a bad pointer with branches left out
        agree_on_generated ./generate "$seed"
    done
}

@test "a C program gets Cachegrind's counts in total, by function and by line" {
    cachegrind theirs "$SUBJECT" mix >/dev/null
    for detail in totals functions lines; do
        tally ours --detail=$detail "$SUBJECT" mix >/dev/null
        same_counts $detail theirs ours
    done
    grep -qx 'fn=compare_words' ours
}

@test "a real program gets Cachegrind's counts from each back end" {
    seq 20000 >numbers
    cachegrind theirs gzip -c numbers >/dev/null
    for way in --vectors=yes --vectors=no --splice=no; do
        tally ours --detail=totals $way gzip -c numbers >/dev/null
        same_counts totals theirs ours
    done
}

@test "instructions alone are counted as they are with everything else" {
    tally all --detail=totals "$SUBJECT" once
    tally alone --detail=totals --cache-sim=no --branch-sim=no "$SUBJECT" once
    grep -qx 'events: Ir' alone
    [ "$(tail -n 1 alone)" = "$(tail -n 1 all | cut -d ' ' -f 1,2)" ]
}

@test "addresses that differ only in their high bits are different lines" {
    agree totals "$SUBJECT" far
    agree totals --I1=128,2,64 --D1=128,2,64 --LL=192,3,64 "$SUBJECT" far
}

@test "caches far larger than any processor's are simulated too" {
    agree totals --I1=16777216,4,64 --D1=33554432,2,32 --LL=268435456,1,128 "$SUBJECT" mix
}

@test "a library that is loaded again and again is counted each time" {
    compile tally/subject -shared -fPIC -o library.so
    agree functions "$SUBJECT" reload ./library.so
}

@test "code that rewrites itself is counted" {
    agree functions "$SUBJECT" generate 300
}

@test "--count-calls counts entries into each function, and changes no other count" {
    tally plain "$SUBJECT" once
    tally calls --count-calls=yes "$SUBJECT" once
    [ "$(grep -A 1 -x fn=unit calls | awk 'END { print $NF }')" = 7 ]
    [ "$(grep '^events' calls)" = "$(grep '^events' plain) Calls" ]
    contains "$(tail -n 1 calls)" "$(tail -n 1 plain) "
}
