# For the tests that reach the launcher, the sampler and the probes through tests/native-driver.c.

# A tree like the build's, which any user may enter.
setup_file() {
    STAGE=$(mktemp -d)
    export STAGE
    mkdir -p "$STAGE/tests" "$STAGE/libexec/benchgrind"
    cp "$BUILD_DIR/tests/native-driver" "$STAGE/tests"
    cp "$BUILD_DIR/libexec/benchgrind/launcher" "$STAGE/libexec/benchgrind"
    compile native/subject -fomit-frame-pointer -o "$STAGE/subject"
    compile native/refuse -o "$STAGE/refuse"
    chmod -R a+rX "$STAGE"
}

teardown_file() {
    rm -rf "$STAGE"
}

setup() {
    DRIVER=$STAGE/tests/native-driver
    WRAPPER=()
    mkdir -m 777 "$STAGE/$BATS_TEST_NUMBER"
    cd "$STAGE/$BATS_TEST_NUMBER" || return
}

# wrap COMMAND...: what the driver runs under, for the rest of the test.
wrap() {
    WRAPPER=("$@")
}

wrapped() {
    "${WRAPPER[@]}" "$@"
}

# drive [OPTION...] PROGRAM [ARGUMENT...]: leaves the report in report.json, and what the command printed in out.
drive() {
    rm -f out
    wrapped "$DRIVER" --output "$PWD/out" "$@" >report.json
}

reported() {
    holds report.json "$1"
}

# What follows in the test runs without privileges.
as_user() {
    [ "$(id -u)" != 0 ] || wrap setpriv --reuid 65534 --regid 65534 --clear-groups
}

refusing() {
    wrap "$STAGE/refuse" "$1"
}

# eventually COMMAND...
eventually() {
    for _ in {1..400}; do
        "$@" && return
        sleep 0.05
    done
    return 1
}

# all_ended FILE: no process whose id is in the file is left.
all_ended() {
    local id
    [ -s "$1" ] || return
    while read -r id; do
        [ ! -e "/proc/$id" ] || return
    done <"$1"
}
