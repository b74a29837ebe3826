#include "harness/tally/world/paths.h"

#include "harness/tally/run/causes.h"
#include "harness/tally/run/identity.h"
#include "harness/tally/run/markers.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/world/changes.h"
#include "harness/tally/world/descriptors.h"
#include "harness/tally/world/manifest.h"
#include "harness/tally/world/stack.h"
#include "harness/tally/world/system_files.h"
#include "harness/tally/world/times.h"
#include "harness/tally/world/transfers.h"

Bool paths_wrote_files, paths_wrote_bytecode;

struct file_name paths_name(const struct call *call)
{
    Bool follow = call->rule->kind != NO_FOLLOW && !(ARGUMENT(call, flags) & AT_SYMLINK_NOFOLLOW);
    return (struct file_name){call_directory(call), call_path(call), follow};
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

static void redirect_system_files(struct call *call, Bool follow)
{
    const HChar *path = call_path(call);
    if (system_files_hide(path))
        call_answer(call, -ENOENT);
    else if (system_files_is_executable(path) && follow && stack_executable())
        ARGUMENT(call, path) = (UWord)view_shown_path(stack_executable());
    else if (starts_with(path, "/proc/"))
        use_real_ids(call, path);
}

static Word find_in_view(struct file_name name, struct entry *entry)
{
    name.follow |= path_ends_in_slash(name.path);
    return view_find(name, entry);
}

void paths_look_up(struct call *call, const HChar *uses, Int access)
{
    struct entry entry;
    if (!seal_is_on() || path_is_marker(call_path(call)))
        return;
    redirect_system_files(call, paths_name(call).follow);
    if (call->answered || !(run->changed_files || pin_options.manifest) || !call_path(call)[0])
        return;
    Word result = find_in_view(paths_name(call), &entry);
    if (result == 0 && entry.layer == LAYER_REAL) {
        manifest_note(uses, entry.path);
        manifest_note_access(access, entry.path);
    }
    if (!entry.diverted)
        return;
    if (result < 0 || entry.layer == LAYER_ABSENT)
        call_answer(call, result < 0 ? result : -ENOENT);
    else
        changes_divert(call, call->rule->path, &entry);
}

static void look_up(struct call *call)
{
    paths_look_up(call, "", 0);
}

/* The rule's data is the access asked for; chdir() has none. */
static void ask_access(struct call *call)
{
    paths_look_up(call, "", call->rule->data ? (Int)ARGUMENT(call, data) : 1);
}

/* The rule's data is the open flags; creat() has none. */
static Int open_flags(const struct call *call)
{
    return call->rule->data ? (Int)ARGUMENT(call, data) : O_CREAT | O_WRONLY | O_TRUNC;
}

static Word status_of(struct file_name name, struct stat *status)
{
    return kernel(__NR_newfstatat, name.directory, name.path, status, name.follow ? 0 : AT_SYMLINK_NOFOLLOW);
}

/* Returns the type of the file that will be opened, or 0 for none. */
static UInt open_in_view(struct call *call, struct file_name name, Int flags)
{
    struct entry entry;
    Word result = find_in_view(name, &entry);
    Bool exists = result == 0 && entry.layer != LAYER_ABSENT;
    if (exists)
        manifest_note_entry((flags & O_PATH) || (flags & O_ACCMODE) == O_WRONLY ? "s" : "sr", &entry);
    if (result == 0)
        result = !(flags & O_PATH) ? changes_open(call, &entry, flags) : exists ? 0 : -ENOENT;
    if (result < 0)
        call_answer(call, result);
    else if (entry.diverted)
        changes_divert(call, call->rule->path, &entry);
    call->creates = result == 0 && !exists;
    call->reads_real = exists && entry.layer == LAYER_REAL && S_ISREG(entry.status.st_mode) && !(flags & O_PATH);
    if (call->reads_real)
        VG_(strcpy)(call_buffer(call, 0), entry.path);
    return exists ? entry.status.st_mode & S_IFMT : 0;
}

static void begin_open(struct call *call)
{
    Int flags = open_flags(call), fd = seal_is_on() ? system_files_open(call_path(call), flags) : -1;
    Bool follow = !(flags & O_NOFOLLOW) && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
    struct stat status = {0};
    call->reads_real = False;
    if (fd >= 0)
        call_answer(call, fd);
    else if (seal_is_on())
        redirect_system_files(call, True);
    if (call->answered || !call_path(call)[0])
        return;

    struct file_name name = {call_directory(call), call_path(call), follow};
    UInt type = seal_is_on() ? open_in_view(call, name, flags) : status_of(name, &status) ? 0 : status.st_mode & S_IFMT;
    /* Opening a named pipe waits for the other end. */
    if (type == S_IFIFO && queue_is_on() && call->rule->data)
        transfers_open_pipe(call);
}

static void note_real_write(Int fd)
{
    HChar path[PATH_MAX];
    const struct inode *inode = inodes_find((struct file_name){fd, "", True}, &(struct stat){0});
    if (!inode || inode->place < PLACE_CHECKOUT)
        return;
    kernel_path_of(fd, path);
    *(VG_(strstr)(path, "/__pycache__/") ? &paths_wrote_bytecode : &paths_wrote_files) = True;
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
    if (fd < 0)
        return;
    descriptors_forget(fd);
    if (!seal_is_on()) {
        if (flags & O_ACCMODE)
            note_real_write(fd);
        return;
    }
    if (call->reads_real)
        manifest_note(times_after_open(fd, flags, call_buffer(call, 0)), call_buffer(call, 0));
    else if (!(flags & O_PATH))
        check_kernel_file(fd, flags);

    kernel(__NR_fstat, fd, &status);
    changes_touch_folders(call);
    if (call->creates || (status.st_nlink == 0 && !system_files_is_descriptor(call_path(call))))
        inodes_create(name);
    else if ((flags & O_TRUNC) && S_ISREG(status.st_mode))
        inodes_touch(inodes_find(name, &status));
}

static void replace_link(struct call *call, const HChar *target)
{
    SizeT room = (UInt)call->arguments[call->rule->data + 1], length = VG_(strlen)(target);
    VG_(memset)((void *)ARGUMENT(call, data), 0, call->result);
    call->result = length < room ? length : room;
    VG_(memcpy)((void *)ARGUMENT(call, data), target, call->result);
}

static void show_link_into_mirror(struct call *call)
{
    HChar target[PATH_MAX];
    Word length = kernel(__NR_readlinkat, call_directory(call), call_path(call), target, sizeof target - 1);
    target[length > 0 ? length : 0] = '\0';
    if (view_shown_path(target) != target)
        replace_link(call, view_shown_path(target));
}

static void pin_link(struct call *call)
{
    const HChar *path = call_path(call);
    HChar target[48];
    struct stat status;
    if (call->result <= 0 || !seal_is_on())
        return;
    if (run->changed_files)
        show_link_into_mirror(call);
    if (VG_STREQ(path, "/proc/self")) {
        VG_(sprintf)(target, "%d", identity_of(process));
        replace_link(call, target);
    } else if (system_files_is_executable(path) && stack_executable()) {
        replace_link(call, view_shown_path(stack_executable()));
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

static void show_working_folder(struct call *call)
{
    HChar folder[PATH_MAX];
    if (!run->changed_files || kernel(__NR_getcwd, folder, sizeof folder) <= 0 || view_shown_path(folder) == folder)
        return;
    const HChar *shown = view_shown_path(folder);
    SizeT size = VG_(strlen)(shown) + 1;
    HChar *buffer = program_writable(call->arguments[1], size);
    call_answer(call, size > call->arguments[2] ? -ERANGE : buffer ? (Word)size : -EFAULT);
    if (call->result > 0)
        VG_(strcpy)(buffer, shown);
}

/* Changes to a real folder happen in the mirror, where the watch would miss them. */
static void begin_watch(struct call *call)
{
    look_up(call);
    if (!call->answered && !path_is_within(call_path(call), run->seal))
        seal_stop("events of files outside the run");
}

const struct rule path_rules[] = {
    {__NR_openat, begin_open, end_open, .fd = 1, .path = 2, .data = 3},
    {__NR_readlinkat, look_up, pin_link, .fd = 1, .path = 2, .data = 3, .kind = NO_FOLLOW},
    {__NR_faccessat, ask_access, .fd = 1, .path = 2, .data = 3},
    {__NR_faccessat2, ask_access, .fd = 1, .path = 2, .data = 3, .flags = 4},
    {__NR_chdir, ask_access, .path = 1},
    {__NR_statfs, look_up, .path = 1},
    {__NR_inotify_add_watch, begin_watch, .path = 2},
    {__NR_getcwd, .before = show_working_folder},
#ifdef VGA_amd64
    {__NR_open, begin_open, end_open, .path = 1, .data = 2},
    {__NR_creat, begin_open, end_open, .path = 1},
    {__NR_readlink, look_up, pin_link, .path = 1, .data = 2, .kind = NO_FOLLOW},
    {__NR_access, ask_access, .path = 1, .data = 2},
#endif
    END_OF_RULES,
};
