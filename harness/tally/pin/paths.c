#include "harness/tally/pin/paths.h"

#include "harness/tally/pin/causes.h"
#include "harness/tally/pin/descriptors.h"
#include "harness/tally/pin/identity.h"
#include "harness/tally/pin/mentions.h"
#include "harness/tally/pin/stack.h"
#include "harness/tally/pin/system_files.h"
#include "harness/tally/pin/turns.h"

static const HChar *const shared_temporary[] = {"/tmp", "/var/tmp", "/dev/shm"};

struct file_name paths_name(const struct call *call)
{
    Bool follow = call->rule->kind != NO_FOLLOW && !(ARGUMENT(call, flags) & AT_SYMLINK_NOFOLLOW);
    return (struct file_name){call_directory(call), call_path(call), follow};
}

/* The directory that holds the last name in the call's path. */
static struct file_name parent_name(const struct call *call, HChar path[PATH_MAX])
{
    VG_(snprintf)(path, PATH_MAX, "%s", call_path(call));
    SizeT length = VG_(strlen)(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    while (length > 0 && path[length - 1] != '/')
        length--;
    path[length] = '\0';
    return (struct file_name){call_directory(call), length ? path : ".", True};
}

static void touch_parent(const struct call *call)
{
    HChar path[PATH_MAX];
    struct stat status;
    inodes_touch(inodes_find(parent_name(call, path), &status));
}

static void find_parent(const struct call *call, HChar canonical[PATH_MAX])
{
    HChar path[PATH_MAX];
    struct file_name parent = parent_name(call, path);
    Int fd = kernel(__NR_openat, parent.directory, parent.path, O_PATH);
    kernel_path_of(fd, canonical);
    kernel(__NR_close, fd);
}

static Bool is_private(const HChar *directory)
{
    return path_is_within(directory, run->home) || path_is_within(directory, run->temporary);
}

static Bool is_shared_temporary(const HChar *directory)
{
    Bool is_own = path_is_within(directory, run->checkout) || is_private(directory);
    for (UInt i = 0; i < LENGTH(shared_temporary); i++)
        if (is_own ? VG_STREQ(directory, shared_temporary[i]) : path_is_within(directory, shared_temporary[i]))
            return True;
    return False;
}

static Bool is_in_shared_temporary(const struct call *call)
{
    HChar directory[PATH_MAX];
    find_parent(call, directory);
    return is_shared_temporary(directory);
}

static void claim_if_shared(struct call *call)
{
    if (is_in_shared_temporary(call))
        run_claim_shared_temporary();
}

/* Not for mkdir(): benchmarks commonly make sure of one folder, and then write different files in it. */
static void begin_change(struct call *call)
{
    HChar directory[PATH_MAX];
    find_parent(call, directory);
    if (is_shared_temporary(directory))
        run_claim_shared_temporary();
    else if (directory[0] && !is_private(directory) && !path_is_within(directory, "/dev"))
        mentions_add_written(directory, path_last_name(call_path(call)));
}

/* tmpnam() and its like look before they create. A directory may be on the way to the checkout, and a plain name such
 * as .git is not a made-up one: they claim nothing. */
static void claim_before_looking(const struct call *call, const HChar *path)
{
    for (UInt i = 0; i < LENGTH(shared_temporary); i++) {
        if (!path_is_within(path, shared_temporary[i]) ||
            path_last_name(path) != path + VG_(strlen)(shared_temporary[i]) + 1)
            continue;
        struct stat status = {0};
        kernel(__NR_newfstatat, call_directory(call), path, &status, 0);
        if (!S_ISDIR(status.st_mode) && VG_(strpbrk)(path_last_name(path), "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
            run_claim_shared_temporary();
    }
}

static void note_name_taken(const struct call *call)
{
    if (call->result == -EEXIST && is_in_shared_temporary(call))
        causes_add("names taken in /tmp");
}

static void use_real_ids(struct call *call, const HChar *path)
{
    HChar *out = call->scratch;
    Bool changed = False;
    /* A real id has no more digits than a pinned one. */
    if (VG_(strlen)(path) >= sizeof call->scratch)
        return;
    while (*path) {
        HChar *end = NULL;
        Long id = path[0] == '/' && VG_(isdigit)(path[1]) ? VG_(strtoll10)(path + 1, &end) : 0;
        if (end && identity_is_pinned(id)) {
            out += VG_(sprintf)(out, "/%d", identity_to_real(id));
            path = end;
            changed = True;
        } else {
            if (id && out == call->scratch + VG_(strlen)("/proc"))
                causes_add("other processes");
            *out++ = *path++;
        }
    }
    *out = '\0';
    if (changed)
        ARGUMENT(call, path) = (UWord)call->scratch;
}

void paths_redirect(struct call *call)
{
    const HChar *path = call_path(call);
    if (system_files_hide(path))
        call_answer(call, -ENOENT);
    else if (system_files_is_executable(path) && paths_name(call).follow && stack_executable())
        ARGUMENT(call, path) = (UWord)stack_executable();
    else if (starts_with(path, "/proc/"))
        use_real_ids(call, path);
    else
        claim_before_looking(call, path);
}

/* The rule's data is the open flags; creat() has none. */
static Int open_flags(const struct call *call)
{
    return call->rule->data ? (Int)ARGUMENT(call, data) : O_CREAT | O_WRONLY | O_TRUNC;
}

static void begin_open(struct call *call)
{
    Int flags = open_flags(call), fd = system_files_open(call_path(call), flags);
    if (fd >= 0) {
        call_answer(call, fd);
        return;
    }
    paths_redirect(call);
    if (flags & (O_CREAT | O_WRONLY | O_RDWR))
        begin_change(call);

    struct stat status = {0};
    Word found = kernel(__NR_newfstatat, call_directory(call), call_path(call), &status, 0);
    call->creates = (flags & O_CREAT) && found == -ENOENT;
    call->is_quick = found < 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
    /* Opening a named pipe waits for the other end. */
    if (S_ISFIFO(status.st_mode)) {
        causes_add("pipes");
        turns_expect_wait();
    }
}

/* Catches what was reached through a link or a relative path. */
static void check_kernel_file(Int fd, Int flags)
{
    HChar path[PATH_MAX];
    kernel_path_of(fd, path);
    if (!path_is_within(path, "/proc") && !path_is_within(path, "/sys"))
        return;
    Int replacement = system_files_open(path, flags);
    if (replacement < 0) {
        system_files_note_unpinned(path);
        return;
    }
    kernel(__NR_dup3, replacement, fd, flags & O_CLOEXEC);
    kernel(__NR_close, replacement);
}

static void end_open(struct call *call)
{
    Int fd = call->result, flags = open_flags(call);
    struct file_name name = {fd, "", True};
    struct stat status = {0};
    note_name_taken(call);
    if (fd < 0)
        return;
    descriptors_forget(fd);
    if (!(flags & O_PATH))
        check_kernel_file(fd, flags);

    kernel(__NR_fstat, fd, &status);
    if (call->creates)
        touch_parent(call);
    if (call->creates || (status.st_nlink == 0 && !system_files_is_descriptor(call_path(call))))
        inodes_create(name);
    else if ((flags & O_TRUNC) && S_ISREG(status.st_mode))
        inodes_touch(inodes_find(name, &status));
}

static void end_creation(struct call *call)
{
    if (call->result != 0)
        return;
    touch_parent(call);
    inodes_create((struct file_name){call_directory(call), call_path(call), False});
}

static void change_entry(struct call *call)
{
    if (call->result == 0)
        touch_parent(call);
}

static void replace_link(struct call *call, const HChar *target)
{
    SizeT room = (UInt)call->arguments[call->rule->data + 1], length = VG_(strlen)(target);
    VG_(memset)((void *)ARGUMENT(call, data), 0, call->result);
    call->result = length < room ? length : room;
    VG_(memcpy)((void *)ARGUMENT(call, data), target, call->result);
}

static void pin_link(struct call *call)
{
    const HChar *path = call_path(call);
    HChar target[48];
    struct stat status;
    if (call->result <= 0)
        return;
    if (VG_STREQ(path, "/proc/self")) {
        VG_(sprintf)(target, "%d", identity_of(process));
        replace_link(call, target);
    } else if (system_files_is_executable(path) && call->original[call->rule->path] != (Addr)path &&
               stack_executable()) {
        /* Valgrind answers for the program only when the path is in the program's memory. */
        replace_link(call, stack_executable());
    } else if (system_files_is_descriptor(path)) {
        /* The caller chose the names of inherited files, and those of pipes and sockets hold real numbers. */
        const struct inode *inode = inodes_find((struct file_name){AT_FDCWD, path, True}, &status);
        if (*(HChar *)ARGUMENT(call, data) != '/' || status.st_nlink == 0 || (inode && inode->place == PLACE_INHERITED))
            causes_add("/proc/self/fd");
    } else if ((starts_with(path, "/proc/") || starts_with(path, "/sys/")) && !VG_STREQ(path_last_name(path), "exe") &&
               !VG_STREQ(path_last_name(path), "cwd")) {
        system_files_note_unpinned(path);
    }
}

const struct rule path_rules[] = {
    {__NR_openat, begin_open, end_open, .fd = 1, .path = 2, .data = 3},
    {__NR_readlinkat, paths_redirect, pin_link, .fd = 1, .path = 2, .data = 3, .kind = NO_FOLLOW},
    {__NR_faccessat, paths_redirect, .fd = 1, .path = 2},
    {__NR_faccessat2, paths_redirect, .fd = 1, .path = 2},
    {__NR_chdir, paths_redirect, .path = 1},
    {__NR_statfs, paths_redirect, .path = 1},
    {__NR_mkdirat, claim_if_shared, end_creation, .fd = 1, .path = 2},
    {__NR_mknodat, begin_change, end_creation, .fd = 1, .path = 2},
    {__NR_symlinkat, begin_change, end_creation, .fd = 2, .path = 3},
    {__NR_linkat, begin_change, change_entry, .fd = 3, .path = 4},
    {__NR_unlinkat, begin_change, change_entry, .fd = 1, .path = 2},
    {__NR_renameat, .after = change_entry, .fd = 1, .path = 2},
    {__NR_renameat, begin_change, change_entry, .fd = 3, .path = 4},
    {__NR_renameat2, .after = change_entry, .fd = 1, .path = 2},
    {__NR_renameat2, begin_change, change_entry, .fd = 3, .path = 4},
#ifdef VGA_amd64
    {__NR_open, begin_open, end_open, .path = 1, .data = 2},
    {__NR_creat, begin_open, end_open, .path = 1},
    {__NR_readlink, paths_redirect, pin_link, .path = 1, .data = 2, .kind = NO_FOLLOW},
    {__NR_access, paths_redirect, .path = 1},
    {__NR_mkdir, claim_if_shared, end_creation, .path = 1},
    {__NR_mknod, begin_change, end_creation, .path = 1},
    {__NR_symlink, begin_change, end_creation, .path = 2},
    {__NR_link, begin_change, change_entry, .path = 2},
    {__NR_unlink, begin_change, change_entry, .path = 1},
    {__NR_rmdir, begin_change, change_entry, .path = 1},
    {__NR_rename, .after = change_entry, .path = 1},
    {__NR_rename, begin_change, change_entry, .path = 2},
#endif
    END_OF_RULES,
};
