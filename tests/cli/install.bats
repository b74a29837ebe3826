#!/usr/bin/env bats
load common

setup_file() {
    export PREFIX=$BATS_FILE_TMPDIR/root
    make -s -C "$BUILD_DIR" install prefix=/ DESTDIR="$PREFIX" >/dev/null
}

@test "an installation works wherever it is, with the engine that was built" {
    run -1 env PATH=/usr/bin:/bin:"$(dirname "$(command -v valgrind)")" "$PREFIX/bin/benchgrind" \
        compare --measure counts --commands 'seq 1' 'seq 99999' -o out.json
    benchgrind run --measure counts -o built.json true
    holds out.json ".new.fingerprint.engine == $(jq .fingerprint.engine built.json)"
}

@test "a Valgrind inside the installation is used before the system's, and where it lies moves no count" {
    need_tally
    valgrind=$(realpath "$(command -v valgrind)")
    [ ! -x "$valgrind.bin" ] || valgrind=$valgrind.bin
    for place in 'a folder: one' b; do
        cp -R "$PREFIX" "$place"
        own=$place/libexec/benchgrind/valgrind
        mkdir "$own"
        cp "$valgrind" "$own/valgrind"
        cp -L "$own"/../vgpreload_core-* "$own"
    done
    mkdir upgraded
    printf '#!/bin/sh\necho valgrind-9.0\n' >upgraded/valgrind
    chmod +x upgraded/valgrind
    for place in 'a folder: one' b; do
        PATH=$PWD/upgraded:$PATH "$place/bin/benchgrind" run --measure counts --no-namespaces --no-cache -o "$place.json" true
    done
    holds b.json ".benchmarks[0].counts == $(jq '.benchmarks[0].counts' a*.json)"
    holds b.json ".fingerprint.libc | startswith(\"$(getconf GNU_LIBC_VERSION) \")"
}

@test "the manual pages have every option and every key" {
    need cmark-gfm
    page=$(tr -d "\\\\" <"$PREFIX/share/man/man1/benchgrind.1")
    for option in $(benchgrind sweep --help | grep -oE -- '--[a-z-]+'); do contains "$page" "$option"; done

    page=$(cat "$PREFIX/share/man/man5/benchgrind.yaml.5")
    for suite in 'no-such-key-at-all: 1' 'benchmarks: [{no-such-key-at-all: 1}]'; do
        echo "$suite" >benchgrind.yaml
        run -2 benchgrind run
        contains "$output" "the choices are: "
        choices=${output#*the choices are: }
        for key in ${choices//,/}; do contains "$page" "\\f[C]$key\\f[]"; done
    done
}

@test "bash completes commands, options and their values" {
    # shellcheck source=packaging/benchgrind.bash disable=SC1091
    . "$PREFIX/share/bash-completion/completions/benchgrind"
    for case in 'comp:compare' 'run --veri:--verify' 'gate --measure co:counts'; do
        read -ra COMP_WORDS <<<"benchgrind ${case%:*}"
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _benchgrind benchgrind
        [ "${COMPREPLY[*]}" = "${case#*:}" ]
    done
}

@test "zsh completes commands, options and their values" {
    need zsh
    need tmux
    terminal() { tmux -S "$BATS_TEST_TMPDIR/tmux" "$@"; }
    terminal new-session -d 'zsh -f' 3>&-
    terminal send-keys "fpath+=($PREFIX/share/zsh/site-functions); autoload compinit; compinit -uD" Enter
    terminal send-keys 'benchgrind comp' Tab '--meas' Tab 'co' Tab
    for _ in {1..300}; do
        screen=$(terminal capture-pane -p)
        [[ $screen != *"--measure counts"* ]] || break
        sleep 0.1
    done
    terminal kill-server
    contains "$screen" "benchgrind compare --measure counts"
}
