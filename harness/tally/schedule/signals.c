#include "harness/tally/schedule/signals.h"

#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/run/core.h"
#include "harness/tally/run/guest.h"
#include "harness/tally/run/identity.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/queue.h"

#include <asm/signal.h>

#define BIT(signal) (1ULL << ((signal)-1) % SIGNAL_COUNT)

/* Valgrind never blocks these, so they cannot be made to wait for a turn. */
static const ULong faults = BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGTRAP) | BIT(SIGSYS);
static const ULong stops = BIT(SIGSTOP) | BIT(SIGTSTP) | BIT(SIGTTIN) | BIT(SIGTTOU);
static const ULong ignored_by_default = BIT(SIGCHLD) | BIT(SIGURG) | BIT(SIGWINCH) | BIT(SIGCONT);
static const ULong valgrinds_own = BIT(SIGNAL_COUNT);

static ThreadId entering_handler;

static ULong own_signals(void)
{
    return faults | valgrinds_own | BIT(SIGPIPE) | BIT(SIGXFSZ) | BIT(SIGCHLD) | run->schedule.signals_sent;
}

static ULong pending_signals(void)
{
    ULong pending = 0;
    kernel(__NR_rt_sigpending, &pending, sizeof pending);
    return pending;
}

Bool signals_came_from_outside(void)
{
    return (pending_signals() & ~own_signals()) != 0;
}

ULong signals_blocked(ThreadId thread)
{
    vki_sigset_t mask;
    VG_(do_sys_sigprocmask)(thread, SIG_BLOCK, NULL, &mask);
    return mask.sig[0];
}

enum interruption signals_interruption(ULong blocked)
{
    for (ULong left = pending_signals() & ~blocked & ~valgrinds_own; left; left &= left - 1) {
        Int signal = __builtin_ctzll(left) + 1;
        vki_sigaction_fromK_t action;
        VG_(do_sys_sigaction)(signal, NULL, &action);
        if (action.ksa_handler != VKI_SIG_IGN &&
            (action.ksa_handler != VKI_SIG_DFL || !(ignored_by_default & BIT(signal))))
            return action.sa_flags & SA_RESTART ? RESTARTED : INTERRUPTED;
    }
    return NOT_INTERRUPTED;
}

static void note_arrival(Int signal)
{
    if (queue_is_on() && !(own_signals() & BIT(signal)))
        causes_add("signals");
}

void signals_resume(void)
{
    if (entering_handler)
        identity_pin_signal(guest_get(entering_handler, GUEST_SIGNAL_INFO));
    entering_handler = 0;
}

void signals_before_handler(ThreadId thread, Int signal)
{
    signals_resume();
    call_interrupt(thread);
    note_arrival(signal);
    entering_handler = thread;
}

void signals_note_sent(Int signal, const struct task *target)
{
    __atomic_fetch_or(&run->schedule.signals_sent, BIT(signal), __ATOMIC_SEQ_CST);
    queue_wake_for_signal(target);
}

/* Each process that @id names ends itself in its next turn, and so can write its counts. False if it names none. */
static Bool kill_in_turn(Int id)
{
    Int real_id = id ? identity_to_real(id) : -kernel(__NR_getpgid, 0);
    Bool found = False;
    queue_foreach (thread) {
        struct task *owner = &run->tasks[thread->process];
        if (real_id > 0 ? run->tasks[thread->task].real_id == real_id || owner->real_id == real_id
                        : kernel(__NR_getpgid, owner->real_id) == -real_id) {
            found = owner->killed = True;
            queue_wake(thread);
        }
    }
    return found;
}

static Word await_death(struct call *call)
{
    call->abandoned = process->killed && !queue_switch();
    return 0;
}

/* The rule's data is the signal, and the argument before it names the receiver. */
static void send(struct call *call)
{
    Int id = call->arguments[call->rule->data - 1], signal = ARGUMENT(call, data);
    if (signal == 0 && !identity_is_pinned(id < 0 ? -id : id))
        causes_add("other processes");
    if (signal <= 0 || signal > SIGNAL_COUNT)
        return;
    identity_require_own((Int)call->arguments[1]);
    if (!queue_is_on())
        return;

    const struct task *target = id > 0 ? identity_find(identity_to_real(id)) : NULL;
    Bool is_to_self = call->rule->kind ? target == &run->tasks[self->task] : target == process;
    if ((stops & BIT(signal)) || ((faults & BIT(signal)) && !is_to_self))
        seal_stop("a signal that cannot wait for its turn");
    if (signal != SIGKILL)
        signals_note_sent(signal, target);
    else if (!is_to_self && kill_in_turn(id))
        call_defer(call, await_death);
}

static void receive(struct call *call)
{
    if (call->result <= 0)
        return;
    note_arrival(call->result);
    identity_pin_signal(call->arguments[2]);
}

/* The rule's kind says that the receiver is a thread. */
const struct rule signal_rules[] = {
    {__NR_kill, send, .data = 2},
    {__NR_tkill, send, .data = 2, .kind = True},
    {__NR_tgkill, send, .data = 3, .kind = True},
    {__NR_rt_sigqueueinfo, send, .data = 2},
    {__NR_rt_tgsigqueueinfo, send, .data = 3, .kind = True},
    {__NR_rt_sigtimedwait, .after = receive},
    END_OF_RULES,
};
