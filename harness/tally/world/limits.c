/* Limits that Valgrind keeps in the kernel's stead. Those that a program runs into are written to the log, since all
 * that the program says is that it failed. */
#include "harness/tally/run/call.h"

#include "pub_tool_replacemalloc.h"

#include <linux/resource.h>

/* A mapping that fails at this size fails for want of addresses. */
#define HUGE_MAPPING (1ULL << 30)

/* Valgrind refuses any change of the hard limit of open files, so a lower one is only shown. 0 if there is none. */
static ULong shown_file_limit;

static void tell(const HChar *limit)
{
    VG_(fmsg)("tally met a limit: %s\n", limit);
}

/* Valgrind demands that it lie in the program's memory. */
static Addr lend(struct rlimit limit)
{
    static struct rlimit *lent;
    if (!lent)
        lent = VG_(cli_malloc)(VG_(clo_alignment), sizeof *lent);
    *lent = limit;
    return (Addr)lent;
}

/* The rule's flags is the resource, its data the new limit, and its path the old one. */
static void begin_limit(struct call *call)
{
    const struct rlimit *wanted = program_memory(ARGUMENT(call, data), sizeof *wanted);
    ULong real = kernel_first_private_fd();
    if (!wanted || ARGUMENT(call, flags) != RLIMIT_NOFILE || wanted->rlim_cur > wanted->rlim_max)
        return;
    if (wanted->rlim_max > real)
        tell("under Valgrind a program cannot raise its hard limit of open files");
    else if (call->number == __NR_setrlimit || !call->arguments[1] || (Int)call->arguments[1] == process->real_id)
        ARGUMENT(call, data) = lend((struct rlimit){wanted->rlim_cur, real});
}

static void end_limit(struct call *call)
{
    const struct rlimit *wanted = program_memory(call->original[call->rule->data], sizeof *wanted);
    struct rlimit *old = program_writable(ARGUMENT(call, path), sizeof *old);
    if (call->result < 0)
        return;
    if (ARGUMENT(call, flags) == RLIMIT_STACK && wanted)
        VG_(fmsg)("tally saw the stack limit set to %lu\n", wanted->rlim_cur);
    if (ARGUMENT(call, flags) != RLIMIT_NOFILE)
        return;
    ULong before = shown_file_limit;
    if (wanted)
        shown_file_limit = wanted->rlim_max;
    if (old && before)
        old->rlim_max = before;
}

static void end_map(struct call *call)
{
    if ((call->result == -ENOMEM || call->result == -EINVAL) && call->arguments[2] >= HUGE_MAPPING)
        tell("Valgrind has about 60 GiB of addresses for a program, and refused to reserve more");
}

const struct rule limit_rules[] = {
    {__NR_getrlimit, .after = end_limit, .flags = 1, .path = 2},
    {__NR_setrlimit, begin_limit, end_limit, .flags = 1, .data = 2},
    {__NR_prlimit64, begin_limit, end_limit, .flags = 2, .data = 3, .path = 4},
    {__NR_mmap, .after = end_map},
    END_OF_RULES,
};
