#!/usr/bin/env bats
# Every example in the docs works. Those for Slurm run in slurm.bats, and the guides in guides.bats.
load common
load project
load examples

# blocks LANGUAGE: writes each fenced block to a file of its own, blocks/N.
blocks() {
    mkdir blocks
    cat "$SOURCE_DIR"/{README,docs/*}.md |
        awk -v start="\`\`\`$1" '/^```/ { file = "" } file { print >file } $0 == start { file = "blocks/" ++count }'
}

@test "every command in the docs comes to a verdict" {
    need_tally
    make_example_project
    cd "$SOURCE_DIR"
    pages=(README.md docs/*.md)
    cd "$HOME/project"
    for page in "${pages[@]}"; do [ "$page" = docs/tutorial.md ] || examples "$page"; done |
        grep -v -e '--executor slurm' -e '^benchgrind init' | awk '!seen[$0]++' | run_examples
}

@test "every suite in the docs is valid" {
    blocks yaml
    for block in blocks/*; do
        grep -q ^benchmarks: "$block" || echo 'benchmarks: [{name: a, command: "true"}]' >>"$block"
        run -2 benchgrind run -s "$block" -b nothing
        contains "$output" "no benchmark matches"
    done
}

@test "every JSON example parses, and the result file opens" {
    blocks json
    jq -e . blocks/* >/dev/null
    benchgrind report "$(grep -l '"stability"' blocks/* | head -n 1)"
}

@test "every link between pages leads to a file, and to a heading that it has" {
    cd "$SOURCE_DIR"
    grep -oE '\]\([^):]+\)' {README,CHANGELOG}.md docs/{,how-to/}*.md | sed -E 's/\]\(|\)$//g' >"$HOME/links"
    while IFS=':#' read -r page file heading; do
        target=$(dirname "$page")/${file:-${page##*/}}
        if [ -z "$heading" ]; then
            [ -e "$target" ]
        else
            sed -nE '/^#+ /{s///; s/[^-[:alnum:]_ ]//g; s/ /-/g; p}' "$target" | grep -qix -e "$heading"
        fi || echo "$page: $file#$heading"
    done <"$HOME/links" >"$HOME/broken"
    diff /dev/null "$HOME/broken"
}

@test "the README's index has every page" {
    cd "$SOURCE_DIR"
    for page in docs/{,how-to/}*.md; do contains "$(sed -n '/^## Docs/,$p' README.md)" "($page)"; done
}
