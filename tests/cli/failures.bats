#!/usr/bin/env bats
# shellcheck disable=SC2016 # these commands are for the benchmark's shell
load common
load measuring

@test "a crash is a failed row with its signal, stderr and backtrace, and the suite goes on" {
    compile harness/work
    suite <<'END'
benchmarks:
  - {name: crash, command: ./work crash}
  - {name: noisy, command: "echo last words >&2; exit 7", shell: true}
  - {name: fine, command: ./work}
END
    for kind in counts time; do
        run -3 benchgrind run --measure $kind --runs 2 -o out.json
        contains "$output" SIGSEGV
        holds out.json '.benchmarks[0] | .status == "failed" and .counts == null and .samples == null'
        holds out.json '.benchmarks[0].backtrace | test("crash.*work.c")'
        holds out.json '.benchmarks[1] | (.error | test("status 7")) and .stderr == "last words"'
        holds out.json '.benchmarks[2].status == "ok"'
    done
}

@test "a new build that crashes only on its third run has no delta, and is exit 3" {
    printf '#!/bin/sh\necho >>runs\n[ "$(wc -l <runs)" != 3 ] || kill -SEGV $$\n' >flaky
    chmod +x flaky
    run -3 benchgrind compare --measure time --commands true ./flaky -o out.json
    contains "$output" SIGSEGV
    holds out.json '.verdict == "error" and .benchmarks[0].verdict == "failed"'
    holds out.json '[.benchmarks[0].metrics[]?.change | values] == []'
}

@test "a failure inside a shell command is not hidden by what follows it" {
    compile harness/work
    for command in './work crash | cat' './work crash; echo done' 'false | cat' 'no-such-program; true' \
        '(./work crash; true)' 'f() { ./work crash; true; }; f' './work crash | grep x; true' './work crash | yes | head -1'; do
        run -3 benchgrind run --measure time --runs 1 --shell "$command"
    done
    benchgrind run --measure time --runs 1 --shell 'yes | head -1' 'false || true' 'true # remark'
}

@test "a failure that a script does not test is found under every engine, and its line is named" {
    for how in --measure=time "--measure=counts --engine=cachegrind" --measure=counts; do
        # shellcheck disable=SC2086 # some are two words
        run -3 benchgrind run $how --runs 1 --shell $'true\nls absent && echo found\necho done'
        contains "$output" "exited with status 2 at line 2: ls absent && echo found"
    done
    run -3 benchgrind run --measure counts --shell 'echo "$(ls absent)"; echo done'
    contains "$output" "ls absent exited with status 2"
    counts --shell '[ -d absent ] && exit 1; yes | head -1 && echo done'
}

@test "no command measures the program of an earlier build after a failed one" {
    export GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=test@localhost
    git init -q -b main
    printf '#!/bin/sh\necho >>%s/ran\n' "$PWD" >program
    chmod +x program
    printf 'build: "ls absent | cat && true\\necho built"\nbenchmarks: [{name: a, command: ./program}]\n' | suite
    git add .
    for subject in one two three; do git commit -q --allow-empty -m $subject; done
    for command in run "compare --revs HEAD~" "gate --base HEAD~" record "explain --revs HEAD~" "sweep --revs HEAD~2..HEAD" "bisect HEAD~2 HEAD"; do
        # shellcheck disable=SC2086 # several words
        run -3 benchgrind $command
        contains "$output" "the build exited with status 2"
        [ ! -e ran ]
    done
}

@test "a crash that a wrapper script hides fails the counts, unless its status is expected" {
    compile harness/work
    for fault in wild abort; do
        printf '#!/bin/sh\n./work %s\necho done\n' $fault >wrapper
        chmod +x wrapper
        for engine in --engine=cachegrind --jobs=1; do
            run -3 benchgrind run --measure counts $engine ./wrapper
            contains "$output" "a child of the command was killed by SIG"
        done
    done
    counts --exit 0 --exit 134 ./wrapper
}

@test "a full temporary folder fails a command that overlooks it, and a full output folder keeps the old file" {
    need_namespaces
    mkdir small
    run -3 unshare -rm sh -c 'mount -t tmpfs -o size=64k none small && echo kept >small/out.json &&
        ! TMPDIR=$PWD/small benchgrind run --measure time --runs 1 --shell "head -c 100000 /dev/zero || true" &&
        ! cat /dev/zero >small/filler && trap "ls small; cat small/out.json" EXIT &&
        benchgrind run --measure time --runs 1 -o small/out.json true'
    contains "$output" "the disk was full"
    contains "$output" "cannot write small/out.json"
    [ "${lines[*]: -3}" = "filler out.json kept" ]
}

@test "benchmarks that write the same file are counted as if they ran alone" {
    printf '#!/bin/sh\necho "$1" >shared\nsleep 0.3\nread -r back <shared\n[ "$back" = "$1" ] || $2\n' >writer
    chmod +x writer
    # After a clash, the first pair fails and the second does more work.
    for clash in false /bin/true; do
        benchgrind run --measure counts -j 1 "./writer a $clash" "./writer b $clash" -o alone.json
        benchgrind run --measure counts -j 2 "./writer a $clash" "./writer b $clash" -o together.json
        holds together.json "[.benchmarks[] | .stability, .counts] == $(jq '[.benchmarks[] | .stability, .counts]' alone.json)"
    done
    benchgrind explain -j 2 --commands './writer a false' './writer b false'
}

