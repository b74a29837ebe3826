#!/usr/bin/env bats
# tally --pin=yes, as a bare Valgrind tool.
load common
load tally
load pinned

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for program in observe behave unpinned; do compile pin/$program; done
}

setup() {
    enter_checkout
    PATH=$BATS_FILE_TMPDIR:/usr/bin:/bin:$PATH
}

@test "entropy, clocks, ids and the machine are the same in every run, and only when pinned" {
    for topic in entropy clocks identity machine; do
        first=$(outcome observe $topic)
        diff <(echo "$first") <(outcome observe $topic)
        [ "$(described pinned)/$(causes)" = yes/ ]
        [ "$(outcome --pin=no observe $topic)" != "$(outcome --pin=no observe $topic)" ]
        [ -z "$(described pinned)" ]
    done
}

@test "the clock reads the same whatever is simulated" {
    pinned observe clocks
    usual=$(cat "$RESULTS/output")
    for options in '--cache-sim=no --branch-sim=no' '--detail=lines --splice=no'; do
        # shellcheck disable=SC2086 # two options
        pinned $options observe clocks
        diff <(echo "$usual") "$RESULTS/output"
    done
}

@test "the program sees neither the tool nor a feature that some processors lack" {
    pinned observe machine
    lacks "$(cat "$RESULTS/output")" "$(basename "$TOOLS")/tally"
    lacks "$(cat "$RESULTS/output")" "rdseed 1"
    grep -q '\[stack\]' "$RESULTS/output"
}

@test "copies of a folder look alike whatever their order, age and umask" {
    touch -d 2020-01-01 c b a
    mkdir d
    first=$(outcome observe files)
    rm -r ./*
    (umask 002 && mkdir d && touch a b c)
    diff <(echo "$first") <(outcome observe files)
    [ -z "$(causes)" ]
}

@test "sleeps, deadlines, signals, children, mutexes and files go on working" {
    for behaviour in $(behave); do
        echo "$behaviour"
        behave "$behaviour"
        pinned behave "$behaviour"
    done
}

@test "make rebuilds what is stale, and only that" {
    need make
    printf 'target: source\n\t@cp source target\n\t@echo built\n' >Makefile
    touch -d '2 hours ago' target
    touch -d '1 hour ago' source
    pinned sh -c 'make -s; echo again; make -s; touch source; echo touched; make -s'
    [ "$(paste -sd ' ' "$RESULTS/output")" = "built again touched built" ]
}

@test "a parent that waits for its child, or for its child's output, repeats exactly" {
    # shellcheck disable=SC2016 # for the inner shell
    for script in 'date +%N; echo $$' 'now=$(date +%N); echo "$now"'; do
        first=$(outcome sh -c "$script")
        diff <(echo "$first") <(outcome sh -c "$script")
        [ -z "$(causes)" ]
    done
    pinned behave spawned_programs_keep_their_ids
    [ -z "$(causes)" ]
}

@test "what cannot be pinned is named" {
    while IFS='|' read -r expected command; do
        eval "pinned $command"
        # shellcheck disable=SC2053 # a pattern
        [[ $(causes) == $expected ]] || {
            echo "$command gave: $(causes)" >&2
            return 1
        }
    done <<'EOF'
full sockets|unpinned fills_a_socket
memory residency|unpinned asks_what_is_resident
*untraced programs|--seal=no --trace-children=no sh -c 'exec /bin/true'
/proc/vmstat|cat /proc/vmstat
/tmp|ls -f /tmp
real clock|--pin-clock=no true
real entropy|--pin-entropy=no true
EOF
}

@test "a pipe from outside is a cause" {
    echo input | tally "$RESULTS/out.%p" --pin=yes cat >/dev/null
    [ "$(causes)" = pipes ]
}

@test "the real clock and real entropy can be had" {
    pinned --pin-clock=no date +%Y
    [ "$(cat "$RESULTS/output")" -lt 2037 ]
    [ "$(outcome --pin-entropy=no observe entropy)" != "$(outcome --pin-entropy=no observe entropy)" ]
}

@test "work that the clock steers is reported, and shrinks on a faster clock" {
    for program in loops_for_a_time calibrates_once; do
        pinned unpinned $program
        usual=$(instructions)
        [ "$(described clock-steered)" -gt $((usual / 2)) ]
        pinned --clock-rate=4 unpinned $program
        [ "$(instructions)" -lt $((usual / 3)) ]
    done
    for program in loops_until_an_alarm loops_beside_a_sleeper; do
        pinned unpinned $program
        usual=$(instructions)
        [ "$(described clock-timed)" -gt $((usual / 2)) ]
        pinned --clock-rate=4 unpinned $program
        [ "$(instructions)" -lt $((usual / 3)) ]
    done
    pinned unpinned times_itself
    [ "$(described clock-reads)" = 2 ]
    [ "$(described clock-span)" -gt $(($(instructions) / 2)) ]
    [ "$(described clock-steered)" -lt $(($(instructions) / 100)) ]
}

@test "parallel runs do not take each other's files in /tmp" {
    for run in 1 2; do
        # shellcheck disable=SC2016 # for the inner shell
        tally "$RESULTS/out.%p" --trace-children=yes --pin=yes --pin-clock=no \
            sh -c 'name=/tmp/$1.$$; echo "$0" >"$name"; sleep 0.3; cat "$name"; rm "$name"' $run "pin-test-$$" \
            </dev/null >"seen$run" 2>&1 &
        started+=($!)
    done
    wait "${started[@]}"
    [ "$(cat seen1 seen2 | paste -sd ' ')" = "1 2" ]
}

# random_script SEED: a shell script of processes, pipes, signals and files.
random_script() {
    # shellcheck disable=SC2016 # for the generated script
    local steps=('date +%N' 'x=$(mktemp -p .); echo "$x"' '(echo $$ >>log)' 'ls -li --full-time' 'rm -f log' 'sleep 0.001'
        'kill -USR1 $$' 'mkdir -p a/b; stat a' 'od -N8 /dev/urandom' 'x=$(y=$(times); echo "$y")' './absent' 'wait'
        'seq 20000 | sort -r | head -n 1' '{ sleep 0.01; date +%N; } & date +%N; wait; wait' 'timeout 0.01 sleep 5')
    RANDOM=$1
    echo 'trap "echo caught" USR1 CHLD'
    for _ in 1 2 3 4; do echo "${steps[RANDOM % ${#steps[@]}]}"; done
    echo true
}

@test "generated scripts have no cause, and repeat exactly" {
    for seed in $(seq "${PIN_SEEDS:-4}"); do
        script=$(random_script "$seed")
        echo "seed $seed: $script"
        first=$(outcome sh -c "$script")
        diff <(echo "$first") <(outcome sh -c "$script")
        [ -z "$(causes)" ]
    done
}
