#include "harness/tally/stacks/stacks.h"

#include "harness/tally/count/options.h"
#include "harness/tally/count/tracer.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/stacks/callgrind_file.h"
#include "harness/tally/stacks/chains.h"
#include "harness/tally/stacks/contexts.h"
#include "harness/tally/stacks/handlers.h"
#include "harness/tally/stacks/holders.h"
#include "harness/tally/stacks/java.h"
#include "harness/tally/stacks/jit_dump.h"
#include "harness/tally/stacks/kernel_costs.h"
#include "harness/tally/stacks/misses.h"
#include "harness/tally/stacks/perf_map.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/python.h"
#include "harness/tally/stacks/scopes.h"
#include "harness/tally/stacks/table.h"
#include "harness/tally/stacks/transfers.h"
#include "harness/tally/stacks/tree_file.h"
#include "harness/tally/stacks/units.h"
#include "harness/tally/stacks/writer.h"
#include "harness/tally/watch/observer.h"

#include "pub_tool_libcproc.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"

enum { COUNTS_PER_CONTEXT = 4 };

static Bool keeps_outside = True;
static Long limit = 1500000;

static struct spot *allocating; /* for each thread */
static struct spot system_call; /* from its return until the next instruction; its context is 0 otherwise */

Bool stacks_take_option(const HChar *option)
{
    return VG_STR_CLO(option, "--stacks-out-file", options.stacks_file) ||
           VG_STR_CLO(option, "--callgrind-out-file", options.callgrind_file) ||
           VG_BOOL_CLO(option, "--stacks-outside", keeps_outside) ||
           VG_BINT_CLO(option, "--stacks-limit", limit, 1, 100000000);
}

void stacks_print_usage(void)
{
    static const HChar usage[] =
        "    --callgrind-out-file=<file>      also write a call graph, in Callgrind's format [none]\n"
        "    --stacks-out-file=<file>         also write the costs of each call stack [none]\n"
        "    --stacks-outside=yes|no          keep stacks outside regions and --count-function [yes]\n"
        "    --stacks-limit=<number>          how many stacks to tell apart [1500000]\n";
    VG_(printf)("%s", usage);
}

static void follow_scopes(void)
{
    chains_set_root(scopes_root(VG_(get_running_tid)()));
}

/* What has been charged between two threads is the former's. */
static void follow(ThreadId thread)
{
    misses_charge(recent.context, position_of_caller);
    chains_resume(thread);
    chains_set_root(scopes_root(thread));
    handlers_resume(thread);
}

static void open_scope(ThreadId owner, const HChar *region)
{
    scopes_open(owner, region);
    follow_scopes();
}

static void add_excess(const struct reading *excess, Long sign)
{
    ThreadId thread = VG_(get_running_tid)();
    struct spot spot = system_call.context ? kernel_costs_under(kernel_costs_caller(thread), system_call.position)
                                           : (struct spot){recent.context, position_of_label("end of region")};
    for (UInt event = 0; event < METER_ALLOCS; event++)
        cells_add(spot.context, atom_of(spot.position, event), sign * excess->values[event]);
    static const UInt columns[][2] = {{METER_ALLOCS, COLUMN_ALLOCS},
                                      {METER_ALLOC_BYTES, COLUMN_ALLOC_BYTES},
                                      {METER_COSTS + COST_CYCLES, COLUMN_WORK},
                                      {METER_COSTS + COST_CALL_COUNT, COLUMN_SYSCALLS}};
    for (UInt i = 0; i < LENGTH(columns); i++)
        cells_add(spot.context, atom_of(spot.position, columns[i][1]), sign * excess->values[columns[i][0]]);
}

static void close_scope(ThreadId owner, const HChar *region, const struct reading *excess)
{
    if (excess)
        add_excess(excess, -1);
    scopes_close(owner, region);
    follow_scopes();
    if (excess)
        add_excess(excess, 1);
}

static void enter_allocator(Addr allocator)
{
    static struct table positions;
    ULong *position = table_at(&positions, allocator);
    if (!*position) {
        struct code_traits traits = code_at(allocator);
        *position = code_position(&traits, allocator);
    }
    allocating[VG_(get_running_tid)()] = (struct spot){recent.context, *position};
}

