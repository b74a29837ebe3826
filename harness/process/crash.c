/* Finds where a command crashes, by following all its processes and threads with ptrace. */
#include "harness/process/backtrace.h"
#include "harness/process/launcher.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#define CRASH_LIMIT 4

struct tracer {
    pid_t parent;
    GThread *thread;
    GAsyncQueue *started; /* receives the tracer itself once @seized is set */
    bool seized;
    GString *stacks;
    unsigned crashes;
};

static bool is_crash_signal(int signal)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS, SIGXCPU, SIGXFSZ};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (signals[i] == signal)
            return true;
    return false;
}

static bool mask_has(const char *status, const char *label, int signal)
{
    const char *line = strstr(status, label);
    return line && g_ascii_strtoull(line + strlen(label), NULL, 16) >> (signal - 1) & 1;
}

/* Virtual machines and garbage collectors catch SIGSEGV in the normal course of things. */
static bool is_fatal(pid_t thread, int signal)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", thread);
    g_autofree char *status = NULL;
    return is_crash_signal(signal) && g_file_get_contents(path, &status, NULL, NULL) &&
           !mask_has(status, "\nSigCgt:", signal) && !mask_has(status, "\nSigIgn:", signal);
}

static void resume(struct tracer *tracer, pid_t thread, int status)
{
    int event = status >> 16;
    long signal = event ? 0 : WSTOPSIG(status);
    if (signal && is_fatal(thread, signal) && tracer->crashes++ < CRASH_LIMIT) {
        g_autofree char *name = g_strconcat("SIG", sigabbrev_np(signal), NULL);
        backtrace_append(tracer->stacks, thread, name);
    }
    if (thread == tracer->parent && event == PTRACE_EVENT_FORK)
        ptrace(PTRACE_DETACH, thread, 0L, 0L);
    else if (event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP)
        ptrace(PTRACE_LISTEN, thread, 0L, 0L);
    else
        ptrace(PTRACE_CONT, thread, 0L, signal);
}

/* A thread of its own can wait for any tracee without taking another thread's children. */
static void *follow(void *data)
{
    struct tracer *tracer = data;
    long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    tracer->seized = ptrace(PTRACE_SEIZE, tracer->parent, 0L, options) == 0;
    g_async_queue_push(tracer->started, tracer);
    for (;;) {
        int status;
        pid_t thread = waitpid(-1, &status, __WALL | __WNOTHREAD);
        if (thread < 0 && errno != EINTR)
            return NULL;
        if (thread > 0 && WIFSTOPPED(status))
            resume(tracer, thread, status);
    }
}

static void finish(void *data)
{
    g_thread_join(((struct tracer *)data)->thread);
}

static bool attach(struct observer *observer, pid_t parent, GError **error)
{
    struct tracer *tracer = observer->data;
    tracer->parent = parent;
    tracer->thread = g_thread_new("tracer", follow, tracer);
    g_async_queue_pop(tracer->started);
    if (!tracer->seized)
        finish(tracer);
    return tracer->seized || fail(error, ERROR_MEASUREMENT, "ptrace is refused");
}

char *launcher_trace_crash(struct launcher *launcher, const struct launch *launch)
{
    g_autoptr(GAsyncQueue) started = g_async_queue_new();
    struct tracer tracer = {.started = started, .stacks = g_string_new(NULL)};
    struct observer observer = {.attach = attach, .finish = finish, .data = &tracer};
    struct launch again = *launch;
    again.count_events = false;
    g_auto(outcome) outcome = {0};
    launcher_observe(launcher, &again, &observer, &outcome, NULL);
    return g_string_free(tracer.stacks, tracer.crashes == 0);
}
