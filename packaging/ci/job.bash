# What a gate's job does on any CI service. The caller sets $reports, a folder, and defines warn MESSAGE.
# shellcheck disable=SC2154

read -rd '' -a options <<<"${BENCHGRIND_OPTIONS-}" || true
read -rd '' -a gate_options <<<"${BENCHGRIND_GATE_OPTIONS-}" || true

is_shallow() {
    [ "$(git rev-parse --is-shallow-repository)" = true ]
}

# fetch BRANCH [OPTION]: HEAD and BRANCH. A failure is left to the gate, which says what it lacks, if anything.
fetch() {
    local git_fetch=(git fetch -q --no-tags --no-recurse-submodules "${@:2}" origin)
    "${git_fetch[@]}" "$(git rev-parse HEAD)" "+refs/heads/$1:refs/remotes/origin/$1" ||
        "${git_fetch[@]}" "$(git rev-parse HEAD)" || true
}

# Drift goes back to the oldest note, so a suite that limits it needs all of the history.
limits_drift() {
    git grep -qE "(^|[{,]) *[\"']?drift[\"']? *:" "$1" -- ':/*.yaml' ':/*.yml' 2>/dev/null
}

run_gate() {
    benchgrind gate "${options[@]}" "${gate_options[@]}" -o "$reports/gate.json" -o "$reports/gate.html" "$@" \
        >"$reports/gate.txt" 2>"$reports/errors" || return
}

# gate BRANCH [OPTION...]: fetches ever more history until the gate has its base, which it checks before all else.
gate() {
    local branch=$1 depth status
    mkdir -p "$reports"
    rm -f "$reports"/gate.*
    for depth in --depth=16 --depth=256 --depth=4096 --unshallow; do
        if is_shallow; then fetch "$branch" $depth; else fetch "$branch"; fi
        if is_shallow && { limits_drift HEAD || limits_drift "origin/$branch"; }; then fetch "$branch" --unshallow; fi
        status=0
        run_gate "${@:2}" || status=$?
        grep -q '^benchgrind: this shallow clone lacks' "$reports/errors" || break
    done
    cat "$reports/errors" >&2
    rm "$reports/errors"
    cat "$reports/gate.txt"
    return $status
}

# settle STATUS [RECORD_OPTION...]: for the default branch, after a gate that ended with STATUS.
# A squash may have dropped the trailer that accepted this change, so only a HEAD that cannot be measured fails here.
# The trailers that it would need go into its note, where they keep later changes from failing on drift.
settle() {
    local status=$1 trailers
    if [ "$status" = 2 ] || [ "$status" -gt 3 ]; then return "$status"; fi
    if trailers=$(grep '^Benchmark-Accept: ' "$reports/gate.txt"); then
        git -c user.name=benchgrind -c user.email=benchgrind@localhost notes --ref benchgrind append -m "$trailers" HEAD
    fi
    benchgrind record "${options[@]}" "${@:2}" >/dev/null || return
    if [ "${BENCHGRIND_FAIL_ON_LANDED-}" = true ]; then return "$status"; fi
    [ "$status" = 0 ] || warn "This commit does not pass the gate against the one before it. It has landed, so it is the new base."
}
