load common
load project

# The choice of base is all that these tests are about, so their suite has nothing to build.
quick_suite() {
    printf 'benchmarks: [{name: nothing, command: "true"}]\n' >benchgrind.yaml
    commit Quick
}

# Leaves "change" checked out, two commits on from the tag "fork", with main two commits on too.
diverge() {
    quick_suite
    git tag fork
    commit 'Main 1'
    commit 'Main 2'
    git checkout -qb change fork
    commit 'Change 1'
    commit 'Change 2'
    git push -q origin main change
}

# github REF EVENT_JSON
github() {
    echo "$2" | jq '.repository.default_branch = "main"' >~/event.json
    export GITHUB_ACTIONS=true GITHUB_EVENT_PATH=~/event.json GITHUB_REF=$1 GITHUB_BASE_REF=
}

@test "the base is the merge base: on a branch, detached, after a merge and after a rebase" {
    diverge
    gate 0
    base_is fork
    git checkout -q --detach
    git merge -q --no-edit main~
    gate 0
    base_is main~
    git rebase -q main change
    gate 0
    base_is main
}

@test "a commit is never compared with itself" {
    run -3 benchgrind gate
    contains "$output" "first commit"
    diverge
    git checkout -q main
    touch untracked
    gate 0 --base HEAD
    base_is main~
    echo >>steps.c
    CI=true gate 0
    base_is main~
    gate 0
    base_is main
}

@test "on GitHub Actions, a pull request is held to its target and a push to the previous tip" {
    diverge
    git push -q origin main~:refs/heads/release
    git checkout -q --detach origin/release
    git merge -q --no-edit change
    github refs/pull/1/merge '{}'
    GITHUB_BASE_REF=release gate 0
    base_is origin/release
    github refs/heads/change "{\"before\": \"$(git rev-parse change~)\"}"
    git checkout -q change
    gate 0
    base_is fork

    git checkout -q main
    GITHUB_BASE_REF=main gate 3
    contains "$output" "lacks the change"
    github refs/heads/main "{\"before\": \"$(git rev-parse fork)\"}"
    gate 0
    base_is fork
    github refs/heads/main '{"before": "1234567890123456789012345678901234567890"}'
    gate 0
    base_is main~
}

@test "on GitLab CI, a merge request is held to its target and a push to the previous tip" {
    diverge
    export GITLAB_CI=true CI_DEFAULT_BRANCH=main
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME=unfetched CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse change~) gate 0
    base_is change~
    git checkout -q --detach main
    CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=$(git rev-parse fork) gate 0
    base_is fork
    CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=0000000000000000000000000000000000000000 gate 0
    base_is main~
}

@test "a depth-1 clone gets no guess, but a command that mends it" {
    diverge
    for branch in main change; do
        git clone -q --depth 1 -b $branch "file://$HOME/project.git" ~/$branch
        cd ~/$branch
        gate 3
        contains "$output" "git fetch --unshallow"
    done
    eval "$(cut -d '"' -f 2 <<<"$output")"
    gate 0
    base_is HEAD~2
}
