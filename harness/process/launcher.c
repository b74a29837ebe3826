#include "harness/process/launcher.h"

#include "harness/process/backtrace.h"
#include "harness/process/descendants.h"
#include "harness/process/events/events.h"
#include "harness/process/exec_failure.h"
#include "harness/process/helper.h"
#include "harness/process/installation.h"
#include "harness/process/interrupt.h"
#include "harness/process/protocol.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

/* How env and the shells exit when they cannot find a program. */
#define STATUS_NOT_FOUND 127

struct launcher {
    bool isolated;
    char *checkout, *private, *valgrind;
    struct helper *helper; /* started when a run needs it, so that it sees what set-up scripts have made */
    GPtrArray *keepers;    /* struct helper: each holds the children that one run left */
    char **events;         /* those of the last run */
    struct reply reply;
};

void outcome_clear(struct outcome *outcome)
{
    g_clear_pointer(&outcome->backtrace, g_free);
}

static void *probe_namespaces(void *unused G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    helper_free(helper_start(&(struct mounts){.checkout = "/dev"}, &error));
    return error ? g_strdup(error->message) : NULL;
}

const char *launcher_namespaces_refused(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, probe_namespaces, NULL);
}

static bool ensure_helper(struct launcher *launcher, GError **error)
{
    struct mounts mounts = {launcher->checkout, launcher->private, launcher->valgrind};
    if (!launcher->helper)
        launcher->helper = helper_start(launcher->isolated ? &mounts : NULL, error);
    return launcher->helper;
}

static void end_helper(struct launcher *launcher)
{
    helper_free(g_steal_pointer(&launcher->helper));
    launcher->reply.has_next = false;
}

void launcher_renew(struct launcher *launcher)
{
    end_helper(launcher);
}

static void retire_helper(struct launcher *launcher)
{
    for (guint i = launcher->keepers->len; i-- > 0;)
        if (helper_has_ended(launcher->keepers->pdata[i]))
            g_ptr_array_remove_index_fast(launcher->keepers, i);
    g_ptr_array_add(launcher->keepers, g_steal_pointer(&launcher->helper));
}

static char *absolute(const char *path)
{
    return path ? g_canonicalize_filename(path, NULL) : NULL;
}

struct launcher *launcher_new(const struct mounts *mounts, GError **error)
{
    g_autofree char *program = installation_helper("launcher");
    if (access(program, X_OK) < 0) {
        fail_errno(error, ERROR_MEASUREMENT, "cannot run %s", program);
        return NULL;
    }
    struct launcher *self = g_new0(struct launcher, 1);
    self->keepers = g_ptr_array_new_with_free_func((GDestroyNotify)helper_free);
    if (mounts) {
        self->isolated = true;
        self->checkout = absolute(mounts->checkout);
        self->private = absolute(mounts->private);
        self->valgrind = absolute(mounts->valgrind);
    }
    return self;
}

void launcher_free(struct launcher *launcher)
{
    if (!launcher)
        return;
    /* All at once, so that their periods of grace overlap. */
    for (guint i = 0; i < launcher->keepers->len; i++)
        helper_hang_up(launcher->keepers->pdata[i]);
    end_helper(launcher);
    g_ptr_array_unref(launcher->keepers);
    g_strfreev(launcher->events);
    g_free(launcher->checkout);
    g_free(launcher->private);
    g_free(launcher->valgrind);
    g_free(launcher);
}

char *launcher_real_path(const struct launcher *launcher, const char *path)
{
    const char *const folders[][2] = {
        {FIXED_CHECKOUT, launcher->checkout},
        {FIXED_PRIVATE, launcher->private},
        {FIXED_VALGRIND, launcher->valgrind},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        size_t length = strlen(folders[i][0]);
        if (folders[i][1] && g_str_has_prefix(path, folders[i][0]) && (!path[length] || path[length] == '/'))
            return g_strconcat(folders[i][1], path + length, NULL);
    }
    return g_strdup(path);
}

static bool select_events(struct launcher *launcher, const struct launch *launch, GError **error)
{
    char **events = !launch->count_events ? NULL : launch->events ? launch->events : (char **)usual_events;
    if (events && g_strv_length(events) > COUNTERS_LIMIT)
        return fail(error, ERROR_INPUT, "at most %d events can be counted in one run", COUNTERS_LIMIT);
    g_strfreev(launcher->events);
    launcher->events = g_strdupv(events);
    return true;
}

static bool send_request(struct launcher *launcher, const struct launch *launch, const char **paths)
{
    struct request request = {
        .settings = {launch->keep_children ? 0 : launch->linger, launch->cpu, launch->series, launch->fixed_limits,
                     launch->steady},
        .lists = {(char **)paths, launch->arguments, launch->environment, launcher->events},
    };
    return request_send(launcher->helper->socket, &request);
}

enum waiting { WAITING_ANSWERED, WAITING_TIMED_OUT, WAITING_INTERRUPTED };

static enum waiting await_reply(struct helper *helper, double timeout, const struct observer *observer)
{
    struct pollfd watched[] = {
        {.fd = helper->socket, .events = POLLIN},
        {.fd = interrupt_descriptor(), .events = POLLIN},
        {.fd = observer ? observer->descriptor : -1, .events = POLLIN},
    };
    double deadline = g_get_monotonic_time() / 1e3 + timeout * 1e3;
    for (;;) {
        double left = ceil(deadline - g_get_monotonic_time() / 1e3);
        if (poll(watched, G_N_ELEMENTS(watched), timeout > 0 ? (int)CLAMP(left, 0, INT_MAX) : -1) < 0)
            continue;
        if (watched[0].revents)
            return WAITING_ANSWERED;
        if (watched[1].revents)
            return WAITING_INTERRUPTED;
        if (timeout > 0 && left <= 0)
            return WAITING_TIMED_OUT;
        if (observer && watched[2].revents)
            observer->collect(observer->data);
    }
}