@test "a crash in a later simulation is not put down to pinning" {
    printf '#!/bin/sh\n: </proc/vmstat\n[ "$(wc -l <runs)" != 2 ] || kill -SEGV $$\n' >flaky
    chmod +x flaky
    run -3 benchgrind run --measure counts --sim none --prepare 'echo >>runs' ./flaky
    contains "$output" SIGSEGV
}

@test "a command that fails only beside another under a stock engine is said to" {
    cat >locker <<'END'
#!/bin/sh
mkdir lock || { echo >>refusals; exit 1; }
until [ -e refusals ]; do sleep 0.2; done
rmdir lock
END
    chmod +x locker
    run -3 benchgrind run --measure counts --sim none -j 2 --engine cachegrind './locker a' './locker b'
    contains "$output" "use -j 1"
    run -3 benchgrind run --measure counts -j 2 false 'false 2'
    lacks "$output" "-j 1"
}

@test "Ctrl-C ends a wait for a file's content" {
    mkfifo silent
    for command in "import" "report" "compare silent"; do
        # shellcheck disable=SC2086 # one of them is two words
        run -124 timeout -s INT -k 20 0.5 benchgrind $command silent
    done
}

@test "an expected exit status passes, and then 0 does not" {
    suite <<'END'
benchmarks:
  - {name: expected, command: "false", exit: 1}
  - {name: either, command: "true", exit: [0, 1]}
  - {name: wrong, command: "true", exit: 1}
END
    run -3 benchgrind run --runs 1 -o out.json
    holds out.json '[.benchmarks[].status] == ["ok", "ok", "failed"]'
}

@test "a missing program, folder, input or artifact is named" {
    touch my-script
    suite <<'END'
benchmarks:
  - {name: a, command: no-such-program}
  - {name: b, command: "true", dir: no-such-folder}
  - {name: c, command: cat, stdin: no-such-input}
  - {name: d, command: "true", artifact: no-such-artifact}
  - {name: e, command: my-script}
  - {name: f, command: ./my-script}
END
    for kind in counts both; do
        run -3 benchgrind run --measure $kind --runs 1
        for part in no-such-{program,folder,input,artifact} "write './my-script'" "ermission"; do contains "$output" "$part"; done
    done
}

@test "a hung tree that ignores SIGTERM is ended, the row says timeout, and the suite goes on" {
    suite <<'END'
benchmarks:
  - name: hang
    command: trap '' TERM; sh -c 'sleep 600 & echo $! >>pids; echo $$ >>pids; wait' & wait
    shell: true
    timeout: 1s
  - {name: fine, command: "true"}
END
    run -3 benchgrind run --measure counts -o out.json
    holds out.json '[.benchmarks[].status] == ["timeout", "ok"] and (.benchmarks[0].backtrace | test("sleep"))'
    gone pids
}

@test "a child that is left running fails the row and is ended" {
    run -3 benchgrind run --measure time --shell 'sleep 600 & echo $! >pids'
    contains "$output" "left a child"
    gone pids
}

@test "a failed build or hook fails its rows, with its output" {
    printf 'build: echo no compiler; false\nbenchmarks: [{name: a, command: "true"}]\n' | suite
    run -3 benchgrind run
    contains "$output" "the build exited with status 1"
    contains "$output" "no compiler"
    for hook in setup prepare cleanup; do
        printf 'benchmarks: [{name: a, command: "true", %s: "echo broken; false"}]\n' $hook | suite
        run -3 benchgrind run --runs 1
        contains "$output" "$hook exited with status 1"
        contains "$output" broken
    done
}

start_slow_suite() {
    suite <<'END'
benchmarks:
  - {name: quick, command: "true"}
  - {name: slow, command: ": <>unsealable; echo $$ >pids; sleep 600", shell: true, cleanup: touch cleaned}
END
    mkdir tmp
    mkfifo unsealable
    TMPDIR=$PWD/tmp env --default-signal=INT benchgrind run --runs 2 -o out.json >/dev/null 3>&- &
    wait_for test -s pids
}

@test "Ctrl-C ends every child, cleans up and keeps what was finished" {
    start_slow_suite
    kill -INT $!
    status=0
    wait $! || status=$?
    [ $status = 130 ]
    gone pids
    [ -e cleaned ]
    [ -z "$(ls tmp)" ]
    holds out.json '.benchmarks[0] | .counts.Ir > 0 and (.samples.wall_ns | length) == 2'
    run -3 benchgrind compare out.json out.json
}

@test "after SIGKILL no child lives on, and the next run clears what was left" {
    start_slow_suite
    kill -KILL $!
    wait $! || true
    wait_for gone pids
    TMPDIR=$PWD/tmp benchgrind run --measure time --runs 1 true
    [ -z "$(ls tmp)" ]
}

@test "a benchmark that prints 100 MB neither blocks nor grows us" {
    ASAN_OPTIONS=quarantine_size_mb=1 benchgrind run --measure time --runs 1 --warmup 0 -o outer.json \
        "benchgrind run --no-namespaces --measure time --runs 1 'head -c 100000000 /dev/zero'"
    holds outer.json '.benchmarks[0].samples.max_rss_bytes[0] < 60000000'
}
