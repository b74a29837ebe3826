#include "harness/process/builds/watch.h"

#include "harness/process/process_table.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#if defined __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined __aarch64__
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE 0
#endif

/* Newer than some headers. The second has the kernel switch to the woken side at once. */
#define WAIT_KILLABLE (1UL << 5)
#define SET_SYNCHRONOUS _IOW('!', 4, __u64)

#define NONE (-1)

/* Positions of arguments. With @relative, each path follows the descriptor of its folder. */
static const struct call {
    int number;
    enum use use;
    bool relative;
    int path, origin, flags;
} calls[] = {
    {SYS_openat, USE_READ, true, 1, NONE, 2},         {SYS_openat2, USE_READ, true, 1, NONE, 2},
    {SYS_execve, USE_EXECUTE, false, 0, NONE, NONE},  {SYS_execveat, USE_EXECUTE, true, 1, NONE, NONE},
    {SYS_truncate, USE_CHANGE, false, 0, NONE, NONE}, {SYS_linkat, USE_LINK, true, 3, 1, NONE},
    {SYS_renameat2, USE_RENAME, true, 3, 1, NONE},    {SYS_statx, USE_LOOKUP, true, 1, NONE, 2},
    {SYS_faccessat, USE_LOOKUP, true, 1, NONE, NONE}, {SYS_faccessat2, USE_LOOKUP, true, 1, NONE, NONE},
#if ARCHITECTURE
    {SYS_newfstatat, USE_LOOKUP, true, 1, NONE, 3},   {SYS_renameat, USE_RENAME, true, 3, 1, NONE},
#endif
#ifdef SYS_open
    {SYS_open, USE_READ, false, 0, NONE, 1},          {SYS_creat, USE_REPLACE, false, 0, NONE, NONE},
    {SYS_link, USE_LINK, false, 1, 0, NONE},          {SYS_rename, USE_RENAME, false, 1, 0, NONE},
    {SYS_stat, USE_LOOKUP, false, 0, NONE, NONE},     {SYS_lstat, USE_LOOKUP, false, 0, NONE, NONE},
    {SYS_access, USE_LOOKUP, false, 0, NONE, NONE},
#endif
};

struct watch {
    const struct watcher *watcher;
    void (*work)(void *data);
    void *data;
    int listener;
    int progress; /* an eventfd: told when the listener is set, and when the work is done */
    int finished;
};

#define STEP(code, operand) ((struct sock_filter)BPF_STMT(code, operand))
#define BRANCH(test, operand, yes, no) ((struct sock_filter)BPF_JUMP(BPF_JMP | (test) | BPF_K, operand, yes, no))
#define LOAD(offset) STEP(BPF_LD | BPF_W | BPF_ABS, offset)

