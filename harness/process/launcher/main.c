/*
 * The parent of every command that benchgrind runs. The kernel counts a parent's size into its child's peak memory,
 * so this program stays small. It serves requests on its standard input, a socket. When that closes, for whatever
 * reason, it ends all its descendants.
 *
 * usage: launcher [CHECKOUT PRIVATE VALGRIND]     folders for a namespace; "" leaves one out
 */
#include "harness/process/launcher/command.h"
#include "harness/process/launcher/footprint.h"
#include "harness/process/launcher/namespace.h"
#include "harness/process/launcher/tree.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

/* Their replies add to our size. */
#define MOST_RUNS_AT_ONCE 16

/* Only a hangup may end us, or the tree would be left behind. The C library would not reset its own two signals. */
static void reset_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    const uint64_t default_action[8] = {0};
    for (int signal = 1; signal < NSIG; signal++)
        syscall(SYS_rt_sigaction, signal, default_action, NULL, NSIG / 8);
}

static const char *folder(const char *argument)
{
    return *argument ? argument : NULL;
}

static bool prepare(int argc, char **argv)
{
    struct greeting greeting = {0};
    if (!tree_adopt()) {
        greeting.error = errno;
        strcpy(greeting.action, "cannot watch over child processes");
    } else if (argc == 4) {
        namespace_enter(&(struct mounts){folder(argv[1]), folder(argv[2]), folder(argv[3])}, &greeting);
    }
    return protocol_send(CHANNEL, &greeting, sizeof greeting) && !greeting.error;
}

/* Returns whether another request may follow. */
static bool serve(struct counters *counters)
{
    /* In recv() we would also be woken, for nothing, each time that benchgrind reads a reply. */
    poll(&(struct pollfd){.fd = CHANNEL, .events = POLLIN}, 1, -1);
    struct request *request = request_receive(CHANNEL);
    if (!request)
        return false;
    bool has_counted = counters->anchored[0] || counters->anchored[1];
    if (counters_select(counters, request->lists[LIST_EVENTS]) && !has_counted)
        footprint_shrink();
    static struct reply replies[MOST_RUNS_AT_ONCE];
    struct reply *reply = replies;
    int64_t deadline = monotonic_ns() + SERIES_NS;
    bool connected;
    for (unsigned runs = 1;; runs++, reply++) {
        *reply = (struct reply){0};
        connected = command_run(request, reply);
        counters_read(counters, reply->readings);
        reply->has_next = connected && !reply->error && !reply->status && !reply->children_left &&
                          runs < request->settings.series && runs < MOST_RUNS_AT_ONCE && monotonic_ns() < deadline;
        if (!reply->has_next)
            break;
    }
    free(request);
    if (!connected || !protocol_send(CHANNEL, replies, (reply + 1 - replies) * sizeof *reply))
        return false;
    if (reply->children_left)
        tree_keep();
    return !reply->children_left;
}

int main(int argc, char **argv)
{
    reset_signals();
    closefrom(STDERR_FILENO + 1);
    if (!prepare(argc, argv))
        return EXIT_FAILURE;

    footprint_shrink();
    struct counters counters = {0};
    while (serve(&counters))
        continue;
    tree_end();
    return EXIT_SUCCESS;
}
