/* Calls that return only once the model machine's disk has the data. */
#include "harness/tally/count/prices.h"
#include "harness/tally/run/call.h"
#include "harness/tally/schedule/queue.h"

#include <linux/mman.h>

static Bool has_opened_synced;

static void await_disk(struct call *call)
{
    Long done = self->time + NANOSECONDS_OF_DISK * pin_options.clock_rate;
    while (call->result >= 0 && !call->abandoned && self->time < done)
        call->abandoned = !queue_wait(AWAITS_DISK, ANY_CHANNEL, False, done);
}

static void end_sync_of_memory(struct call *call)
{
    if (call->arguments[3] & MS_SYNC)
        await_disk(call);
}

static void end_open(struct call *call)
{
    has_opened_synced |= (call->original[call->rule->flags] & O_DSYNC) != 0;
}

static void end_write(struct call *call)
{
    if (has_opened_synced && call->result > 0 && (kernel(__NR_fcntl, call->arguments[1], F_GETFL) & O_DSYNC))
        await_disk(call);
}

const struct rule disk_rules[] = {
    {__NR_fsync, .after = await_disk},
    {__NR_fdatasync, .after = await_disk},
    {__NR_sync, .after = await_disk},
    {__NR_syncfs, .after = await_disk},
    {__NR_msync, .after = end_sync_of_memory},
    {__NR_openat, .after = end_open, .flags = 3},
    {__NR_write, .after = end_write},
    {__NR_writev, .after = end_write},
    {__NR_pwrite64, .after = end_write},
    {__NR_pwritev, .after = end_write},
#ifdef VGA_amd64
    {__NR_open, .after = end_open, .flags = 2},
#endif
    END_OF_RULES,
};
