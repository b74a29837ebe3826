# Builds that are kept between commands, and brought up to date.
load common
load project

# A program of two objects, by a Makefile that does not know of the header. Each compilation is logged.
make_project() {
    need make
    need_tally
    git rm -q steps.c steps.h
    echo '#define EXTRA 0' >extra.h
    printf '#include "extra.h"\nint work(void) { for (volatile int i = 0; i < 10000 + EXTRA; i++); return 0; }\n' >work.c
    echo 'int work(void); int main(void) { return work(); }' >main.c
    # shellcheck disable=SC2016 # make's variables
    printf '%s\n' 'LEVEL ?= 1' 'p: $(patsubst %.c,%.o,$(wildcard *.c))' $'\tcc -o $@ $^' '%.o: %.c' \
        $'\techo $< >>$$HOME/compiled' $'\tcc -O$(LEVEL) -c $<' >Makefile
    printf 'build: make\nbenchmarks: [{name: p, command: ./p}]\n' >benchgrind.yaml
    commit Make
}

# again STATUS [OPTION...]: compares the work tree with HEAD, and leaves what was compiled in $compiled.
again() {
    : >"$HOME/compiled"
    run "-$1" benchgrind compare --revs HEAD --measure counts --sim none -o "$HOME/c.json" "${@:2}"
    compiled=$(paste -sd ' ' "$HOME/compiled")
}

@test "a second comparison compiles only the edited file, even if that keeps its size and date" {
    make_project
    for isolation in --jobs=2 --no-namespaces; do
        git checkout -q .
        again 0 $isolation
        again 0 $isolation
        [ "$compiled" = "" ]
        sed s/10000/90000/ work.c >../edited
        touch -r work.c ../edited
        cp -p ../edited work.c
        again 1 $isolation
        [ "$compiled" = work.c ]
    done
    cp ../c.json ../incremental.json
    again 1 --no-namespaces --no-cache
    [ "$compiled" = "main.c work.c main.c work.c" ]
    holds ../c.json ".benchmarks[0].metrics.Ir.new == $(jq '.benchmarks[0].metrics.Ir.new' ../incremental.json)"
}

@test "a header that the Makefile forgets, an edited Makefile and a removed file each mean a clean build" {
    make_project
    echo 'static void __attribute__((constructor)) spin(void) { for (volatile int i = 0; i < 50000; i++); }' >spin.c
    again 1
    rm spin.c
    again 0
    echo '#define EXTRA 50000' >extra.h
    again 1
    [ "$compiled" = "main.c work.c" ]
    git checkout -q .
    again 0
    # shellcheck disable=SC2016 # make's variable
    sed -i 's/-O$(LEVEL)/-O2/' Makefile
    again 0 --threshold Ir=90%
    [ "$compiled" = "main.c work.c" ]
}

@test "a large tool that each build writes again, unchanged, does not make its products stale" {
    make_project
    printf '%s\n' 'all: tool table p' 'tool: FORCE' $'\thead -c 2000000 /dev/zero >tool' 'table:' \
        $'\tcksum <tool >table' 'FORCE:' "$(cat Makefile)" >Makefile
    commit Tool
    again 0
    sed -i s/10000/90000/ work.c
    again 1
    [ "$compiled" = work.c ]
}

@test "a source whose mode each build sets again takes edits, but not one that it rewrites behind its date" {
    make_project
    sed -i 's/^build: make/build: chmod u+r main.c \&\& make/' benchgrind.yaml
    commit Mode
    again 0
    sed -i s/10000/90000/ work.c
    again 1
    [ "$compiled" = work.c ]
    printf '%s\n' 'touch -r main.c date' 'printf I 1<>main.c' 'printf i 1<>main.c' 'touch -r date main.c' make >build.sh
    sed -i 's/^build: .*/build: sh build.sh/' benchgrind.yaml
    git add -A
    commit Rewrite
    again 0
    sed -i s/90000/900000/ work.c
    again 1
    [ "$compiled" = "main.c work.c" ]
}

