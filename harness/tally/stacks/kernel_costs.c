#include "harness/tally/stacks/kernel_costs.h"

#include "harness/tally/run/guest.h"
#include "harness/tally/run/kernel.h"
#include "harness/tally/stacks/cells.h"
#include "harness/tally/stacks/code.h"
#include "harness/tally/stacks/contexts.h"
#include "harness/tally/stacks/positions.h"

/* The waker's functions are not the waiter's, even where they have the same code. */
enum { OF_WAKER = 1U << 31 };

static const HChar *const call_names[] = {
#include "harness/tally/stacks/call_names.h"
};

static struct spot spot_at(Addr address)
{
    struct code_traits traits = code_at(address);
    return (struct spot){recent.context, code_position(&traits, address)};
}

struct spot kernel_costs_under(struct spot caller, UInt label)
{
    if (caller.position != position_of_caller)
        caller.context = contexts_enter(caller.context, caller.position, caller.position);
    return (struct spot){caller.context, label};
}

struct spot kernel_costs_caller(ThreadId thread)
{
    return spot_at(VG_(get_IP)(thread) - GUEST_CALL_LENGTH);
}

struct spot kernel_costs_next(ThreadId thread)
{
    return spot_at(VG_(get_IP)(thread));
}

UInt kernel_costs_label(UWord number)
{
    static UInt labels[LENGTH(call_names)];
    if (number >= LENGTH(call_names) || !call_names[number])
        return position_of_label("syscall unknown");
    if (!labels[number])
        labels[number] = position_of_label(call_names[number]);
    return labels[number];
}

static UInt graft(UInt onto, UInt number)
{
    struct context context = *context_get(number);
    return context.parent ? contexts_enter(graft(onto, context.parent), context.position, context.function | OF_WAKER)
                          : onto;
}

void kernel_costs_wait(ThreadId thread, enum wait_kind kind, Long nanoseconds, UInt waker)
{
    static const HChar *const labels[] = {
        [WAIT_SLEEP] = "sleeps",     [WAIT_DISK] = "waits for the disk", [WAIT_LOCK] = "waits for",
        [WAIT_THREAD] = "waits for", [WAIT_CORE] = "waits for a core",   [WAIT_SPIN] = "spins"};
    struct spot spot = kind == WAIT_CORE || kind == WAIT_SPIN ? kernel_costs_next(thread) : kernel_costs_caller(thread);
    spot = kernel_costs_under(spot, position_of_label(labels[kind]));
    if (kind == WAIT_LOCK || kind == WAIT_THREAD) {
        spot = kernel_costs_under(spot, waker ? position_of_caller : position_of_label("another process"));
        if (waker)
            spot.context = graft(spot.context, waker);
    }
    cells_add(spot.context, atom_of(spot.position, COLUMN_WAIT_NS), nanoseconds);
}
