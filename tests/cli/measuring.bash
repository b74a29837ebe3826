# Helpers for tests that measure.

# suite: writes stdin to benchgrind.yaml.
suite() {
    cat >benchgrind.yaml
}

# counts ARGUMENT...: counts into out.json, which must succeed.
counts() {
    benchgrind run --measure counts --format json "$@" >out.json
}

# count_of METRIC [ROW]: from out.json.
count_of() {
    jq -e ".benchmarks[${2:-0}].counts.$1" out.json
}

# near A B TOLERANCE
near() {
    [ $(($1 > $2 ? $1 - $2 : $2 - $1)) -le "$3" ] || {
        echo "$1 is not within $3 of $2" >&2
        return 1
    }
}

# gone PID_FILE: none of the listed processes runs.
gone() {
    local pid
    while read -r pid; do
        [ ! -e "/proc/$pid" ] || [[ $(ps -o stat= "$pid") == Z* ]] || {
            echo "process $pid is still running" >&2
            return 1
        }
    done <"$1"
}

# wait_for COMMAND...: until it succeeds.
wait_for() {
    for _ in $(seq 1200); do
        "$@" 2>/dev/null && return
        sleep 0.05
    done
    "$@"
}