static bool fail_to_run(const char *program, int cause, GError **error)
{
    g_autofree char *reason = exec_failure_explain(program, cause);
    return fail(error, ERROR_MEASUREMENT, "cannot run %s: %s", program, reason);
}

static bool check_start(struct launcher *launcher, const struct launch *launch, const char **paths, GError **error)
{
    static const char *const actions[PATH_COUNT] = {
        [PATH_DIRECTORY] = "enter", [PATH_INPUT] = "read", [PATH_OUTPUT] = "write", [PATH_ERRORS] = "write"};
    const struct reply *reply = &launcher->reply;
    if (!reply->error) {
        if (WEXITSTATUS(reply->status) != STATUS_NOT_FOUND)
            return true;
        /* "#!/usr/bin/env python3" with CRLF starts well, and fails one step later. */
        g_autofree char *program = launcher_real_path(launcher, launch->program);
        return !exec_failure_has_crlf(program) || fail_to_run(program, ENOENT, error);
    }
    if (reply->step == STEP_PIN)
        return fail(error, ERROR_MEASUREMENT, "cannot run on CPU %d: it is absent, offline or not ours", launch->cpu);
    if (reply->step == STEP_FORK)
        return fail(error, ERROR_MEASUREMENT, "cannot start a process: %s", g_strerror(reply->error));

    g_autofree char *path = launcher_real_path(launcher, paths[reply->step]);
    if (reply->step == PATH_PROGRAM)
        return fail_to_run(path, reply->error, error);
    return fail(error, ERROR_MEASUREMENT, "cannot %s %s: %s", actions[reply->step], path, g_strerror(reply->error));
}

static void describe_ending(const struct reply *reply, const struct launch *launch, struct outcome *outcome)
{
    bool signalled = WIFSIGNALED(reply->status), outlived = reply->children_left && !launch->keep_children;
    outcome->ending = signalled ? ENDED_SIGNAL : outlived ? ENDED_OUTLIVED : ENDED_EXIT;
    outcome->code = signalled ? WTERMSIG(reply->status) : WEXITSTATUS(reply->status);
    outcome->seconds = reply->wall_ns / 1e9;
    outcome->user_seconds = reply->usage.user_ns / 1e9;
    outcome->system_seconds = reply->usage.sys_ns / 1e9;
    outcome->randomised = reply->randomised;
}

static const char *or_null_device(const char *path)
{
    return path ? path : "/dev/null";
}

/* After a failure or a timeout, the caller must end the helper. */
static bool exchange(struct launcher *launcher, const struct launch *launch, const struct observer *observer,
                     struct outcome *outcome, GError **error)
{
    g_autofree char *here = launch->directory ? NULL : g_get_current_dir();
    const char *paths[PATH_COUNT + 1] = {launch->program, here ? here : launch->directory,
                                         or_null_device(launch->input), or_null_device(launch->output),
                                         or_null_device(launch->errors)};
    double timeout = launch->timeout + (launch->series && launch->timeout ? SERIES_NS / 1e9 : 0);
    bool sent = launcher->reply.has_next || send_request(launcher, launch, paths);
    enum waiting waiting = sent ? await_reply(launcher->helper, timeout, observer) : WAITING_ANSWERED;
    if (waiting == WAITING_INTERRUPTED)
        return interrupt_check(error);
    if (waiting == WAITING_TIMED_OUT) {
        *outcome = (struct outcome){.ending = ENDED_TIMEOUT, .seconds = launch->timeout};
        outcome->backtrace = launch->steady ? NULL : backtrace_descendants(launcher->helper->id);
        return true;
    }
    if (!sent || !protocol_receive(launcher->helper->socket, &launcher->reply, sizeof launcher->reply))
        return fail(error, ERROR_MEASUREMENT, "the launcher was killed while it ran %s", launch->program);
    describe_ending(&launcher->reply, launch, outcome);
    return check_start(launcher, launch, paths, error);
}

bool launcher_run(struct launcher *launcher, const struct launch *launch, struct outcome *outcome, GError **error)
{
    *outcome = (struct outcome){0};
    if (launcher->reply.has_next && !launch->series)
        end_helper(launcher);
    if (!interrupt_check(error) || !select_events(launcher, launch, error) || !ensure_helper(launcher, error))
        return false;

    bool ran = exchange(launcher, launch, NULL, outcome, error);
    bool finished = ran && outcome->ending != ENDED_TIMEOUT;
    if (finished && launcher->reply.children_left && launch->keep_children)
        retire_helper(launcher);
    else if (!finished || launcher->reply.children_left)
        end_helper(launcher);
    return ran;
}

bool launcher_observe(struct launcher *launcher, const struct launch *launch, struct observer *observer,
                      struct outcome *outcome, GError **error)
{
    *outcome = (struct outcome){0};
    end_helper(launcher);
    if (!interrupt_check(error) || !select_events(launcher, launch, error) || !ensure_helper(launcher, error))
        return false;

    observer->descriptor = -1;
    bool attached = observer->attach(observer, launcher->helper->id, error);
    bool ran = attached && exchange(launcher, launch, observer, outcome, error);
    helper_hang_up(launcher->helper);
    if (attached)
        observer->finish(observer->data);
    end_helper(launcher);
    return ran;
}

GArray *launcher_kept(const struct launcher *launcher)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    array_foreach (const struct helper *keeper, launcher->keepers)
        descendants_list(keeper->id, ids);
    return ids;
}

const struct reply *launcher_reply(const struct launcher *launcher, char *const **events)
{
    *events = launcher->events;
    return &launcher->reply;
}
