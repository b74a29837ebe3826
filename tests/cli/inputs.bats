#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # commands are for the benchmark's shell, and each test has its own PATH
# A manifest tells when a row need not be counted again, and whose code a side ran.
load common
load measuring

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    compile harness/reader -ldl
    for spins in 1000 2000; do
        cc -shared -fPIC -DSPINS=$spins "$SOURCE_DIR/tests/programs/harness/library.c" -o library-$spins.so
    done
}

setup() {
    need_tally
    export GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=test@localhost
    OUTSIDE=$BATS_TEST_TMPDIR/outside
    mkdir "$BATS_TEST_TMPDIR/project" "$OUTSIDE"
    cd "$BATS_TEST_TMPDIR/project" || return
    PATH=$BUILD_DIR/bin:/usr/bin:/bin:$PATH
}

reused() {
    benchgrind run --measure counts --sim none --format json "$@" | jq -c '[.benchmarks[].reused == true]'
}

commit() {
    [ -d .git ] || git init -q -b main
    git add -A && git commit -q --allow-empty -m change
}

# Keeps the size and the date.
rewrite() {
    [ -f "$1" ] || return 0
    touch -r "$1" ../date
    printf %s $((RANDOM % 10)) 1<>"$1"
    touch -r ../date "$1"
}

edit_at_random() {
    local names=(a b folder/a folder/b folder "$OUTSIDE/a" "$OUTSIDE/b" unused)
    local name=${names[RANDOM % ${#names[@]}]} other=${names[RANDOM % ${#names[@]}]} kind=$((RANDOM % 10))
    echo "edit $kind of $name with $other"
    case $kind in
    0 | 1) rewrite "$name" ;;
    2) [ -e "$name" ] || echo 5 >"$name" ;;
    3) rm -rf "$name" ;;
    4) ln -sfT "$other" "$name" ;;
    5) ln -fT "$other" "$name" ;;
    6) chmod $((RANDOM % 2 ? 755 : 644)) "$name" ;;
    7) cp -p "$BATS_FILE_TMPDIR/library-$((RANDOM % 2 + 1))000.so" library.so ;;
    8) mkdir "$name" ;;
    9) mv -T "$name" "$other" ;;
    esac 2>/dev/null || true
}

@test "a reused row equals a fresh one, however the files are edited" {
    cp "$BATS_FILE_TMPDIR"/{reader,library-1000.so} . && mv library-1000.so library.so
    mkdir folder
    for name in a folder/a "$OUTSIDE/a"; do echo 1 >"$name"; done
    suite <<END
benchmarks:
  - {name: read, command: ./reader read a b folder/a $OUTSIDE/a}
  - {name: status, command: ./reader status a b folder/b $OUTSIDE/b}
  - {name: list, command: ./reader list folder $OUTSIDE}
  - {name: write, command: ./reader write a folder/b}
  - {name: library, command: ./reader load ./library.so}
END
    RANDOM=${INPUTS_SEED:-1}
    rows='[.benchmarks[] | .counts, .hashes.output]'
    for _ in $(seq "${INPUTS_EDITS:-10}"); do
        edit_at_random
        edit_at_random
        counts --sim none --no-cache && mv out.json ../fresh.json
        counts --sim none
        diff <(jq "$rows" ../fresh.json) <(jq "$rows" out.json)
        jq '.benchmarks[].reused | values' out.json >>../reuses
    done
    [ "$(wc -l <../reuses)" -gt 10 ]
}

@test "a row is reused in another checkout and under another name, until something that it used changes" {
    echo text | tee data other >/dev/null
    ln -s data link
    for option in --jobs=1 --no-namespaces; do
        [ "$(reused $option 'cat link' --stdin other)" = '[false]' ]
        touch data new
        [ "$(reused $option 'cat link' --stdin other --name renamed)" = '[true]' ]
        [ "$(reused $option 'cat link' --stdin other --no-cache)" = '[false]' ]
        [ "$(reused $option 'cat link' --stdin other --env A=1)" = '[false]' ]
        echo more >>other
        [ "$(reused $option 'cat link' --stdin other)" = '[false]' ]
    done
    need_namespaces
    counts --sim none 'cat link' --stdin other
    cp -r . ../copy && cd ../copy
    [ "$(reused 'cat link' --stdin other)" = '[true]' ]
}

