#include "harness/app/sweep/quiet.h"

#include "harness/process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* Every user can lock these, no two machines share them, and nothing is left to clean up. */
#define MACHINE_LOCK "/proc/cpuinfo"
#define QUEUE_LOCK "/proc/loadavg"

#define POLL_MICROSECONDS 10000

/* A blocking flock() would be restarted after Ctrl-C. */
static bool wait_for(int file, int kind, GError **error)
{
    while (flock(file, kind | LOCK_NB)) {
        if (errno != EWOULDBLOCK)
            return fail_errno(error, ERROR_MEASUREMENT, "cannot lock " MACHINE_LOCK " and " QUEUE_LOCK);
        if (!interrupt_check(error))
            return false;
        g_usleep(POLL_MICROSECONDS);
    }
    return true;
}

struct quiet *quiet_join(GError **error)
{
    g_autoptr(quiet) quiet = g_new(struct quiet, 1);
    *quiet = (struct quiet){open(MACHINE_LOCK, O_RDONLY | O_CLOEXEC), open(QUEUE_LOCK, O_RDONLY | O_CLOEXEC)};
    if (!wait_for(quiet->queue, LOCK_EX, error) || !wait_for(quiet->machine, LOCK_SH, error))
        return NULL;
    flock(quiet->queue, LOCK_UN);
    return g_steal_pointer(&quiet);
}

bool quiet_take_machine(struct quiet *quiet, GError **error)
{
    flock(quiet->machine, LOCK_UN);
    return wait_for(quiet->queue, LOCK_SH, error) && wait_for(quiet->machine, LOCK_EX, error);
}

void quiet_leave(struct quiet *quiet)
{
    close(quiet->machine);
    close(quiet->queue);
    g_free(quiet);
}