static void count_allocation(ULong bytes)
{
    struct spot spot = allocating[VG_(get_running_tid)()];
    cells_add(spot.context, atom_of(spot.position, COLUMN_ALLOCS), 1);
    cells_add(spot.context, atom_of(spot.position, COLUMN_ALLOC_BYTES), bytes);
}

static void forget_thread(ThreadId thread)
{
    chains_forget(thread);
    handlers_forget(thread);
    scopes_forget(thread);
}

static void count_system_call(UWord number)
{
    (void)number;
    cells_add(system_call.context, atom_of(system_call.position, COLUMN_SYSCALLS), 1);
}

static void count_wait(enum wait_kind kind, Long nanoseconds, Int waker_id)
{
    ThreadId thread = VG_(get_running_tid)();
    follow(thread);
    kernel_costs_wait(thread, kind, nanoseconds, waker_id ? self->waker_context : 0);
}

/* It is known only for a whole turn, so it goes to where the turn ended, as a profiler's sample would. */
static void count_contention(ThreadId thread)
{
    struct spot spot = kernel_costs_under(kernel_costs_next(thread), position_of_label("shares a cache line"));
    misses_charge(spot.context, spot.position);
}

static void after_handler(ThreadId thread, Int signal)
{
    (void)signal;
    follow(thread);
    handlers_note_return(thread);
}

static void start_child(ThreadId survivor)
{
    (void)survivor;
    scopes_disown();
    holders_forget();
}

void stacks_start(void)
{
    if (!options_keep_stacks())
        return;
    positions_start();
    contexts_start(limit);
    units_start();
    cells_start(COUNTS_PER_CONTEXT * limit);
    misses_start();
    holders_start();
    scopes_start(keeps_outside);
    chains_start();
    handlers_start();
    allocating = VG_(calloc)("tally.allocating", VG_N_THREADS, sizeof *allocating);
    cells_enter(scopes_root(0));
    misses_charge(recent.context, position_of_label("syscall execve"));

    tracer = (struct tracer){units_plan, cells_claim, misses_note, misses_try};
    watch_observer = (struct watch_observer){open_scope, close_scope, enter_allocator, count_allocation, forget_thread};
    estimate_observer.system_call = count_system_call;
    estimate_observer.wait_ended = count_wait;
    estimate_observer.contended = count_contention;
    VG_(track_post_deliver_signal)(after_handler);
    VG_(atfork)(NULL, NULL, start_child);
}

void stacks_instrument(IRSB *block, const VexGuestExtents *extents)
{
    if (!options_keep_stacks())
        return;
    struct code_traits traits = code_at(extents->base[0]);
    transfers_instrument(block, &traits);
    python_instrument(block, &traits, extents->base[0]);
    java_instrument(block, &traits, extents->base[0]);
}

void stacks_resume(ThreadId thread)
{
    if (!options_keep_stacks())
        return;
    system_call.context = 0;
    follow(thread);
}

void stacks_before_handler(ThreadId thread)
{
    if (!options_keep_stacks())
        return;
    follow(thread);
    handlers_note_signal(thread);
}

void stacks_before_syscall(void)
{
    if (self)
        self->context = recent.context;
}

void stacks_enter_kernel(ThreadId thread, const struct system_call *call)
{
    if (!options_keep_stacks())
        return;
    follow(thread);
    system_call = kernel_costs_under(kernel_costs_caller(thread), kernel_costs_label(call->number));
    perf_map_note_call(call->number, call->arguments, call->result);
}

void stacks_leave_kernel(void)
{
    if (options_keep_stacks())
        misses_charge(system_call.context, system_call.position);
}

void stacks_reset(void)
{
    if (!options_keep_stacks())
        return;
    misses_reset();
    cells_reset();
    holders_reset();
}

static Bool write_with(void (*write)(const struct count *counts), Int descriptor)
{
    misses_charge(recent.context, position_of_caller);
    misses_flush();
    holders_flush();
    jit_dump_resolve();
    struct count *counts = cells_sorted();
    writer_start(descriptor);
    write(counts);
    VG_(free)(counts);
    return writer_finish();
}

Bool stacks_write_tree(Int descriptor)
{
    return write_with(tree_file_write, descriptor);
}

Bool stacks_write_callgrind(Int descriptor)
{
    return write_with(callgrind_file_write, descriptor);
}
