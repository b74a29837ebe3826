#!/usr/bin/env bats
# tally as a plain Valgrind tool: its options and its file.
load tally-setup

objects() {
    sed -n 's/^desc: object: //p' "$1"
}

@test "valgrind --tool=tally writes a file that cg_annotate reads" {
    need cg_annotate
    VALGRIND_LIB=$TOOLS run -0 valgrind --tool=tally "$SUBJECT" mix
    contains "$output" "D1mr"
    lacks "$output" "cannot be preloaded"
    grep -qx 'events: Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw Bc Bcm Bi Bim' cachegrind.out.*
    run -0 cg_annotate --threshold=0 cachegrind.out.*
    contains "$output" compare_words
}

@test "totals are one record" {
    tally counts --detail=totals "$SUBJECT" once
    [ "$(grep '^f[ln]=' counts | paste -s -d ' ')" = 'fl=??? fn=???' ]
    [ "$(sed -n 's/^0 //p' counts)" = "$(sed -n 's/^summary: //p' counts)" ]
}

@test "the file names the program and its libraries, once each, and nothing of Valgrind's" {
    compile tally/subject -shared -fPIC -o 'a library.so'
    tally counts --detail=totals "$SUBJECT" reload './a library.so'
    expected=$({
        ldd "$SUBJECT" | grep -o '/[^ ]*' | xargs realpath
        realpath "$SUBJECT" 'a library.so'
    } | sort)
    [ "$(objects counts | sort)" = "$expected" ]
}

@test "--name-objects files code without symbols under its object" {
    strip -o stripped "$SUBJECT"
    tally counts --name-objects=yes ./stripped once
    [ "$(grep -A 1 -Fx "fl=$(realpath stripped)" counts | tail -n 1)" = 'fn=???' ]
}

@test "a line break in an argument does not start a record" {
    tally counts --detail=totals "$SUBJECT" once $'a\nsummary: 1'
    [ "$(grep -c '^summary' counts)" = 1 ]
}

@test "a second run replaces the file of the first" {
    tally counts --detail=totals "$SUBJECT" once first
    tally counts --detail=totals "$SUBJECT" once second
    [ "$(echo counts*)" = counts ]
    grep -q '^cmd: .* second$' counts
}

@test "every process appends to an output that is a pipe" {
    [ "$(tally /dev/stdout --detail=totals "$SUBJECT" fork | grep -c '^summary')" = 2 ]
}

@test "an output file that cannot be created stops the run before it starts" {
    run -1 tally missing/counts --detail=totals touch ran
    contains "$output" "cannot create $PWD/missing/counts"
    [ ! -e ran ]
}

@test "bad options are refused with the reason" {
    while IFS='|' read -r option reason; do
        run -1 tally counts --detail=totals "$option" true
        contains "$output" "$reason"
    done <<'END'
--D1=32768,8|SIZE,WAYS,LINE_SIZE
--D1=32768,0,64|SIZE,WAYS,LINE_SIZE
--LL=18446744073709584384,8,64|SIZE,WAYS,LINE_SIZE
--I1=24576,8,48|line size must be a power of two
--I1=24576,8,64|number of sets
--I1=64,1,64|more than one line
--D1=1024,2,8|lines of at least
--detail=all|totals, functions or lines
--count-calls=yes|needs --detail
END
}
