#!/usr/bin/env bats
# The tutorial and the how-tos work as they are written.
load common
load frameworks
load guides

# The pages' GitHub is a folder here. HOME stays, for the compilers that live there.
setup() {
    need_tally
    need git
    cd "$BATS_TEST_TMPDIR" || return
    unset CI GITHUB_ACTIONS GITLAB_CI
    export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=$PWD/gitconfig GIT_ALLOW_PROTOCOL=file
    git config -f gitconfig user.name test
    git config -f gitconfig user.email test@example.org
    git config -f gitconfig "url.$PWD/.insteadOf" git@github.com:YOU/
    git init -q --bare -b main words.git
}

# project NAME: what the reader of that how-to has already.
project() {
    cp -r --no-preserve=mode "$SOURCE_DIR/tests/programs/guides/$1" project
    cd project || return
    git init -q -b main
    git add .
    git commit -qm First
}

use_system_python() {
    need /usr/bin/python3
    PATH=$BUILD_DIR/bin:/usr/bin:$PATH
}

@test "the tutorial fails a branch and then accepts it, and the guide to CI goes on from there" {
    follow tutorial.md
    git log -1 --format=%B origin/punctuation | grep ^Benchmark-Accept:
    git rm -qr .github
    git commit -qm "Start CI anew"
    follow how-to/ci.md
    git -C ../words.git notes --ref benchgrind list | grep "$(git rev-parse HEAD)"
}

@test "C and C++" {
    need cmake
    need_header benchmark/benchmark.h
    project c
    cp "$SOURCE_DIR/harness/include/benchgrind.h" .
    follow how-to/c.md
}

@test "Rust" {
    need cargo
    compgen -G '/usr/share/cargo/registry/criterion-0.3*' >/dev/null || skip "librust-criterion-dev is not installed"
    export CARGO_HOME=$PWD/cargo
    install -D "$SOURCE_DIR/tests/programs/frameworks/debian-crates.toml" cargo/config.toml
    project rust
    follow how-to/rust.md
}

@test "Go" {
    need go
    export GOCACHE=${GOCACHE:-$PWD/cache}
    project go
    follow how-to/go.md
}

@test "Python" {
    use_system_python
    python3 -c 'import pytest_benchmark' 2>/dev/null || skip "pytest-benchmark is not installed"
    project python
    follow how-to/python.md
}

@test "JavaScript" {
    local modules=$SOURCE_DIR/build/node/node_modules
    need node
    [ -d "$modules/vitest" ] || skip "Vitest is not installed in $modules"
    project javascript
    mkdir node_modules
    ln -s "$modules"/{.bin,*} node_modules
    follow how-to/javascript.md
}

@test "Java" {
    need javac
    project java
    tee old.json <"$SOURCE_DIR/tests/programs/import/frameworks/jmh.json" >new.json
    follow how-to/java.md
}

@test "a server" {
    use_system_python
    need curl
    mkdir site
    cd site
    follow how-to/servers.md
}

@test "every how-to has a test here" {
    for page in "$SOURCE_DIR"/docs/how-to/*; do
        grep -q "follow how-to/${page##*/}" "$BATS_TEST_FILENAME"
    done
}

@test "a page is found out if a command fails, prints something else, or edits what is not there" {
    mkdir docs
    echo 'int a;' >a.c
    # shellcheck disable=SC2016 # Markdown's quotes
    for page in 'console\n$ false' 'console\n$ echo row 1 varies\nrow 2 exact' 'console\n$ echo regressed\nregressed' \
        'diff\n-int b;\n```\n```console\n$ true'; do
        printf 'In `a.c`:\n```%b\n```\n' "$page" >docs/page.md
        SOURCE_DIR=$PWD run -1 bash -ec ". '$BATS_TEST_DIRNAME/guides.bash'; follow page.md"
    done
}
