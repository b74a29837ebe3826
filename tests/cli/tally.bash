# Runs tally and Cachegrind so that a program cannot tell them apart. Shared with scripts/check/tally.

TOOLS=$BUILD_DIR/libexec/benchgrind
USUAL_OPTIONS=('--I1=32768,8,64' '--D1=32768,8,64' '--LL=8388608,16,64' --cache-sim=yes --branch-sim=yes)

# Sets VALGRIND to the launcher and VALGRIND_TOOLS to the folder of the Valgrind that tally was built with.
find_valgrind() {
    local preload=("$TOOLS"/vgpreload_core-*.so)
    [ -e "${preload[0]}" ] || return
    VALGRIND_TOOLS=$(dirname "$(readlink -f "${preload[0]}")")
    VALGRIND=$(command -v valgrind.bin || command -v valgrind)
}

# simulate TOOL OUT_FILE [OPTION...] COMMAND...
# Unless LD_PRELOAD is there already Valgrind adds it last, and the loader then reads past it into random bytes.
simulate() {
    env -i LD_PRELOAD= ${BIND_NOW:+LD_BIND_NOW=1} PATH="$PATH" PYTHONHASHSEED=0 PERL_HASH_SEED=0 VALGRIND_LIB="$VALGRIND_TOOLS" "$VALGRIND" --tool="$1" \
        --command-line-only=yes --vgdb=no -q --sim-hints=fallback-llsc \
        "${USUAL_OPTIONS[@]}" "${OUT_OPTION:---cachegrind-out-file}=$2" "${@:3}"
}

tally() {
    simulate "$(realpath --relative-to="$VALGRIND_TOOLS" "$TOOLS")/tally" "$@"
}

cachegrind() {
    simulate cachegrind "$1" --vex-guest-chase=no --log-file="$1.log" "${@:2}"
}

# counts_by totals|functions|lines FILE: the file's counts in a form that can be compared.
counts_by() {
    awk -v detail="$1" '
        /^fl=/ { file = $0 }
        /^fn=/ { name = $0 }
        /^(events|summary):/ { $1 = $1; print }
        /^[0-9]/ {
            place = detail == "totals" ? "all" : file " " name (detail == "lines" ? " " $1 : "")
            for (i = 2; i <= NF; i++)
                if ($i) sums[place " column " i] += $i
        }
        END { for (key in sums) printf "%s %.0f\n", key, sums[key] }' "$2" | LC_ALL=C sort
}

# same_counts DETAIL FILE FILE
same_counts() {
    grep -q '^summary: [1-9]' "$2" && diff <(counts_by "$1" "$2") <(counts_by "$1" "$3")
}

# agree_on_generated GENERATOR SEED: every way of running tally gives Cachegrind's counts for one random program.
agree_on_generated() {
    local kind=program options way
    grep -qw avx2 /proc/cpuinfo || kind=program-without-avx2
    "$1" "$kind" "$2" >generated.s && cc -g -nostdlib -static -o generated generated.s || return
    mapfile -t options < <("$1" options "$2")
    cachegrind theirs "${options[@]}" ./generated >/dev/null || return
    for way in totals lines 'functions --vectors=no' 'lines --splice=no'; do
        # shellcheck disable=SC2086 # a way is a detail and perhaps an option
        if ! tally ours --check-ir=yes --log-file=ours.log "${options[@]}" --detail=$way ./generated >/dev/null ||
            ! same_counts "${way% *}" theirs ours; then
            echo "seed $2 differs with --detail=$way ${options[*]}" >&2
            return 1
        fi
    done
}
