# Reads tally's files of stacks, apart from the harness's own reader. Shared with scripts/check/stacks.

# code_names FILE: for each position in code, its number, its function and its line. Objects outside the current folder
# are not named.
code_names() {
    local object path
    grep '^object ' "$1" | while read -r _ object path; do
        if [[ $path != "$PWD"/* ]]; then
            awk -v object="$object" -v name="[${path##*/}]" '$1 == "code" && $3 == object { print $2 "\t" name }' "$1"
            continue
        fi
        paste <(awk -v object="$object" '$1 == "code" && $3 == object { print $2 }' "$1") \
            <(awk -v object="$object" '$1 == "code" && $3 == object { print $4 }' "$1" | addr2line -fCs -e "$path" | paste - -)
    done
}

# folded FILE COLUMN [lines]: "SCOPES;CALLER;CALLEE COST" for each stack that has a cost.
folded() {
    awk -v column="$2" -v lines="${3:-}" '
        function placed(name, line) { return lines && line ? name ":" line : name }
        NR == FNR {
            split($0, fields, "\t")
            sub(/\(.*/, "", fields[2])
            sub(/.*:/, "", fields[3])
            names[fields[1]] = placed(fields[2], fields[3] + 0)
            next
        }
        $1 == "events" { for (i = 2; i <= NF; i++) if ($i == column) at = i + 2 }
        $1 == "code" && !$3 { names[$2] = "[generated]" }
        $1 == "source" { names[$2] = ($6 ? names[$6] ";" : "") placed($5, $3) }
        $1 == "label" { names[$2] = $3; gsub(/%20/, " ", names[$2]) }
        $1 == "root" { stacks[$2] = $3; for (i = 4; i <= NF; i++) stacks[$2] = $i < stacks[$2] ? $i "," stacks[$2] : stacks[$2] "," $i }
        $1 == "frame" { stacks[$2] = stacks[$3] ";" names[$4] }
        $1 == "cost" && $at { sums[stacks[$2] ";" names[$3]] += $at }
        $1 == "unit" && $at { part = ++parts[$2]; unit_names[$2, part] = names[$3]; amounts[$2, part] = $at }
        $1 == "runs" {
            for (i = 3; i < NF; i += 2)
                for (part = 1; part <= parts[$i]; part++)
                    sums[stacks[$2] ";" unit_names[$i, part]] += amounts[$i, part] * $(i + 1)
        }
        END { for (stack in sums) if (sums[stack]) printf "%s %.0f\n", stack, sums[stack] }
    ' <(echo && code_names "$1") "$1" | LC_ALL=C sort
}

# cost_of PATTERN: the sum of the folded stacks on standard input that match.
cost_of() {
    PATTERN=$1 awk '{ cost = $NF; sub(/ [^ ]*$/, "") } $0 ~ ENVIRON["PATTERN"] { sum += cost } END { printf "%.0f\n", sum }'
}

# totals_of FILE: "NAME=TOTAL" for each count that both kinds of file have.
totals_of() {
    awk '
        /^events/ { split($0, names, " ") }
        /^summary/ { for (i = 2; i in names; i++) totals[names[i]] = $i + 0 }
        /^desc: (costs: image|allocations: seen|run:)/ { for (i = 4; i <= NF; i++) if (split($i, pair, "=") == 2) totals[pair[1]] = pair[2] }
        END {
            if ("est_sixteenths" in totals) totals["est_cycles"] = int(totals["est_sixteenths"] / 16)
            for (name in totals)
                if (totals[name] && name ~ /^([IDB][1Lrwcim]*|est_cycles|syscalls|allocs|alloc_bytes)$/) printf "%s=%.0f\n", name, totals[name]
        }' "$1" | LC_ALL=C sort
}

# adds_up COUNTS STACKS
adds_up() {
    local hidden='^$'
    ! grep -q '^desc: allocations: hidden' "$1" || hidden=^alloc
    grep -q '^summary [1-9]' "$2" && diff <(totals_of "$1") <(totals_of "$2" | grep -v "$hidden")
}

# inclusive_costs FILE: for each function in a file of Callgrind's format, its name, its inclusive counts, and whether it
# is recursive. Functions of one name are added up.
inclusive_costs() {
    awk -v wanted="$INCLUSIVE_EVENTS" '
        function name_in(text,   alias) {
            sub(/^[a-z]*=/, "", text)
            alias = substr(text, 1, index(text, ")"))
            if (length(text) > length(alias)) aliases[alias] = substr(text, length(alias) + 2)
            text = aliases[alias]
            if (sub(/\047[0-9]+$/, "", text)) recursive[text] = 1
            return text ~ /^0x/ ? "???" : text
        }
        /^events:/ { for (i = 2; i <= NF; i++) columns[$i] = i; count = split(wanted, events, " ") }
        /^fn=/ { name = name_in($0); names[name] = 1 }
        /^cfn=/ { name_in($0) }
        /^[0-9+*-]/ { for (i = 1; i <= count; i++) sums[name, i] += $columns[events[i]] }
        END {
            for (name in names) {
                printf "%s\t", name
                for (i = 1; i <= count; i++) printf "%.0f ", sums[name, i]
                printf "\t%d\n", name in recursive
            }
        }' "$1" | LC_ALL=C sort -t $'\t' -k 1,1
}

INCLUSIVE_EVENTS='Ir Bc Bi'

# agree_with_callgrind FOLDER COMMAND...: needs tally.bash. Prints how many functions agree, and those that do not.
# Some are left out, since Callgrind's model differs: it counts a recursive call again at each level, stops one block
# short of the end, and does not see assembly run on into another function, or jump into the middle of one.
agree_with_callgrind() {
    # shellcheck disable=SC2034 # for simulate(): Callgrind leaves the binding of a function out of its callers
    local folder=$1 BIND_NOW=1
    shift
    OUT_OPTION=--callgrind-out-file simulate callgrind "$folder/theirs" --log-file="$folder/log" "$@" >/dev/null &&
        tally "$folder/counts" --log-file="$folder/log" --stacks-out-file="$folder/stacks" --callgrind-out-file="$folder/ours" "$@" >/dev/null &&
        adds_up "$folder/counts" "$folder/stacks" || return
    LC_ALL=C join -t $'\t' <(inclusive_costs "$folder/theirs") <(inclusive_costs "$folder/ours") | awk -F '\t' '
        $3 || $1 ~ /^(\?\?\?|_Exit|memcpy|__(memcpy|memmove|strn?casecmp)_.*)$/ { left_out++; next }
        $2 == $4 { agreed++; next }
        { print $1 ": Callgrind has " $2 "and tally " $4 >"/dev/stderr"; differed++ }
        END {
            printf "%d functions agree, %d differ, %d left out\n", agreed, differed, left_out
            exit differed || !agreed
        }'
}
