load common
load project

# invent COMMITS BENCHMARKS KIND: leaves the test in a repository with generated notes.
invent() {
    "$SOURCE_DIR/tests/programs/history/make-notes" "$HOME/invented" "$@"
    cd "$HOME/invented" || return
}

@test "history names the commit of a recorded step, and shows a new definition as a break" {
    need valgrind
    benchgrind record
    steps 1200
    culprit=$(git rev-parse HEAD)
    benchgrind record
    sed -i 's|command: ./steps|&, env: {A: b}|' benchgrind.yaml
    steps 2000
    benchgrind record

    run -0 benchgrind history -o "$HOME/out.json"
    contains "$output" "${culprit:0:12} Take 1200 steps"
    holds "$HOME/out.json" "[.steps[] | .commit, .state, .verdict] == [\"$culprit\", \"exact\", \"regressed\"]"
    holds "$HOME/out.json" '[.breaks[].cause] == ["definition"] and .drifts == []'
    holds "$HOME/out.json" '[.history[0].series[] | select(.metric == "Ir") | .commits] == [[0, 1], [2]]'
}

@test "history keeps suspicions about time apart from steps" {
    invent 60 3 timed
    run -0 benchgrind history -o "$HOME/out.json"
    contains "$output" "3 steps up, 1 suspicion"
    holds "$HOME/out.json" '[.steps[].state] == ["exact", "exact", "exact"]'
    holds "$HOME/out.json" "[.suspicions[] | .name, .commit] == [\"benchmark-0\", \"$(git rev-parse HEAD~47)\"]"
}

@test "history confirms a step in time from stored pairs" {
    invent 20 1 paired
    run -0 benchgrind history --confidence 95 -o "$HOME/out.json"
    holds "$HOME/out.json" '[.steps[].state] == ["confirmed", "exact"] and .suspicions == []'
}

@test "history follows --bench, --revs, --threshold and --columns" {
    invent 60 3
    run -0 benchgrind history -b '*-1'
    lacks "$output" benchmark-2
    run -0 benchgrind history --revs HEAD~12..
    contains "$output" "13 of 13 commits"
    contains "$output" "1 step up"
    run -0 benchgrind history --threshold Ir=20% --threshold est_cycles=off --threshold alloc_bytes=off
    contains "$output" "no steps"
    run -0 benchgrind history --columns D1mr
    contains "$output" D1mr
}

@test "history fits 100 columns, in ASCII unless the locale is UTF-8, and a comment as Markdown" {
    invent 22 50 timed
    LC_ALL=C benchgrind history >"$HOME/ascii"
    LC_ALL=C run -1 grep -E '[^ -~]|.{101}' "$HOME/ascii"
    contains "$(cat "$HOME/ascii")" "more: see --detail"
    contains "$(LC_ALL=C.UTF-8 benchgrind history)" "▁"
    cd && rm -rf invented
    invent 2 2000
    [ "$(benchgrind history --format markdown --detail | wc -c)" -lt 65536 ]
}

@test "history without results, matches or a fitting format is an error" {
    run -3 benchgrind history
    contains "$output" "benchgrind record"
    invent 3 1
    run -2 benchgrind history -b nothing
    run -2 benchgrind history --revs HEAD..HEAD~1
    contains "$output" "not an ancestor"
    run -2 benchgrind history -o out.csv
    contains "$output" "table, json, markdown, html"
}

@test "history fetches notes on request, and passes over a damaged one" {
    invent 20 1
    git notes --ref benchgrind add -f -m rubbish HEAD~2
    git clone -q . ../clone
    cd ../clone
    run -3 benchgrind history
    run -0 benchgrind history --fetch
    contains "$output" "19 of 20 commits"
    contains "$output" "1 step up"
}

@test "links to commits come from the remote, without its password" {
    invent 20 1
    culprit=$(git rev-parse HEAD~8)
    for remote in https://user:secret@example.org/team/tool.git git@example.org:team/tool.git \
        ssh://git@example.org:2222/team/tool/; do
        git config remote.origin.url "$remote"
        page=$(benchgrind history --format html)
        contains "$page" "href=\"https://example.org/team/tool/commit/$culprit\""
        lacks "$page" secret
    done
    git config benchgrind.commitUrl 'https://example.org/?a="&id='
    contains "$(benchgrind history --format html)" "?a=&quot;&amp;id=$culprit"
    git config benchgrind.commitUrl 'javascript:alert(1)//'
    contains "$(benchgrind history --format html)" "href=\"#commit-$culprit\""
}
