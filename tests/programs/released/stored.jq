# Reads what a release stored, by the documented layouts and without the product.

# The results in the text of a note.
def note_results:
    split("\nbenchgrind ")[] | split("\n") | map(select(. != ""))
    | (.[0] | ltrimstr("benchgrind ") | split(" ")) as [$layout, $commit]
    | if $layout != "1" then error("this test does not know layout \($layout) of notes") else . end
    | (.[2] | fromjson) as $columns
    | (.[1] | fromjson) + {$commit, benchmarks: [.[3:][] | split("\t") | (.[4] | split(" ")) as $numbers
        | (.[0] | fromjson) * (.[5] | fromjson)
        * {hashes: {definition: .[2], outside: .[3]} | with_entries(select(.value != "-")),
           counts: [$columns | to_entries[] | select((.value | type) == "string" and $numbers[.key] != "-")
               | {key: .value, value: ($numbers[.key] | tonumber)}] | from_entries}]};

# Each value of the input that $opened lacks or has changed.
def lost_in($opened):
    paths(type | . != "object" and . != "array") as $path | getpath($path) as $value
    | select($path[-1] != "format" and $value != ($opened | getpath($path)))
    | "\($path | join(".")) was \($value), and is \($opened | getpath($path))";

# Likewise for results that went through the notes, which keep no label, command or output, and only one date.
def lost_among($list):
    . as $stored | del(.label, .created, .benchmarks) as $header | .benchmarks[] | del(.command, .stderr, .backtrace)
    | . as $row
    | [$list[] | select(.commit == $stored.commit and .fingerprint == $stored.fingerprint)
        | . + {row: .benchmarks[] | select([.name, .variant, .region] == ($row | [.name, .variant, .region]))}]
    | .[0] as $opened | $header + {$row} | lost_in($opened);
