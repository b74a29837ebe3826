#include "harness/process/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

static atomic_int caught;
static int descriptor = -1;

static void remember(int number)
{
    caught = number;
    eventfd_write(descriptor, 1);
}

void interrupt_catch(void)
{
    descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup, a hangup must stay harmless. */
    if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

int interrupt_signal(void)
{
    return caught;
}

bool interrupt_check(GError **error)
{
    return !caught || fail(error, ERROR_INTERRUPTED, "interrupted");
}

int interrupt_descriptor(void)
{
    return descriptor;
}
