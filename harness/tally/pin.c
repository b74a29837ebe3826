#include "harness/tally/pin.h"

#include "harness/tally/count/objects.h"
#include "harness/tally/count/options.h"
#include "harness/tally/count/pages.h"
#include "harness/tally/instructions.h"
#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/run/draw.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/elapsed.h"
#include "harness/tally/schedule/mutexes.h"
#include "harness/tally/schedule/processes.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/server.h"
#include "harness/tally/schedule/signals.h"
#include "harness/tally/schedule/slices.h"
#include "harness/tally/schedule/timers.h"
#include "harness/tally/world/descriptors.h"
#include "harness/tally/world/inodes.h"
#include "harness/tally/world/manifest.h"
#include "harness/tally/world/paths.h"
#include "harness/tally/world/programs.h"
#include "harness/tally/world/stack.h"
#include "harness/tally/world/times.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_options.h"

enum { USUAL_INSTRUCTIONS_PER_TICK = 10 };

struct pin_options pin_options = {
    .clock = True, .entropy = True, .clock_rate = 1, .cpus = 2, .checkout = ".", .seal = "yes"};

Bool pin_take_option(const HChar *option)
{
    return VG_BOOL_CLO(option, "--pin", pin_options.enabled) || VG_BOOL_CLO(option, "--pin-clock", pin_options.clock) ||
           VG_BOOL_CLO(option, "--pin-entropy", pin_options.entropy) ||
           VG_BINT_CLO(option, "--clock-rate", pin_options.clock_rate, 1, 1000) ||
           VG_BINT_CLO(option, "--server", pin_options.server_port, 1, 65535) ||
           VG_BINT_CLO(option, "--cpus", pin_options.cpus, 1, MAX_CORES) ||
           VG_BINT_CLO(option, "--sleep-limit", pin_options.sleep_limit, 0, NEVER / MILLISECOND) ||
           VG_STR_CLO(option, "--pin-checkout", pin_options.checkout) ||
           VG_STR_CLO(option, "--manifest-input", pin_options.input) ||
           VG_STR_CLO(option, "--manifest", pin_options.manifest) || VG_STR_CLO(option, "--seal", pin_options.seal) ||
           VG_STR_CLO(option, "--pin-run", pin_options.inherited_run) || programs_take_option(option) ||
           draw_take_option(option);
}

void pin_print_usage(void)
{
    VG_(printf)
    ("    --pin=no|yes              fix entropy, time, ids and file metadata [no]\n"
     "    --seal=yes|no|<dir>       throw away what a pinned run writes, or keep it in <dir>;\n"
     "                              no: write for real, and so tell the program nothing false [yes]\n"
     "    --pin-clock=no|yes        no: leave clocks and file times real [yes]\n"
     "    --pin-entropy=no|yes      no: leave entropy real [yes]\n"
     "    --pin-checkout=<dir>      hide the umask of the files in <dir> [.]\n"
     "    --manifest=<file>         append to <file> the real files that the run uses [none]\n"
     "    --draw=<n>                other entropy, addresses, indexing and schedule [0]\n"
     "    --clock-rate=<1..1000>    run the clock this many times as fast [1]\n"
     "    --cpus=<1..64>            the cores of the simulated machine [2]\n"
     "    --server=<port>           count only the first child, which serves the rest on <port> [none]\n"
     "    --sleep-limit=<ms>        end a run in which all threads have slept for this long [none]\n");
}

void pin_resume(ThreadId thread)
{
    if (!pin_options.enabled)
        return;
    signals_resume();
    if (queue_is_on())
        slices_resume(thread);
    clock_resume(thread);
}

void pin_before_handler(ThreadId thread, Int signal)
{
    if (pin_options.enabled)
        signals_before_handler(thread, signal);
}

static void pause(ThreadId thread, ULong blocks)
{
    (void)blocks;
    seal_follow_stop();
    clock_pause();
    elapsed_note_pause();
    if (queue_is_on())
        slices_pause(thread);
}

static void begin_thread(ThreadId thread)
{
    if (stack_vectors.arguments) {
        processes_begin_thread(thread);
        return;
    }
    stack_pin(thread);
    programs_restore_names();
    times_start();
    if (run_is_new())
        programs_note_first();
}

static void end_thread(ThreadId thread)
{
    call_forget(thread);
    mutexes_end_thread();
    processes_end_thread();
}

