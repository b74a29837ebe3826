/* Runs each job in a process of its own on this machine, so that one can be stopped or can crash alone. */
#include "harness/app/sweep/round.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRESS_SECONDS 5

struct child {
    GPid id; /* 0 for a free seat */
    unsigned task;
};

static void prepare_child(void *signals)
{
    sigprocmask(SIG_UNBLOCK, signals, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static int open_log(const struct round *round, unsigned task)
{
    g_autofree char *name = g_strdup_printf("%u", task), *path = journal_log_path(round->journal->folder, name);
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

static bool has_ended(const struct round *round, const struct child *child)
{
    int status = 0;
    if (!waitpid(child->id, &status, WNOHANG))
        return false;
    int log = WIFSIGNALED(status) ? open_log(round, child->task) : -1;
    if (log >= 0) {
        dprintf(log, "its process was ended by a signal: %s\n", g_strsignal(WTERMSIG(status)));
        close(log);
    }
    return true;
}

static bool start_task(const struct round *round, unsigned task, unsigned seat, unsigned seats, sigset_t *blocked,
                       struct child *child, GError **error)
{
    child->task = task;
    g_autofree char *place = g_strdup_printf("%u,%u/%u", task, seat, seats);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)round->command);
    g_strv_builder_add(builder, place);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    int log = open_log(round, task);
    if (log < 0)
        return fail_errno(error, ERROR_MEASUREMENT, "cannot write in %s", round->journal->folder);
    g_autoptr(GError) problem = NULL;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), TASK_VARIABLE, round->settings, TRUE);
    g_spawn_async_with_fds(NULL, arguments, environment, G_SPAWN_DO_NOT_REAP_CHILD, prepare_child, blocked, &child->id,
                           -1, log, log, &problem);
    close(log);
    return !problem || fail(error, ERROR_MEASUREMENT, "%s", problem->message);
}

static bool supervise(struct round *round, struct child *children, unsigned seats, sigset_t *blocked, int endings,
                      GError **error)
{
    for (unsigned next = 0;;) {
        unsigned running = 0;
        for (unsigned seat = 0; seat < seats; seat++) {
            if (children[seat].id && has_ended(round, &children[seat]))
                children[seat].id = 0;
            if (!children[seat].id && next < round->jobs->len && round_may_start(round) &&
                !start_task(round, next++, seat, seats, blocked, &children[seat], error))
                return false;
            running += children[seat].id != 0;
        }
        if (!running || !round_goes_on(round))
            return true;
        round_wait(round, endings, PROGRESS_SECONDS);
        for (struct signalfd_siginfo ending; read(endings, &ending, sizeof ending) > 0;)
            continue;
    }
}

static bool run(struct round *round, GError **error)
{
    unsigned seats = MIN(round->width, round->jobs->len);
    g_autofree struct child *children = g_new0(struct child, seats);
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    int endings = signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK);
    bool sound = supervise(round, children, seats, &blocked, endings, error);

    for (unsigned seat = 0; seat < seats; seat++)
        if (children[seat].id)
            kill(children[seat].id, SIGTERM);
    for (unsigned seat = 0; seat < seats; seat++)
        if (children[seat].id)
            waitpid(children[seat].id, NULL, 0);
    close(endings);
    sigprocmask(SIG_UNBLOCK, &blocked, NULL);
    return sound;
}

const struct scheduler local_executor = {.name = "local", .run = run};
