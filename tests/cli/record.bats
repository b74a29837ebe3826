load common
load project

entries() {
    git "$@" notes --ref benchgrind show main | grep -c '^benchgrind 1 '
}

@test "record keeps one entry for each fingerprint, and needs no git identity" {
    rm ~/.gitconfig
    git config user.useConfigOnly true
    benchgrind record
    benchgrind record
    [ "$(entries)" = 1 ]
    benchgrind record --sim none --push
    [ "$(entries -C ../project.git)" = 2 ]
}

@test "a dirty tree is refused" {
    echo >>steps.c
    run -2 benchgrind record
    contains "$output" dirty
    [ -z "$(git notes --ref benchgrind list)" ]
}

@test "a failed push fails the command, and the next one brings what was left behind" {
    printf '#!/bin/sh\necho read-only token >&2\nexit 1\n' >../project.git/hooks/pre-receive
    chmod +x ../project.git/hooks/pre-receive
    run -3 benchgrind record --push
    contains "$output" "read-only token"
    rm ../project.git/hooks/pre-receive
    commit Second
    benchgrind record --push
    [ "$(git -C ../project.git notes --ref benchgrind list | wc -l)" = 2 ]
}

@test "failures are not stored, and neither are the values of variables" {
    cat >>benchgrind.yaml <<'END'
  - {name: leaks, command: 'echo $TOKEN >&2; false', shell: true}
  - {name: looks, command: 'test ! -e $TOKEN', shell: true}
END
    commit Leak
    TOKEN=hunter2 CFLAGS=-Dhunter2 run -3 benchgrind record --env TOKEN --env OTHER=hunter2
    note=$(git log -p refs/notes/benchgrind)
    contains "$note" '"looks"'
    lacks "$note" leaks
    lacks "$note" hunter2
    lacks "$note" "$HOME"
}

@test "remarks, unknown keys and other files survive recording, and the merge before a push" {
    echo '  - {name: other, command: "true"}' >>benchgrind.yaml
    commit Two
    git push -q origin main
    benchgrind record
    git notes --ref benchgrind add -f -C "$(git notes --ref benchgrind show | sed 's/"status"/"later":[7],&/' |
        git hash-object -w --stdin)"
    git notes --ref benchgrind append -m "common remark"
    git push -q origin refs/notes/benchgrind
    git clone -q ../project.git ../clone
    (
        cd ../clone
        git fetch -q origin refs/notes/benchgrind:refs/notes/benchgrind
        git notes --ref benchgrind append -m "their remark"
        git checkout -q refs/notes/benchgrind
        echo "about these notes" >README
        commit Explain
        git push -q origin HEAD:refs/notes/benchgrind
    )
    git notes --ref benchgrind append -m "our remark"
    benchgrind record -b steps --push
    note=$(git -C ../project.git notes --ref benchgrind show main)
    [ "$(grep -c '"later":\[7\]' <<<"$note")" = 2 ]
    [ "$(grep remark <<<"$note")" = $'common remark\ntheir remark\nour remark' ]
    git -C ../project.git cat-file -e refs/notes/benchgrind:README
    run -0 benchgrind history
    contains "$output" other
    lacks "$output" damaged
}

@test "none of the user's hooks is run" {
    mkdir -p .git/hooks
    for hook in pre-push reference-transaction post-index-change post-checkout; do
        printf '#!/bin/sh\necho %s >>~/hooked\nexit 1\n' $hook >.git/hooks/$hook
        chmod +x .git/hooks/$hook
    done
    benchgrind record --push
    [ ! -e ~/hooked ]
    [ "$(entries -C ../project.git)" = 1 ]
}

@test "a TMPDIR in the work tree, however it is named, is neither copied nor measured" {
    # shellcheck disable=SC2016 # for the benchmark's shell
    printf '%s\n' 'build: rm "$(mktemp)"' \
        "benchmarks: [{name: a, shell: true, command: 'test -z \"\$(find . -name benchgrind.scratch.*)\"'}]" >benchgrind.yaml
    commit Look
    commit Again
    mkdir inside
    ln -s "$PWD/inside" ../link
    for place in "$PWD/inside" inside ../link; do
        TMPDIR=$place benchgrind run --measure time --runs 1
        TMPDIR=$place benchgrind compare --revs HEAD~ --measure time --runs 1 --threshold time=off
    done
    TMPDIR=../tmp benchgrind record --measure time --runs 1
    [ -z "$(ls -A inside)" ]
}

