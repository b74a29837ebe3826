/* Calls that create, name or reap processes and threads. */
#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/run/identity.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/threads.h"
#include "harness/tally/schedule/turns.h"

#include <asm/siginfo.h>
#include <asm/signal.h>
#include <linux/sched.h>
#include <linux/wait.h>

#ifdef VGA_amd64
enum { CHILD_ID_ARGUMENT = 4 };
#else
enum { CHILD_ID_ARGUMENT = 5 };
#endif

static void use_real_id(struct call *call)
{
    if (identity_to_real(ARGUMENT(call, data)) != (Int)ARGUMENT(call, data))
        ARGUMENT(call, data) = identity_to_real(ARGUMENT(call, data));
}

/* The rule's flags is an argument that is null if the call only looks. */
static void change_process(struct call *call)
{
    if ((Int)ARGUMENT(call, data) && (!call->rule->flags || ARGUMENT(call, flags)))
        identity_require_own((Int)ARGUMENT(call, data));
    use_real_id(call);
}

static void use_real_owner(struct call *call)
{
    if (call->arguments[2] == F_SETOWN)
        change_process(call);
}

static void pin_owner(struct call *call)
{
    if (call->arguments[2] == F_GETOWN)
        call->result = identity_from_real(call->result);
}

static void use_real_timer_thread(struct call *call)
{
    const sigevent_t *event = program_memory(call->arguments[2], sizeof *event);
    if (!event || event->sigev_notify != SIGEV_THREAD_ID)
        return;
    sigevent_t *copy = VG_(memcpy)(call->scratch, event, sizeof *event);
    copy->sigev_notify_thread_id = identity_to_real(event->sigev_notify_thread_id);
    call->arguments[2] = (UWord)copy;
}

/* The rule's kind is the task that stands for any process outside the run. */
static void pin_returned_id(struct call *call)
{
    if (call->result < 0 || !seal_is_on())
        return;
    const struct task *task = call->result > 0 ? identity_find(call->result) : NULL;
    call->result = identity_of(task ? task : &run->tasks[call->rule->kind]);
}

static Bool creates_thread(const struct call *call)
{
    return (ARGUMENT(call, flags) & (CLONE_VM | CLONE_VFORK)) == CLONE_VM;
}

static void begin_clone(struct call *call)
{
    call->child = identity_add_task();
    call->is_quick = call->child->is_thread = creates_thread(call);
    if (!creates_thread(call))
        turns_before_fork(call->child);
}

static void become_child(struct call *call)
{
    call->child->real_id = kernel(__NR_getpid);
    run_become(call->child);
    threads_reset_in_child(call->thread);
    call_reset_in_child(call->thread);
    causes_clear();
    clock_reset_in_child();
}

static void store_id(Addr address, Int id)
{
    Int *destination = program_writable(address, sizeof *destination);
    if (destination)
        *destination = id;
}

static void end_clone(struct call *call)
{
    UWord flags = ARGUMENT(call, flags);
    Bool until_exec = (flags & CLONE_VFORK) != 0;
    if (call->result < 0) {
        causes_add("failed forks");
    } else if (call->result == 0) {
        become_child(call);
        if (flags & CLONE_CHILD_SETTID)
            store_id(call->arguments[CHILD_ID_ARGUMENT], identity_of(call->child));
        turns_begin_child(until_exec);
    } else {
        call->child->real_id = call->result;
        call->result = identity_of(call->child);
        if (flags & CLONE_PARENT_SETTID)
            store_id(call->arguments[3], call->result);
        if (creates_thread(call)) {
            threads_add(call->thread);
            causes_add("threads");
        } else {
            turns_after_fork(call->child, until_exec);
        }
    }
}

static void account_for_child(Int real_id, Addr usage, Bool reaped)
{
    struct task *child = identity_find(real_id);
    Long cpu_time = child ? child->cpu_time + child->children_cpu_time : 0;
    if (reaped)
        process->children_cpu_time += cpu_time;
    clock_fill_usage(usage, cpu_time);
}

static void pin_wait4(struct call *call)
{
    if (call->result <= 0)
        return;
    account_for_child(call->result, call->original[4], True);
    call->result = identity_from_real(call->result);
}

static void pin_waitid(struct call *call)
{
    const siginfo_t *signal = program_memory(call->original[3], sizeof *signal);
    if (call->result < 0 || !signal || signal->si_pid == 0)
        return;
    account_for_child(signal->si_pid, call->original[5], !(call->original[4] & WNOWAIT));
    identity_pin_signal(call->original[3]);
}

const struct rule identity_rules[] = {
    {__NR_getpid, .after = pin_returned_id},
    {__NR_gettid, .after = pin_returned_id},
    {__NR_set_tid_address, .after = pin_returned_id},
    {__NR_setsid, .after = pin_returned_id},
    {__NR_getppid, .after = pin_returned_id, .kind = OUTER_PARENT},
    {__NR_getpgid, use_real_id, pin_returned_id, .data = 1, .kind = OUTER_GROUP},
    {__NR_getsid, use_real_id, pin_returned_id, .data = 1, .kind = OUTER_GROUP},
    {__NR_setpgid, use_real_id, .data = 1},
    {__NR_setpgid, use_real_id, .data = 2},
    {__NR_kill, use_real_id, .data = 1},
    {__NR_tkill, use_real_id, .data = 1},
    {__NR_tgkill, use_real_id, .data = 1},
    {__NR_tgkill, use_real_id, .data = 2},
    {__NR_rt_sigqueueinfo, use_real_id, .data = 1},
    {__NR_rt_tgsigqueueinfo, use_real_id, .data = 1},
    {__NR_rt_tgsigqueueinfo, use_real_id, .data = 2},
    {__NR_prlimit64, change_process, .data = 1, .flags = 3},
    {__NR_sched_getaffinity, use_real_id, .data = 1},
    {__NR_sched_getparam, use_real_id, .data = 1},
    {__NR_sched_setparam, change_process, .data = 1},
    {__NR_get_robust_list, use_real_id, .data = 1},
    {__NR_pidfd_open, use_real_id, .data = 1},
    {__NR_process_vm_readv, use_real_id, .data = 1},
    {__NR_process_vm_writev, change_process, .data = 1},
    {__NR_fcntl, use_real_owner, pin_owner, .data = 3},
    {__NR_timer_create, .before = use_real_timer_thread},
    {__NR_wait4, use_real_id, pin_wait4, .data = 1},
    {__NR_waitid, use_real_id, pin_waitid, .data = 2},
    {__NR_clone, begin_clone, end_clone, .flags = 1},
#ifdef VGA_amd64
    {__NR_getpgrp, .after = pin_returned_id, .kind = OUTER_GROUP},
    /* Valgrind runs vfork as fork. */
    {__NR_fork, .before = begin_clone, .after = end_clone},
    {__NR_vfork, .before = begin_clone, .after = end_clone},
#endif
    END_OF_RULES,
};
