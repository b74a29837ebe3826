#include "harness/tally/run/seal.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_mallocfree.h"

#include <asm/signal.h>

/* Named and locked like the harness's own folders, so that it clears away one that a killed run left. */
static void make_temporary(HChar path[PATH_MAX])
{
    const HChar *parent = VG_(getenv)("TMPDIR");
    ULong random = 0;
    kernel(__NR_getrandom, &random, sizeof random, 0);
    VG_(snprintf)(path, PATH_MAX, "%s/benchgrind.scratch.%016llx", parent && parent[0] ? parent : "/tmp", random);
    run->owns_seal = True;
}

Word seal_create(void)
{
    static const HChar *const empty_parts[] = {SEAL_COPIES, SEAL_SCRIPTS};
    HChar path[PATH_MAX];
    if (VG_STREQ(pin_options.seal, "no"))
        return -1;
    if (VG_STREQ(pin_options.seal, "yes"))
        make_temporary(path);
    else
        VG_(snprintf)(path, sizeof path, "%s", pin_options.seal);

    Word made = kernel(__NR_mkdirat, AT_FDCWD, path, S_IRWXU);
    Word fd = made == -EEXIST && run->owns_seal ? made : kernel(__NR_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
    run_require(fd, "make the folder for --seal");
    kernel(__NR_flock, fd, LOCK_EX | LOCK_NB);
    kernel_path_of(fd, run->seal);
    run_require(seal_is_on() ? 0 : -ENOENT, "find the folder for --seal without /proc");
    for (UInt i = 0; i < LENGTH(empty_parts); i++)
        run_require(kernel(__NR_mkdirat, fd, empty_parts[i] + 1, S_IRWXU), "use a folder for --seal twice");
    run->changed_files = kernel(__NR_mkdirat, fd, &SEAL_FILES[1], S_IRWXU) == -EEXIST;
    return fd;
}

static void remove_tree(Int parent, const HChar *name)
{
    if (kernel(__NR_unlinkat, parent, name, 0) != -EISDIR)
        return;
    kernel(__NR_fchmodat, parent, name, S_IRWXU);
    Int fd = kernel(__NR_openat, parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    XArray *names = names_new();
    kernel_list(fd, names);
    for (Word i = 0; i < VG_(sizeXA)(names); i++)
        if (!name_is_dots(names_at(names, i)))
            remove_tree(fd, names_at(names, i));
    names_free(names);
    kernel(__NR_close, fd);
    kernel(__NR_unlinkat, parent, name, AT_REMOVEDIR);
}

void seal_finish(void)
{
    if (run->owns_seal && process == &run->tasks[FIRST_TASK])
        remove_tree(AT_FDCWD, run->seal);
}

/* The id of a process that has ended may be another's by now. */
static Bool runs_this_tool(Int real_id)
{
    HChar path[40];
    struct stat ours, theirs;
    VG_(sprintf)(path, "/proc/%d/exe", real_id);
    return kernel(__NR_newfstatat, AT_FDCWD, path, &theirs, 0) == 0 &&
           kernel(__NR_newfstatat, AT_FDCWD, "/proc/self/exe", &ours, 0) == 0 && kernel_same_file(&ours, &theirs);
}

void seal_stop(const HChar *cause)
{
    if (!seal_is_on())
        return;
    VG_(fmsg)("tally stopped a sealed run before it reached %s\n", cause);
    seal_end_run();
}

void seal_end_run(void)
{
    run->stopped = True;
    if (run->owns_seal)
        remove_tree(AT_FDCWD, run->seal);
    for (UInt i = run->task_count; i-- > FIRST_TASK;) {
        const struct task *task = &run->tasks[i];
        if (task != process && !task->is_thread && task->real_id && runs_this_tool(task->real_id))
            kernel(__NR_kill, task->real_id, SIGKILL);
    }
    seal_follow_stop();
}

void seal_follow_stop(void)
{
    if (run->stopped)
        kernel(__NR_exit_group, 1);
}
