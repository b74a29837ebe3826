#include "harness/tally/schedule/processes.h"

#include "harness/tally/count/pages.h"
#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/run/core.h"
#include "harness/tally/run/identity.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/futexes.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/server.h"
#include "harness/tally/schedule/timers.h"

#include "pub_tool_clientstate.h"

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
    const struct f_owner_ex *owner = program_memory(call->arguments[3], sizeof *owner);
    if (call->arguments[2] == F_SETOWN)
        change_process(call);
    if (call->arguments[2] != F_SETOWN_EX || !owner)
        return;
    if (owner->pid)
        identity_require_own(owner->pid);
    *(struct f_owner_ex *)call->scratch = (struct f_owner_ex){owner->type, identity_to_real(owner->pid)};
    call->arguments[3] = (UWord)call->scratch;
}

static void pin_owner(struct call *call)
{
    struct f_owner_ex *owner = (struct f_owner_ex *)call->arguments[3];
    if (call->arguments[2] == F_GETOWN)
        call->result = identity_from_real(call->result);
    if (call->arguments[2] == F_GETOWN_EX && call->result == 0)
        owner->pid = identity_from_real(owner->pid);
}

static void use_real_timer_thread(struct call *call)
{
    const sigevent_t *event = program_memory(call->arguments[2], sizeof *event);
    if (!event || event->sigev_notify != SIGEV_THREAD_ID || queue_is_on())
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

static UWord clone_flags(const struct call *call)
{
    return call->rule->flags ? call->original[call->rule->flags] : call->rule->kind ? CLONE_VFORK : 0;
}

static void begin_clone(struct call *call)
{
    UWord flags = clone_flags(call);
    call->child = identity_add_task();
    call->child->is_thread = (flags & (CLONE_VM | CLONE_VFORK)) == CLONE_VM;
    if (!queue_is_on())
        return;
    server_adopt(call->child);
    call->child_thread = queue_add(call->child, call->child->is_thread ? process : call->child);
    if (flags & CLONE_CHILD_CLEARTID)
        call->child_thread->cleared_at_exit = call->arguments[CHILD_ID_ARGUMENT];
    /* Valgrind shares no memory with such a child anyway. The kernel must not hold the parent, which has the turn. */
    call->child->holds_parent = (flags & CLONE_VFORK) != 0;
    if (call->child->holds_parent && call->rule->flags)
        ARGUMENT(call, flags) &= ~(UWord)(CLONE_VM | CLONE_VFORK);
}

void processes_start(void)
{
    pages_join(&process->pages, server_is_outsider() ? NULL : &run->pages, &run->peak_pages);
}

static void become_child(struct call *call)
{
    call->child->real_id = kernel(__NR_getpid);
    run_become(call->child);
    processes_start();
    call_reset_in_child(call->thread);
    causes_clear();
    clock_reset_in_child();
    if (queue_is_on())
        queue_enter(call->child_thread);
}

static void store_id(Addr address, Int id)
{
    Int *destination = program_writable(address, sizeof *destination);
    if (destination)
        *destination = id;
}

static void end_clone(struct call *call)
{
    UWord flags = clone_flags(call);
    if (call->result < 0) {
        causes_add("failed forks");
        if (queue_is_on())
            call->child_thread->task = 0;
    } else if (call->result == 0) {
        become_child(call);
        if (flags & CLONE_CHILD_SETTID)
            store_id(call->arguments[CHILD_ID_ARGUMENT], identity_of(call->child));
    } else {
        call->child->real_id = call->result;
        call->result = identity_of(call->child);
        if (flags & CLONE_PARENT_SETTID)
            store_id(call->arguments[3], call->result);
        while (call->child->holds_parent && !call->abandoned)
            call->abandoned = !queue_wait(AWAITS_CHILD, ANY_CHANNEL, False, NEVER);
        server_await(call->child);
    }
}

/* Its creator kept the big lock until it had noted the thread's id. */
void processes_begin_thread(ThreadId id)
{
    if (!queue_is_on() || VG_(is_exiting)(id))
        return;
    const struct task *task = identity_find(kernel(__NR_gettid));
    struct thread *own = NULL;
    queue_foreach (thread)
        if (&run->tasks[thread->task] == task)
            own = thread;
    queue_enter(own);
}

/* Threads that another has told to exit are out of the queue already, and the last leaves with its process. */
void processes_end_thread(void)
{
    if (!queue_is_on() || queue_is_last_of_process())
        return;
    if (self->cleared_at_exit) {
        store_id(self->cleared_at_exit, 0);
        futexes_wake_one((const UInt *)self->cleared_at_exit);
    }
    queue_leave_as_thread();
}

void processes_end(void)
{
    pages_leave();
    if (!queue_is_on())
        return;
    timers_end_process();
    server_end_process();
    queue_leave_as_process();
}

static void note_address_to_clear(struct call *call)
{
    if (queue_is_on())
        self->cleared_at_exit = call->arguments[1];
}

static Bool children_are_traced(void)
{
    Bool traced = False;
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        const HChar *option = names_at(VG_(args_for_valgrind), i);
        if (starts_with(option, "--trace-children-skip"))
            return False;
        if (starts_with(option, "--trace-children="))
            traced = VG_STREQ(option, "--trace-children=yes");
    }
    return traced;
}

static void begin_exec(struct call *call)
{
    (void)call;
    if (children_are_traced())
        return;
    seal_stop("a program that Valgrind does not follow");
    causes_add("untraced programs");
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
    {__NR_set_tid_address, .before = note_address_to_clear, .after = pin_returned_id},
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
    {__NR_sched_getattr, use_real_id, .data = 1},
    {__NR_sched_rr_get_interval, use_real_id, .data = 1},
    {__NR_ioprio_get, use_real_id, .data = 2},
    {__NR_get_robust_list, use_real_id, .data = 1},
    {__NR_pidfd_open, use_real_id, .data = 1},
    {__NR_process_vm_readv, use_real_id, .data = 1},
    {__NR_process_vm_writev, change_process, .data = 1},
    {__NR_fcntl, use_real_owner, pin_owner, .data = 3},
    {__NR_timer_create, .before = use_real_timer_thread},
    {__NR_wait4, use_real_id, pin_wait4, .data = 1},
    {__NR_waitid, use_real_id, pin_waitid, .data = 2},
    {__NR_execve, .before = begin_exec},
    {__NR_execveat, .before = begin_exec},
    {__NR_clone, begin_clone, end_clone, .flags = 1},
#ifdef VGA_amd64
    {__NR_getpgrp, .after = pin_returned_id, .kind = OUTER_GROUP},
    /* Valgrind runs vfork as fork. The kind says that the parent waits. */
    {__NR_fork, .before = begin_clone, .after = end_clone},
    {__NR_vfork, .before = begin_clone, .after = end_clone, .kind = True},
#endif
    END_OF_RULES,
};
