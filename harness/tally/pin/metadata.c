/* Calls that read or set a file's metadata. */
#include "harness/tally/pin/call.h"
#include "harness/tally/pin/clock.h"
#include "harness/tally/pin/paths.h"

enum { IN_SECONDS = NO_FOLLOW + 1, IN_MICROSECONDS };
enum { TIME_NOW = (1 << 30) - 1, TIME_UNCHANGED = (1 << 30) - 2 };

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
    struct stat status;
    struct inode *inode = call->result == 0 ? inodes_find(paths_name(call), &status) : NULL;
    inodes_note_change(inode);
    return inode;
}

static void change_mode(struct call *call)
{
    struct inode *inode = inode_changed_by(call);
    if (inode)
        inode->mode_set = True;
}

static void change_attribute(struct call *call)
{
    inode_changed_by(call);
}

static void change_content(struct call *call)
{
    inodes_touch(inode_changed_by(call));
}

/* A time taken from the pinned clock goes to disk as the real time that it stands for, not as one in the future. */
static void store_real_time(struct file_name name, Long time)
{
    const Long year = 365LL * 24 * 3600 * SECOND;
    if (!pin_options.clock || time < CLOCK_EPOCH - year || time > CLOCK_EPOCH + year)
        return;
    struct timespec real = timespec_from(time - CLOCK_EPOCH + run->real_start), both[] = {real, real};
    kernel(__NR_utimensat, name.directory, name.path[0] ? name.path : NULL, both,
           name.follow ? 0 : AT_SYMLINK_NOFOLLOW);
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

static void change_times(struct call *call)
{
    struct inode *inode = inode_changed_by(call);
    if (!inode)
        return;
    struct timespec time = requested_time(call);
    if (time.tv_nsec == TIME_UNCHANGED)
        return;
    inodes_touch(inode);
    if (time.tv_nsec != TIME_NOW) {
        inode->time = nanoseconds_from(time.tv_sec, time.tv_nsec);
        store_real_time(paths_name(call), inode->time);
    }
}

/* The rule's kind is set for the calls that list. A file system without attributes looks like one with none set. */
static void read_attribute(struct call *call)
{
    if (call->result == -EOPNOTSUPP)
        call->result = call->rule->kind ? 0 : -ENODATA;
}

const struct rule metadata_rules[] = {
    {__NR_fstat, .after = pin_stat, .fd = 1, .data = 2},
    {__NR_newfstatat, paths_redirect, pin_stat, .fd = 1, .path = 2, .data = 3, .flags = 4},
    {__NR_statx, paths_redirect, pin_statx, .fd = 1, .path = 2, .flags = 3, .data = 5},
    {__NR_utimensat, .after = change_times, .fd = 1, .path = 2, .data = 3, .flags = 4},
    {__NR_truncate, .after = change_content, .path = 1},
    {__NR_ftruncate, .after = change_content, .fd = 1},
    {__NR_fallocate, .after = change_content, .fd = 1},
    {__NR_fchmod, .after = change_mode, .fd = 1},
    {__NR_fchmodat, .after = change_mode, .fd = 1, .path = 2},
    {__NR_setxattr, .after = change_attribute, .path = 1},
    {__NR_lsetxattr, .after = change_attribute, .path = 1, .kind = NO_FOLLOW},
    {__NR_fsetxattr, .after = change_attribute, .fd = 1},
    {__NR_removexattr, .after = change_attribute, .path = 1},
    {__NR_lremovexattr, .after = change_attribute, .path = 1, .kind = NO_FOLLOW},
    {__NR_fremovexattr, .after = change_attribute, .fd = 1},
    {__NR_getxattr, .after = read_attribute},
    {__NR_lgetxattr, .after = read_attribute},
    {__NR_fgetxattr, .after = read_attribute},
    {__NR_listxattr, .after = read_attribute, .kind = True},
    {__NR_llistxattr, .after = read_attribute, .kind = True},
    {__NR_flistxattr, .after = read_attribute, .kind = True},
#ifdef VGA_amd64
    {__NR_stat, paths_redirect, pin_stat, .path = 1, .data = 2},
    {__NR_lstat, paths_redirect, pin_stat, .path = 1, .data = 2, .kind = NO_FOLLOW},
    {__NR_chmod, .after = change_mode, .path = 1},
    {__NR_utime, .after = change_times, .path = 1, .data = 2, .kind = IN_SECONDS},
    {__NR_utimes, .after = change_times, .path = 1, .data = 2, .kind = IN_MICROSECONDS},
#endif
    END_OF_RULES,
};
