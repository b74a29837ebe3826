#include "harness/tally/schedule/turns.h"

#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/run/identity.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/threads.h"

#include "pub_tool_clientstate.h"

#include <asm/siginfo.h>
#include <asm/signal.h>
#include <linux/futex.h>
#include <linux/poll.h>
#include <linux/wait.h>

/* On the pinned clock, so that the same runs give up at the same point. */
#define PARENT_HEAD_START (10 * MILLISECOND)
#define INPUT_PATIENCE (2 * SECOND)

/* Real time. The last resort, for a process that blocks in a way that no rule foresaw. */
#define STALL_LIMIT (20 * SECOND)

static const struct timespec poll_interval = {0, 10 * MILLISECOND};
static struct task *held_child;
static Long head_start_end;

struct stall {
    Long elapsed, since;
};

static void announce(void)
{
    __atomic_fetch_add(&run->turn_changes, 1, __ATOMIC_SEQ_CST);
    kernel(__NR_futex, &run->turn_changes, FUTEX_WAKE, MAX_TASKS);
}

static void give_up(void)
{
    causes_add("concurrent processes");
    held_child = NULL;
    if (!run->concurrent) {
        run->concurrent = True;
        announce();
    }
}

static void give_up_if_stalled(struct stall *stall)
{
    Long now = kernel_clock(CLOCK_MONOTONIC);
    if (!stall->since || stall->elapsed != run->elapsed)
        *stall = (struct stall){run->elapsed, now};
    else if (now - stall->since > STALL_LIMIT)
        give_up();
}

/* Valgrind blocks signals while we run, so they wait in the kernel. */
static void give_up_if_signalled(void)
{
    UWord pending = 0;
    kernel(__NR_rt_sigpending, &pending, sizeof pending);
    if (pending & ~(1UL << (SIGCHLD - 1))) {
        causes_add("signals");
        give_up();
    }
}

static Bool has_ended(const struct task *child)
{
    siginfo_t state = {0};
    Word result = kernel(__NR_waitid, P_PID, child->real_id, &state, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL);
    if (state.si_code == CLD_STOPPED)
        give_up();
    return result < 0 || state.si_pid != 0;
}

/* Sleeps until the next announcement after *@seen, or for a moment. */
static void doze(UInt *seen, struct stall *stall)
{
    kernel(__NR_futex, &run->turn_changes, FUTEX_WAIT, *seen, &poll_interval);
    *seen = __atomic_load_n(&run->turn_changes, __ATOMIC_SEQ_CST);
    give_up_if_stalled(stall);
}

void turns_start(void)
{
    if (!process->held)
        return;
    process->parked = True;
    announce();
    struct stall stall = {0};
    for (UInt seen = 0; process->held && !run->concurrent;)
        doze(&seen, &stall);
}

Bool turns_are_serial(void)
{
    return !run->concurrent && threads_count() == 1;
}

void turns_before_fork(struct task *child)
{
    if (held_child || !turns_are_serial())
        give_up();
    child->held = !run->concurrent;
}

void turns_begin_child(Bool until_exec)
{
    held_child = NULL;
    /* After vfork the kernel holds the parent instead, and the child stops as its next image starts. */
    if (!until_exec)
        turns_start();
}

void turns_after_fork(struct task *child, Bool until_exec)
{
    struct stall stall = {0};
    for (UInt seen = 0; until_exec && !child->parked && !run->concurrent; doze(&seen, &stall))
        if (has_ended(child))
            return;
    if (run->concurrent)
        return;
    held_child = child;
    head_start_end = run->elapsed + PARENT_HEAD_START * pin_options.clock_rate;
}

static void run_child_to_its_end(Bool may_stall)
{
    struct task *child = held_child;
    struct pollfd ended = {.fd = kernel(__NR_pidfd_open, child->real_id, 0), .events = POLLIN};
    struct stall stall = {0};
    held_child = NULL;
    child->held = False;
    announce();
    while (!has_ended(child) && !run->concurrent) {
        struct timespec interval = poll_interval;
        kernel(__NR_ppoll, &ended, 1, &interval);
        give_up_if_signalled();
        if (may_stall)
            give_up_if_stalled(&stall);
    }
    kernel(__NR_close, ended.fd);
}

void turns_expect_wait(void)
{
    if (held_child || run->patience_end)
        give_up();
}

void turns_await_input(void)
{
    if (!held_child || !turns_are_serial()) {
        turns_expect_wait();
        return;
    }
    Long outer_end = run->patience_end;
    if (!outer_end)
        run->patience_end = run->elapsed + INPUT_PATIENCE * pin_options.clock_rate;
    run_child_to_its_end(True);
    run->patience_end = outer_end;
}

