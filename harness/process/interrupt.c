#include "harness/process/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

static atomic_int caught, times_caught;
static int descriptors[] = {-1, -1}; /* for the first signal, and for the second */
static _Thread_local bool shielded;

static void remember(int number)
{
    caught = number;
    eventfd_write(descriptors[times_caught++ > 0], 1);
}

void interrupt_catch(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        descriptors[i] = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup, a hangup must stay harmless. */
    if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

void interrupt_release(void)
{
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    if (signal(SIGHUP, SIG_DFL) == SIG_IGN)
        signal(SIGHUP, SIG_IGN);
    if (caught)
        raise(caught);
}

int interrupt_signal(void)
{
    return caught;
}

bool interrupt_check(GError **error)
{
    return times_caught <= shielded || fail(error, ERROR_INTERRUPTED, "interrupted");
}

int interrupt_descriptor(void)
{
    return descriptors[shielded];
}

void interrupt_shield(bool on)
{
    shielded = on;
}
