#include "harness/tally/stacks/handlers.h"

#include "harness/tally/run/guest.h"
#include "harness/tally/run/kernel.h"
#include "harness/tally/stacks/chains.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/watch/guest.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

/* Whether a handler has been set up, and its link is still to be made. */
static Bool *is_entering;

void handlers_start(void)
{
    is_entering = VG_(calloc)("tally.handlers", VG_N_THREADS, sizeof *is_entering);
}

void handlers_forget(ThreadId thread)
{
    is_entering[thread] = False;
}

/* At the first instruction of a function. */
static Addr return_address_of(ThreadId thread)
{
#ifdef VGA_amd64
    const Addr *pushed = program_memory(VG_(get_SP)(thread), sizeof *pushed);
    return pushed ? *pushed : 0;
#else
    return guest_get(thread, GUEST_OFFSET(X30));
#endif
}

void handlers_resume(ThreadId thread)
{
    if (!is_entering[thread])
        return;
    is_entering[thread] = False;
    UInt label = position_of_label("signal");
    chains_push((struct link){VG_(get_SP)(thread) + PUSHED_BY_CALL, return_address_of(thread), VG_(get_IP)(thread),
                              .position = label, label});
}

void handlers_note_signal(ThreadId thread)
{
    Addr address = VG_(get_IP)(thread);
    struct code_traits traits = code_at(address);
    UInt position = code_position(&traits, address);
    chains_push((struct link){VG_(get_SP)(thread), address, .position = position == position_of_caller ? 0 : position,
                              traits.start ? code_position(&traits, traits.start) : position, .kind = LINK_SIGNAL});
    is_entering[thread] = True;
}

void handlers_note_return(ThreadId thread)
{
    Addr stack = VG_(get_SP)(thread), address = VG_(get_IP)(thread);
    struct link *signal = chain.top;
    while (signal > chain.links && signal->kind != LINK_SIGNAL)
        signal--;
    Addr interrupted = signal->return_address, interrupted_stack = signal->caller_stack;
    if (signal > chain.links)
        chains_pop_to(signal - 1);
    if (stack == interrupted_stack)
        return;

    /* Go preempts by making the interrupted instruction seem to have called the scheduler. */
    if (interrupted && return_address_of(thread) == interrupted) {
        struct code_traits traits = code_at(interrupted);
        chains_call(sites_find(interrupted) ?: sites_add(&traits, interrupted, interrupted, False), interrupted_stack,
                    address);
    } else {
        chains_arrive(stack, address, True);
    }
}
