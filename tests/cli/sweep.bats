#!/usr/bin/env bats
# shellcheck disable=SC2016 # suites are written as they are
load common
load project
load sweep

@test "every commit of the range is counted once, into the notes and the file" {
    small_history 4
    run -0 benchgrind sweep --measure counts --revs c1..c3 -o ~/out.json
    holds ~/out.json "[.results[].commit] == $(git rev-parse c1 c2 c3 | jq -Rsc 'split("\n")[:-1]')"
    holds ~/out.json '[.results[].benchmarks[0].counts.Ir] | unique | length == 1 and .[0] > 0'
    [ "$(noted_commits)" = 3 ]
    [ ! -e .git/benchgrind-journal ]
    no_scratch

    run -0 benchgrind sweep --measure counts
    [ "$(builds)" = 4 ]
}

@test "what record stored is not measured again, unless the toolchain differs" {
    run -0 benchgrind record --measure counts
    run -0 benchgrind sweep --measure counts
    [ "$(builds)" = 1 ]
    CFLAGS=-O3 run -0 benchgrind sweep --measure counts
    [ "$(builds)" = 2 ]
    run -0 benchgrind sweep --measure counts --no-cache --dry-run
    contains "$output" "with 1 to do"
}

@test "a dry run prints the plan and changes nothing" {
    small_history 6
    before=$(state_of_files)
    run -0 benchgrind sweep --dry-run --every 2 --events minor-faults,major-faults,cpu-clock --events-per-pass 2
    contains "$output" "Pass 2: cpu-clock"
    contains "$output" "Commits: 4 of 6. Jobs: 4, with 4 to do."
    contains "$output" "to do  $(git rev-parse --short=12 c5): counts, time"
    lacks "$output" "$(git rev-parse --short=12 c3)"
    [ "$(state_of_files | grep -v '^./.git ')" = "$(grep -v '^./.git ' <<<"$before")" ]
    [ "$(builds)" = 0 ]
}

@test "shards share out every job exactly once" {
    echo 'variants: [{name: a}, {name: b}]' >>benchgrind.yaml
    small_history 9
    for every in 1 3 20; do
        plan() { benchgrind sweep --dry-run --measure counts --every "$every" --format json "$@" | jq -c '.jobs[]'; }
        [ "$(for shard in 1 2 3 4 5; do plan --shard "$shard/5"; done | sort)" = "$(plan | sort -u)" ]
    done
}

@test "variants multiply the rows, each with its own build and caches" {
    cat >benchgrind.yaml <<'END'
build: cc $LEVEL -o steps steps.c
variants:
  - {name: O0, env: {LEVEL: -O0}}
  - {name: O2, env: {LEVEL: -O2}}
  - {name: tiny, build: cc -O2 -o steps steps.c, D1: "1K,2,64"}
benchmarks:
  - {name: steps, command: ./steps}
END
    commit Variants
    run -0 benchgrind sweep --measure counts --revs HEAD..HEAD -o ~/out.json
    holds ~/out.json '[.results[].benchmarks[] | {(.variant): .counts}] | add
        | .O0.Ir > .O2.Ir and .tiny.Ir == .O2.Ir and .tiny.D1mr > .O2.D1mr'
}

@test "a commit that does not build is marked, passed over, and tried again only on request" {
    echo '#error out of order' >>steps.h
    commit Break
    steps 1000
    run -0 benchgrind sweep --measure counts -o ~/out.json
    contains "$output" "out of order"
    holds ~/out.json '[.results[].benchmarks[0].status] == ["ok", "failed", "ok"]'
    run -0 benchgrind sweep --measure counts
    [ "$(builds)" = 3 ]
    run -0 benchgrind sweep --measure counts --retry-failed
    [ "$(builds)" = 4 ]
    run -3 benchgrind sweep --measure counts --revs HEAD~2..HEAD~
    contains "$output" "the newest commit is not measured in full"
}