void turns_check_patience(void)
{
    if ((held_child && (run->elapsed > head_start_end || threads_count() > 1)) ||
        (run->patience_end && run->elapsed > run->patience_end && !run->concurrent))
        give_up();
}

/* Natively the wait returns before the SIGCHLD handler runs, whereas Valgrind would deliver the pending signal first.
 * So we reap the child ourselves, behind a call that does nothing but make Valgrind look for signals. */
static void begin_wait(struct call *call)
{
    if (!held_child || (ARGUMENT(call, flags) & WNOHANG))
        return;
    Int awaited = ARGUMENT(call, data);
    if (!turns_are_serial() || (identity_is_pinned(awaited) && awaited != identity_of(held_child))) {
        give_up();
        return;
    }
    run_child_to_its_end(False);
    if (run->concurrent)
        return;
    call_answer(call, 0);
    call->put_off = True;
    call->number = __NR_rt_sigprocmask;
    call->arguments[1] = SIG_BLOCK;
    call->arguments[2] = call->arguments[3] = 0;
    call->arguments[4] = sizeof(UWord);
}

static void end_wait(struct call *call)
{
    if (!call->put_off)
        return;
    UWord arguments[LENGTH(call->original)];
    VG_(memcpy)(arguments, call->original, sizeof arguments);
    arguments[call->rule->data] = identity_to_real(arguments[call->rule->data]);
    call->result = kernel(call->original_number, arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
}

static Bool children_are_traced(void)
{
    Bool traced = False;
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        const HChar *option = *(HChar **)VG_(indexXA)(VG_(args_for_valgrind), i);
        if (starts_with(option, "--trace-children-skip"))
            return False;
        if (starts_with(option, "--trace-children="))
            traced = VG_STREQ(option, "--trace-children=yes");
    }
    return traced;
}

void turns_end_image(void)
{
    if (held_child)
        give_up();
}

static void begin_exec(struct call *call)
{
    (void)call;
    turns_end_image();
    if (children_are_traced())
        return;
    seal_stop("a program that Valgrind does not follow");
    causes_add("untraced programs");
    if (process != &run->tasks[FIRST_TASK])
        give_up();
}

static void expect_wait(struct call *call)
{
    (void)call;
    turns_expect_wait();
}

static void await_input(struct call *call)
{
    (void)call;
    turns_await_input();
}

/* With no timeout at all, a poll only looks. The rule's kind says that the timeout is a number, not a structure. */
static void begin_poll(struct call *call)
{
    const struct timespec *timeout = call->rule->kind ? NULL : program_memory(ARGUMENT(call, data), sizeof *timeout);
    Bool only_looks =
        call->rule->kind ? (Int)ARGUMENT(call, data) == 0 : timeout && !timeout->tv_sec && !timeout->tv_nsec;
    if (only_looks)
        return;
    Bool is_sleep = call->rule->fd && ARGUMENT(call, fd) == 0;
    if (is_sleep)
        turns_expect_wait();
    else
        turns_await_input();
}

static void begin_futex(struct call *call)
{
    Int operation = call->arguments[2] & FUTEX_CMD_MASK;
    Bool is_for_a_thread = (call->arguments[2] & FUTEX_PRIVATE_FLAG) && threads_count() > 1;
    if ((operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) && !is_for_a_thread)
        turns_expect_wait();
}

const struct rule turn_rules[] = {
    {__NR_wait4, begin_wait, end_wait, .data = 1, .flags = 3},
    {__NR_waitid, begin_wait, end_wait, .data = 2, .flags = 4},
    {__NR_execve, .before = begin_exec},
    {__NR_execveat, .before = begin_exec},
    {__NR_futex, .before = begin_futex},
    {__NR_nanosleep, .before = expect_wait},
    {__NR_clock_nanosleep, .before = expect_wait},
    {__NR_rt_sigsuspend, .before = await_input},
    {__NR_rt_sigtimedwait, .before = await_input},
    /* For polls, fd is the argument that counts the descriptors. */
    {__NR_ppoll, begin_poll, .fd = 2, .data = 3},
    {__NR_pselect6, begin_poll, .fd = 1, .data = 5},
    {__NR_epoll_pwait, begin_poll, .data = 4, .kind = True},
    {__NR_epoll_pwait2, begin_poll, .data = 4},
#ifdef VGA_amd64
    {__NR_poll, begin_poll, .fd = 2, .data = 3, .kind = True},
    {__NR_select, begin_poll, .fd = 1, .data = 5},
    {__NR_epoll_wait, begin_poll, .data = 4, .kind = True},
    {__NR_pause, .before = expect_wait},
#endif
    END_OF_RULES,
};
