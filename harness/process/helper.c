#include "harness/process/helper.h"

#include "harness/process/installation.h"
#include "harness/process/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static char *argument(const char *folder)
{
    return (char *)(folder ? folder : "");
}

/* Returns an errno. */
static int spawn(char *program, const struct mounts *mounts, int socket, pid_t *id)
{
    char *arguments[5] = {program}, *environment[] = {NULL};
    if (mounts) {
        arguments[1] = argument(mounts->checkout);
        arguments[2] = argument(mounts->private);
        arguments[3] = argument(mounts->valgrind);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);

    /* In a session of its own from the start, no signal meant for our group can hit it. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    int cause = posix_spawn(id, program, &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

struct helper *helper_start(const struct mounts *mounts, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        fail_errno(error, ERROR_MEASUREMENT, "cannot connect to the launcher");
        return NULL;
    }
    g_autofree char *program = installation_helper("launcher");
    struct helper *helper = g_new0(struct helper, 1);
    helper->socket = ends[0];
    int cause = spawn(program, mounts, ends[1], &helper->id);
    close(ends[1]);

    struct greeting greeting;
    if (cause)
        fail(error, ERROR_MEASUREMENT, "cannot run %s: %s", program, g_strerror(cause));
    else if (!protocol_receive(helper->socket, &greeting, sizeof greeting))
        fail(error, ERROR_MEASUREMENT, "%s was killed as it started", program);
    else if (greeting.error)
        fail(error, ERROR_MEASUREMENT, "%s: %s", greeting.action, g_strerror(greeting.error));
    else
        return helper;
    helper_free(helper);
    return NULL;
}

void helper_hang_up(struct helper *helper)
{
    shutdown(helper->socket, SHUT_RDWR);
}

bool helper_has_ended(const struct helper *helper)
{
    return poll(&(struct pollfd){.fd = helper->socket}, 1, 0) > 0;
}

void helper_free(struct helper *helper)
{
    if (!helper)
        return;
    helper_hang_up(helper);
    close(helper->socket);
    while (helper->id > 0 && waitpid(helper->id, NULL, 0) < 0 && errno == EINTR)
        continue;
    g_free(helper);
}
