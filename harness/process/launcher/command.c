#include "harness/process/launcher/command.h"

#include "harness/process/launcher/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#define STREAM_COUNT 3
#define MEBIBYTE (1 << 20)

/* 4096 files is the kernel's default hard limit, so nearly every caller can have them. */
static const struct {
    int resource;
    rlim_t soft;
} fixed_limits[] = {
    {RLIMIT_STACK, 8 * MEBIBYTE},  {RLIMIT_CORE, 0},
    {RLIMIT_NOFILE, 4096},         {RLIMIT_AS, RLIM_INFINITY},
    {RLIMIT_DATA, RLIM_INFINITY},  {RLIMIT_FSIZE, RLIM_INFINITY},
    {RLIMIT_CPU, RLIM_INFINITY},   {RLIMIT_RSS, RLIM_INFINITY},
    {RLIMIT_NPROC, RLIM_INFINITY}, {RLIMIT_MEMLOCK, RLIM_INFINITY},
};

/* The child shares our memory until it execs, and answers through this. */
struct start {
    const struct request *request;
    struct reply *reply;
    int streams[STREAM_COUNT];
    int64_t time;
};

static bool failed(struct reply *reply, int step)
{
    reply->error = errno;
    reply->step = step;
    return false;
}

/* For ourselves, once: commands inherit them. */
static void fix_limits(void)
{
    static bool fixed;
    if (fixed)
        return;
    fixed = true;
    umask(022);
    for (size_t i = 0; i < sizeof fixed_limits / sizeof *fixed_limits; i++) {
        struct rlimit limit;
        getrlimit(fixed_limits[i].resource, &limit);
        rlim_t soft = fixed_limits[i].soft < limit.rlim_max ? fixed_limits[i].soft : limit.rlim_max;
        if (soft != limit.rlim_cur)
            setrlimit(fixed_limits[i].resource, &(struct rlimit){soft, limit.rlim_max});
    }
}

static bool pin(int cpu)
{
    cpu_set_t set[8192 / CPU_SETSIZE] = {0};
    CPU_SET_S(cpu, sizeof set, set);
    return sched_setaffinity(0, sizeof set, set) == 0;
}

static int become_command(void *data)
{
    struct start *start = data;
    const struct settings *settings = &start->request->settings;
    char **const *lists = start->request->lists;

    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int i = 0; i < STREAM_COUNT; i++)
        dup2(start->streams[i], i);
    if (settings->steady) {
        start->reply->randomised = personality(ADDR_NO_RANDOMIZE) < 0;
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    }
    if (settings->cpu >= 0 && !pin(settings->cpu))
        return failed(start->reply, STEP_PIN);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    start->time = monotonic_ns();
    execve(lists[LIST_PATHS][PATH_PROGRAM], lists[LIST_ARGUMENTS], lists[LIST_ENVIRONMENT]);
    return failed(start->reply, PATH_PROGRAM);
}

/* A pipe without a writer must not block us, as we would miss a hangup. */
static int open_input(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (file >= 0)
        fcntl(file, F_SETFL, 0);
    return file;
}

/* ext4 writes a truncated file to disk when it is next closed. Closing it while empty spares the runs that traffic. */
static int open_output(const char *path)
{
    int file = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_CREAT, 0666);
    struct stat status;
    if (file >= 0 && fstat(file, &status) == 0 && status.st_size > 0)
        close(open(path, O_WRONLY | O_CLOEXEC | O_TRUNC));
    return file;
}

static bool open_streams(char **paths, int streams[STREAM_COUNT], struct reply *reply)
{
    if (chdir(paths[PATH_DIRECTORY]) < 0)
        return failed(reply, PATH_DIRECTORY);
    if ((streams[0] = open_input(paths[PATH_INPUT])) < 0)
        return failed(reply, PATH_INPUT);
    if ((streams[1] = open_output(paths[PATH_OUTPUT])) < 0)
        return failed(reply, PATH_OUTPUT);
    bool merged = !strcmp(paths[PATH_OUTPUT], paths[PATH_ERRORS]);
    streams[2] = merged ? fcntl(streams[1], F_DUPFD_CLOEXEC, 0) : open_output(paths[PATH_ERRORS]);
    return streams[2] >= 0 || failed(reply, PATH_ERRORS);
}

/* Like vfork(), but we are not woken at the exec, to compete with the command inside its time. */
static bool start_and_wait(struct start *start)
{
    static alignas(16) char stack[64 * 1024];
    pid_t child = clone(become_command, stack + sizeof stack, CLONE_VM | SIGCHLD, start);
    if (child < 0)
        return !failed(start->reply, STEP_FORK);
    int64_t end = tree_wait(child, start->request->settings.linger, start->reply);
    if (end < 0)
        tree_end(); /* here, as the child may still be using our stack */
    start->reply->wall_ns = end - start->time;
    return end >= 0;
}

bool command_run(const struct request *request, struct reply *reply)
{
    if (request->settings.fixed_limits)
        fix_limits();
    struct start start = {.request = request, .reply = reply, .streams = {-1, -1, -1}, .time = monotonic_ns()};
    bool connected = !open_streams(request->lists[LIST_PATHS], start.streams, reply) || start_and_wait(&start);
    for (int i = 0; i < STREAM_COUNT; i++)
        if (start.streams[i] >= 0)
            close(start.streams[i]);
    return connected;
}
