# The reasons to skip a test. Each asks the machine and never the product, whose failure would otherwise read as a skip.
# A probe runs under WRAPPER, where a test has set one.

need() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

need_shared() {
    [ -e "$SHARED_DIR/$1" ] || skip "the shared folder has no $1"
}

# Fails if tally is missing from a build that could have it.
need_tally() {
    ! compgen -G "$BUILD_DIR/libexec/benchgrind/tally-*" >/dev/null || return 0
    [[ $("$BUILD_DIR/config.status" --config) != *--disable-tally* ]] || skip "configured with --disable-tally"
    [[ $(uname -m) =~ ^(x86_64|aarch64)$ ]] || skip "tally does not run on $(uname -m)"
    pkg-config --exists 'valgrind >= 3.19' || skip "the libraries of Valgrind 3.19 or later are not installed"
    echo "tally was not built, although this machine has what it needs" >&2
    return 1
}

need_namespaces() {
    "${WRAPPER[@]}" unshare -rm mount -t tmpfs none /proc 2>/dev/null || skip "this machine refuses user namespaces"
}

need_perf_event() {
    local probe=${STAGE:-$BATS_FILE_TMPDIR}/allows-perf-event
    [ -x "$probe" ] || (umask 022 && compile native/allows-perf-event -o "$probe") || return
    "${WRAPPER[@]}" "$probe" || skip "this machine refuses perf_event"
}

need_probes() {
    local tracing=/sys/kernel/tracing
    [ "$(id -u)" = 0 ] || skip "probes need root"
    need_perf_event
    [ -w $tracing/uprobe_events ] ||
        unshare -m sh -c "mount -t tracefs none $tracing && test -w $tracing/uprobe_events" 2>/dev/null ||
        skip "this machine refuses uprobes"
}

need_seccomp_notices() {
    grep -qs user_notif /proc/sys/kernel/seccomp/actions_avail || skip "this kernel has no seccomp notifications"
}
