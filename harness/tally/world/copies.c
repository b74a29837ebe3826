#include "harness/tally/world/copies.h"

#include "harness/tally/run/seal.h"
#include "harness/tally/world/inodes.h"
#include "harness/tally/world/manifest.h"

#include "pub_tool_mallocfree.h"

#include <linux/fs.h>

static void require(Word result)
{
    if (result < 0 && result != -EEXIST)
        seal_stop(result == -EACCES ? "a file that it may change but not read" : "a file that could not be copied");
}

void copies_make_room(const HChar *path)
{
    HChar private[PATH_MAX];
    view_private_path(path, private);
    run->changed_files = True;
    HChar *name = VG_(strrchr)(private, '/');
    *name = '\0';
    if (kernel(__NR_faccessat, AT_FDCWD, private, 0) == 0)
        return;
    *name = '/';
    for (HChar *slash = private + VG_(strlen)(run->seal); (slash = VG_(strchr)(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        /* The program's umask must not lock us out. */
        if (kernel(__NR_mkdirat, AT_FDCWD, private, S_IRWXU) == 0)
            kernel(__NR_fchmodat, AT_FDCWD, private, S_IRWXU);
    }
}

/* By the real file's identity, so that its hard links stay one file. */
static void path_of_copy(const struct stat *real, HChar path[PATH_MAX])
{
    VG_(snprintf)(path, PATH_MAX, "%s" SEAL_COPIES "/%lu.%lu", run->seal, real->st_dev, real->st_ino);
}

/* Holes stay holes. */
static Word copy_content(Int from, Int to, Long size)
{
    if (kernel(__NR_ioctl, to, FICLONE, from) == 0)
        return 0;
    for (Long at = 0; (at = kernel(__NR_lseek, from, at, SEEK_DATA)) >= 0 && at < size;) {
        Long end = kernel(__NR_lseek, from, at, SEEK_HOLE);
        kernel(__NR_lseek, to, at, SEEK_SET);
        Word sent = kernel(__NR_sendfile, to, from, &at, end - at);
        if (sent <= 0)
            return sent < 0 ? sent : -EIO;
    }
    return kernel(__NR_ftruncate, to, size);
}

/* The run's record of the file goes on to stand for the copy. */
static void take_on_identity(const HChar *copy, const struct entry *entry)
{
    const struct stat *real = &entry->status;
    struct timespec times[] = {{real->st_atime, real->st_atime_nsec}, {real->st_mtime, real->st_mtime_nsec}};
    struct inode *inode = inodes_find((struct file_name){AT_FDCWD, entry->path, False}, &(struct stat){0});
    if (!inode || !inodes_alias((struct file_name){AT_FDCWD, copy, False}, inode))
        seal_stop("too many files");
    else if (!S_ISLNK(real->st_mode))
        kernel(__NR_fchmodat, AT_FDCWD, copy, inodes_mode(inode, real) & ~S_IFMT);
    kernel(__NR_utimensat, AT_FDCWD, copy, times, AT_SYMLINK_NOFOLLOW);
}

static void copy_file(const struct entry *entry, const HChar *copy, Bool content)
{
    HChar partial[PATH_MAX];
    VG_(snprintf)(partial, sizeof partial, "%s.%d", copy, process->real_id);
    Word to = kernel(__NR_openat, AT_FDCWD, partial, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    require(to);
    if (content && entry->status.st_size) {
        Word from = kernel(__NR_openat, AT_FDCWD, entry->path, O_RDONLY);
        require(from < 0 ? from : copy_content(from, to, entry->status.st_size));
        kernel(__NR_close, from);
    }
    kernel(__NR_close, to);
    take_on_identity(partial, entry);

    /* Another process may have been quicker. */
    Word linked = kernel(__NR_linkat, AT_FDCWD, partial, AT_FDCWD, copy, 0);
    require(linked);
    struct inode *inode = inodes_known(&entry->status);
    if (linked == 0) {
        inode->unseen_links += entry->status.st_nlink - 1;
        kernel(__NR_unlinkat, AT_FDCWD, partial, 0);
    } else {
        /* Kept, since its number now stands for the file. */
        kernel(__NR_truncate, partial, 0);
    }
    inode->copied = True;
    __atomic_add_fetch(&run->copy_count, 1, __ATOMIC_RELEASE);
}

static void link_copy(const struct entry *entry, const HChar *private, Bool content)
{
    HChar copy[PATH_MAX];
    path_of_copy(&entry->status, copy);
    if (!copies_exist(&entry->status))
        copy_file(entry, copy, content);
    Word linked = kernel(__NR_linkat, AT_FDCWD, copy, AT_FDCWD, private, 0);
    require(linked);
    inodes_known(&entry->status)->unseen_links -= linked == 0;
}

static void copy_link(const struct entry *entry, const HChar *private)
{
    HChar target[PATH_MAX];
    Word length = kernel(__NR_readlinkat, AT_FDCWD, entry->path, target, sizeof target - 1);
    require(length);
    target[length] = '\0';
    require(kernel(__NR_symlinkat, target, AT_FDCWD, private));
    take_on_identity(private, entry);
}

/* A function of its own keeps the buffer out of the recursion. */
__attribute__((noinline)) static void copy_entry_alone(struct entry *entry, Bool content)
{
    HChar private[PATH_MAX];
    view_private_path(entry->path, private);
    copies_make_room(entry->path);
    if (S_ISREG(entry->status.st_mode)) {
        link_copy(entry, private, content);
    } else if (S_ISLNK(entry->status.st_mode)) {
        copy_link(entry, private);
    } else if (S_ISDIR(entry->status.st_mode)) {
        require(kernel(__NR_mkdirat, AT_FDCWD, private, S_IRWXU));
        take_on_identity(private, entry);
        view_hide(entry->path);
        inodes_known(&entry->status)->copied = True;
        __atomic_add_fetch(&run->copy_count, 1, __ATOMIC_RELEASE);
    } else {
        seal_stop("a device, pipe or socket outside the run");
    }
    entry->layer = LAYER_PRIVATE;
    entry->diverted = True;
}

/* In order of name, since each gets its number here. */
static void copy_children(const struct entry *folder)
{
    XArray *names = names_new();
    struct entry *child = VG_(malloc)("pin.child", sizeof *child);
    HChar *path = VG_(malloc)("pin.path", PATH_MAX + NAME_MAX + 1);
    require(view_list_entry(folder, names));
    names_sort(names);
    for (Word i = 0; i < VG_(sizeXA)(names); i++) {
        const HChar *name = path_last_name(names_at(names, i));
        if (name_is_dots(name))
            continue;
        VG_(sprintf)(path, "%s/%s", folder->path, name);
        require(view_find((struct file_name){AT_FDCWD, path, False}, child));
        copies_make(child, True);
    }
    VG_(free)(path);
    VG_(free)(child);
    names_free(names);
}

/* The names that it still has are linked to the copy when they are next looked up. */
static void copy_without_name(struct entry *entry, Bool content)
{
    HChar copy[PATH_MAX];
    path_of_copy(&entry->status, copy);
    run->changed_files = True;
    if (!copies_exist(&entry->status))
        copy_file(entry, copy, content);
    entry->layer = LAYER_PRIVATE;
}

void copies_make(struct entry *entry, Bool content)
{
    if (entry->layer != LAYER_REAL)
        return;
    manifest_note(content && S_ISREG(entry->status.st_mode) ? "sc" : "s", entry->path);
    if (entry->by_descriptor) {
        copy_without_name(entry, content);
        return;
    }
    if (S_ISDIR(entry->status.st_mode))
        copy_children(entry);
    copy_entry_alone(entry, content);
}

static Bool was_copied(const struct stat *status)
{
    const struct inode *inode = run->copy_count ? inodes_known(status) : NULL;
    return inode && inode->copied && inode->real_number == status->st_ino && inode->real_device == status->st_dev;
}

Bool copies_exist(const struct stat *status)
{
    return S_ISREG(status->st_mode) && was_copied(status);
}

/* A folder is copied in order to be moved, and nothing records where to. Few programs are inside one by then. */
static Word open_moved_folder(Int parent, const HChar *name, const struct inode *wanted)
{
    struct stat status;
    Word fd = kernel(__NR_openat, parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW), found = -ENOENT;
    if (fd < 0 || (kernel(__NR_fstat, fd, &status) == 0 && inodes_known(&status) == wanted))
        return fd;
    XArray *names = names_new();
    kernel_list(fd, names);
    for (Word i = 0; i < VG_(sizeXA)(names) && found < 0; i++)
        if (!name_is_dots(names_at(names, i)))
            found = open_moved_folder(fd, names_at(names, i), wanted);
    names_free(names);
    kernel(__NR_close, fd);
    return found;
}

static Word open_copy(const struct stat *real, Int flags)
{
    HChar copy[PATH_MAX];
    if (S_ISDIR(real->st_mode))
        return open_moved_folder(run_seal_fd(), &SEAL_FILES[1], inodes_known(real));
    path_of_copy(real, copy);
    return flags & O_ACCMODE ? -EBADF : kernel(__NR_openat, AT_FDCWD, copy, flags);
}

static void refresh_working_folder(void)
{
    struct stat status;
    if (kernel(__NR_newfstatat, AT_FDCWD, "", &status, AT_EMPTY_PATH) != 0 || !was_copied(&status))
        return;
    Word fresh = open_copy(&status, O_RDONLY);
    kernel(__NR_fchdir, fresh);
    kernel(__NR_close, fresh);
}

static void refresh(Int fd)
{
    struct stat status;
    if (kernel(__NR_fstat, fd, &status) != 0 || !was_copied(&status))
        return;
    Word fresh = open_copy(&status, kernel(__NR_fcntl, fd, F_GETFL));
    if (fresh < 0)
        return;
    if (S_ISREG(status.st_mode))
        kernel(__NR_lseek, fresh, kernel(__NR_lseek, fd, 0, SEEK_CUR), SEEK_SET);
    kernel(__NR_dup3, fresh, fd, kernel(__NR_fcntl, fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
    kernel(__NR_close, fresh);
}

void copies_refresh_descriptors(void)
{
    static UInt copies_seen;
    if (copies_seen == run->copy_count)
        return;
    copies_seen = __atomic_load_n(&run->copy_count, __ATOMIC_ACQUIRE);
    refresh_working_folder();
    XArray *names = names_new();
    Int listing = kernel(__NR_openat, AT_FDCWD, "/proc/self/fd", O_RDONLY), first_private = kernel_first_private_fd();
    kernel_list(listing, names);
    kernel(__NR_close, listing);
    for (Word i = 0; i < VG_(sizeXA)(names); i++)
        if (!name_is_dots(names_at(names, i)) && VG_(strtoll10)(names_at(names, i), NULL) < first_private)
            refresh(VG_(strtoll10)(names_at(names, i), NULL));
    names_free(names);
}
