#compdef benchgrind
# Commands and options come from benchgrind's --help, so the two cannot disagree.
local program=$words[1]
local -a choices
if (( CURRENT == 2 )); then
    choices=(${(f)"$($program --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
    _describe command choices
    return
fi

local help=$($program $words[2] --help 2>/dev/null)
if [[ $words[CURRENT] == -* ]]; then
    choices=(${(f)"$(sed -nE 's/^  (-., )?(--[[:alnum:]-]+)[^ ]* +/\2:/p' <<<$help)"})
    _describe option choices
elif [[ $words[CURRENT-1] == --* && $help =~ "$words[CURRENT-1]=([a-z|]+) " ]]; then
    compadd -- ${(s:|:)match[1]}
else
    _files
fi
