/* tally: a Valgrind tool that gives Cachegrind's counts in less time. This file ties its parts to Valgrind's core. */
#include "harness/tally/count/amd64/splice.h"
#include "harness/tally/count/calls.h"
#include "harness/tally/count/objects.h"
#include "harness/tally/count/options.h"
#include "harness/tally/image.h"
#include "harness/tally/pin.h"
#include "harness/tally/report.h"
#include "harness/tally/reuse/translations.h"
#include "harness/tally/stacks/stacks.h"
#include "harness/tally/watch/meter.h"
#include "harness/tally/watch/watch.h"

#include "pub_tool_options.h"

static IRSB *(*count_block)(IRSB *block) = calls_instrument;

static Bool take_option(const HChar *argument)
{
    return options_take(argument) || pin_take_option(argument) || watch_take_option(argument) ||
           stacks_take_option(argument) || translations_take_option(argument);
}

static void print_usage(void)
{
    options_print_usage();
    pin_print_usage();
    watch_print_usage();
    stacks_print_usage();
    translations_print_usage();
}

static void resume(ThreadId thread, ULong blocks)
{
    (void)blocks;
    image_resume();
    pin_resume(thread);
    watch_resume(thread);
    stacks_resume(thread);
}

static void before_handler(ThreadId thread, Int signal, Bool on_alternate_stack)
{
    (void)on_alternate_stack;
    pin_before_handler(thread, signal);
    stacks_before_handler(thread);
}

static void start(void)
{
    options_check();
    if (options.simulate_caches)
        cache_start(options.geometries);
#ifdef TALLY_SPLICES
    if (options.splice && splice_start())
        count_block = splice_instrument;
#endif
    costs_start();
    kernel_work_start();
    image_start();
    pin_start(image_finish);
    watch_start();
    stacks_start();
    translations_start(count_block != calls_instrument);
    VG_(track_start_client_code)(resume);
    VG_(track_pre_deliver_signal)(before_handler);
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word, IRType host_word)
{
    (void)closure, (void)layout, (void)host, (void)guest_word, (void)host_word;
    IRSB *counted = count_block(block);
    watch_instrument(counted, extents);
    stacks_instrument(counted, extents);
    pin_instrument(counted);
    translations_note(counted);
    return counted;
}

static void before_syscall(ThreadId thread, UInt number, UWord *arguments, UInt argument_count)
{
    (void)argument_count;
    stacks_before_syscall();
    watch_before_syscall(thread, number, arguments);
    image_before_syscall(number, arguments);
}

static void after_syscall(ThreadId thread, UInt number, UWord *arguments, UInt argument_count, SysRes result)
{
    (void)argument_count;
    struct system_call call = {number, arguments, sr_isError(result) ? -(Word)sr_Err(result) : (Word)sr_Res(result),
                               False};
    if (pin_after_syscall(thread, &call)) {
        meter_resume(thread);
        stacks_enter_kernel(thread, &call);
        kernel_work_charge(&call);
        stacks_leave_kernel();
        pin_catch_up();
    }
    watch_after_syscall(thread, number, arguments, result);
    image_after_syscall(number);
}

static void finish(Int status)
{
    (void)status;
    image_finish();
    pin_finish();
    if (VG_(clo_verbosity) > 0)
        report_log_totals();
}

static void register_tool(void)
{
    VG_(details_name)("tally");
    VG_(details_version)(PACKAGE_VERSION);
    VG_(details_description)("a counter of instructions, cache misses and branch misses");
    VG_(details_copyright_author)("Part of benchgrind, under the GNU GPL, version 3 or later.");
    VG_(details_bug_reports_to)("the benchgrind project");
    VG_(details_avg_translation_sizeB)(400);

    /* As in Cachegrind. These decide which unused loads VEX drops, and so they show in the counts. */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdSpAtMemAccess;
    VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;
    /* Chasing merges branches and runs instructions on speculation, and both would be miscounted. */
    VG_(clo_vex_control).guest_chase = False;

    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_command_line_options)(take_option, print_usage, options_print_debug_usage);
    VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
    objects_register();
}

VG_DETERMINE_INTERFACE_VERSION(register_tool)
