#!/usr/bin/env bats
load common

@test "each draw has its own addresses and entropy, and always the same" {
    need_tally
    compile compare/accidents -fPIE -pie
    for draw in 0 1 2 2; do
        VALGRIND_LIB=$BUILD_DIR/libexec/benchgrind valgrind -q --tool=tally --pin=yes --draw="$draw" \
            --cachegrind-out-file=/dev/null ./accidents
    done >seen
    [ "$(wc -l <seen) $(sort -u seen | wc -l)" = "16 12" ]
}
