# Loaded by every test file. BUILD_DIR is the build under test.
bats_require_minimum_version 1.5.0
load needs

SOURCE_DIR=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD_DIR=${BUILD_DIR:-$SOURCE_DIR}
SHARED_DIR=${SHARED_DIR:-$SOURCE_DIR/../shared}
PATH=$BUILD_DIR/bin:$PATH
# Beside the folder of each test, so that none finds the rows or builds of another.
XDG_CACHE_HOME=${BATS_TEST_TMPDIR:-${BATS_FILE_TMPDIR:-$BATS_RUN_TMPDIR/file}}.cache
export XDG_CACHE_HOME SOURCE_DIR BUILD_DIR SHARED_DIR
# Translated code is the exception, which spares every test the start of libc and Python.
if [ -n "${TRANSLATIONS-}" ] && [ -n "${BATS_TEST_TMPDIR-}" ] && [ ! -e "$XDG_CACHE_HOME" ]; then
    mkdir -p "$XDG_CACHE_HOME/benchgrind" && ln -s "$TRANSLATIONS" "$XDG_CACHE_HOME/benchgrind/translations"
fi

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# compile NAME [FLAGS...]: builds tests/programs/NAME.c as ./NAME. A later -o overrides that.
compile() {
    local name=$1
    shift
    cc -O1 -g -pthread -o "$(basename "$name")" "$SOURCE_DIR/tests/programs/$name.c" "$@"
}

# contains TEXT PART: also where a report has wrapped PART over lines.
contains() {
    [[ $1 == *"$2"* || $(tr -s '\n ' ' ' <<<"$1") == *"$2"* ]] || {
        printf 'expected "%s" in:\n%s\n' "$2" "$1" >&2
        return 1
    }
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] || {
        printf 'did not expect "%s" in:\n%s\n' "$2" "$1" >&2
        return 1
    }
}

# holds FILE JQ_FILTER
holds() {
    jq -e "$2" "$1" >/dev/null || {
        printf 'not true: %s\n' "$2" >&2
        head -c 6000 "$1" >&2
        return 1
    }
}
