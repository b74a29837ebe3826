# For the tests of sweep and merge. Load it after common and project.

# small_history COMMITS: each is tagged cN, logs its builds in ~/builds, and has the benchmark "steps".
small_history() {
    local number
    git tag c0
    for ((number = 1; number < $1; number++)); do
        commit "Change number $number"
        git tag "c$number"
    done
    : >"$HOME/builds"
}

# known_history: leaves the test in a repository of 12 commits; see make-history.
known_history() {
    "$SOURCE_DIR/tests/programs/sweep/make-history" "$HOME/known" 12
    cd "$HOME/known" || return
}

builds() {
    wc -l <"$HOME/builds"
}

noted_commits() {
    git notes --ref benchgrind list | wc -l
}

# counts_of FILE: one sorted line for each commit and row.
counts_of() {
    jq -r '.results[] | .commit as $commit | .benchmarks[] | select(.counts.Ir)
        | "\($commit) \(.name) \(.counts | to_entries | sort_by(.key) | map(.value))"' "$1" | sort
}

# wait_until COMMAND...
wait_until() {
    local tries
    for ((tries = 0; tries < 2400; tries++)); do
        "$@" && return
        sleep 0.05
    done
    echo "never true: $*" >&2
    return 1
}

journaled() {
    [ "$(find .git/benchgrind-journal -name 'job-*.json' 2>/dev/null | wc -l)" -ge "$1" ]
}

# gated_builds: from now on, each build waits until ~/open exists or it is one of the first two.
gated_builds() {
    # shellcheck disable=SC2016
    sed -i 's|^build: echo >>"$HOME/builds";|build: echo $$ >>"$HOME/builds"; until [ -e "$HOME/open" ] \|\| [ $(wc -l <"$HOME/builds") -le 2 ]; do sleep 0.05; done;|' benchgrind.yaml
    git commit -q --amend -a --no-edit
}

built() {
    [ "$(builds)" -ge "$1" ]
}

no_scratch() {
    [ -z "$(ls -A "$TMPDIR")" ]
}
