/* Cachegrind and Callgrind as Valgrind ships them. */
#include "harness/simulate/engine.h"

static void add_stock_options(GPtrArray *arguments, const struct request *request,
                              const struct stage *stage G_GNUC_UNUSED, const char *library G_GNUC_UNUSED,
                              const char *private G_GNUC_UNUSED)
{
    argument_add(arguments, "--tool=%s", request->engine->name);
    /* Chasing counts instructions that never ran, and hides branches that did. */
    argument_add(arguments, "--vex-guest-chase=no");
    /* The only way to see forks and execs, which these tools miscount; see valgrind_log.h. */
    argument_add(arguments, "--trace-syscalls=yes");
    argument_add(arguments, "--trace-sched=yes");
}

const struct engine cachegrind_engine = {
    .name = "cachegrind",
    .output_option = "--cachegrind-out-file",
    .slowdown = 150,
    .add_options = add_stock_options,
};

const struct engine callgrind_engine = {
    .name = "callgrind",
    .output_option = "--callgrind-out-file",
    .slowdown = 400,
    .add_options = add_stock_options,
};
