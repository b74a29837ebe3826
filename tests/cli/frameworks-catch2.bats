#!/usr/bin/env bats

load common
load frameworks

@test "Catch2's benchmarks are rows, hidden ones too, and a crash loses no other test case" {
    need_tally
    need_header catch2/catch.hpp
    c++ -c "$SOURCE_DIR/tests/programs/frameworks/catch2_main.cc"
    c++ -O1 -o tests catch2_main.o "$SOURCE_DIR/tests/programs/frameworks/catch2.cc" -pthread
    run -3 benchgrind run --measure counts --env TROUBLE=1 --framework catch2 -n lib './tests -r console' -o all.json
    costs all.json 'lib/work, [all] */planted' 4000 4020
    costs all.json 'lib/work, [all] */tiny' 10 14
    costs all.json 'lib/work, [all] */apart/prepared' 40000 40100
    costs all.json 'lib/threads/delegated #2' 800000 810000
    holds all.json '[.benchmarks[] | select(.status != "ok").name] == ["lib/assertion", "lib/crash/inside"]'
}
