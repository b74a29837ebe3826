#include "harness/tally/schedule/departures.h"

#include "harness/tally/run/run.h"

#include <asm/siginfo.h>
#include <linux/futex.h>
#include <linux/poll.h>
#include <linux/wait.h>

void departures_announce_thread(void)
{
    run->schedule.departing_thread = process->real_id;
    kernel(__NR_set_tid_address, &run->schedule.departing_thread);
}

void departures_announce_process(void)
{
    run->schedule.departing_process = process->real_id;
}

/* A process whose first thread has ended is a zombie too, but has more threads. */
Bool departures_has_ended(Int real_id)
{
    enum { FIELDS_FROM_STATE_TO_THREADS = 17 };
    HChar path[40], text[512] = "";
    VG_(sprintf)(path, "/proc/%d/stat", real_id);
    Word fd = kernel(__NR_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    kernel(__NR_read, fd, text, sizeof text - 1);
    kernel(__NR_close, fd);
    const HChar *field = VG_(strrchr)(text, ')');
    if (!field)
        return kernel(__NR_kill, real_id, 0) == -ESRCH;
    field += VG_(strlen)(") ");
    if (*field != 'Z' && *field != 'X')
        return False;
    for (UInt i = 0; i < FIELDS_FROM_STATE_TO_THREADS; i++)
        field = VG_(strchr)(field, ' ') + 1;
    return VG_(strtoll10)(field, NULL) <= 1;
}

static void await_thread(UInt *word)
{
    const struct timespec interval = {0, 100 * MILLISECOND};
    for (UInt owner; (owner = __atomic_load_n(word, __ATOMIC_SEQ_CST));)
        if (kernel(__NR_futex, word, FUTEX_WAIT, owner, &interval) == -ETIMEDOUT && departures_has_ended(owner))
            *word = 0;
}

static void await_process(Int real_id)
{
    /* Where the kernel refuses the descriptor, the poll is a short sleep. */
    struct pollfd ended = {.fd = kernel(__NR_pidfd_open, real_id, 0), .events = POLLIN};
    while (!departures_has_ended(real_id))
        kernel(__NR_ppoll, &ended, 1, &(struct timespec){.tv_nsec = MILLISECOND});
    kernel(__NR_close, ended.fd);
    /* The kernel makes the zombie and sends SIGCHLD under one lock, which any wait takes too. */
    kernel(__NR_waitid, P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT);
}

void departures_await(void)
{
    await_thread(&run->schedule.departing_thread);
    if (run->schedule.departing_process)
        await_process(run->schedule.departing_process);
    run->schedule.departing_process = 0;
}