@test "a program that turns up earlier on the PATH, or another interpreter, ends the reuse" {
    mkdir first
    touch first/other
    printf '#!%s/shell\n' "$OUTSIDE" >script
    chmod +x script
    ln -s /bin/dash "$OUTSIDE/shell"
    PATH=$PWD/first:$PATH
    [ "$(reused true ./script)$(reused true ./script)" = '[false,false][true,true]' ]
    cp /bin/echo first/true
    ln -sf /bin/true "$OUTSIDE/shell"
    [ "$(reused true ./script)" = '[false,false]' ]
}

@test "what varies is never reused, and what hooks make is an input" {
    suite <<'END'
benchmarks:
  - {name: random, command: "true", entropy: real}
  - {name: made, command: cp made copy, setup: cp seed "$HOME", prepare: cat "$HOME/seed" >made, cleanup: rm made copy}
END
    echo 1 >seed
    [ "$(reused)$(reused)" = '[false,false][false,true]' ]
    echo 2 >seed
    [ "$(reused)" = '[false,false]' ]
}

@test "a damaged, deleted or unusable cache costs only time" {
    counts --sim none true
    instructions=$(count_of Ir)
    sed -i "s/$instructions/7/" "$XDG_CACHE_HOME"/benchgrind/rows/*/*
    truncate -s 5 "$XDG_CACHE_HOME"/benchgrind/digests/*
    for cache in "$XDG_CACHE_HOME" "$OUTSIDE/new" /dev/null/cache; do
        XDG_CACHE_HOME=$cache counts --sim none true
        holds out.json ".benchmarks[0] | .counts.Ir == $instructions and (.reused | not)"
    done
}

@test "a package that is installed afresh keeps its rows, and its bytecode" {
    need /usr/bin/python3
    for date in 2020-01-01 2021-01-01; do
        rm -rf "$OUTSIDE/site-packages" && mkdir "$OUTSIDE/site-packages"
        echo 'value = 1' >"$OUTSIDE/site-packages/library.py"
        touch -d $date "$OUTSIDE/site-packages/library.py"
        python3 -m compileall -q "$OUTSIDE/site-packages"
        reuses+=$(reused --env "PYTHONPATH=$OUTSIDE/site-packages" "python3 -S -P -c 'import library'")
    done
    [ "$reuses" = '[false][true]' ]
}

@test "Python as installed compiles nothing, so it counts the same whoever may write its bytecode" {
    need /usr/bin/python3
    python3 -c pass
    counts --sim none --prepare 'echo >>runs' 'python3 -c pass'
    [ "$(wc -l <runs)" = 1 ]
}

@test "a shell that compares dates sees the real ones" {
    touch -d 2020-01-01 old
    touch new
    echo '[ new -nt old ]' >script
    counts --sim none 'sh script' 'sh -c "[ old -ot new ]"'
    holds out.json '[.benchmarks[].stability] == ["exact", "exact"]'
    touch -d 2019-01-01 new
    run -3 benchgrind run --measure counts --sim none 'sh script'
}

@test "an installed copy of the project is refused where it is not the side's own" {
    need /usr/bin/python3
    mkdir -p src/package tests "$OUTSIDE"/site-packages/other
    touch {src/package,tests,"$OUTSIDE"/site-packages/other}/__init__.py
    echo 'value = 1' | tee src/package/work.py "$OUTSIDE/site-packages/other/work.py"
    echo "benchmarks: [{name: a, command: python3 -S -c 'import package.work; import other.work', env: [PYTHONPATH=$OUTSIDE/site-packages]}]" | suite
    commit
    cp -r src/package "$OUTSIDE/site-packages"
    benchgrind compare --revs HEAD --measure counts --sim none
    echo 'value = 2' >src/package/work.py
    for how in --measure=counts --measure=time; do
        run -3 benchgrind compare --revs HEAD $how --sim none --runs 2 --threshold time=off
        contains "$output" "an installed copy of src/package/work.py"
        contains "$output" PYTHONPATH
    done
}

@test "a program that is installed outside, before the build or by it, is refused" {
    echo 'int main(void) { return 0; }' >tool.c
    cc tool.c -o "$OUTSIDE/tool"
    PATH=$OUTSIDE:$PATH
    printf 'build: cc -O1 tool.c -o tool\nbenchmarks: [{name: a, command: tool}]\n' | suite
    commit
    run -3 benchgrind compare --revs HEAD --measure counts --sim none
    contains "$output" "an installed copy of tool"
    printf 'build: cc tool.c -o %s/made\nbenchmarks: [{name: a, command: made}]\n' "$OUTSIDE" | suite
    commit
    for command in "compare --revs HEAD" record; do
        # shellcheck disable=SC2086 # several words
        run -3 benchgrind $command --measure counts --sim none
        contains "$output" "writes outside the checkout"
    done
}

@test "a Git LFS pointer is not measured for its content" {
    printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 5\n' 0 >data
    run -3 benchgrind run --measure counts --sim none 'gzip -c data'
    contains "$output" "data, which is a Git LFS pointer"
}

@test "sides are the same build only if all that they used is the same" {
    echo '. ./library' >main
    echo ': 1' >library
    echo 'benchmarks: [{name: a, command: sh main}]' | suite
    commit
    for how in --measure=counts --measure=time; do
        echo ': 1' >library
        run -0 benchgrind compare --revs HEAD $how --runs 2 --threshold time=off
        contains "$output" "same build"
        echo ': 2' >library
        run -0 benchgrind compare --revs HEAD $how --runs 2 --threshold time=off
        lacks "$output" "same build"
    done
}

@test "explain takes the profiles that a comparison made, until an input changes" {
    compile harness/work
    echo 1 >spins
    sides=(--sim none --commands 'sh -c "./work 1000"' 'sh -c "./work $(cat spins)000000"')
    run -1 benchgrind compare --measure counts "${sides[@]}"
    profiles=$XDG_CACHE_HOME/benchgrind/profiles
    made=$(ls -i "$profiles")
    benchgrind explain --no-graph "${sides[@]}" >first
    [ -n "$made" ] && [ "$(ls -i "$profiles")" = "$made" ]
    benchgrind explain --no-graph --no-cache "${sides[@]}" | diff - first
    echo 2 >spins
    benchgrind explain --no-graph "${sides[@]}" >second
    benchgrind explain --no-graph --no-cache "${sides[@]}" | diff - second
    run -1 cmp -s first second
}

@test "a terminal shows the counts while the timing runs, and then only the whole table" {
    need tmux
    printf '#!/bin/sh\n[ "$(date +%%Y)" = 2037 ] || until [ -e go ]; do sleep 0.1; done\n' >waits
    chmod +x waits
    screen() { tmux -S ../tmux capture-pane -p | grep "$@"; }
    tmux -S ../tmux new-session -d -x 100 -y 30 "XDG_CACHE_HOME='$XDG_CACHE_HOME' '$BUILD_DIR/bin/benchgrind' compare --sim none \
        --runs 2 --threshold time=off --commands ./waits ./waits; echo ended; read -r _" 3>&-
    wait_for screen 'waits.*unchanged'
    run -1 screen Wall
    touch go
    wait_for screen ended
    [ "$(screen -c 'waits.*unchanged')" = 1 ] && screen Wall
    tmux -S ../tmux kill-server
}
