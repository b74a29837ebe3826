#!/usr/bin/env bats
# shellcheck disable=SC2016 # these commands are for the benchmark's shell
# A pinned run leaves nothing behind, and what cannot be sealed is counted in the real world.
load common
load measuring
load tally

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for program in churn reach; do compile pin/$program; done
}

setup() {
    need_tally
    find_valgrind
    mkdir "$BATS_TEST_TMPDIR/checkout"
    cd "$BATS_TEST_TMPDIR/checkout" || return
    system_path=$(dirname "$(command -v valgrind)"):/usr/bin:/bin
    PATH=$BUILD_DIR/bin:$BATS_FILE_TMPDIR:$system_path:$PATH
}

teardown() {
    [ -z "${peer-}" ] || kill "$peer"
}

sealed() {
    tally /dev/null --detail=totals --cache-sim=no --branch-sim=no --trace-children=yes --pin=yes "$@" </dev/null
}

# snapshot FOLDER...: all that can be known of the files, but when they were read.
snapshot() {
    find "$@" -printf '%p %y %m %n %s %T@ %C@ %l\n' | sort
    find "$@" -type f -exec cksum {} + | sort
}

# as_native SCRIPT: in a sealed run it prints what it does natively, and changes nothing.
as_native() {
    local before output
    before=$(snapshot .)
    output=$(sealed sh -ec "$1" 2>&1)
    diff <(echo "$before") <(snapshot .)
    diff <(env -i PATH="$PATH" sh -ec "$1" 2>&1) <(echo "$output")
}

start_peer() {
    reach peer >../heard 3>&- &
    peer=$!
    wait_for test -s ../heard
    read -r tcp udp <../heard
}

@test "random calls on files return what they do natively, and change nothing" {
    for seed in $(seq "${SEAL_SEEDS:-12}"); do
        mkdir "$seed" && cd "$seed"
        churn $((-seed)) 80 >/dev/null
        before=$(snapshot .)
        sealed churn "$seed" 60 >../sealed
        diff <(echo "$before") <(snapshot .)
        churn "$seed" 60 | diff - ../sealed
        cd ..
    done
}

@test "programs, interpreters and temporary folders that a run makes work under their own names" {
    mkdir real
    printf '#!%s/made/shell -u\necho "$0 $1"\n' "$PWD" >real/script
    chmod +x real/script
    as_native 'mkdir made; cp /bin/dash made/shell; ln -s shell made/sh; export TMPDIR=$PWD/made
        made/sh -c "echo \$0 \$TMPDIR"; cp /bin/readlink made; made/readlink /proc/self/exe; real/script a
        cd made; cp ../real/script copy; ./copy b; /bin/pwd; exec 4<copy; readlink /proc/self/fd/4
        rm shell; ../real/script 2>/dev/null || echo gone'
}

@test "attributes, permissions and locks of real files change in the run alone" {
    mkdir -p folder/closed
    echo text >folder/file
    chmod 555 folder/closed
    as_native 'chmod u+w folder/closed; touch -d @5 folder/closed/new folder; stat -c "%a %Y" folder folder/closed/new
        chown "$(id -u)" folder/file; flock folder/file cat folder/file; echo more >>/dev/stdout
        exec 4<folder/file; echo added >>/proc/self/fd/4; cat <&4; cp -a folder/. .; mv folder moved; find . | sort'
}

@test "a descriptor stays with its file when the name goes to another" {
    need /usr/bin/perl
    mkdir folder
    touch replaced removed kept folder/inner
    cat >script <<'END'
my @open = map { open(my $file, "<", $_) or die; $file } qw(replaced removed kept folder);
unlink "removed"; rename "folder", "moved"; mkdir "folder";
for (qw(new removed)) { open(my $file, ">", $_) or die }
rename "new", "replaced";
chmod(0700, @open) == 4 or die;
printf "%o %d\n", (stat)[2], -d _ || (stat _)[3] for @open, qw(replaced removed kept folder moved);
END
    as_native 'perl script'
}

@test "a process goes with its working folder when that is moved" {
    mkdir -p outer/inner
    echo text >outer/inner/file
    as_native 'cd outer/inner; exec 4<.; mv ../../outer ../../moved; cat file; touch new; ls . .. /proc/self/fd/4/
        /bin/pwd -P'
}

@test "a user may write in a sealed run just where a native run may" {
    [ "$(id -u)" = 0 ] || skip "only root can become another user"
    place=$(mktemp -d /tmp/seal.XXXXXX)
    cp -r "$BUILD_DIR/bin" "$BUILD_DIR/libexec" "$place"
    cd "$place"
    mkdir -m 1777 sticky
    touch sticky/roots
    chmod 755 .
    for command in 'touch new' 'rm -f sticky/roots' 'chmod 777 sticky/roots' 'echo >>sticky/roots' 'mv bin sticky'; do
        run -0 setpriv --reuid=nobody --regid=nogroup --clear-groups env -i PATH="$system_path" bin/benchgrind \
            run --measure counts --sim none --exit 1 --shell "touch sticky/own || exit 0; $command"
        contains "$output" exact
    done
    rm -r "$place"
}

