/* System calls that need no pinning, and those that cannot be pinned. Any that no file has a rule for stops a
 * sealed run. */
#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/run/seal.h"

#include <linux/prctl.h>

enum { SOCKETS, SIGNALS, FILE_EVENTS, MEMORY, SCHEDULING };
static const HChar *const causes[] = {"sockets", "signals", "file events", "memory residency", "process settings"};

static void note_cause(struct call *call)
{
    causes_add(causes[call->rule->kind]);
}

/* The C library looks for a name service cache at each lookup, and would get real users from it. */
static void connect_socket(struct call *call)
{
    const HChar *path = program_string(call->arguments[2] + sizeof(UShort));
    if (path && path_is_within(path, "/var/run/nscd"))
        call_answer(call, -ENOENT);
}

/* Its keys and names are the whole machine's. */
static void use_shared_object(struct call *call)
{
    (void)call;
    seal_stop("System V IPC or a message queue");
}

static void control_process(struct call *call)
{
    enum { NAME_MAPPING = 0x53564d41, LAST_CAPABILITY = 40 };
    switch ((Int)call->arguments[1]) {
    case PR_CAPBSET_READ:
        call_answer(call, call->arguments[2] <= LAST_CAPABILITY ? 1 : -EINVAL);
        break;
    case NAME_MAPPING:
    case PR_SET_PTRACER:
        /* As from a kernel built without them. */
        call_answer(call, -EINVAL);
        break;
    case PR_SET_THP_DISABLE:
    case PR_SET_NAME:
    case PR_GET_NAME:
    case PR_SET_PDEATHSIG:
    case PR_SET_DUMPABLE:
    case PR_GET_DUMPABLE:
    case PR_SET_NO_NEW_PRIVS:
    case PR_SET_TIMERSLACK:
    case PR_SET_CHILD_SUBREAPER:
        break;
    default:
        causes_add("process settings");
    }
}

#define REPEATS(name)                                                                                                  \
    {                                                                                                                  \
        .number = __NR_##name                                                                                          \
    }
#define VARIES(name, cause)                                                                                            \
    {                                                                                                                  \
        __NR_##name, note_cause, .kind = (cause)                                                                       \
    }

// clang-format off
const struct rule plain_rules[] = {
    REPEATS(brk), REPEATS(munmap), REPEATS(mremap), REPEATS(mprotect), REPEATS(madvise), REPEATS(msync),
    REPEATS(mlock), REPEATS(mlock2), REPEATS(munlock), REPEATS(munlockall), REPEATS(membarrier),
    REPEATS(pkey_alloc), REPEATS(pkey_free), REPEATS(pkey_mprotect),
    REPEATS(rt_sigaction), REPEATS(rt_sigprocmask), REPEATS(rt_sigreturn), REPEATS(rt_sigpending), REPEATS(sigaltstack),
    REPEATS(exit), REPEATS(exit_group), REPEATS(lseek), REPEATS(getcwd),
    REPEATS(dup), REPEATS(fchdir), REPEATS(umask), REPEATS(fadvise64), REPEATS(readahead),
    REPEATS(fsync), REPEATS(fdatasync), REPEATS(sync), REPEATS(syncfs), REPEATS(sync_file_range),
    REPEATS(setrlimit), REPEATS(set_robust_list), REPEATS(personality),
    REPEATS(sched_get_priority_min), REPEATS(sched_get_priority_max),
    REPEATS(eventfd2), REPEATS(epoll_create1), REPEATS(epoll_ctl),
    /* The schedule has rules for these. Without it, the run varies anyway. */
    REPEATS(nanosleep), REPEATS(clock_nanosleep), REPEATS(sched_yield), REPEATS(rt_sigsuspend),
    REPEATS(ppoll), REPEATS(pselect6), REPEATS(epoll_pwait), REPEATS(epoll_pwait2),
    REPEATS(setitimer), REPEATS(timer_settime), REPEATS(timerfd_settime),
    REPEATS(timer_create), REPEATS(timer_delete), REPEATS(timer_gettime), REPEATS(timer_getoverrun),
    REPEATS(getitimer), REPEATS(timerfd_create), REPEATS(timerfd_gettime),
    REPEATS(socket), REPEATS(setsockopt), REPEATS(getsockopt), REPEATS(getsockname), REPEATS(getpeername),
    REPEATS(listen), REPEATS(shutdown), REPEATS(bind), REPEATS(socketpair),

    VARIES(sendmmsg, SOCKETS), VARIES(recvmmsg, SOCKETS),
    VARIES(signalfd4, SIGNALS), VARIES(inotify_init1, FILE_EVENTS), VARIES(inotify_add_watch, FILE_EVENTS),
    VARIES(inotify_rm_watch, FILE_EVENTS), VARIES(mincore, MEMORY), VARIES(mlockall, MEMORY),
    VARIES(sched_getattr, SCHEDULING), VARIES(sched_rr_get_interval, SCHEDULING), VARIES(ioprio_get, SCHEDULING),
    VARIES(capset, SCHEDULING),
    {__NR_mq_open, .before = use_shared_object}, {__NR_msgget, .before = use_shared_object},
    {__NR_semget, .before = use_shared_object}, {__NR_shmget, .before = use_shared_object},
    {__NR_semtimedop, .before = use_shared_object}, {__NR_mq_timedsend, .before = use_shared_object},
    {__NR_mq_timedreceive, .before = use_shared_object},
    {__NR_connect, .before = connect_socket},
    {__NR_prctl, .before = control_process},
#ifdef VGA_amd64
    REPEATS(arch_prctl), REPEATS(eventfd), REPEATS(epoll_create),
    REPEATS(poll), REPEATS(select), REPEATS(epoll_wait), REPEATS(pause), REPEATS(alarm),
    VARIES(signalfd, SIGNALS), VARIES(inotify_init, FILE_EVENTS),
#endif
    END_OF_RULES,
};
// clang-format on
