# shellcheck disable=SC2154
# Stand-ins for GitHub Actions and GitLab CI, which run the scripts of action.yml and of the include. Load after project.

yaml_to_json() {
    /usr/bin/python3 -c 'import json, sys, yaml; json.dump(list(yaml.safe_load_all(sys.stdin)), sys.stdout)' <"$1"
}

# publish: a release in $RELEASES, of an archive that runs the build under test.
publish() {
    /usr/bin/python3 -c 'import yaml' 2>/dev/null || skip "python3-yaml is not installed"
    need curl
    VERSION=$(benchgrind --version | cut -d ' ' -f 2) RELEASES=file://$HOME/server/maker/benchgrind
    RELEASE=${RELEASES#file://}/releases/download/v$VERSION
    local name
    name=benchgrind-$VERSION-linux-$(uname -m)
    mkdir -p "$RELEASE" "$HOME/$name"/{bin,libexec/benchgrind}
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$BUILD_DIR/bin/benchgrind" >"$HOME/$name/bin/benchgrind"
    chmod +x "$HOME/$name/bin/benchgrind"
    cp -R "$BUILD_DIR/libexec/benchgrind/ci" "$HOME/$name/libexec/benchgrind"
    tar -C "$HOME" -cJf "$RELEASE/$name.tar.xz" "$name"
    "$SOURCE_DIR/packaging/portable/finish-release" "$RELEASE"
}

# check_out REVISION: as the services do it, without history. Only what the job installs is on the PATH.
check_out() {
    local commit
    commit=$(git rev-parse "$1")
    git push -qf origin "$commit:refs/pull/1/head"
    rm -rf "$HOME/job"
    git init -q "$HOME/job"
    cd "$HOME/job" || return
    git remote add origin "file://$HOME/project.git"
    git fetch -q --depth 1 origin "$commit"
    git checkout -q "$commit"
    PATH=${PATH//"$BUILD_DIR/bin:"/}
}

# action EVENT_JSON [INPUT=VALUE...]: runs the shell steps of action.yml on HEAD.
action() (
    set -e
    export GITHUB_ACTIONS=true GITHUB_SERVER_URL=file://$HOME/server GITHUB_REPOSITORY=user/project RUNNER_TEMP=$HOME/temp
    export GITHUB_ACTION_PATH=$HOME/_actions/maker/benchgrind/v0 GITHUB_EVENT_PATH=$HOME/event.json
    export GITHUB_OUTPUT=$HOME/outputs GITHUB_PATH=$HOME/path GITHUB_STEP_SUMMARY=$HOME/summary
    mkdir -p "$RUNNER_TEMP" "$GITHUB_ACTION_PATH/packaging"
    cp "$SOURCE_DIR/configure.ac" "$GITHUB_ACTION_PATH"
    cp -R "$SOURCE_DIR/packaging/ci" "$GITHUB_ACTION_PATH/packaging"
    chmod -R u+w "$GITHUB_ACTION_PATH"
    jq '.repository.default_branch = "main"' <<<"$1" >"$GITHUB_EVENT_PATH"
    : >"$GITHUB_PATH"
    # shellcheck disable=SC2016 # for jq and the job's shell
    script=$(yaml_to_json "$SOURCE_DIR/action.yml" | jq -r '.[0] |
        ((.inputs | map_values(.default)) + ($ARGS.positional | map(capture("(?<key>[^=]*)=(?<value>.*)")) | from_entries)) as $inputs |
        .runs.steps[] | select(.run) |
        "if [[ \(.if // "always" | gsub("inputs\\.(?<name>[a-z-]+)"; $inputs[.name] | @sh)) ]]; then",
        "PATH=$(cat $GITHUB_PATH):$PATH env \([.env | to_entries[] |
            "\(.key)=\($inputs[.value | capture("inputs\\.(?<name>[a-z-]+)").name])"] | @sh) bash -ec \(.run | @sh); fi"' \
        --args "${@:2}")
    check_out HEAD
    bash -ec "${script:?}"
)

pull_request() {
    GITHUB_BASE_REF=main GITHUB_REF=refs/pull/1/merge action '{}' "$@"
}

push_to_main() {
    git push -q origin main
    GITHUB_REF=refs/heads/main action "{\"before\": \"$(git rev-parse HEAD~)\"}" "$@"
}

# pipeline: runs the job that .gitlab-ci.yml includes, on HEAD. Its cache is kept in ~/cache.
pipeline() (
    set -e
    export GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_PROJECT_DIR=$HOME/job CI_PROJECT_URL=lab://server/project
    local include script status=0
    include=$(yaml_to_json .gitlab-ci.yml | jq '.[0].include[0]')
    # shellcheck disable=SC2016 # for jq
    script=$(yaml_to_json "$(jq -r .local <<<"$include")" | jq -r --argjson entry "$include" '
        ((.[0].spec.inputs | map_values(.default)) + $entry.inputs) as $inputs | .[1].benchgrind |
        (.variables | to_entries[] | "export \(.key)=\($inputs[.value | capture("inputs\\.(?<name>[a-z-]+)").name] | @sh)"), .script[]')
    check_out HEAD
    mkdir -p .benchgrind
    [ ! -d ~/cache ] || mv ~/cache .benchgrind/release
    bash -ec "${script:?}" || status=$?
    mv .benchgrind/release ~/cache
    exit $status
)
