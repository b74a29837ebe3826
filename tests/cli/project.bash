# A real repository with a bare remote, for the tests of --revs, gate and record. Load it after common.

# Leaves the test in "project", on main, with one commit that the remote has too.
setup() {
    need git
    unset CI GITHUB_ACTIONS GITLAB_CI
    export HOME=$BATS_TEST_TMPDIR GIT_CONFIG_NOSYSTEM=1 TMPDIR=$BATS_TEST_TMPDIR/tmp
    mkdir "$TMPDIR"
    printf '[user]\nname = test\nemail = test@example.org\n[init]\ndefaultBranch = main\n' >"$HOME/.gitconfig"
    new_project project
}

# new_project NAME [GIT_INIT_OPTION]
new_project() {
    git init -q --bare "${@:2}" "$HOME/$1.git"
    git init -q "${@:2}" "$HOME/$1"
    cd "$HOME/$1" || return
    cp "$SOURCE_DIR"/tests/programs/git/steps.[ch] .
    cat >benchgrind.yaml <<'END'
build: echo >>"$HOME/builds"; cc -O1 -g -o steps "$PWD/steps.c"
benchmarks:
  - {name: steps, command: ./steps}
END
    commit First
    git remote add origin "file://$HOME/$1.git"
    git push -q origin main
}

# commit SUBJECT [BODY]
commit() {
    git add -A
    git commit -q --allow-empty -m "$1" -m "${2-}"
}

# steps THOUSANDS [BODY]: commits a program of that length. The first has 1000.
steps() {
    echo "#define STEPS $1" >steps.h
    commit "Take $1 steps" "${2-}"
}

# gate STATUS [OPTION...]: the table is in $output, the comparison in ~/gate.json and the number of builds in $builds.
gate() {
    local expected=$1
    shift
    : >"$HOME/builds"
    rm -f "$HOME/gate.json"
    run "-$expected" benchgrind gate -o "$HOME/gate.json" "$@"
    # shellcheck disable=SC2034
    builds=$(wc -l <"$HOME/builds")
}

# remarks PART: the table wraps its lines, so this looks in the saved comparison.
remarks() {
    contains "$(jq -r '.remarks[]' "$HOME/gate.json")" "$1"
}

# base_is REVISION
base_is() {
    remarks "The base is $(git rev-parse --short=12 "$1"),"
}

state_of_files() {
    find . -printf '%p %s %T@\n' | sort
}
