#!/usr/bin/env bats
# "server:" measures a server while the command is its client.
# shellcheck disable=SC2016 # ${PORT} is benchgrind's
load common
load measuring

setup_file() {
    cd "$BATS_FILE_TMPDIR" && compile pin/serve
}

setup() {
    need_tally
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/serve" .
}

@test "only the server's work on the requests is counted, exactly" {
    suite <<'EOF'
benchmarks:
  - name: tcp
    server: ./serve server ${PORT} ${turns}
    command: ./serve client ${PORT} 10
    params: {turns: [10000, 20000]}
  - name: unix
    server: ./serve server socket 10000
    command: ./serve client socket 10 && test -n "$PORT"
    shell: true
EOF
    counts --sim none
    holds out.json '[.benchmarks[].stability] == ["exact", "exact", "exact"]'
    near $((2 * $(count_of Ir))) "$(count_of Ir 1)" 10000
    near "$(count_of Ir)" "$(count_of Ir 2)" 1000
}

@test "per divides what is shown, and the totals are kept" {
    echo 'benchmarks: [{name: a, server: ./serve server socket 100, command: ./serve client socket 10, per: 10}]' | suite
    counts --sim none
    holds out.json '.benchmarks[0].per == 10'
    run -0 benchgrind report out.json
    contains "${output//,/}" " $(jq '.benchmarks[0].counts.Ir / 10' out.json) "
    contains "$output" "for one in 10"
}

@test "natively each run has a server of its own, whose CPU time and memory the row has" {
    suite <<'EOF'
benchmarks:
  - name: tcp
    server: sh -c 'echo $$ >>servers; exec ./serve server ${PORT} 1000'
    command: ./serve client ${PORT} 10
EOF
    benchgrind run --measure time --runs 3 --format json >out.json
    holds out.json '.benchmarks[0].samples | keys == ["cpu_ns", "max_rss_bytes", "wall_ns"]'
    [ "$(sort -u servers | wc -l)" -ge 3 ]
    gone servers
}

@test "a server that ends before it listens is an error" {
    echo 'benchmarks: [{name: a, server: "false", command: "true"}]' | suite
    for measure in counts time; do
        run -3 benchgrind run --measure $measure
        contains "$output" "the server ended before it listened"
    done
}

@test "a server that setup starts may be a fixture, but not the checkout's own code" {
    for server in ./serve "$BATS_FILE_TMPDIR/serve"; do
        suite <<EOF
benchmarks:
  - name: a
    setup: rm -f socket; $server server socket 1 & until ./serve client socket 1; do sleep 0.05; done
    command: ./serve client socket 1
EOF
        run benchgrind run --measure counts --sim none
        results+=("$status")
        outputs+=("$output")
    done
    [ "${results[*]}" = "3 0" ]
    contains "${outputs[0]}" "./serve would go uncounted there; start it with 'server:'"
}
