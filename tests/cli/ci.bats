#!/usr/bin/env bats
# shellcheck disable=SC2154
# The action, the GitLab include and "init --ci".
load common
load project
load services

pad() {
    local branch
    branch=$(git symbolic-ref HEAD)
    for _ in $(seq "$1"); do printf 'commit %s\ncommitter t <t> now\ndata 0\n' "$branch"; done |
        sed "3a from $branch^0" | git fast-import --quiet --date-format=now
}

@test "the action installs its own release, fetches only the history that it needs, and finds a deep trailer" {
    publish
    pad 300
    git push -q origin main
    git checkout -qb change
    steps 1050 'Benchmark-Accept: steps +6%'
    pad 20
    run -0 pull_request
    contains "$(cat ~/summary)" accepted
    [ "$(git -C ~/job rev-parse --is-shallow-repository)" = true ]
    grep -qx "folder=$HOME/temp/benchgrind-$VERSION" ~/outputs

    rm -r "$RELEASE"
    steps 1100
    run -1 pull_request gate-options='--threshold Ir=2%'
    contains "$output" "--threshold Ir=2%"
    ls "$(sed -n 's/^reports=//p' ~/outputs | tail -n 1)"/gate.{json,html}
    [ -z "$(git ls-remote origin 'refs/notes/*')" ]
    run -2 pull_request command=gait
}

@test "a drift that was accepted stays so after a squash has dropped the trailer" {
    publish
    pad 20
    echo 'drift: {Ir: 1%}' >>benchgrind.yaml
    commit Limit
    push_to_main
    steps 1008
    pad 20
    git push -q origin main
    git checkout -qb change
    steps 1016
    run -1 pull_request
    contains "$output" "past its drift threshold"

    git checkout -q main
    steps 1016
    run -0 push_to_main
    contains "$output" "::warning"
    git checkout -qb unrelated
    steps 1017
    run -0 pull_request
    lacks "$output" drifted
}

@test "the default branch fails if it does not build, and on a regression only on request" {
    publish
    steps 1100
    run -1 push_to_main fail-on-landed=true record=false
    [ -z "$(git ls-remote origin 'refs/notes/*')" ]
    steps '('
    run -3 push_to_main
}

@test "an archive that is damaged or missing installs nothing" {
    publish
    echo damage >>"$(echo "$RELEASE"/*.xz)"
    run -3 pull_request command=install
    contains "$output" "does not match the checksum"
    run -3 pull_request command=install repository="file://$HOME/nowhere"
    contains "$output" "cannot download file://$HOME/nowhere/releases/download/v$VERSION/"
    [ -z "$(ls -A ~/temp)" ]
}

@test "the comment replaces its own earlier one, and nobody else's" {
    publish
    mkdir ~/artifact
    cp "$SOURCE_DIR/tests/released/format-1/comparison.json" ~/artifact/gate.json
    echo '[{"number": 6, "head": {"sha": "other"}}, {"number": 7, "head": {"sha": "ours"}}]' >~/pulls
    echo '[{"id": 0, "body": "<!-- benchgrind: benchgrind --> A copy", "user": {"type": "User", "login": "a"}},
           {"id": 1, "body": "Coverage", "user": {"type": "Bot"}}]' >~/comments
    for name in benchgrind second benchgrind; do
        sed -i 's/| Benchmark/Stale/' ~/comments
        PATH=$SOURCE_DIR/tests/programs/ci:$PATH action '{"workflow_run": {"id": 99, "head_sha": "ours"}}' command=comment name=$name
    done
    holds ~/comments '(.[0].body | endswith("A copy")) and .[1].body == "Coverage"'
    holds ~/comments 'map(.body | contains("| Benchmark")) == [false, false, true, false]'
}

@test "the GitLab job that init writes gates a branch, records the default one, and starts no pipeline of its own" {
    publish
    benchgrind init --ci gitlab --ci-from "$RELEASES.git"
    yaml_to_json .gitlab/benchgrind.yml >~/job.json
    holds ~/job.json '.[1] | keys == ["benchgrind"] and (.benchgrind | has("rules") or has("only") | not)'
    commit Adopt
    git push -q origin main
    git config --global "url.file://$HOME/project.git.insteadOf" lab://oauth2:secret@server/project.git
    NOTES_TOKEN=secret CI_COMMIT_BRANCH=main run -0 pipeline
    git ls-remote --exit-code origin refs/notes/benchgrind

    rm -r "$RELEASE"
    git checkout -qb change
    steps 1050
    CI_COMMIT_BRANCH=change run -1 pipeline
    grep -q '<failure' ~/job/.benchgrind/reports/gate.xml
    [ -z "$(git -C ~/job status --porcelain)" ]
    CI_COMMIT_TAG=v1 run -0 pipeline
}

@test "init --ci replaces no file, and refuses what it cannot write" {
    echo 'test: {script: make}' >.gitlab-ci.yml
    run -0 benchgrind init --ci gitlab
    contains "$output" "local: .gitlab/benchgrind.yml"
    [ "$(git status --porcelain benchgrind.yaml; cat .gitlab-ci.yml)" = 'test: {script: make}' ]
    run -2 benchgrind init --ci gitlab
    contains "$output" "is there already"
    for options in '--ci jenkins' '--ci github --ci-from maker' '--ci-from https://host/a/b'; do
        # shellcheck disable=SC2086 # several words
        run -2 benchgrind init -s new.yaml $options
    done
    [ ! -e .github ] && [ ! -e new.yaml ]
}

@test "the workflow that init writes, the one in the docs and our own pass actionlint" {
    PATH=$PATH:$SOURCE_DIR/build/actionlint/bin
    need actionlint
    mkdir bench
    (cd bench && benchgrind init --ci github --ci-from https://host/maker/benchgrind/)
    ls bench/benchgrind.yaml
    grep -q "uses: maker/benchgrind@v[0-9]" .github/workflows/benchgrind.yml
    grep -q "options: '--suite bench/benchgrind.yaml'" .github/workflows/benchgrind.yml
    sed -n '/^name: benchgrind comment/,/^```/p' "$SOURCE_DIR/docs/how-to/ci.md" | sed '$d' >.github/workflows/comment.yml
    cp "$SOURCE_DIR"/.github/workflows/* .github/workflows
    actionlint
    # As a local action, it is checked too, and so are the inputs that the workflows give it.
    cp "$SOURCE_DIR/action.yml" .
    sed -i 's|uses: [A-Za-z_]*/benchgrind@.*|uses: ./|' .github/workflows/{benchgrind,comment}.yml
    actionlint
}