@test "a commit with a bad suite is marked, and one without a suite uses today's" {
    mv benchgrind.yaml ~/good.yaml
    commit "No suite"
    echo 'benchmarx: []' >benchgrind.yaml
    commit "Bad suite"
    cp ~/good.yaml benchgrind.yaml
    commit "Good suite"
    run -0 benchgrind sweep --measure counts --revs HEAD~2.. -o ~/out.json
    contains "$output" "benchmarx"
    holds ~/out.json '[.results[].benchmarks[0].status] == ["ok", "failed", "ok"]'
}

@test "kill -9 loses only the job in flight" {
    gated_builds
    small_history 5
    benchgrind sweep --measure counts -j 1 3>&- &
    driver=$!
    wait_until built 3
    run -2 benchgrind sweep --measure counts
    contains "$output" "another sweep is using the journal"
    kill -9 "$driver"
    wait_until no_scratch
    run -0 benchgrind sweep --measure counts --dry-run
    contains "$output" "Jobs: 5, with 3 to do"

    touch ~/open
    run -0 benchgrind sweep --measure counts
    [ "$(builds)" = 6 ]
    [ "$(noted_commits)" = 5 ]
}

@test "a task that is killed runs again" {
    gated_builds
    small_history 3
    benchgrind sweep --measure counts -j 1 2>~/errors 3>&- &
    driver=$!
    wait_until built 3
    kill -9 "$(pgrep -P "$driver")"
    touch ~/open
    wait "$driver"
    contains "$(cat ~/errors)" "retrying 1 lost job"
    [ "$(noted_commits)" = 3 ]
}

@test "a budget stops a build in flight and keeps what is finished" {
    gated_builds
    small_history 3
    benchgrind sweep --measure counts --revs c0..c1
    run -3 benchgrind sweep --measure counts --budget 1s
    contains "$output" "1 job is not finished"
    [ "$(noted_commits)" = 2 ]
    no_scratch
}

@test "a build that hangs counts as broken" {
    sed -i 's/^build: .*/build: sleep 600/' benchgrind.yaml
    commit Hang
    run -3 benchgrind sweep --measure counts --revs HEAD..HEAD --build-timeout 100ms -o ~/out.json
    holds ~/out.json '.results[0].benchmarks[0].status != "ok" and .sweep.unfinished == 0'
}

@test "a journal of format 1 is stored, a damaged file is dropped, and other files are left alone" {
    mkdir ~/journal
    sed "s/COMMIT/$(git rev-parse HEAD)/g" "$SOURCE_DIR/tests/programs/sweep/journal-1.json" \
        >~/journal/job-0123456789ab-01.json
    echo '{"journal": 1, "job": {"comm' >~/journal/job-0123456789ab-02.json
    echo mine >~/journal/job-list.json
    run -0 benchgrind sweep --measure counts --journal ~/journal -o ~/out.json
    contains "$output" "job-0123456789ab-02.json is damaged"
    holds ~/out.json 'any(.results[].benchmarks[]; .name == "earlier" and .counts.Ir == 1234)'
    [ "$(ls ~/journal)" = job-list.json ]

    echo '{"journal": 2}' >~/journal/job-0123456789ab-03.json
    run -2 benchgrind sweep --measure counts --journal ~/journal
    contains "$output" "from a later release"
    [ -e ~/journal/job-0123456789ab-03.json ]
}

@test "no build of any sweep overlaps a timed run" {
    cat >benchgrind.yaml <<END
build: echo build-starts >>$HOME/log; sleep 0.\$((\$(git rev-list --count HEAD) % 3 + 1)); echo build-ends >>$HOME/log
benchmarks:
  - {name: logs, shell: true, command: echo run-starts >>$HOME/log; sleep 0.03; echo run-ends >>$HOME/log}
END
    git commit -q --amend -a --no-edit
    small_history 6
    benchgrind sweep --measure time --runs 3 -j 2 --shard 1/2 -o ~/1.json 3>&- &
    benchgrind sweep --measure time --runs 3 -j 2 --shard 2/2 -o ~/2.json
    wait $!
    [ "$(grep -c run-ends ~/log)" -ge 40 ]
    awk '/starts/ && (runs || (/run/ && builds)) { exit 1 }
        /build/ { builds += /starts/ ? 1 : -1 } /run/ { runs += /starts/ ? 1 : -1 }' ~/log
}