static int install_filter(const struct watcher *watcher)
{
    const struct sock_filter tell = STEP(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    const struct sock_filter allow = STEP(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    struct sock_filter code[5 * G_N_ELEMENTS(calls) + 9], *next = code;
    *next++ = LOAD(offsetof(struct seccomp_data, arch));
    *next++ = BRANCH(BPF_JEQ, ARCHITECTURE, 1, 0);
    *next++ = tell;
    *next++ = LOAD(offsetof(struct seccomp_data, nr));
    for (const struct call *call = calls; call < calls + G_N_ELEMENTS(calls); call++) {
        if (call->use == USE_LOOKUP ? !watcher->sees_lookups : watcher->only_lookups)
            continue;
        /* With an empty path, a lookup is an fstat(). */
        bool is_lookup_with_flags = call->use == USE_LOOKUP && call->flags != NONE;
        unsigned exempt = is_lookup_with_flags ? AT_EMPTY_PATH : call->number == SYS_openat ? O_UNWATCHED : 0;
        *next++ = BRANCH(BPF_JEQ, call->number, 0, exempt ? 4 : 1);
        if (exempt) {
            *next++ = LOAD(offsetof(struct seccomp_data, args) + call->flags * sizeof(__u64));
            *next++ = BRANCH(BPF_JSET, exempt, 0, 1);
            *next++ = allow;
        }
        *next++ = tell;
    }
    *next++ = BRANCH(BPF_JEQ, SYS_rt_sigaction, 0, 3);
    *next++ = LOAD(offsetof(struct seccomp_data, args));
    *next++ = BRANCH(BPF_JEQ, SIGCHLD, 0, 1);
    *next++ = tell;
    *next++ = allow;

    /* The answer "carry on" is older than openat2(), which tells a kernel that has it. */
    if (!ARCHITECTURE || (syscall(SYS_openat2, NONE, NULL, NULL, 0) < 0 && errno != EINVAL) ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        return NONE;
    struct sock_fprog program = {next - code, code};
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE, &program);
    return (int)(listener >= 0 ? listener : syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

static void *run_watched(void *data)
{
    struct watch *watch = data;
    g_atomic_int_set(&watch->listener, install_filter(watch->watcher));
    eventfd_write(watch->progress, 1);
    if (watch->listener >= 0)
        watch->work(watch->data);
    g_atomic_int_set(&watch->finished, true);
    eventfd_write(watch->progress, 1);
    return NULL;
}

static ssize_t read_memory(pid_t thread, __u64 address, void *buffer, size_t size)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's
    return process_vm_readv(thread, &(struct iovec){buffer, size}, 1, &(struct iovec){(void *)address, size}, 1, 0);
}

static char *read_path(const struct seccomp_notif *notice, const struct call *call, int position)
{
    char path[PATH_MAX], link[64];
    ssize_t size = read_memory((pid_t)notice->pid, notice->data.args[position], path, sizeof path);
    if (size <= 0 || !memchr(path, 0, size))
        return NULL;
    if (*path == '/')
        return g_strdup(path);
    int folder = call->relative ? (int)notice->data.args[position - 1] : AT_FDCWD;
    if (folder == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%u/cwd", notice->pid);
    else
        snprintf(link, sizeof link, "/proc/%u/fd/%d", notice->pid, folder);
    g_autofree char *base = g_file_read_link(link, NULL);
    return base ? g_build_filename(base, path, NULL) : NULL;
}

static enum use use_of(const struct seccomp_notif *notice, const struct call *call)
{
    if (call->use != USE_READ)
        return call->use;
    __u64 flags = notice->data.args[call->flags];
    if (call->number == SYS_openat2)
        read_memory((pid_t)notice->pid, flags + offsetof(struct open_how, flags), &flags, sizeof flags);
    if (flags & O_PATH || (flags & O_TMPFILE) == O_TMPFILE)
        return USE_LOOKUP;
    if (flags & (O_TRUNC | O_EXCL))
        return USE_REPLACE;
    return flags & O_APPEND ? USE_APPEND : flags & (O_ACCMODE | O_CREAT) ? USE_CHANGE : USE_READ;
}

/*
 * A signal can interrupt a call that waits for our answer. The small shells catch SIGCHLD without SA_RESTART, and when
 * a background job ended, they would take an interrupted "test -f" for a missing file.
 */
static void have_shell_restart_calls(const struct seccomp_notif *notice)
{
    g_autofree char *link = g_strdup_printf("/proc/%u/exe", notice->pid), *program = g_file_read_link(link, NULL);
    __u64 action = notice->data.args[1], address = action + sizeof(void *);
    unsigned long flags;
    if (!action || !program || !(g_str_has_suffix(program, "/dash") || g_str_has_suffix(program, "/busybox")) ||
        read_memory((pid_t)notice->pid, address, &flags, sizeof flags) != sizeof flags)
        return;
    flags |= SA_RESTART;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's
    struct iovec there = {(void *)address, sizeof flags};
    process_vm_writev((pid_t)notice->pid, &(struct iovec){&flags, sizeof flags}, 1, &there, 1, 0);
}

static bool ask(const struct watch *watch, struct seccomp_notif *notice)
{
    if (notice->data.arch == ARCHITECTURE && notice->data.nr == SYS_rt_sigaction) {
        have_shell_restart_calls(notice);
        return true;
    }
    const struct call *call = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(calls) && notice->data.arch == ARCHITECTURE; i++)
        if (calls[i].number == notice->data.nr)
            call = &calls[i];
    /* Rust asks with a null path whether statx() exists. */
    if (call && !notice->data.args[call->path])
        return true;
    g_autofree char *path = call ? read_path(notice, call, call->path) : NULL;
    g_autofree char *origin = path && call->origin != NONE ? read_path(notice, call, call->origin) : NULL;
    bool is_whole = path && (origin || call->origin == NONE);
    if (!is_whole && ioctl(watch->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &notice->id))
        return true;
    struct access access = {(pid_t)notice->pid, is_whole ? use_of(notice, call) : USE_READ, is_whole ? path : NULL,
                            origin};
    return watch->watcher->allows(&access, watch->watcher->data);
}

static void answer(const struct watch *watch)
{
    struct seccomp_notif notice = {0};
    if (ioctl(watch->listener, SECCOMP_IOCTL_NOTIF_RECV, &notice))
        return;
    bool allowed = ask(watch, &notice);
    struct seccomp_notif_resp reply = {
        .id = notice.id, .error = allowed ? 0 : -EACCES, .flags = allowed ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0};
    ioctl(watch->listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

static void serve(struct watch *watch)
{
    eventfd_t count;
    while (eventfd_read(watch->progress, &count))
        continue;
    struct pollfd waits[] = {{g_atomic_int_get(&watch->listener), POLLIN, 0}, {watch->progress, POLLIN, 0}};
    ioctl(waits[0].fd, SET_SYNCHRONOUS, 1UL);
    while (!g_atomic_int_get(&watch->finished))
        if (poll(waits, G_N_ELEMENTS(waits), -1) > 0 && waits[0].revents & POLLIN)
            answer(watch);
}

bool watch_run(const struct watcher *watcher, void (*work)(void *data), void *data)
{
    struct watch watch = {watcher, work, data, NONE, eventfd(0, EFD_CLOEXEC), false};
    GThread *thread = watch.progress < 0 ? NULL : g_thread_try_new("watched", run_watched, &watch, NULL);
    if (thread)
        serve(&watch);
    if (watch.listener >= 0)
        close(watch.listener);
    g_clear_pointer(&thread, g_thread_join);
    if (watch.progress >= 0)
        close(watch.progress);
    if (watch.listener < 0)
        work(data);
    return watch.listener >= 0;
}
