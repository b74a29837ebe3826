#include "harness/tally/schedule/signals.h"

#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/run/guest.h"
#include "harness/tally/run/identity.h"
#include "harness/tally/schedule/turns.h"

#include <asm/signal.h>

#define BIT(signal) (1ULL << ((signal)-1) % 64)

static const ULong repeatable = BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | BIT(SIGTRAP) | BIT(SIGSYS) |
                                BIT(SIGPIPE) | BIT(SIGXFSZ) | BIT(SIGCHLD);
static ULong sent_to_self;
static ThreadId entering_handler;

static void note_arrival(Int signal)
{
    if (!((repeatable | sent_to_self) & BIT(signal)))
        causes_add("signals");
    /* Only real-time signals queue. */
    if (signal < SIGRTMIN)
        sent_to_self &= ~BIT(signal);
}

void signals_resume(void)
{
    if (entering_handler)
        identity_pin_signal(guest_get(entering_handler, GUEST_SIGNAL_INFO));
    entering_handler = 0;
}

void signals_before_handler(ThreadId thread, Int signal, Bool on_alternate_stack)
{
    (void)on_alternate_stack;
    signals_resume();
    call_interrupt(thread);
    note_arrival(signal);
    entering_handler = thread;
}

static void send(struct call *call)
{
    Int target = call->arguments[1], signal = ARGUMENT(call, data);
    if (signal == 0) {
        if (!identity_is_pinned(target))
            causes_add("other processes");
    } else if (target == identity_of(process)) {
        sent_to_self |= BIT(signal);
    } else {
        identity_require_own(target);
        causes_add("signals");
        turns_expect_wait();
    }
}

static void receive(struct call *call)
{
    if (call->result <= 0)
        return;
    note_arrival(call->result);
    identity_pin_signal(call->arguments[2]);
}

const struct rule signal_rules[] = {
    {__NR_kill, send, .data = 2},
    {__NR_tkill, send, .data = 2},
    {__NR_tgkill, send, .data = 3},
    {__NR_rt_sigqueueinfo, send, .data = 2},
    {__NR_rt_tgsigqueueinfo, send, .data = 3},
    {__NR_rt_sigtimedwait, .after = receive},
    END_OF_RULES,
};
