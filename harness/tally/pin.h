/* Pinning: gives the program the same entropy, time, identity and file metadata for every caller, and lists what
 * it saw that could not be pinned. Every call does nothing without --pin=yes. */
#pragma once

#include "harness/tally/count/kernel_work.h"

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

Bool pin_take_option(const HChar *option);
void pin_print_usage(void);

/* Call once the options are read. Takes the core's stop_client_code, pre_thread_first_insn and
 * pre_thread_ll_exit events. @write_counts is for a process that the run kills. */
void pin_start(void (*write_counts)(void));

/* Whether the counts so far are to be dropped. Ask when a thread resumes, and with @reports before writing them. */
Bool pin_drops_counts(Bool reports);

/* Call when a process ends. */
void pin_finish(void);

/* Call at the core's start_client_code and pre_deliver_signal events. */
void pin_resume(ThreadId thread);
void pin_before_handler(ThreadId thread, Int signal);

/* Edits @block in place. Call it last, on the instrumented block, so that what it adds is not counted. */
void pin_instrument(IRSB *block);

/* Call from the tool's post-syscall hook, for every system call. */
/* Turns the call that Valgrind @made into the one that the program asked for. Returns False if that is not over. */
Bool pin_after_syscall(ThreadId thread, struct system_call *made);

/* Lets the time of what was just charged pass. */
void pin_catch_up(void);

/* Hands @write each whole "desc:" line, newline included, for a process image that ran @instructions. Among them:
 *
 *   pinned: yes, varies: CAUSE      pinning was in force, and what escaped it
 *   clock-reads, clock-span         reads of any clock but the loader's; instructions from the first to the last
 *   clock-steered                   instructions that could depend on a measured duration
 *   clock-timed                     those of the run while a timer or a timeout ran that then expired
 *   wrote-files, wrote-bytecode     without the seal, it wrote outside HOME, TMPDIR, /dev and its descriptors */
void pin_describe(ULong instructions, void (*write)(const HChar *line, void *context), void *context);
