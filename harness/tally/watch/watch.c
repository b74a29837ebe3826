#include "harness/tally/watch/watch.h"

#include "harness/tally/count/ir.h"
#include "harness/tally/count/options.h"
#include "harness/tally/schedule/idle_reads.h"
#include "harness/tally/watch/entries.h"
#include "harness/tally/watch/family.h"
#include "harness/tally/watch/frames.h"
#include "harness/tally/watch/function.h"
#include "harness/tally/watch/observer.h"
#include "harness/tally/watch/regions.h"
#include "harness/tally/watch/stopwatch.h"

#include "pub_tool_vki.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"

struct watch_observer watch_observer;

static Bool enabled = True;
static const HChar *function_name;

Bool watch_take_option(const HChar *option)
{
    return VG_BOOL_CLO(option, "--watch", enabled) || VG_STR_CLO(option, "--count-function", function_name) ||
           stopwatch_take_option(option);
}

void watch_print_usage(void)
{
    static const HChar usage[] =
        "    --watch=yes|no                   count allocations, regions and --count-function [yes]\n"
        "    --count-function=<name>          also give the counts inside this function\n";
    VG_(printf)("%s", usage);
    stopwatch_print_usage();
}

static void end_thread(ThreadId thread)
{
    regions_end_thread(thread);
    function_end_thread(thread);
    frames_forget(thread);
}

/* A thread that has gone is cleared away only when its number is used again. */
static void create_thread(ThreadId parent, ThreadId child)
{
    (void)parent;
    end_thread(child);
    if (watch_observer.thread_created)
        watch_observer.thread_created(child);
}

static void start_child(ThreadId survivor)
{
    regions_disown();
    family_disown();
    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++) {
        if (thread != survivor) {
            function_forget_thread(thread);
            frames_forget(thread);
        }
    }
}

void watch_start(void)
{
    meter_start();
    frames_start();
    allocations_start();
    function_start(function_name && *function_name ? function_name : NULL);
    regions_start();
    stopwatch_start();
    VG_(track_pre_thread_ll_create)(create_thread);
    VG_(atfork)(NULL, NULL, start_child);
}

/* With finer detail, each marker would have to add up every place in the program. */
static Bool counts_regions(void)
{
    return enabled && options.detail == DETAIL_TOTALS;
}

Bool watch_is_enabled(void)
{
    return enabled;
}

Bool watch_adds_to(const VexGuestExtents *extents)
{
    return enabled && (entries_has_role(entries_in(extents->base[0], extents->len[0])) || function_is_go());
}

/* What this adds beyond the cases of watch_adds_to() must follow from the block's bytes alone. */
void watch_instrument(IRSB *block, const VexGuestExtents *extents)
{
    if (!enabled)
        return;
    Int first_added = block->stmts_used;
    struct entry_roles roles = entries_in(extents->base[0], extents->len[0]);
    if (roles.function)
        function_instrument(block);
    if (roles.go && function_is_go())
        goroutines_instrument_entry(block, roles.go);
    if (roles.allocator)
        allocations_instrument(block, roles.allocator, extents->base[0]);
    if (roles.mark)
        stopwatch_instrument(block, roles.mark);
    if (roles.untimed_wait)
        addStmtToIRSB(block, IRStmt_Dirty(unsafeIRDirty_0_N(0, "excuse", clock_excuse_read, mkIRExprVec_0())));
    ir_move(block, first_added, 0);

    frames_instrument(block);
    if (function_is_go())
        goroutines_instrument_return(block);
    if (counts_regions())
        regions_instrument(block, extents->base[0] + extents->len[0]);
}

void watch_resume(ThreadId thread)
{
    meter_resume(thread);
    frames_resume(thread);
    goroutines_resume(thread);
    family_report();
}

void watch_before_syscall(ThreadId thread, UInt number, const UWord *arguments)
{
    family_report();
    if (counts_regions())
        regions_before_syscall(thread, number, arguments);
}

void watch_after_syscall(ThreadId thread, UInt number, const UWord *arguments, SysRes result)
{
    /* A call that is not there is made again in an older form. */
    if (counts_regions() && sr_isError(result) && sr_Err(result) != VKI_ENOSYS)
        regions_after_syscall(thread, number, arguments);
    if (counts_regions() && !sr_isError(result))
        stopwatch_after_syscall(number, arguments);
}

void watch_reset(void)
{
    allocations = (struct allocations){0};
    meter_reset();
    family_reset();
    function_reset();
    regions_reset();
    stopwatch_reset();
}

void watch_describe(VgFile *file)
{
    meter_describe(file);
    if (!enabled)
        return;
    allocations_describe(file);
    function_describe(file);
    regions_describe(file);
    stopwatch_describe(file);
}
