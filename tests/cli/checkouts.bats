# What both sides see of the ignored files, and builds that could mix the sides up.
load common
load project
load sweep

# compare STATUS [OPTION...]
compare() {
    run "-$1" benchgrind compare --revs HEAD --measure counts --sim none "${@:2}"
}

@test "both sides get node_modules and shared paths, with their dates, and no other ignored file" {
    mkdir -p web/node_modules/dependency dist corpus
    touch web/index.js dist/stale
    echo text | tee corpus/input >web/node_modules/dependency/index.js
    touch -d @1000000000 web/node_modules/dependency/index.js
    printf 'node_modules\ndist\ncorpus\n' >.gitignore
    cat >benchgrind.yaml <<'END'
build: |
  test ! -e dist
  test "$(stat -c %Y web/node_modules/dependency/index.js)" = 1000000000
  echo more >>web/node_modules/dependency/index.js
benchmarks: [{name: c, command: cat corpus/input, setup: echo more >>corpus/input}]
END
    commit Dependencies
    compare 3
    echo 'shared: [corpus]' >>benchgrind.yaml
    before=$(state_of_files)
    compare 0
    [ "$(state_of_files)" = "$before" ]
    sed -i 's|\[corpus|[/corpus|' benchgrind.yaml
    compare 2
    contains "$output" "benchgrind.yaml:6: 'shared' takes"
}

@test "an activated environment with an editable install runs each side's own code" {
    need /usr/bin/python3
    /usr/bin/python3 -m venv --without-pip .venv
    echo '*' >.venv/.gitignore
    mkdir src
    echo 'sum(range(1000))' >src/module.py
    packages=(.venv/lib/python3*/site-packages)
    echo "$PWD/src" >"${packages[0]}/__editable__.module.pth"
    printf '#!%s/.venv/bin/python\nimport module\n' "$PWD" >.venv/bin/tool
    chmod +x .venv/bin/tool
    echo 'benchmarks: [{name: t, command: tool}]' >benchgrind.yaml
    commit Module
    echo 'raise SystemExit("the edited module")' >src/module.py
    PATH=$PWD/.venv/bin:$PATH
    for isolation in --jobs=2 --no-namespaces; do
        compare 3 $isolation -o ../c.json
        holds ../c.json '.old.benchmarks[0].status == "ok"'
        contains "$output" "the edited module"
    done
}

@test "links among packages lead to each side's own, and packages for another lock file are refused" {
    need_tally
    mkdir -p packages/own node_modules/other
    echo : | tee packages/own/index >node_modules/other/index
    ln -s ../packages/own node_modules/relative
    ln -s "$PWD/packages/own" node_modules/absolute
    echo node_modules >.gitignore
    echo 1 >package-lock.json
    cat >benchgrind.yaml <<'END'
benchmarks: [{name: "${p}", command: "sh node_modules/${p}/index", params: {p: [relative, absolute, other]}}]
END
    commit Workspace
    printf ':\n%.0s' {1..500} >packages/own/index
    echo 2 >package-lock.json
    compare 1 -b relative
    compare 1 -b absolute
    compare 3 -b other
    contains "$output" "the sides differ in package-lock.json"
    contains "$output" "npm ci"
    git checkout -qb change
    commit Upgrade
    run -3 benchgrind gate --base main --sim none -b other
    echo 'build: cp package-lock.json node_modules/installed' >>benchgrind.yaml
    commit Install
    echo 3 >package-lock.json
    compare 0 -b other
}

@test "both sides get the content of Git LFS files that are not smudged" {
    need git-lfs
    git lfs install --local --skip-smudge
    git lfs track '*.dat'
    seq 5000 >input.dat
    echo 'benchmarks: [{name: last, command: grep -x 5000 input.dat}]' >benchgrind.yaml
    commit Input
    rm input.dat
    git checkout -q input.dat
    run -1 grep -x 5000 input.dat
    compare 0
}

@test "a build that names the work tree gets the side's own, or is refused" {
    echo '#include <steps.h>' >main.c
    grep -v steps.h steps.c >>main.c
    echo "cc -O1 -o steps $PWD/steps.c" >build.sh
    commit Script
    for isolation in --jobs=2 --no-namespaces; do
        # shellcheck disable=SC2016 # the build's variable
        for case in "1 cc -O1 -o steps $PWD/steps.c" '1 cc -O1 $FLAGS -o steps main.c' '3 sh build.sh'; do
            printf 'build: %s\nbenchmarks: [{name: s, command: ./steps}]\n' "${case#* }" >benchgrind.yaml
            steps 1000
            echo '#define STEPS 2000' >steps.h
            FLAGS="-g -I$PWD" compare "${case%% *}" $isolation
        done
        contains "$output" "steps.h, which is not this side's own"
    done
    echo "echo text >$PWD/written" >build.sh
    compare 3
    [ ! -e written ]
}

@test "each side has its own folder for Cargo, whether a variable or a setting names one" {
    export CARGO_HOME=$HOME/cargo
    mkdir "$CARGO_HOME"
    cat >benchgrind.yaml <<'END'
build: echo "${CARGO_TARGET_DIR#$PWD} ${CARGO_BUILD_BUILD_DIR#$PWD}" >"$HOME/folders"
benchmarks: [{name: t, command: "true"}]
END
    commit Cargo
    CARGO_TARGET_DIR=$HOME/target compare 0
    [ "$(cat ../folders)" = "/target " ]
    printf '[build]\ntarget-dir = "all"\nbuild-dir = "{cargo-cache-home}/build"\n' >"$CARGO_HOME/config.toml"
    run -0 benchgrind record --measure counts --sim none
    [ "$(cat ../folders)" = "/target /target" ]
    mkdir .cargo
    echo 'build.target-dir = "out"' >.cargo/config.toml
    commit Own
    run -0 benchgrind record --measure counts --sim none
    [ "$(cat ../folders)" = " /target" ]
}

@test "objects in a folder that both builds use are refused" {
    need make
    mkdir ../objects
    # shellcheck disable=SC2016 # make's variables
    printf '%s\n' 'steps: $(HOME)/objects/steps.o' $'\tcc -o $@ $<' '$(HOME)/objects/steps.o: steps.c steps.h' \
        $'\tcc -c -o $@ $<' >Makefile
    printf 'build: make\nbenchmarks: [{name: s, command: ./steps}]\n' >benchgrind.yaml
    commit Make
    echo '#define STEPS 2000' >steps.h
    compare 3
    contains "$output" "a build folder that the sides would share"
}

@test "a build whose daemon cannot see the fixed path is told of --no-namespaces" {
    need_namespaces
    cat >benchgrind.yaml <<'END'
build: 'echo "$PWD/steps.c: No such file or directory"; false'
benchmarks: [{name: t, command: "true"}]
END
    commit Daemon
    compare 3
    contains "$output" --no-namespaces
}

@test "the children of a build end when benchgrind is killed" {
    cat >benchgrind.yaml <<'END'
build: sh -c 'echo $$ >"$HOME/child"; exec sleep 60' & wait
benchmarks: [{name: t, command: "true"}]
END
    commit Sleep
    benchgrind compare --revs HEAD --measure counts 3>&- &
    wait_until test -s ../child
    wait_until grep -q sleep "/proc/$(cat ../child)/comm"
    kill -KILL $!
    timeout 30 tail -s 0.05 --pid "$(cat ../child)" -f /dev/null
}
