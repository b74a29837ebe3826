/* Calls that read or set a file's metadata. */
#include "harness/tally/run/call.h"
#include "harness/tally/run/model.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/world/changes.h"
#include "harness/tally/world/copies.h"
#include "harness/tally/world/manifest.h"
#include "harness/tally/world/paths.h"

enum { IN_SECONDS = NO_FOLLOW + 1, IN_MICROSECONDS };
enum { S_IALLUGO = 07777, MAY_WRITE = 2 };
enum { TIME_NOW = (1 << 30) - 1, TIME_UNCHANGED = (1 << 30) - 2 };

static void begin_stat(struct call *call)
{
    paths_look_up(call, "s", 0);
}

static void begin_attribute(struct call *call)
{
    struct entry entry;
    paths_look_up(call, "m", 0);
    if (call->rule->fd && seal_is_on() && view_find_open(call_directory(call), &entry) == 0)
        manifest_note_entry("m", &entry);
}

static void pin_stat(struct call *call)
{
    if (call->result == 0)
        inodes_pin_status(paths_name(call), (struct stat *)ARGUMENT(call, data));
}

static void pin_statx(struct call *call)
{
    struct file_name name = paths_name(call);
    struct stat status;
    if (call->result != 0 || !inodes_find(name, &status))
        return;
    inodes_pin_status(name, &status);
    if (!seal_is_on())
        return;
    struct statx *extended = (void *)ARGUMENT(call, data);
    *extended = (struct statx){
        .stx_mask = STATX_BASIC_STATS,
        .stx_blksize = status.st_blksize,
        .stx_nlink = status.st_nlink,
        .stx_uid = status.st_uid,
        .stx_gid = status.st_gid,
        .stx_mode = status.st_mode,
        .stx_ino = status.st_ino,
        .stx_size = status.st_size,
        .stx_blocks = status.st_blocks,
        .stx_atime = {.tv_sec = status.st_atime, .tv_nsec = status.st_atime_nsec},
        .stx_ctime = {.tv_sec = status.st_ctime, .tv_nsec = status.st_ctime_nsec},
        .stx_mtime = {.tv_sec = status.st_mtime, .tv_nsec = status.st_mtime_nsec},
        .stx_rdev_major = extended->stx_rdev_major,
        .stx_rdev_minor = extended->stx_rdev_minor,
        .stx_dev_major = status.st_dev >> 8,
        .stx_dev_minor = status.st_dev & 0xff,
    };
}

static struct inode *inode_changed_by(const struct call *call)
{
    return call->result == 0 && seal_is_on() ? inodes_find(paths_name(call), &(struct stat){0}) : NULL;
}

/* Finds the file that a sealed run means, by name or descriptor, or else answers the call. */
static Bool find_target(struct call *call, struct entry *entry)
{
    if (!seal_is_on())
        return False;
    struct file_name name = paths_name(call);
    name.follow |= path_ends_in_slash(name.path);
    Bool by_descriptor = call->rule->fd && (!ARGUMENT(call, path) || (ARGUMENT(call, flags) & AT_EMPTY_PATH));
    Word result = name.path[0]    ? view_find(name, entry)
                  : by_descriptor ? view_find_open(name.directory, entry)
                                  : -ENOENT;
    if (result == 0 && entry->layer == LAYER_ABSENT)
        result = -ENOENT;
    if (result < 0)
        call_answer(call, result);
    else if (name.path[0])
        changes_divert(call, call->rule->path, entry);
    return result == 0;
}

/* Answers the call if it must not reach the kernel. Else its name or descriptor now leads to a private file. */
static void change_privately(struct call *call, struct entry *entry, Word allowed, Word answer_if_real)
{
    if (allowed == 0 && entry->layer == LAYER_REAL && S_ISREG(entry->status.st_mode))
        copies_make(entry, True);
    if (allowed < 0 || entry->layer == LAYER_REAL) {
        call_answer(call, allowed < 0 ? allowed : answer_if_real);
    } else if (call_path(call)[0]) {
        changes_divert(call, call->rule->path, entry);
    } else if (entry->layer == LAYER_PRIVATE) {
        struct stat status;
        copies_refresh_descriptors();
        if (kernel(__NR_fstat, call_directory(call), &status) == 0 && copies_exist(&status))
            seal_stop("a file that could not be copied");
    }
}

static void begin_mode(struct call *call)
{
    struct entry entry;
    if (!find_target(call, &entry))
        return;
    Word allowed = changes_own(&entry);
    if (entry.layer == LAYER_REAL && !((entry.status.st_mode ^ ARGUMENT(call, data)) & S_IALLUGO))
        call_answer(call, allowed);
    else
        change_privately(call, &entry, allowed, 0);
}

static void end_mode(struct call *call)
{
    struct inode *inode = inode_changed_by(call);
    if (!inode)
        return;
    inode->mode = ARGUMENT(call, data) & S_IALLUGO;
    inode->mode_set = True;
}

/* The program is the owner of every file already, and cannot give one away. */
static void change_owner(struct call *call)
{
    struct entry entry;
    Int user = ARGUMENT(call, data), group = call->arguments[call->rule->data + 1];
    if (find_target(call, &entry))
        call_answer(call, (user == USER_ID || user == -1) && (group == USER_ID || group == -1) ? 0 : -EPERM);
}

