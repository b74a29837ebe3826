# Follows a page of the guides as a reader would. Its fenced blocks mean this:
#   console             commands after "$ ", each with some of the lines that it prints
#   diff                an edit of the file that is named before it, as in "Change `words.c`:"; "..." parts two places
#   any other language  the whole text of the file that is named in that way

# follow PAGE
follow() {
    local line language='' lead='' block commands=0
    while IFS= read -r -u 8 line; do
        if [ -z "$language" ] && [[ $line == '```'* ]]; then
            language=${line#'```'} block=''
        elif [ -z "$language" ]; then
            lead=${line:-$lead}
        elif [ "$line" = '```' ]; then
            follow_block "$language" "$lead" "$block"
            language='' lead=''
        else
            block+=$line$'\n'
        fi
    done 8<"$SOURCE_DIR/docs/$1"
    [ "$commands" -gt 0 ]
}

# follow_block LANGUAGE LEAD TEXT
follow_block() {
    # shellcheck disable=SC2016 # Markdown's quotes
    local names_file='`([^`]+)`:$'
    if [ "$1" = console ]; then
        type_commands "$3"
    elif [[ $2 =~ $names_file ]]; then
        if [ "$1" = diff ]; then edit "${BASH_REMATCH[1]}" "$3"; else printf %s "$3" >"${BASH_REMATCH[1]}"; fi
    else
        [ "$1" = yml ] # A workflow, which ci.bats lints.
    fi
}

# edit FILE DIFF
edit() {
    local text line old='' new=''
    text=$'\n'$(<"$1")$'\n'
    while IFS= read -r line; do
        [[ $line != [-\ ]* ]] || old+=$'\n'${line:1}
        [[ $line != [+\ ]* ]] || new+=$'\n'${line:1}
        [ "$line" = ... ] || continue
        [[ $text == *"$old"$'\n'* ]] || { echo "$1 lacks:$old" >&2 && return 1; }
        text=${text/"$old"/"$new"} old='' new=''
    done <<<"$2..."
    printf %s "${text:1}" >"$1"
}

type_commands() {
    local rest=$'\n'$1 exchange
    while [[ $rest == *$'\n$ '* ]]; do
        rest=${rest#*$'\n$ '}
        exchange=${rest%%$'\n$ '*}$'\n'
        type_command "${exchange%%$'\n'*}" "${exchange#*$'\n'}"
    done
}

# type_command COMMAND SHOWN: it must succeed, unless the page shows a regression.
type_command() {
    local status=0 expected=0 printed=$BATS_TEST_TMPDIR/printed
    [[ $2 != *regressed* ]] || expected=1
    echo "\$ $1"
    eval "$1" </dev/null >"$printed" 2>&1 || status=$?
    cat "$printed"
    [ $status = $expected ]
    shows_in_order "$printed" <<<"$2"
    commands=$((commands + 1))
}

# Figures and columns depend on the machine, so a line is known by its first and last word without a digit.
shows_in_order() {
    awk 'function outline(  i, first, last) {
             for (i = 1; i <= NF; i++)
                 if ($i ~ /[A-Za-z]/ && $i !~ /[0-9]/) { if (!first) first = $i; last = $i }
             return first ? first " ... " last : ""
         }
         FILENAME != "-" { printed[++count] = outline(); next }
         outline() {
             while (++at <= count && printed[at] != outline()) continue
             if (at > count) { print "not printed: " $0; exit 1 }
         }' "$1" -
}
