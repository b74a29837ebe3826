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
END
    commit Leak
    TOKEN=hunter2 CFLAGS=-Dhunter2 run -3 benchgrind record --env TOKEN --env OTHER=hunter2
    note=$(git notes --ref benchgrind show)
    contains "$note" '"steps"'
    lacks "$note" leaks
    lacks "$note" hunter2
    lacks "$note" "$HOME"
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