@test "another variable, compiler or outside header ends both kept builds, and another terminal does not" {
    make_project
    mkdir ../bin ../include
    touch ../include/outside.h
    PATH=$HOME/bin:$PATH
    again 0
    SHLVL=7 TMUX_PANE=%3 again 0
    [ "$compiled" = "" ]
    printf '#!/bin/sh\nexec %s -include %s "$@"\n' "$(command -v cc)" "$HOME/include/outside.h" >../bin/cc
    chmod +x ../bin/cc
    again 0
    [ "$compiled" = "main.c work.c main.c work.c" ]
    echo '/* Edited. */' >../include/outside.h
    again 0
    [ "$compiled" = "main.c work.c main.c work.c" ]
    LEVEL=2 again 0
    [ "$compiled" = "main.c work.c main.c work.c" ]
}

@test "what hooks leave in a kept checkout is gone by the next command" {
    make_project
    echo fresh >data
    cat >benchgrind.yaml <<'END'
build: make
benchmarks:
  - {name: adds, command: ./p, setup: "test ! -e left; touch left"}
  - {name: changes, command: ./p, setup: "grep fresh data; echo stale >data"}
END
    commit Hooks
    again 0 -b adds
    again 0 -b adds
    [ "$compiled" = "" ]
    again 0 -b changes
    again 0 -b changes
}

@test "a failed build, a commit and a damaged record leave nothing stale" {
    make_project
    again 0
    cp work.c ../work.c
    echo 'not C' >>work.c
    again 3
    sed s/10000/90000/ ../work.c >work.c
    again 1
    commit Slower
    again 0
    [ "$compiled" = "main.c work.c" ]
    truncate -s 100 "$XDG_CACHE_HOME"/benchgrind/builds/*/record
    again 0
    [ "$compiled" = "main.c work.c main.c work.c" ]
}

@test "commands at the same time each have a checkout, and the oldest kept ones go" {
    make_project
    mkdir -p "$XDG_CACHE_HOME"/benchgrind/builds/old{1..20}
    touch -d 2020-01-01 "$XDG_CACHE_HOME"/benchgrind/builds/*
    sed -i s/10000/90000/ work.c
    benchgrind compare --revs HEAD --measure counts --sim none -o ../other.json &
    again 1
    wait $! || [ $? = 1 ]
    holds ../other.json ".benchmarks[0].metrics.Ir == $(jq '.benchmarks[0].metrics.Ir' ../c.json)"
    [ "$(find "$XDG_CACHE_HOME/benchgrind/builds" -mindepth 1 -maxdepth 1 | wc -l)" = 16 ]
}

@test "a CMake project is brought up to date without compiling the rest" {
    need cmake
    need ninja
    make_project
    printf 'cmake_minimum_required(VERSION 3.10)\nproject(p C)\nadd_executable(p main.c work.c)\n' >CMakeLists.txt
    # shellcheck disable=SC2016 # the build's variable
    printf 'build: cmake -G Ninja -B out; ninja -C out >>$HOME/compiled\nbenchmarks: [{name: p, command: out/p}]\n' >benchgrind.yaml
    commit CMake
    again 0
    # On a loaded machine the watch now and then has a doubt, and a clean build follows.
    for extra in 50000 60000 70000; do
        echo "#define EXTRA $extra" >extra.h
        again 1
        contains "$compiled" work.c.o
        [[ $compiled == *main.c.o* ]] || break
    done
    lacks "$compiled" main.c.o
}

@test "the end of a background job does not make a watched shell overlook a file" {
    need dash
    cat >look.sh <<'END'
for round in $(seq 100); do
    /bin/true &
    for try in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do [ -f look.sh ] || exit 1; done
done
END
    printf 'build: dash look.sh\nbenchmarks: [{name: t, command: "true"}]\n' >benchgrind.yaml
    commit Look
    benchgrind compare --revs HEAD --measure counts --sim none
}
