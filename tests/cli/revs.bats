load common
load project

@test "two revisions are built at one path, so a change to a comment counts exactly the same" {
    echo '/* A comment. */' >>steps.c
    commit Comment
    for isolation in --jobs=2 --no-namespaces; do
        benchgrind compare --revs HEAD~ HEAD --measure counts "$isolation" -o ../c.json
        holds ../c.json '.benchmarks[0].metrics | .Ir.old > 1e6 and all(.old == .new)'
    done
}

@test "without NEW the work tree is measured, and nothing of the user's is touched" {
    echo '#define STEPS 1100' >untracked.h
    echo '#include "untracked.h"' >steps.h
    git add steps.h
    before=$(state_of_files)
    run -1 benchgrind compare --revs HEAD --measure counts -o ../c.json
    holds ../c.json '.benchmarks[0].metrics.Ir.change | . > 0.09 and . < 0.11'
    [ "$(state_of_files)" = "$before" ]
    [ -z "$(ls -A "$TMPDIR")" ]
}

@test "each revision builds by its own suite, and one from before the suite by the new one" {
    git mv steps.c renamed.c
    sed -i s/steps.c/renamed.c/ benchgrind.yaml
    commit Rename
    benchgrind compare --revs HEAD~ HEAD --measure counts
    mkdir bench
    printf '\xef\xbb\xbfbuild: cc -o s ../renamed.c\r\nbenchmarks: [{name: s, command: ./s}]\r\n' >bench/benchgrind.yaml
    steps 1100
    cd bench
    run -1 benchgrind compare --revs HEAD~ HEAD --measure counts
}

@test "a PATH into the work tree leads each side to its own program" {
    mkdir bin
    cp /bin/true bin/steps
    echo bin >.gitignore
    printf 'build: mkdir bin; cc -o bin/steps steps.c\nbenchmarks: [{name: s, command: steps}]\n' >benchgrind.yaml
    commit Install
    steps 1100
    PATH=$PWD/bin:$PATH run -1 benchgrind compare --revs HEAD~ --measure counts
}

@test "a module that every side loads from the work tree, as after an editable install, is an error" {
    need python3
    mkdir src "$HOME/site"
    echo 'sum(range(1000))' >src/module.py
    echo "$PWD/src" >"$HOME/site/editable.pth"
    echo "import site; site.addsitedir('$HOME/site'); import module, json" >main.py
    echo __pycache__ >.gitignore
    echo 'benchmarks: [{name: m, command: /usr/bin/python3 -S main.py}]' >benchgrind.yaml
    commit Module
    benchgrind compare --revs HEAD --measure counts --sim none
    echo 'sum(range(900000))' >src/module.py
    /usr/bin/python3 main.py
    for isolation in --jobs=2 --no-namespaces; do
        run -3 benchgrind compare --revs HEAD --measure counts --sim none "$isolation"
        contains "$output" "src/module.py, of which this side has its own version"
    done
    run -1 benchgrind compare --revs HEAD --measure counts --sim none --env PYTHONPATH=src
}

@test "a benchmark may run git in a clone that borrows its objects" {
    echo 'benchmarks: [{name: log, command: git cat-file -t HEAD:steps.c}]' >benchgrind.yaml
    commit Log
    git clone -q --shared . ../borrower
    cd ../borrower
    benchgrind compare --revs HEAD --measure counts --sim none
}

@test "a bad revision, a range and a folder without git are refused" {
    run -2 benchgrind compare --revs mian
    contains "$output" "'mian' names no commit"
    run -2 benchgrind compare --revs main..HEAD
    contains "$output" "separate words"
    cd "$TMPDIR"
    GIT_CEILING_DIRECTORIES=$HOME run -2 benchgrind compare --revs HEAD
    contains "$output" "needs a git work tree"
}

@test "results carry their commit and whether the tree was dirty" {
    echo >>steps.c
    benchgrind run --measure time --runs 1 -o ../r.json
    holds ../r.json ".commit == \"$(git rev-parse HEAD)\" and .dirty"
}
