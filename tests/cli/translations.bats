#!/usr/bin/env bats
# Translated code that is kept from run to run changes no count.
load common
load tally
load pinned

setup() {
    enter_checkout
    KEPT=$BATS_TEST_TMPDIR/kept
    mkdir "$KEPT"
    pinned --translations="$KEPT" true
    [ -n "$(ls "$KEPT")" ] || skip "only spliced code is kept, and this build of tally has none"
}

# alike [OPTION...] COMMAND...: has the same outcome without kept code, with it, and while it is being verified.
alike() {
    local usual check
    usual=$(outcome "$@" && grep -hE '^desc: (region|function|allocations)' "$RESULTS"/out.* | sed 's/ [0-9]* Ir=/ /' | sort)
    for check in no no yes; do
        diff <(echo "$usual") <(outcome --translations="$KEPT" --check-ir=$check "$@" &&
            grep -hE '^desc: (region|function|allocations)' "$RESULTS"/out.* | sed 's/ [0-9]* Ir=/ /' | sort)
    done
}

@test "kept code is used, and gives the same counts under any settings" {
    compile slowdowns -I"$SOURCE_DIR/harness/include"
    for options in --pin=yes --count-function=nap --count-function=usleep --draw=3 --branch-sim=no --D1=16384,4,64 --watch=no; do
        alike $options ./slowdowns parts
    done
    alike sh -c 'cat /proc/self/maps | sort'

    before=$(stat -c %i "$KEPT"/*)
    pinned --translations="$KEPT" ./slowdowns parts
    [ "$(stat -c %i "$KEPT"/*)" = "$before" ]
    [ "$(tally out --detail=totals --pin=yes --translations="$KEPT" --stats=yes ./slowdowns parts 2>&1 |
        sed -n 's/.*tally: \([0-9]*\) translations were reused/\1/p')" -gt 1000 ]
}

@test "a program that changed, at the same size and time, gets its own code" {
    for turns in 1000 2000; do
        {
            for i in $(seq 40); do echo "static void f$i(void) { for (volatile int i = 0; i < $turns; i++); }"; done
            echo "int main(void) { $(printf 'f%d(); ' $(seq 40)) }"
        } | cc -x c - -o program
        touch -d 2020-01-01 program
        alike ./program
    done
}

@test "damaged, cut or missing files cost only time" {
    usual=$(outcome --translations="$KEPT" sort /etc/passwd)
    RANDOM=7
    for file in "$KEPT"/*; do
        size=$(stat -c %s "$file")
        for place in 0 5 $(seq 30 | while read -r _; do echo $(((RANDOM * 32768 + RANDOM) % size)); done); do
            printf '\377\001\377' | dd of="$file" bs=1 seek=$((place < 8 && RANDOM % 2 ? 16 : place)) conv=notrunc status=none
        done
    done
    diff <(echo "$usual") <(outcome --translations="$KEPT" sort /etc/passwd)
    truncate -s 65536 "$KEPT"/*
    diff <(echo "$usual") <(outcome --translations="$KEPT" sort /etc/passwd)
    diff <(echo "$usual") <(outcome --translations=/dev/null/kept sort /etc/passwd)
}

@test "benchgrind keeps translations in its cache" {
    rm -rf "$XDG_CACHE_HOME"
    benchgrind run --measure counts true
    [ -n "$(ls "$XDG_CACHE_HOME/benchgrind/translations")" ]
}
