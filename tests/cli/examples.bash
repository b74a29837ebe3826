# Runs the examples of the docs in a project that has what they mention. Load it after project.

# examples PAGE: prints its commands, whether they are indented, fenced or after a prompt.
examples() {
    sed -nE 's/^( {4}|\$ )?((benchgrind ([a-z]+( [-a-zA-Z'\''].*| +#.*)?))|(VALGRIND_LIB=\S+ )?valgrind -.*)$/\2/p' \
        "$SOURCE_DIR/$1"
}

make_example_project() {
    seq 3000 >data.txt
    printf 'static int EQ(int a, int b) { return a == b; }\nint main(int count) { return EQ(count, 0); }\n' >program.c
    cat >benchgrind.yaml <<'END'
build: cc -w -g program.c -o program
benchmarks: [{name: compress-1, command: ./program}, {name: parse-1, command: ./program},
  {name: parse, command: ./program}]
END
    echo program >.gitignore
    commit "Add the program"
    git tag v1.0
    git clone -q . ../old
    echo 'static void __attribute__((constructor)) spin(void) { for (int i = 0; i < 9999; i++); }' >>program.c
    commit "Slow it down"
    git push -q origin main

    cc -w -g program.c -o program
    cp program old
    cp program new
    printf 'old\nnew\n*.json\n*.out*\n*.html\n*.xml\n*.md\n*.svg\n' >>.git/info/exclude
    benchgrind run --runs 3 -o old.json -o new.json >/dev/null
    printf 'events: Ir\nfn=EQ\n1 2\ntotals: 2\n' | tee callgrind.out.1234 >callgrind.out.5678
}

# run_examples: each command on stdin must come to a verdict.
run_examples() {
    local command count=0
    while read -r command; do
        command=${command//\/usr\/local\/libexec/$BUILD_DIR/libexec}
        run bash -c "$command" </dev/null
        # shellcheck disable=SC2154 # run sets it
        [ "$status" -le 1 ] || {
            echo "exit status $status from: $command" >&2
            return 1
        }
        count=$((count + 1))
    done
    [ $count -gt 0 ]
}