@test "a file-size limit is exit 3 and leaves no file, while a benchmark still dies of it" {
    printf 'benchmarks: [{name: a, command: "true"}]\n' >benchgrind.yaml
    commit Quick
    benchgrind run --measure time --runs 1 -o ~/saved.json
    mkdir ~/out
    for command in "report $HOME/saved.json -o $HOME/out/page.html" "record --measure time --runs 300"; do
        run -3 bash -c "ulimit -f 2; benchgrind $command"
        contains "$output" "File too large"
    done
    run -3 bash -c "ulimit -f 2; benchgrind run --measure time 'head -c 9000 /dev/zero'"
    contains "$output" SIGXFSZ
    [ -z "$(find ~/out "$TMPDIR" -mindepth 1; find .git -name 'tmp_*' -o -name '*.lock')" ]
}

@test "no report or message shows a secret that a build or a benchmark printed" {
    # shellcheck disable=SC2016 # for the benchmark's shell
    printf '%s\n' 'build: echo "$INHERITED"; [ -z "$BREAK" ]' \
        "benchmarks: [{name: a, env: [NAMED], shell: true, command: 'echo \$NAMED \$GIVEN >&2; false'}]" >benchgrind.yaml
    commit Leak
    commit Again
    export INHERITED=s3cr3t-inherited NAMED=$'s3cr3t-first\ns3cr3t-second'
    for BREAK in "" 1; do
        for command in gate "sweep --revs HEAD~..HEAD" "explain --revs HEAD~"; do
            # shellcheck disable=SC2086 # several words
            BREAK=$BREAK run -3 benchgrind $command --env GIVEN=s3cr3t-given -o ~/out.json
            contains "$output" "[masked "
            lacks "$output$(cat ~/out.json; git log -p --glob=refs/notes)" s3cr3t
        done
    done
}

@test "eight clones that record and push at once lose nothing" {
    for writer in 1 2 3 4 5 6 7 8; do
        git clone -q ../project.git "../clone$writer"
    done
    for writer in 1 2 3 4 5 6 7 8; do
        (cd "../clone$writer" && benchgrind record --push --sim none --env "WRITER=$writer") 3>&- &
        writers+=($!)
    done
    for writer in "${writers[@]}"; do
        wait "$writer"
    done
    [ "$(entries -C ../project.git)" = 8 ]
}

# A stand-in for git kills benchgrind as it makes its Nth call, for every N until a run gets through.
@test "after a kill at any call of git, the next run works and nothing is left behind" {
    printf 'benchmarks: [{name: nothing, command: "true"}]\n' >benchgrind.yaml
    commit Quick
    git push -q origin main
    mkdir ../killer
    cat >../killer/git <<END
#!/bin/sh
echo >>~/calls
[ "\$(wc -l <~/calls)" != "\$KILL_AT" ] || kill -KILL "\$PPID"
exec $(command -v git) "\$@"
END
    chmod +x ../killer/git
    for ((call = 1; call < 100; call++)); do
        : >~/calls
        KILL_AT=$call PATH=$HOME/killer:$PATH run benchgrind record --push --measure time --runs 1
        [ "$status" = 137 ] || break
    done
    [ "$status" = 0 ]
    [ "$call" -gt 15 ]
    [ "$(entries -C ../project.git)" = 1 ]
    git fsck --strict --no-dangling
    [ -z "$(git status --porcelain; ls -A "$TMPDIR"; find .git -name '*.lock')" ]
}

@test "the lock of a git that was killed outright does not stop the next run" {
    mkdir -p .git/refs/notes
    touch .git/refs/notes/benchgrind.lock
    benchgrind record
    [ "$(entries)" = 1 ]
}
