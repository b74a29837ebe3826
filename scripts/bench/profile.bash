# What bench/reader, bench/explain and bench/scale share. Moves to a temporary folder.
# shellcheck disable=SC2034 # used by those scripts
benchgrind=$(realpath "${BUILD_DIR:-$(dirname "$0")/../../build}/bin/benchgrind")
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

# generate_callgrind BYTES: what Callgrind writes with --dump-instr=yes and both simulations, for about that many bytes.
generate_callgrind() {
    awk -v bytes="$1" -v functions=10000 '
        function put(line) { print line; written += length(line) + 1 }
        function alias(table, number, name) { return "(" number ")" (defined[table, number]++ ? "" : " " name) }
        function place(file_key, name_key, number) {
            put(file_key "=" alias("file", int(number / 20), "src/unit" int(number / 20) ".c"))
            put(name_key "=" alias("name", number, "module::function" number "(int, char const*)"))
        }
        BEGIN {
            srand(1)
            print "# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\ncmd: ./generated\npart: 1"
            print "positions: instr line\nevents: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim\n\nob=(1) generated"
            for (number = 0; number < functions; number++) {
                place("fl", "fn", number)
                position = sprintf("0x%x 100", 4096 * (number + 1))
                do {
                    columns = rand() < 0.8 ? 1 + int(rand() * 3) : 13
                    line = position
                    for (column = 1; column <= columns; column++) {
                        cost = column <= 3 ? int(rand() * 5000) : int(rand() * 3)
                        line = line " " cost
                        totals[column] += cost
                    }
                    put(line)
                    position = "+" (1 + int(rand() * 7)) (rand() < 0.3 ? " +1" : " *")
                } while (written < bytes * (number + 1) / functions - 250)
                for (callee = 2 * number + 1; callee <= 2 * number + 2 && callee < functions; callee++) {
                    place("cfi", "cfn", callee)
                    put("calls=3 0x1000 100\n* * 900 80 70")
                }
            }
            printf "totals:"
            for (column = 1; column <= 13; column++) printf " %.0f", totals[column]
            print ""
        }'
}
