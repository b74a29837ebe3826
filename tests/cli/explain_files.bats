#!/usr/bin/env bats
# explain with two profiles as its sides.
load common

# profile FILE COST_OF_PARSE [NAME_OF_LEAF]: main calls parse and print, and both call a leaf.
profile() {
    local leaf=${3:-copy}
    printf '%s\n' 'version: 1' 'cmd: ./tool' 'events: Ir' "fl=$1.c" \
        fn=main '1 100' cfn=parse 'calls=2 1' "1 $(($2 + 300))" cfn=print 'calls=1 1' '1 600' \
        fn=parse "2 $2" "cfn=$leaf" 'calls=30 1' '2 300' \
        fn=print '3 500' "cfn=$leaf" 'calls=10 1' '3 100' \
        "fn=$leaf" '4 400' >"$1"
}

@test "two profiles give one line a function, the largest change first" {
    profile old 1000
    profile new 1700
    run -0 benchgrind explain old new
    contains "$output" 'Ir: 2,000 -> 2,700 (+35.0%)'
    [[ ${lines[6]} =~ ^\ +\+700\ +1.000k\ +1.700k\ +1.300k\ +2.000k\ +2\ +2\ +650\ +1.000k\ +parse$ ]]

    run -0 benchgrind explain old new --top 1 --sort inclusive
    contains "${lines[6]}" main
    contains "$output" '3 more, of which 1 changed'
}

@test "a function that hardly moved is listed only on request" {
    profile old 1000
    profile new 9000
    sed -i 's/^3 500/3 501/' new
    run -0 benchgrind explain old new
    contains "$output" '3 more, of which 1 changed'
    run -0 benchgrind explain old new --top 2
    contains "$output" '2 more, of which 0 changed'
}

@test "folded stacks share a function among its callers and lose nothing" {
    profile old 1000
    profile new 1700
    run -0 benchgrind explain old new --format folded
    [ "$output" = './tool;main 100 100
./tool;main;parse 1000 1700
./tool;main;parse;copy 300 300
./tool;main;print 500 500
./tool;main;print;copy 100 100' ]
}

@test "stacks through stripped code keep apart what ran apart" {
    printf '%s\n' 'version: 1' 'events: Ir' ob=lib.so fn=read cfn=0x10 'calls=1 0' '0 7' fn=write cfn=0x20 'calls=1 0' '0 50' \
        fn=0x10 '0 1' cfn=0x30 'calls=1 0' '0 6' fn=0x30 '0 2' cfn=fill 'calls=1 0' '0 4' fn=fill '0 4' \
        fn=0x20 '0 10' cfn=flush 'calls=1 0' '0 40' fn=flush '0 40' >old
    sed 's/0x/0xf/' old >new
    run -0 benchgrind explain old new --format folded
    [ "$output" = 'new;read;[unnamed code in lib.so] 3 3
new;read;[unnamed code in lib.so];fill 4 4
new;write;[unnamed code in lib.so] 10 10
new;write;[unnamed code in lib.so];flush 40 40' ]
}

@test "the flame graph is one valid file, red where cost rose and blue where it fell" {
    need xmllint
    profile old 1000
    profile new 1700
    benchgrind explain old new -o slower.svg
    benchgrind explain new old -o svg:faster
    colour='string(//*[*[local-name()="text"]="parse"]/*[local-name()="rect"]/@fill)'
    [ "$(xmllint --xpath "$colour" slower.svg)" = '#ff6050' ]
    [ "$(xmllint --xpath "$colour" faster)" = '#5896ff' ]
    [ "$(xmllint --xpath 'count(//@href | //@src)' slower.svg)" = 0 ]
}

@test "a function's name stays text in every format" {
    need xmllint
    name=$'vec<[u8; 4]>&"</text>\e[31m\xff'
    profile old 1000 "$name"
    profile new 1700 "$name"
    run -0 benchgrind explain old new --top 0 -o out.svg -o out.json -o out.folded
    contains "$output" '\x1b[31m'
    xmllint --noout out.svg
    holds out.json '.benchmarks[0].functions | any(.name | startswith("vec<[u8; 4]>"))'
    contains "$(cat out.folded)" 'parse;vec<[u8, 4]>'
}

@test "source lines stay paired when an edit above moves them" {
    mkdir a b
    printf 'int f() {\n\tone();\n\ttwo();\n' >a/f.c
    printf 'int f() {\r\n  added();\r\n  one();\r\n  two();\r\n' >b/f.c
    printf 'events: Ir\nfl=a/f.c\nfn=f\n2 10\n3 20\nsummary: 30\n' >old
    printf 'events: Ir\nfl=b/f.c\nfn=f\n2 5\n3 10\n4 20\nfn=f.cold\n4 1\nsummary: 36\n' >new
    benchgrind explain old new --function f -o out.json
    holds out.json '.benchmarks[0].functions[0].lines | map([.text, .line.old, .line.new, .Ir.old, .Ir.new]) ==
        [["  added();", null, 2, 0, 5], ["  one();", 2, 3, 10, 10], ["  two();", 3, 4, 20, 21]]'

    rm -r a b
    run -0 benchgrind explain old new --function f
    contains "$output" 'b/f.c (source not found)'
}

@test "other tools' profiles can be explained in every format" {
    need_shared corpus/callgrind
    need xmllint
    for file in "$SHARED_DIR"/corpus/ca*grind/*; do
        [[ $file != */gungraun-summary_and_totals.out ]] || continue
        if [[ $file == *no_records* ]]; then
            run -3 benchgrind explain "$file" "$file"
            continue
        fi
        benchgrind explain "$file" "$file" -o out.svg -o out.folded -o out.json
        xmllint --noout out.svg
        holds out.json '.benchmarks[0] | [.functions[][.metric]] | all(.old != null and .old == .new)'
    done
}

@test "a profile that counted nothing is no speed-up" {
    profile old 1000
    printf 'events: Ir\nsummary: 0\n' >nothing
    run -3 benchgrind explain old nothing
    contains "$output" 'nothing: this profile counted nothing'
}

@test "bad input is named, with exit status 2" {
    profile old 1000
    printf 'events: Ir\nfn=f\n1 5\n' >short
    echo '{"format": 1}' >results.json
    run -2 benchgrind explain old short
    contains "$output" 'short:3: the profile is cut short'
    run -2 benchgrind explain results.json old
    contains "$output" 'result files hold no functions'
    echo '1234,,instructions,1000,100.00,,' >perf.csv
    echo '{"results": [{"command": "a", "times": [0.1, 0.2], "exit_codes": [0, 0]}]}' >hyperfine.out
    for file in perf.csv hyperfine.out; do
        run -2 benchgrind explain old $file
        contains "$output" "$file: result files hold no functions"
    done
    run -2 benchgrind explain old old --function pars
    contains "$output" "no function 'pars'"
    run -2 benchgrind explain old old --metric D1mr
    contains "$output" 'the choices are: Ir'
    run -2 benchgrind explain old old -o flame.png
    contains "$output" "flame.png: unknown extension"
    run -2 benchgrind explain old old --probe parse
    contains "$output" 'not for two profiles'
}
