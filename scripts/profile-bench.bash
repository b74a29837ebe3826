# What bench-reader and bench-explain share. Moves to a temporary folder.
# shellcheck disable=SC2034 # used by those scripts
benchgrind=$(realpath "${BUILD_DIR:-$(dirname "$0")/../build}/bin/benchgrind")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# least_cost RUNS COMMAND...: prints the CPU seconds and peak KiB of the fastest run, or nothing if one fails.
least_cost() {
    local runs=$1 run TIMEFORMAT='%3U %3S'
    shift
    rm -f costs
    for ((run = 0; run < runs; run++)); do
        { time env time -f %M -o memory "$@" >output 2>errors; } 2>seconds || {
            echo "$1 failed: $(cat errors)" >&2
            return 1
        }
        paste seconds memory >>costs
    done
    awk '{ print $1 + $2, $3 }' costs | sort -g | head -n 1
}