@test "events are counted in passes, under perf's names and libpfm4's" {
    need_perf_event
    benchgrind sweep --dry-run --events minor-faults | grep -q '^Pass 1'
    run -0 benchgrind sweep --measure time --runs 3 --events-per-pass 2 -o ~/out.json \
        --events 'm*or-faults, perf::MINOR-FAULTS' --events cycles
    holds ~/out.json '.results[0].benchmarks[0] | (.samples.cycles or .absent.cycles)
        and ([.origins["wall_ns", "minor-faults", "major-faults", "perf::MINOR-FAULTS"].batches[].pass] == [0, 1, 1, 2])
        and (.samples["perf::MINOR-FAULTS"] | length == 3 and min > 10) and (.samples.wall_ns | length == 3)'
    run -0 benchgrind history --columns minor-faults --format json
    contains "$output" '"minor-faults"'
    run -0 benchgrind sweep --measure time --runs 3 --events minor-faults
    [ "$(builds)" = 1 ]
    run -0 benchgrind sweep --measure time --runs 3 --events cpu-clock
    [ "$(builds)" = 2 ]
}

@test "bad options are refused before anything is built" {
    small_history 2
    while IFS='|' read -r arguments message; do
        # shellcheck disable=SC2086
        run -2 benchgrind sweep $arguments
        contains "$output" "$message"
    done <<'END'
--revs c1..c0|the older one comes first
--revs c0...c1|takes a range
--revs c0..nowhere|nowhere
--every 0|--every
--shard 0/3|from 1 to N
--shard 4/3|from 1 to N
--executor slrum|did you mean 'slurm'
--sbatch=-pfast|needs --executor slurm
--events NO_SUCH_EVENT|NO_SUCH_EVENT
--events nothing*|no event of this machine matches
--events cycles --measure counts|timed runs
-b nothing|no benchmark matches
--shard 1/2 -o page.html|cannot write html
--format junit|cannot write junit
--budget soon|--budget
END
    [ "$(builds)" = 0 ]
}

@test "merge joins shards from other clones, and never passes with one missing" {
    small_history 3
    for shard in 1 2; do
        git clone -q . ~/"clone-$shard"
        (cd ~/"clone-$shard" && benchgrind sweep --measure counts --shard "$shard/2" -o ~/"$shard.json")
    done
    run -3 benchgrind merge ~/1.json
    contains "$output" "shard 2/2 is missing"
    run -0 benchgrind merge ~/1.json ~/2.json ~/2.json -o ~/all.json
    [ "$(counts_of ~/all.json)" = "$( (counts_of ~/1.json && counts_of ~/2.json) | sort)" ]
    [ "$(noted_commits)" = 3 ]
    [ "$(builds)" = 3 ]
    [ "$(git ls-tree -r --name-only refs/notes/benchgrind manifests | tr -d / | sed s/^manifests//)" = \
        "$(jq -r '.results[].benchmarks[].hashes | .inside, .outside | values' ~/all.json | sort -u)" ]

    jq '.sweep.every = 2' ~/2.json >~/other.json
    run -2 benchgrind merge ~/1.json ~/other.json
    contains "$output" "are not of one sweep"
    jq '.results[0]' ~/2.json >~/plain.json
    run -2 benchgrind merge ~/plain.json
    contains "$output" "plain.json: this is not what"
}

@test "merge does not report a step in time that only one copy of a build had" {
    cat >benchgrind.yaml <<'END'
build: if [ -e later ] && mkdir ~/unlucky; then echo 'sleep 0.03'; fi >script
benchmarks: [{name: a, command: sh script}]
END
    commit Script
    touch later
    commit Later
    benchgrind sweep --measure time --threshold time=50% --revs HEAD~..HEAD --shard 1/1 -o ~/1.json
    [ -d ~/unlucky ]
    benchgrind merge ~/1.json --threshold time=50% -o ~/all.json
    holds ~/all.json '.steps == []'
}