static void (*write_image)(void);

static void end_killed_process(void)
{
    write_image();
    pin_finish();
}

void pin_start(void (*write_counts)(void))
{
    if (!pin_options.enabled)
        return;
    run_attach();
    seal_follow_stop();
    pin_options.clock &= seal_is_on();
    pin_options.entropy &= seal_is_on();
    if (pin_options.server_port && !queue_is_on()) {
        VG_(fmsg)("tally cannot follow the program: a server is counted only on the pinned clock\n");
        VG_(exit)(1);
    }
    write_image = write_counts;
    if (queue_is_on()) {
        queue_start(end_killed_process);
        timers_start();
    }
    /* Code from a JIT compiler faults on purpose, and its handler needs the registers as they were. */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtMemAccess;
    options.steps_strings = True;
    processes_start();
    call_start();
    inodes_start();
    descriptors_start();

    VG_(track_stop_client_code)(pause);
    VG_(track_pre_thread_first_insn)(begin_thread);
    VG_(track_pre_thread_ll_exit)(end_thread);
}

Bool pin_drops_counts(Bool reports)
{
    return pin_options.enabled && server_drops_counts(reports);
}

void pin_finish(void)
{
    if (!pin_options.enabled)
        return;
    seal_finish();
    processes_end();
}

void pin_instrument(IRSB *block)
{
    if (pin_options.enabled)
        instructions_pin(block);
}

Bool pin_after_syscall(ThreadId thread, struct system_call *made)
{
    if (!pin_options.enabled)
        return True;
    const struct call *call = call_end(thread, made->result);
    if (call)
        *made = (struct system_call){call->original_number, call->original + 1, call->result,
                                     call->first_turn != run->schedule.turns};
    return call != NULL;
}

void pin_catch_up(void)
{
    if (pin_options.enabled)
        clock_catch_up();
}

/* Only the first process speaks for the run. Its last image has the last word. */
static void describe_run(void (*write)(const HChar *line, void *context), void *context)
{
    HChar line[64 + 40 * ELAPSED_COUNT], *end = line;
    ULong times[ELAPSED_COUNT];
    if (process != &run->tasks[FIRST_TASK] || !options.simulate_caches)
        return;
    elapsed_join_ended();
    elapsed_read(times);
    end +=
        VG_(sprintf)(end, "desc: run: %u peak_bytes=%lld", ++run->first_process_reports, run->peak_pages * PAGE_BYTES);
    elapsed_format(times, end);
    write(VG_(strcat)(line, "\n"), context);
}

void pin_describe(ULong instructions, void (*write)(const HChar *line, void *context), void *context)
{
    HChar line[160];
    if (!pin_options.enabled)
        return;
    for (Word i = 0; objects_path(i); i++)
        if (!path_is_within(objects_path(i), run->seal) && !starts_with(objects_path(i), "/memfd:"))
            manifest_note("cp", objects_path(i));
    manifest_flush();
    write("desc: pinned: yes\n", context);
    describe_run(write, context);
    if (!pin_options.clock)
        write("desc: varies: real clock\n", context);
    if (!pin_options.entropy)
        write("desc: varies: real entropy\n", context);
    for (UInt i = 0; causes_get(i); i++) {
        VG_(sprintf)(line, "desc: varies: %s\n", causes_get(i));
        write(line, context);
    }

    struct clock_use use = clock_use();
    /* A server's client counts nothing, yet its clock can steer the server. */
    double instructions_per_tick =
        use.ticks && !pin_options.server_port ? (double)instructions / use.ticks : USUAL_INSTRUCTIONS_PER_TICK;
    const struct {
        const HChar *name;
        ULong value;
    } figures[] = {{"reads", use.reads},
                   {"span", use.span * instructions_per_tick},
                   {"steered", use.steered * instructions_per_tick},
                   {"timed", use.timed * instructions_per_tick}};
    for (UInt i = 0; i < LENGTH(figures); i++) {
        VG_(sprintf)(line, "desc: clock-%s: %llu\n", figures[i].name, figures[i].value);
        write(line, context);
    }
    if (paths_wrote_files)
        write("desc: wrote-files: yes\n", context);
    if (paths_wrote_bytecode)
        write("desc: wrote-bytecode: yes\n", context);
}
