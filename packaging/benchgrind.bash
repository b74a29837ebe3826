# Completion for benchgrind. Commands and options come from its --help, so the two cannot disagree.
_benchgrind() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words
    if [ "$COMP_CWORD" = 1 ]; then
        words=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    elif [[ $current == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[[:alnum:]-]+).*/\2/p')
    elif [[ $previous == --* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE "s/^  (-., )?$previous=([a-z|]+) .*/\2/p")
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words//|/ }" -- "$current")
}
complete -o default -F _benchgrind benchgrind
