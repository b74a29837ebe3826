#!/usr/bin/env bats
load common
load native

need_ptrace() {
    [ "$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)" -lt 2 ] || skip 'Yama forbids ptrace'
}

@test "a crash shows its stack, in main, a thread or a child" {
    need_ptrace
    for place in main thread child; do
        drive "$STAGE/subject" "$place" crash
        reported '.backtrace | test("subject \\(SIGSEGV\\):\n  #0  write_badly at subject.c:[0-9]+\n  #1  perform at")'
    done
}

@test "a static program's crash shows its callers too" {
    need_ptrace
    compile native/subject -fomit-frame-pointer -static
    drive "$PWD/subject" main crash
    reported '.backtrace | test("#2  main at subject.c")'
}

@test "a signal that the program handles is not taken for the crash" {
    need_ptrace
    drive "$STAGE/subject" main recover
    reported '.backtrace | test("SIGABRT") and test("recover_then_abort") and (test("SIGSEGV") | not)'
}

@test "a stack overflow shows the top of the stack" {
    need_ptrace
    drive "$STAGE/subject" main overflow
    reported '.backtrace | test("#31 descend") and endswith("...\n")'
}

@test "a hang shows every process and thread" {
    need_ptrace
    drive --timeout 0.5 /bin/sh -c "$STAGE/subject thread hang; :"
    reported '.ending == "timeout" and (.backtrace | test("^sh ") and test("main at subject.c") and test("hang at subject.c"))'
}

@test "frames are named inside a user's namespace" {
    need_ptrace
    as_user
    need_namespaces
    drive --checkout "$STAGE" /benchgrind/4/3/2/1/checkout/subject child crash
    reported '.backtrace | test("#1  perform at subject.c")'
    drive --checkout "$STAGE" --timeout 0.5 /benchgrind/4/3/2/1/checkout/subject main hang
    reported '.backtrace | test("perform at subject.c")'
}

@test "a debug file beside a stripped program names its frames" {
    need_ptrace
    objcopy --only-keep-debug "$STAGE/subject" stripped.debug
    objcopy --strip-all --add-gnu-debuglink=stripped.debug "$STAGE/subject" stripped
    drive "$PWD/stripped" main crash
    reported '.backtrace | test("write_badly at subject.c")'
    rm stripped.debug
    drive "$PWD/stripped" main crash
    reported '.backtrace | test("#0  0x[0-9a-f]+ in stripped")'
}

@test "where ptrace is refused, crashes and hangs are still reported" {
    refusing ptrace
    # LeakSanitizer needs ptrace too.
    ASAN_OPTIONS=detect_leaks=0 drive "$STAGE/subject" main crash
    reported '.ending == "signal" and .code == 11 and .backtrace == null'
    ASAN_OPTIONS=detect_leaks=0 drive --timeout 0.1 "$STAGE/subject" main hang
    reported '.ending == "timeout" and .backtrace == null'
}