@test "skipped commits are narrowed to the ones that did it, past a broken one" {
    known_history
    run -1 benchgrind sweep --measure counts --every 5 -b hash -b sort -o ~/out.json -o ~/page.html
    holds ~/out.json "[.steps[] | [.name, .commit]] | sort ==
        [[\"hash\", \"$(git rev-parse slower)\"], [\"sort\", \"$(git rev-parse faster)\"]]"
    contains "$output" "$(git log -1 --format=%s slower)"
    contains "$(cat ~/page.html)" "$(git log -1 --format=%s faster)"
    [ "$(noted_commits)" -lt 12 ]
}

@test "a step in time alone is confirmed by pairs, narrowed, and seen by history" {
    known_history
    run -1 benchgrind sweep --measure time --runs 9 --revs broken~..sleeps --every 3 -b wait -o ~/out.json
    expected="[.steps[] | select(.state != \"suspected\") | [.state, .commit]] == [[\"confirmed\", \"$(git rev-parse sleeps)\"]]"
    holds ~/out.json "$expected"
    run benchgrind history -o ~/history.json
    holds ~/history.json "$expected"
}

@test "a slow spell of the machine is rerun, and not reported" {
    cat >benchgrind.yaml <<END
build: if [ -e $HOME/spell ]; then echo 0.06; else echo 0.02; fi >pause
benchmarks:
  - {name: nap, shell: true, command: read pause <pause; exec sleep \$pause}
END
    git commit -q --amend -a --no-edit
    small_history 6
    run -0 benchgrind sweep --measure time --runs 5 --revs c0..c3 --threshold time=100%
    touch ~/spell
    run -0 benchgrind sweep --measure time --runs 5 --threshold time=100% -o ~/out.json
    holds ~/out.json '.steps == [] and any(.results[].benchmarks[].origins.wall_ns.batches[]; .pair)'
}

@test "in shards, pairs reach over a broken commit to find a step in time" {
    known_history
    git checkout -q broken
    git checkout -q sleeps -- amounts.h
    git commit -q -m "Mend, and sleep"
    benchgrind sweep --measure time -b wait --revs HEAD~2.. --shard 1/1 -o ~/1.json
    run -1 benchgrind merge ~/1.json -o ~/out.json
    holds ~/out.json "[.steps[] | [.state, .from, .to]] == [[\"confirmed\", \"$(git rev-parse HEAD~2)\", \"$(git rev-parse HEAD)\"]]"
}

@test "an update of the machine between two nights hides no step, and makes none" {
    printf '#!/bin/sh\nexec ./steps\n' >~/wrapper
    chmod +x ~/wrapper
    sed -i "s|command: ./steps|command: $HOME/wrapper|" benchgrind.yaml
    git commit -q --amend -a --no-edit
    small_history 3
    run -0 benchgrind sweep --measure counts
    printf '#!/bin/sh\n./steps\nexec ./steps\n' >~/wrapper
    steps 1200
    run -1 benchgrind sweep --measure counts -o ~/out.json
    holds ~/out.json ".breaks == [] and [.steps[].commit] == [\"$(git rev-parse HEAD)\"]
        and .steps[0].metrics.Ir.change < 0.3"
}

@test "a commit that also begins to use another outside file is a step, although the rows are local" {
    need_tally
    echo : | tee ~/one >~/two
    echo ". $HOME/one; exec ./steps" >run
    sed -i 's|command: ./steps|command: sh run|' benchgrind.yaml
    git add run
    git commit -q --amend -a --no-edit
    sed -i "1i. $HOME/two" run
    steps 3000
    run -1 benchgrind sweep --measure counts -o ~/out.json
    holds ~/out.json ".breaks == [] and [.steps[].commit] == [\"$(git rev-parse HEAD)\"]"
    # Each commit once alone, and once for the draws that confirm the step.
    [ "$(builds)" = 4 ]
    lacks "$(git log -p refs/notes/benchgrind; jq '.results, .manifests, .local_manifests' ~/out.json)" "$HOME"
}
