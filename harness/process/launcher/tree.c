#include "harness/process/launcher/tree.h"

#include "harness/process/process_table.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>

#define SECOND INT64_C(1000000000)
#define NEVER INT64_MAX
#define TERMINATION_GRACE (SECOND / 2)
#define KILL_PATIENCE (10 * SECOND) /* for a process stuck in the kernel */

enum waking { WOKEN_BY_CHILD, WOKEN_BY_DEADLINE, WOKEN_BY_HANGUP };

static int child_signals = -1;

bool tree_adopt(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    child_signals = signalfd(-1, &set, SFD_CLOEXEC);
    return child_signals >= 0 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* With a @channel of -1, a hangup goes unnoticed. */
static enum waking sleep_until(int64_t deadline, int channel)
{
    int64_t left = deadline - monotonic_ns();
    if (left <= 0)
        return WOKEN_BY_DEADLINE;
    struct timespec timeout = {left / SECOND, left % SECOND};
    struct pollfd watched[] = {{.fd = child_signals, .events = POLLIN}, {.fd = channel, .events = POLLIN}};
    if (ppoll(watched, 2, deadline == NEVER ? NULL : &timeout, NULL) == 0)
        return WOKEN_BY_DEADLINE;

    struct signalfd_siginfo signal;
    if (watched[1].revents || (watched[0].revents && read(child_signals, &signal, sizeof signal) < 0))
        return WOKEN_BY_HANGUP;
    return WOKEN_BY_CHILD;
}

static int64_t nanoseconds(struct timeval time)
{
    return time.tv_sec * SECOND + time.tv_usec * 1000;
}

static void add_usage(struct usage *total, const struct rusage *usage)
{
    int64_t peak = (int64_t)usage->ru_maxrss * 1024;
    total->user_ns += nanoseconds(usage->ru_utime);
    total->sys_ns += nanoseconds(usage->ru_stime);
    total->max_rss_bytes = peak > total->max_rss_bytes ? peak : total->max_rss_bytes;
    total->faults += usage->ru_minflt + usage->ru_majflt;
    total->switches += usage->ru_nvcsw + usage->ru_nivcsw;
}

int64_t tree_wait(pid_t command, double linger, struct reply *reply)
{
    int64_t deadline = NEVER, ended = 0;
    enum waking waking;
    while ((waking = sleep_until(deadline, CHANNEL)) == WOKEN_BY_CHILD) {
        int64_t woken = monotonic_ns();
        struct rusage usage;
        int status;
        pid_t child;
        while ((child = wait4(-1, &status, WNOHANG | __WALL, &usage)) > 0) {
            add_usage(&reply->usage, &usage);
            ended = woken;
            if (child == command && deadline == NEVER) {
                reply->status = status;
                deadline = woken + (int64_t)((linger < 1e9 ? linger : 1e9) * SECOND);
            }
        }
        if (child < 0)
            return ended;
    }
    reply->children_left = true;
    return waking == WOKEN_BY_HANGUP ? -1 : ended;
}

/* Reaps those that have ended. */
static bool children_left(void)
{
    pid_t child;
    do
        child = waitpid(-1, NULL, WNOHANG | __WALL);
    while (child > 0);
    return child == 0;
}

void tree_keep(void)
{
    while (children_left() && sleep_until(NEVER, CHANNEL) == WOKEN_BY_CHILD)
        continue;
}

/*
 * Signals our children with their groups, and returns whether any could be reached. Until we reap a child, neither
 * its id nor its group's can pass to a stranger. Deeper descendants become our children as their parents end.
 */
static bool signal_children(int signal)
{
    DIR *table = fdopendir(openat(AT_FDCWD, "/proc", O_RDONLY | O_CLOEXEC | O_UNWATCHED));
    if (!table)
        return false;
    bool reached = false;
    pid_t self = getpid();
    for (struct process_entry process; process_table_next(table, &process);) {
        if (process.parent != self)
            continue;
        bool has_own_group = process.group > 1 && process.group != self;
        reached |= kill(has_own_group ? -process.group : process.id, signal) == 0;
    }
    closedir(table);
    return reached;
}

void tree_end(void)
{
    int64_t deadline = monotonic_ns() + TERMINATION_GRACE;
    if (children_left() && signal_children(SIGTERM))
        while (children_left() && sleep_until(deadline, -1) == WOKEN_BY_CHILD)
            continue;

    deadline = monotonic_ns() + KILL_PATIENCE;
    while (children_left() && signal_children(SIGKILL) && monotonic_ns() < deadline)
        sleep_until(monotonic_ns() + SECOND / 50, -1);
}