@test "what goes by the false date deletes nothing, inside the checkout or outside, and stays exact" {
    export GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=test@localhost
    mkdir cache ../logs
    touch cache/today ../logs/today
    git init -q && git commit -q --allow-empty -m first && git commit -q --allow-empty -m lost && git reset -q HEAD~
    before=$(snapshot cache ../logs .git/logs .git/objects)
    for option in --jobs=2 --no-namespaces; do
        counts --sim none $option "find cache $BATS_TEST_TMPDIR/logs -type f -mtime +30 -delete" \
            'git reflog expire --all' 'git prune --expire=2.weeks.ago' "cp -r cache /dev/shm/seal-test-$$"
        holds out.json '[.benchmarks[] | .stability == "exact" and .count_runs == 1] | all'
    done
    diff <(echo "$before") <(snapshot cache ../logs .git/logs .git/objects)
    [ ! -e "/dev/shm/seal-test-$$" ]
}

@test "native runs write as they always did" {
    benchgrind run --sim none --runs 2 --warmup 0 --shell 'echo line >>log'
    [ "$(wc -l <log)" = 2 ]
}

@test "a run may talk to itself" {
    [ "$(sealed reach itself | uniq -c | xargs)" = "4 2037" ]
    [ ! -e own.socket ]
}

@test "calls that reach nothing outside do not stop a run" {
    sealed reach harmless_calls
}

@test "a temporary folder that a run chooses is left as it was" {
    mkdir chosen
    as_native 'TMPDIR=$PWD/chosen printenv TMPDIR; TMPDIR=missing printenv TMPDIR'
}

@test "a run is stopped before it reaches anything outside" {
    start_peer
    mkfifo pipe
    while IFS='|' read -r cause command; do
        run ! sealed sh -c "$command; echo went on"
        contains "$output" "before it reached $cause"
        lacks "$output" "went on"
    done <<EOF
a peer|PEER=$tcp reach tcp
a peer|PEER=$udp reach udp
a peer|reach named_socket
a named pipe|echo >pipe
a process|kill $peer
System V|reach shared_memory
System V|reach semaphore
the network|reach interface
system call|reach unknown_call
EOF
    [ "$(wc -l <../heard)" = 1 ]
    kill -0 $peer
}

@test "a peer hears only the real date, and both sides are counted in the real world" {
    start_peer
    run benchgrind compare --measure counts --sim none --env "PEER=$tcp" --commands reach 'reach tcp' -o out.json
    contains "$output" "not pinned (it reaches a peer outside the run)"
    holds out.json '[.. | .causes? | values | index("real clock")] | length == 2 and all'
    [ "$(sed 1d ../heard | sort -u)" = "$(date -u +%Y)" ]
}

@test "a program that fails only when pinned is counted unpinned, and still changes nothing" {
    printf '#!/bin/sh\nmkdir once && [ "$(date +%%Y)" -lt 2037 ]\n' >dated
    printf '#!/bin/sh\n[ "$(id -u)" = %s ] && [ "$$" -lt 4200000 ]\n' "$(id -u)" >owned
    chmod +x dated owned
    counts --sim none ./dated
    holds out.json '.benchmarks[0].causes[0] == "not pinned (it fails on the pinned clock or entropy)"'
    [ ! -e once ]
    counts --sim none ./owned
    holds out.json '.benchmarks[0].causes[0] == "not pinned (it fails in a sealed run)"'
}

@test "a loop for a fixed time gets no verdict under the real clock either" {
    compile pin/unpinned
    echo 'benchmarks: [{name: a, command: ./unpinned loops_for_long, clock: real}]' | suite
    counts --sim none
    holds out.json '.benchmarks[0].clock_bound'
}

@test "work that only a first run does is counted, or the row fails and names prepare" {
    printf '#!/bin/sh\n[ -e "made$1" ] || seq "$1" >"made$1"\nexit\n' >make-once
    chmod +x make-once
    sides=(--sim none --commands './make-once 10000' './make-once 200000')
    run -1 benchgrind compare --threshold time=off --runs 2 "${sides[@]}"
    rm made*
    run -3 benchgrind compare --measure counts --engine cachegrind "${sides[@]}"
    contains "$output" "prepare:"
}

@test "Python is counted with warm bytecode, which stays out of the checkout" {
    need /usr/bin/python3
    echo 'import module' >main.py
    for lines in 1 300; do
        for i in $(seq $lines); do echo "if 0: print($i, $i + 1)"; done >module.py
        counts --sim none 'python3 -S main.py'
        holds out.json '.benchmarks[0].stability == "exact"'
        instructions+=("$(count_of Ir)")
    done
    near "${instructions[@]}" 200000
    [ ! -e __pycache__ ]
}

@test "hooks and the artifact find what the command wrote" {
    suite <<'END'
benchmarks:
  - {name: a, command: truncate -s 123 made, artifact: made}
  - {name: b, command: touch checked, cleanup: rm checked}
  - {name: c, command: touch again, entropy: real, setup: touch again, prepare: rm again}
END
    counts --sim none
    [ "$(count_of size_bytes)" = 123 ]
    [ ! -e made ]
}