/* For folders it is as on a file system without attributes. */
static void change_attribute(struct call *call)
{
    struct entry entry;
    if (find_target(call, &entry))
        change_privately(call, &entry, changes_own(&entry), -EOPNOTSUPP);
}

static void begin_truncation(struct call *call)
{
    struct entry entry;
    if (find_target(call, &entry))
        change_privately(call, &entry, changes_write(&entry, call->arguments[2] != 0), -EINVAL);
}

static void change_content(struct call *call)
{
    inodes_touch(inode_changed_by(call));
}

static struct timespec requested_time(const struct call *call)
{
    const Long *fields = (void *)ARGUMENT(call, data);
    if (!fields)
        return (struct timespec){0, TIME_NOW};
    if (call->rule->kind == IN_SECONDS)
        return (struct timespec){fields[1], 0};
    return (struct timespec){fields[2], fields[3] * (call->rule->kind == IN_MICROSECONDS ? 1000 : 1)};
}

/* Times are kept in the run's records alone. */
static void begin_times(struct call *call)
{
    struct entry entry;
    if (!find_target(call, &entry))
        return;
    SizeT size = call->rule->kind == IN_SECONDS ? 2 * sizeof(Long) : 4 * sizeof(Long);
    Word allowed = ARGUMENT(call, data) && !program_memory(ARGUMENT(call, data), size) ? -EFAULT : changes_own(&entry);
    if (allowed == -EPERM && requested_time(call).tv_nsec == TIME_NOW)
        allowed = kernel(__NR_faccessat, AT_FDCWD, entry.path, MAY_WRITE);
    call_answer(call, allowed);
}

static void end_times(struct call *call)
{
    struct inode *inode = inode_changed_by(call);
    if (!inode)
        return;
    struct timespec time = requested_time(call);
    if (time.tv_nsec == TIME_UNCHANGED)
        return;
    inodes_touch(inode);
    if (time.tv_nsec != TIME_NOW)
        inode->time = nanoseconds_from(time.tv_sec, time.tv_nsec);
}

/* The rule's data is set for the calls that list. A file system without attributes looks like one with none set. */
static void read_attribute(struct call *call)
{
    if (call->result == -EOPNOTSUPP)
        call->result = call->rule->data ? 0 : -ENODATA;
}

const struct rule metadata_rules[] = {
    {__NR_fstat, .after = pin_stat, .fd = 1, .data = 2},
    {__NR_newfstatat, begin_stat, pin_stat, .fd = 1, .path = 2, .data = 3, .flags = 4},
    {__NR_statx, begin_stat, pin_statx, .fd = 1, .path = 2, .flags = 3, .data = 5},
    {__NR_utimensat, begin_times, end_times, .fd = 1, .path = 2, .data = 3, .flags = 4},
    {__NR_truncate, begin_truncation, change_content, .path = 1},
    {__NR_ftruncate, .after = change_content, .fd = 1},
    {__NR_fallocate, .after = change_content, .fd = 1},
    {__NR_fchmod, begin_mode, end_mode, .fd = 1, .data = 2},
    {__NR_fchmodat, begin_mode, end_mode, .fd = 1, .path = 2, .data = 3},
    {__NR_fchown, change_owner, .fd = 1, .data = 2},
    {__NR_fchownat, change_owner, .fd = 1, .path = 2, .data = 3, .flags = 5},
    {__NR_setxattr, change_attribute, .path = 1},
    {__NR_lsetxattr, change_attribute, .path = 1, .kind = NO_FOLLOW},
    {__NR_fsetxattr, change_attribute, .fd = 1},
    {__NR_removexattr, change_attribute, .path = 1},
    {__NR_lremovexattr, change_attribute, .path = 1, .kind = NO_FOLLOW},
    {__NR_fremovexattr, change_attribute, .fd = 1},
    {__NR_getxattr, begin_attribute, read_attribute, .path = 1},
    {__NR_lgetxattr, begin_attribute, read_attribute, .path = 1, .kind = NO_FOLLOW},
    {__NR_fgetxattr, begin_attribute, read_attribute, .fd = 1},
    {__NR_listxattr, begin_attribute, read_attribute, .path = 1, .data = 2},
    {__NR_llistxattr, begin_attribute, read_attribute, .path = 1, .data = 2, .kind = NO_FOLLOW},
    {__NR_flistxattr, begin_attribute, read_attribute, .fd = 1, .data = 2},
#ifdef VGA_amd64
    {__NR_stat, begin_stat, pin_stat, .path = 1, .data = 2},
    {__NR_lstat, begin_stat, pin_stat, .path = 1, .data = 2, .kind = NO_FOLLOW},
    {__NR_chmod, begin_mode, end_mode, .path = 1, .data = 2},
    {__NR_chown, change_owner, .path = 1, .data = 2},
    {__NR_lchown, change_owner, .path = 1, .data = 2, .kind = NO_FOLLOW},
    {__NR_utime, begin_times, end_times, .path = 1, .data = 2, .kind = IN_SECONDS},
    {__NR_utimes, begin_times, end_times, .path = 1, .data = 2, .kind = IN_MICROSECONDS},
    {__NR_futimesat, begin_times, end_times, .fd = 1, .path = 2, .data = 3, .kind = IN_MICROSECONDS},
#endif
    END_OF_RULES,
};
