#!/usr/bin/env bats
# What a release stored opens, whole, in every later one.
# shellcheck disable=SC2016 # these are variables of jq
load common
load project

# nothing_lost FILTER FILE...: the filter, which may use stored.jq, names what was lost.
nothing_lost() {
    run -0 jq -nr -L "$SOURCE_DIR/tests/programs/released" "include \"stored\"; $1" "${@:2}"
    [ -z "$output" ]
}

open_report() {
    local expected=0
    jq -e 'any(.benchmarks[]; .verdict == "regressed")' "$1" >/dev/null && expected=1
    jq -e '.verdict == "error" or any(.benchmarks[]; (.status // "ok") != "ok")' "$1" >/dev/null && expected=3
    run "-$expected" benchgrind report "$1" -o ~/opened.json -o ~/opened.html -o ~/opened.md
    contains "$output" "$(jq -r '.benchmarks[0].name' "$1")"
    nothing_lost '[inputs] as [$stored, $opened] | $stored | lost_in($opened)' "$1" ~/opened.json
}

# A sweep lists all that the notes hold. This one has no time to add to them, nor the fingerprint to replace any.
list_notes() {
    rm -f ~/opened.json
    run benchgrind sweep --measure counts --budget 1ms --env UNLIKE=any -o ~/opened.json "$@"
    [[ $status == [013] ]]
}

open_notes() {
    local note
    cd "$(mktemp -d ~/notes.XXXXXX)" || return
    git init -q
    if [[ $1 == *.bundle ]]; then git fetch -qu "$1" 'refs/*:refs/*'; else git fast-import --quiet <"$1"; fi
    git reset -q --hard main
    for note in $(git notes --ref benchgrind list | cut -d ' ' -f 1); do git cat-file blob "$note"; done >~/notes
    jq -Rs -L "$SOURCE_DIR/tests/programs/released" 'include "stored"; [note_results]' ~/notes >~/stored.json

    benchgrind history -o ~/history.json
    jq -c '[.[].benchmarks[].counts.Ir | numbers] | sort' ~/stored.json >~/counts
    holds ~/counts 'length > 0'
    holds ~/history.json "[.history[].series[] | select(.metric == \"Ir\").values[]] | sort == $(cat ~/counts)"
    list_notes --revs "$(git rev-list --max-parents=0 HEAD).."
    nothing_lost '[inputs] as [$stored, $opened] | $stored[] | lost_among($opened.results)' ~/stored.json ~/opened.json
}

# The commits that the job measured are not here, so it is given ours.
open_journal() {
    new_project "$(basename "$(mktemp -u)")"
    jq --arg commit "$(git rev-parse HEAD)" '(.job, .results[]).commit = $commit' "$1" >~/stored.json
    holds ~/stored.json 'any(.results[]; .benchmarks != [])'
    mkdir ~/journal
    cp ~/stored.json ~/journal/"$(basename "$1")"
    list_notes --journal ~/journal
    nothing_lost '[inputs] as [$stored, $opened] | $stored.results[] | lost_among($opened.results)' \
        ~/stored.json ~/opened.json
}

open_all() {
    local file files
    mapfile -t files < <(find -L "$1" -type f ! -name README.md | sort)
    [ ${#files[@]} -gt 0 ]
    for file in "${files[@]}"; do
        echo "opening $file"
        case $file in
        *.bundle | *.fast-export) open_notes "$file" ;;
        */job-*.json) open_journal "$file" ;;
        *.json) open_report "$file" ;;
        *) echo "this test does not know that kind of file" && false ;;
        esac
    done
}

@test "our samples of each released format open whole" {
    open_all "$SOURCE_DIR/tests/released"
}

@test "every released file of the shared folder opens whole" {
    need_shared released
    open_all "$SHARED_DIR/released"
}

@test "a result file of format 1 can still be judged" {
    jq .old "$SOURCE_DIR/tests/released/format-1/comparison.json" >old.json
    run -1 benchgrind compare old.json "$SOURCE_DIR/tests/released/format-1/results.json" -b 'loop*' -o out.json
    holds out.json '.benchmarks[0].metrics.Ir | .old == 600015 and .new == 900015 and .verdict == "regressed"'
}
