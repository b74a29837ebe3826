#!/usr/bin/env bats
# Against a real cluster of two nodes, which all tests here share.
load common
load project
load examples
load sweep

setup_file() {
    [ "$(id -u)" = 0 ] || export NO_CLUSTER="only root can start a Slurm cluster"
    [ -x "$SHARED_DIR/rigs/with-slurm" ] || export NO_CLUSTER="the shared folder has no rigs/with-slurm"
    PATH=$PATH:/usr/sbin
    for program in slurmctld slurmd sbatch munged; do
        command -v "$program" >/dev/null || export NO_CLUSTER="$program is not installed"
    done
    [ -z "${NO_CLUSTER-}" ] || return 0
    cd "$BATS_FILE_TMPDIR" || return
    # shellcheck disable=SC2016
    "$SHARED_DIR/rigs/with-slurm" sh -c 'echo "$SLURM_CONF" >ready; while [ -e ready ]; do sleep 0.2; done' 3>&- &
    export CLUSTER=$!
    wait_until test -s ready
    SLURM_CONF=$(cat ready)
    export SLURM_CONF
}

teardown_file() {
    [ -z "${SLURM_CONF-}" ] || [ -z "${CLUSTER-}" ] || wait_until queue_is_empty --nodelist=n2
    state=$(dirname "$(cat "$BATS_FILE_TMPDIR/ready" 2>/dev/null)")
    rm -f "$BATS_FILE_TMPDIR/ready"
    [ -z "${CLUSTER-}" ] || wait "$CLUSTER" || true
    # The rig leaves its folder behind if one of its daemons was killed.
    [[ $state != /* ]] || wait_until rm -rf "$state"
}

need_cluster() {
    [ -z "${NO_CLUSTER-}" ] || skip "$NO_CLUSTER"
}

queue_is_empty() {
    [ -z "$(squeue --noheader "$@")" ]
}

@test "nodes count what one machine counts, and time each pair on one exclusive node" {
    need_cluster
    # shellcheck disable=SC2016
    sed -i 's|^build: |&squeue -h -j $SLURM_JOB_ID -o "%N %h %k" >>"$HOME/nodes" \|\| true; |' benchgrind.yaml
    git commit -q --amend -a --no-edit
    small_history 3
    git clone -q . ~/local
    (cd ~/local && benchgrind sweep --measure counts -o ~/local.json)
    : >~/nodes
    run -0 benchgrind sweep --executor slurm --runs 5 --threshold time=off --sbatch=--comment=mine -o ~/out.json
    [ "$(counts_of ~/out.json)" = "$(counts_of ~/local.json)" ]
    [ "$(grep '^n' ~/nodes | sort -u)" = $'n1 NO mine\nn2 NO mine' ]
    holds ~/out.json '[.results[].benchmarks[].origins.wall_ns.batches[] | select(.pair)] | group_by(.pair)
        | length == 2 and all(length == 2 and .[0] == .[1])'
}

@test "Ctrl-C cancels the array, and after kill -9 the next sweep does" {
    need_cluster
    gated_builds
    small_history 3
    printf '\n\n' >~/builds
    set -m
    benchgrind sweep --executor slurm --measure counts 3>&- &
    wait_until built 3
    kill -INT $!
    wait $! || [ $? = 130 ]
    wait_until queue_is_empty

    started=$(builds)
    benchgrind sweep --executor slurm --measure counts 3>&- &
    wait_until built $((started + 1))
    kill -9 $!
    wait $! || true
    run -3 benchgrind sweep --executor slurm --measure counts --budget 1ms
    wait_until queue_is_empty
    wait_until no_scratch
}

@test "the manual's examples for Slurm come to a verdict" {
    need_cluster
    make_example_project
    examples docs/sweep.md | grep -e '--executor slurm' | run_examples
}

@test "the caller's filters for Slurm's commands do not hide the array" {
    need_cluster
    small_history 2
    SQUEUE_PARTITION=other SQUEUE_ACCOUNT=other SCANCEL_PARTITION=other SINFO_PARTITION=other \
        run -0 benchgrind sweep --executor slurm --measure counts
    lacks "$output" lost
    [ "$(noted_commits)" = 2 ]
}

@test "a refused submission is an error in Slurm's words" {
    need_cluster
    run -3 benchgrind sweep --executor slurm --sbatch=--partition=nowhere
    contains "$output" "invalid partition"
}

@test "the task of a node that dies runs again on the other" {
    need_cluster
    gated_builds
    small_history 3
    printf '\n\n' >~/builds
    benchgrind sweep --executor slurm --measure counts 2>~/errors 3>&- &
    driver=$!
    wait_until built 4
    kill -9 "$(cat "$(dirname "$SLURM_CONF")/n1.pid")"
    # Its task would go on without it, so that is ended too, as when the machine fails.
    task=$(SLURMD_NODENAME=n1 scontrol listpids | awk 'NR > 1 && $1 > 0 { print $1 }')
    # shellcheck disable=SC2086
    kill -9 $task
    touch ~/open
    wait "$driver"
    contains "$(cat ~/errors)" "retrying 1 lost job"
    [ "$(noted_commits)" = 3 ]
}
