# What each of tally's test files starts with.
load common
load tally

setup_file() {
    cd "$BATS_FILE_TMPDIR" && compile tally/subject -ldl
}

setup() {
    need_tally
    find_valgrind
    cd "$BATS_TEST_TMPDIR" && mkdir out
}

export SUBJECT=$BATS_FILE_TMPDIR/subject
