#!/usr/bin/env bats
# shellcheck disable=SC2016 # these commands are for the benchmark, not for this shell
load common
load measuring

@test "init writes a suite that runs, and never overwrites one" {
    benchgrind init
    benchgrind run --runs 2 -o out.json
    holds out.json '.benchmarks | length == 2 and all(.counts.Ir > 0 and (.samples.wall_ns | length) == 2)'
    echo mine >benchgrind.yaml
    run -2 benchgrind init
    [ "$(cat benchgrind.yaml)" = mine ]
}

@test "every command has help with examples, and bad usage is exit 2" {
    for command in $(benchgrind --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        run -0 benchgrind "$command" --help
        contains "$output" "  benchgrind $command"
    done
    run -2 benchgrind
    run -2 benchgrind comapre
    contains "$output" "did you mean 'compare'?"
    run -2 benchgrind run --mesure time true
    contains "$output" "did you mean '--measure'?"
    run -2 benchgrind run gzip -c file
    contains "$output" "quote a command"
    run -2 benchgrind run
    contains "$output" "benchgrind init"
    run -2 benchgrind run 'true | true'
    contains "$output" "--shell"
    for options in '--runs 0' '-j x' '--pin 1000' '--timeout 1,5s' '--engine perf' '--columns Irr' '--format xls'; do
        # shellcheck disable=SC2086 # an option and its value
        run -2 benchgrind run $options true
    done
}

@test "arguments arrive exactly as written" {
    printf '#!/bin/sh\nprintf "[%%s]" "$@" >>seen; echo >>seen\n' >show
    chmod +x show
    suite <<'END'
benchmarks:
  - {name: string, command: './show "a b" "" $HOME * café'}
  - {name: list, command: [./show, a b, "", $HOME, "*", café]}
END
    LC_ALL=C benchgrind run -j 1 --runs 1
    [ "$(sort -u seen)" = '[a b][][$HOME][*][café]' ]
}

@test "a filter that matches nothing is an error" {
    benchgrind init
    run -2 benchgrind run -b 'example-*' -b nothing
    contains "$output" "no benchmark matches 'nothing'"
    counts -b '*-1000'
    holds out.json '[.benchmarks[].name] == ["example-1000"]'
}

@test "stdin, env, dir and paths above the checkout work, from any folder" {
    mkdir -p project/data elsewhere
    echo inside >project/data/input
    echo above >outer
    cat >project/benchgrind.yaml <<'END'
env: [PASSED]
benchmarks:
  - name: a
    command: '[ "$(cat) $(cat ../../outer) $OWN $PASSED $OPTION ${SECRET-none}" = "inside above 1 2 3 none" ]'
    shell: true
    dir: data
    stdin: input
    env: {OWN: 1}
END
    cd elsewhere
    PASSED=2 SECRET=4 benchgrind run -s ../project/benchgrind.yaml --runs 1 --env OPTION=3
}

@test "setup and cleanup run once, prepare before each run, and a server from setup lives in between" {
    suite <<'END'
build: echo build >>log
benchmarks:
  - name: a
    setup: sleep 600 & echo $! >pids; echo setup >>log; touch "$TMPDIR/made"
    prepare: kill -0 "$(cat pids)"; echo prepare >>log
    command: test -e "$TMPDIR/made" && echo run >>log
    shell: true
    cleanup: echo cleanup >>log
END
    for option in --jobs=2 --no-namespaces; do
        rm -f log
        benchgrind run --runs 2 $option
        [[ $(xargs <log) =~ ^build\ setup(\ prepare)+(\ prepare\ run){3}\ cleanup$ ]]
        gone pids
    done
}

@test "a value may be joined to its letter, and a value that looks like such a pair stays whole" {
    benchgrind run --measure time --runs 1 -j1 -oout.json -n -j2 --name -sx -nthird true 'true 2' 'true 3'
    holds out.json '[.benchmarks[].name] == ["-j2", "-sx", "third"]'
}

@test "a new file above the checkout is refused and not lost, while one that is there can be written" {
    mkdir project
    touch old
    cd project
    benchgrind run --measure time --runs 1 --warmup 0 --shell 'echo kept >../old' -o out.json
    [ "$(cat ../old)" = kept ]
    need_namespaces
    run -3 benchgrind run --measure time --runs 1 'touch ../new'
    contains "$output" "use --no-namespaces"
    benchgrind run --measure time --runs 1 --no-namespaces 'touch ../new'
    [ -e ../new ]
}

@test "--runs and --warmup set the number of runs, and --pin their CPU" {
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    benchgrind run --measure time --runs 3 --warmup 2 --pin "$cpu" -o out.json \
        --shell 'grep Cpus_allowed_list /proc/self/status >>log'
    [ "$(uniq -c log | xargs)" = "5 Cpus_allowed_list: $cpu" ]
    holds out.json '.benchmarks[0].samples | .wall_ns, .cpu_ns, .user_ns, .sys_ns, .max_rss_bytes | length == 3'
}

@test "simulations run side by side" {
    timeout 120 benchgrind run --measure counts --sim none -j 2 "sh -c 'until [ -e go ]; do sleep 0.1; done' "{one,two}-$$ 3>&- &
    for name in one two; do wait_for pgrep -f "^[^ ]*valgrind.* $name-$$"; done
    touch go
    wait $!
}

@test "files are written by extension, through links, and a bad path costs no measurement" {
    ln -s target.json link.json
    benchgrind run --runs 2 -o link.json -o out.md -o csv:table.txt true >shown
    [ -L link.json ]
    holds target.json '.format == 1'
    grep -q '^|' out.md
    grep -q , table.txt
    [ "$(benchgrind report target.json)" = "$(cat shown)" ]
    run -2 benchgrind run -o missing/out.json 'touch ran'
    [ ! -e ran ]
}

@test "a full disk is an error, a closed pipe is not, and the file is kept either way" {
    run -3 bash -c 'benchgrind run --measure time --runs 1 -o out.json true >/dev/full'
    contains "$output" "No space left"
    holds out.json '.benchmarks[0].status == "ok"'
    run -0 bash -o pipefail -c 'benchgrind run --measure time --runs 1 "sleep 0.1" | true'
}

@test "colour and progress appear on a terminal only" {
    compile harness/work
    command="benchgrind compare --measure counts --commands './work 1000' './work 900000'"
    run -1 env TERM=xterm script -qec "$command" /dev/null
    contains "$output" "Counting 1/2"
    [[ $output =~ $'\e'\[[0-9\;]*m ]]
    run -1 env TERM=xterm NO_COLOR=1 script -qec "$command" /dev/null
    [[ ! $output =~ $'\e'\[[0-9\;]*m ]]
    run -1 bash -c "$command"
    lacks "$output" $'\e'
}

@test "a container that refuses namespaces, personality and perf_event_open gets what is left, on record" {
    compile native/refuse
    ./refuse unshare ./refuse personality ./refuse perf_event_open benchgrind run --runs 2 -o out.json true
    holds out.json '.fingerprint | .namespaces == "no" and .addresses == "random" and .path == env.PWD'
    holds out.json '.benchmarks[0] | .counts.Ir > 0 and (.samples | has("wall_ns") and (has("cycles") | not))'
    holds out.json '.benchmarks[0].absent.cycles | length > 0'
}

@test "two runs at once in one checkout count the same, with and without namespaces" {
    compile harness/work
    for option in --jobs=1 --no-namespaces; do
        benchgrind run --measure counts $option ./work -o other.json >/dev/null 3>&- &
        counts $option ./work
        wait $!
        [ "$(jq .benchmarks[0].counts other.json)" = "$(jq .benchmarks[0].counts out.json)" ]
    done
}

@test "short runs that are made ahead are as many as were asked for, and end at a failure or a timeout" {
    # shellcheck disable=SC2016 # for the benchmark's shell
    echo 'n=0; read -r n <count; echo $((n + 1)) >count; [ $n != "$1" ] || { echo "run $n" >&2; $2; }' >script
    echo 0 >count
    benchgrind run --measure time --runs 40 -o out.json 'sh script never'
    [ "$(cat count)" = 41 ]
    holds out.json '.benchmarks[0].samples.wall_ns | length == 40 and (unique | length > 20)'
    for ending in false 'sleep 60'; do
        echo 0 >count
        run -3 benchgrind run --measure time --runs 40 --timeout 2s "sh script 23 '$ending'"
        contains "$output" "run 23"
        [ "$(cat count)" = 24 ]
    done
}
