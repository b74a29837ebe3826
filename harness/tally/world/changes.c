#include "harness/tally/world/changes.h"

#include "harness/tally/run/identity.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/world/copies.h"
#include "harness/tally/world/descriptors.h"
#include "harness/tally/world/manifest.h"
#include "harness/tally/world/paths.h"

#include <linux/fs.h>

enum { MAY_SEARCH = 1, MAY_WRITE = 2, MAY_READ = 4 };
enum { REMOVES_FOLDER = NO_FOLLOW + 1 };

void changes_divert(struct call *call, UInt position, const struct entry *entry)
{
    HChar *stored = call_buffer(call, position);
    view_stored_path(entry, stored);
    call->arguments[position] = (UWord)stored;
}

/* In a user namespace, other users' files seem to be nobody's. Only the owner may spare a file's access time. */
static Bool is_ours(const HChar *path, const struct stat *status)
{
    enum { NOBODY = 65534 };
    UWord user = kernel(__NR_geteuid);
    manifest_note("so", path);
    if (status->st_uid != NOBODY || !(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode)))
        return user == 0 || user == status->st_uid;
    Word fd = kernel(__NR_openat, AT_FDCWD, path, O_RDONLY | O_NOATIME | O_NONBLOCK);
    kernel(__NR_close, fd);
    return fd >= 0 || (fd == -EACCES && user == NOBODY && !(status->st_mode & S_IRUSR));
}

/* A mode that the run has given a real folder is only in the run's record. */
static Word may(const HChar *path, const struct stat *status, Int access)
{
    manifest_note_access(access, path);
    const struct inode *inode = inodes_known(status);
    Word real = kernel(__NR_faccessat, AT_FDCWD, path, access);
    if (!inode || !inode->mode_set || real == -EROFS || kernel(__NR_geteuid) == 0)
        return real;
    return (inode->mode >> 6 & access) == access ? 0 : -EACCES;
}

/* A process's own settings and descriptors end with the run. */
static Word change_kernel_file(const struct entry *entry)
{
    Long real_id = starts_with(entry->path, "/proc/") ? VG_(strtoll10)(entry->path + sizeof "/proc", NULL) : 0;
    if (identity_is_pinned(identity_from_real(real_id)))
        return 0;
    Word allowed = kernel(__NR_faccessat, AT_FDCWD, entry->path, MAY_WRITE);
    if (allowed == 0)
        seal_stop("a setting of the kernel or of another process");
    return allowed;
}

Word changes_own(const struct entry *entry)
{
    if (entry->layer == LAYER_KERNEL)
        return change_kernel_file(entry);
    if (entry->layer != LAYER_REAL)
        return entry->layer == LAYER_ABSENT ? -ENOENT : 0;
    manifest_note("w", entry->path);
    if (kernel(__NR_faccessat, AT_FDCWD, entry->path, MAY_WRITE) == -EROFS)
        return -EROFS;
    return is_ours(entry->path, &entry->status) ? 0 : -EPERM;
}

Word changes_write(struct entry *entry, Bool keep_content)
{
    if (entry->layer == LAYER_KERNEL)
        return change_kernel_file(entry);
    if (entry->layer != LAYER_REAL)
        return entry->layer == LAYER_ABSENT ? -ENOENT : 0;
    if (!S_ISREG(entry->status.st_mode) || entry->wants_folder)
        return S_ISDIR(entry->status.st_mode) ? -EISDIR : entry->wants_folder ? -ENOTDIR : -EINVAL;
    Word allowed = may(entry->path, &entry->status, MAY_WRITE);
    if (allowed == 0)
        copies_make(entry, keep_content);
    return allowed;
}

/* The program is about to add, replace or remove @entry in its folder. */
static Word change_folder(struct call *call, const struct entry *entry)
{
    HChar folder[PATH_MAX];
    struct stat status;
    if (entry->parent_layer == LAYER_KERNEL)
        return -EACCES;
    if (entry->parent_layer == LAYER_REAL)
        VG_(strcpy)(folder, entry->path);
    else
        view_private_path(entry->path, folder);
    *(HChar *)path_last_name(folder) = '\0';
    struct inode *inode = inodes_find((struct file_name){AT_FDCWD, folder, True}, &status);
    call->changed_folders[call->changed_folders[0] != NULL] = inode;
    if (entry->parent_layer != LAYER_REAL)
        return 0;

    if (folder[1])
        folder[VG_(strlen)(folder) - 1] = '\0';
    manifest_note("s", folder);
    Word allowed = inode ? may(folder, &status, MAY_WRITE | MAY_SEARCH) : -ENOSPC;
    if (allowed == 0 && entry->layer == LAYER_REAL && (status.st_mode & S_ISVTX) && !is_ours(folder, &status) &&
        !is_ours(entry->path, &entry->status))
        return -EPERM;
    if (allowed == 0)
        copies_make_room(entry->path);
    return allowed;
}

void changes_touch_folders(struct call *call)
{
    for (UInt i = 0; i < LENGTH(call->changed_folders) && call->result >= 0; i++)
        inodes_touch(call->changed_folders[i]);
}

Word changes_create(struct call *call, struct entry *entry)
{
    if (entry->layer != LAYER_ABSENT)
        return -EEXIST;
    entry->diverted = True;
    return change_folder(call, entry);
}

static void open_special(const struct entry *entry, Int flags)
{
    const struct inode *inode = inodes_known(&entry->status);
    UInt type = entry->status.st_mode & S_IFMT;
    Bool is_device = type == S_IFBLK || (type == S_IFCHR && !descriptors_is_own_device(entry->status.st_rdev));
    Int access = (flags & O_ACCMODE) == O_WRONLY ? MAY_WRITE : MAY_READ;
    if ((inode && inode->place == PLACE_INHERITED) ||
        (entry->layer == LAYER_REAL && kernel(__NR_faccessat, AT_FDCWD, entry->path, access) != 0))
        return;
    if (is_device)
        seal_stop("a device");
    if (type == S_IFIFO && entry->layer == LAYER_REAL)
        seal_stop("a named pipe outside the run");
}

/* A file without a name is made in the mirror's folder, and changes none. */
static Word open_unnamed(struct entry *folder)
{
    HChar child[PATH_MAX + 2];
    if (folder->layer != LAYER_REAL || !S_ISDIR(folder->status.st_mode))
        return folder->layer == LAYER_ABSENT ? -ENOENT : 0;
    Word allowed = may(folder->path, &folder->status, MAY_WRITE | MAY_SEARCH);
    VG_(sprintf)(child, "%s/.", folder->path);
    copies_make_room(child);
    folder->layer = LAYER_PRIVATE;
    folder->diverted = True;
    return allowed;
}

Word changes_open(struct call *call, struct entry *entry, Int flags)
{
    UInt type = entry->status.st_mode & S_IFMT;
    if (flags & __O_TMPFILE)
        return open_unnamed(entry);
    if ((flags & O_CREAT) && entry->wants_folder)
        return -EISDIR;
    if (entry->layer == LAYER_ABSENT)
        return flags & O_CREAT ? changes_create(call, entry) : -ENOENT;
    if ((flags & O_CREAT) && (flags & O_EXCL))
        return -EEXIST;
    if (type == S_IFLNK)
        return -ELOOP;
    if (type != S_IFREG && type != S_IFDIR && entry->layer != LAYER_KERNEL) {
        open_special(entry, flags);
        return 0;
    }
    if ((flags & O_DIRECTORY) && type != S_IFDIR)
        return -ENOTDIR;
    return flags & (O_ACCMODE | O_TRUNC) ? changes_write(entry, !(flags & O_TRUNC)) : 0;
}

/* The entry that the call's arguments @directory, which may be 0, and @position name. */
static Word find(const struct call *call, UInt directory, UInt position, Bool follow, struct entry *entry)
{
    const HChar *path = call_text(call, position);
    if (!path || !path[0])
        return path ? -ENOENT : -EFAULT;
    return view_find((struct file_name){directory ? (Int)call->arguments[directory] : AT_FDCWD, path, follow}, entry);
}

static Word find_own(const struct call *call, struct entry *entry)
{
    return find(call, call->rule->fd, call->rule->path, False, entry);
}

/* The second name of a call that has two. */
static Word find_other(const struct call *call, struct entry *entry)
{
    return find(call, call->rule->fd ? call->rule->data - 1 : 0, call->rule->data, False, entry);
}

static void send_on(struct call *call, Word result, UInt position, const struct entry *entry)
{
    if (result < 0)
        call_answer(call, result);
    else
        changes_divert(call, position, entry);
}

static void begin_creation(struct call *call)
{
    struct entry entry;
    Word result = find_own(call, &entry);
    if (result == 0)
        result = changes_create(call, &entry);
    send_on(call, result, call->rule->path, &entry);
}

static void end_creation(struct call *call)
{
    changes_touch_folders(call);
    if (call->result == 0)
        inodes_create((struct file_name){call_directory(call), call_path(call), False});
}

static Word find_link_source(const struct call *call, struct entry *source)
{
    UWord flags = ARGUMENT(call, flags);
    const HChar *path = call_text(call, call->rule->path);
    if (path && !path[0] && (flags & AT_EMPTY_PATH))
        return view_find((struct file_name){call_directory(call), "", True}, source);
    Bool follow = (flags & AT_SYMLINK_FOLLOW) || (path && path_ends_in_slash(path));
    return find(call, call->rule->fd, call->rule->path, follow, source);
}

static void begin_link(struct call *call)
{
    struct entry source, target;
    Word result = find_link_source(call, &source);
    if (result == 0)
        result = source.layer == LAYER_ABSENT ? -ENOENT : find_other(call, &target);
    if (result == 0)
        result = changes_create(call, &target);
    if (result == 0 && S_ISDIR(source.status.st_mode))
        result = -EPERM;
    send_on(call, result, call->rule->data, &target);
    if (result < 0)
        return;
    copies_make(&source, True);
    changes_divert(call, call->rule->path, &source);
    if (call->rule->flags && source.layer == LAYER_KERNEL)
        ARGUMENT(call, flags) = AT_SYMLINK_FOLLOW;
}

static Word check_empty(const struct entry *folder)
{
    XArray *names = names_new();
    Word result = view_list_entry(folder, names);
    for (Word i = 0; i < VG_(sizeXA)(names); i++)
        if (!name_is_dots(names_at(names, i)))
            result = -ENOTEMPTY;
    names_free(names);
    return result;
}

/* Whether @entry can go, to leave nothing or a file that @is_folder or is not. */
static Word check_removal(const struct entry *entry, Bool is_folder)
{
    if (!S_ISDIR(entry->status.st_mode))
        return is_folder || entry->wants_folder ? -ENOTDIR : 0;
    return !is_folder ? -EISDIR : entry->layer == LAYER_REAL ? check_empty(entry) : 0;
}

/* Before a private file leaves, so that the real one does not come back into sight. */
static void hide_real(const struct entry *entry)
{
    if (entry->parent_layer == LAYER_REAL &&
        kernel(__NR_newfstatat, AT_FDCWD, entry->path, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0)
        view_hide(entry->path);
}

static void forget_real(const struct entry *entry)
{
    HChar private[PATH_MAX];
    struct inode *inode = inodes_find((struct file_name){AT_FDCWD, entry->path, False}, &(struct stat){0});
    if (inode)
        inode->unseen_links--;
    view_hide(entry->path);
    view_private_path(entry->path, private);
    if (S_ISDIR(entry->status.st_mode))
        kernel(__NR_unlinkat, AT_FDCWD, private, AT_REMOVEDIR);
}

static void begin_removal(struct call *call)
{
    struct entry entry;
    Bool is_folder = call->rule->kind == REMOVES_FOLDER || (ARGUMENT(call, flags) & AT_REMOVEDIR);
    Word result = find_own(call, &entry);
    if (result == 0 && entry.ends_in_dots)
        result = is_folder ? -EINVAL : -EISDIR;
    if (result == 0)
        result = entry.layer == LAYER_ABSENT ? -ENOENT : change_folder(call, &entry);
    if (result == 0)
        result = check_removal(&entry, is_folder);

    if (result == 0 && entry.layer == LAYER_REAL) {
        forget_real(&entry);
        call_answer(call, 0);
        return;
    }
    if (result == 0)
        hide_real(&entry);
    send_on(call, result, call->rule->path, &entry);
}

static Word check_renaming(struct call *call, const struct entry *source, const struct entry *target)
{
    UWord flags = ARGUMENT(call, flags);
    Bool is_folder = S_ISDIR(source->status.st_mode), replaces = target->layer != LAYER_ABSENT;
    if (source->ends_in_dots || target->ends_in_dots)
        return -EBUSY;
    if (source->layer == LAYER_ABSENT || (!replaces && (flags & RENAME_EXCHANGE)))
        return -ENOENT;
    if (replaces && (flags & RENAME_NOREPLACE))
        return -EEXIST;
    if (!is_folder && (source->wants_folder || (target->wants_folder && !(flags & RENAME_EXCHANGE))))
        return -ENOTDIR;
    if (replaces && kernel_same_file(&source->status, &target->status))
        return 1;
    if (path_is_within(target->path, source->path))
        return -EINVAL;
    if (path_is_within(source->path, target->path))
        return flags & RENAME_EXCHANGE ? -EINVAL : -ENOTEMPTY;
    Word result = change_folder(call, source);
    if (result == 0)
        result = change_folder(call, target);
    return result == 0 && replaces && !(flags & RENAME_EXCHANGE) ? check_removal(target, is_folder) : result;
}

static void begin_renaming(struct call *call)
{
    struct entry source, target;
    Word result = find_own(call, &source);
    if (result == 0)
        result = find_other(call, &target);
    if (result == 0)
        result = check_renaming(call, &source, &target);
    if (result != 0) {
        call_answer(call, result < 0 ? result : 0);
        return;
    }

    /* A real file that is merely replaced needs no copy. */
    if (target.layer == LAYER_REAL && !S_ISDIR(target.status.st_mode) && !(ARGUMENT(call, flags) & RENAME_EXCHANGE)) {
        call->replaced = inodes_find((struct file_name){AT_FDCWD, target.path, False}, &(struct stat){0});
        target.layer = LAYER_ABSENT;
    }
    copies_make(&source, True);
    copies_make(&target, True);
    hide_real(&source);
    if (target.layer != LAYER_ABSENT)
        hide_real(&target);
    changes_divert(call, call->rule->path, &source);
    changes_divert(call, call->rule->data, &target);
}

static void end_renaming(struct call *call)
{
    changes_touch_folders(call);
    if (call->result == 0 && call->replaced)
        call->replaced->unseen_links--;
}

/* For calls with two names, data is the second. */
const struct rule change_rules[] = {
    {__NR_mkdirat, begin_creation, end_creation, .fd = 1, .path = 2},
    {__NR_mknodat, begin_creation, end_creation, .fd = 1, .path = 2},
    {__NR_symlinkat, begin_creation, end_creation, .fd = 2, .path = 3},
    {__NR_linkat, begin_link, changes_touch_folders, .fd = 1, .path = 2, .data = 4, .flags = 5},
    {__NR_unlinkat, begin_removal, changes_touch_folders, .fd = 1, .path = 2, .flags = 3},
    {__NR_renameat, begin_renaming, end_renaming, .fd = 1, .path = 2, .data = 4},
    {__NR_renameat2, begin_renaming, end_renaming, .fd = 1, .path = 2, .data = 4, .flags = 5},
#ifdef VGA_amd64
    {__NR_mkdir, begin_creation, end_creation, .path = 1},
    {__NR_mknod, begin_creation, end_creation, .path = 1},
    {__NR_symlink, begin_creation, end_creation, .path = 2},
    {__NR_link, begin_link, changes_touch_folders, .path = 1, .data = 2},
    {__NR_unlink, begin_removal, changes_touch_folders, .path = 1},
    {__NR_rmdir, begin_removal, changes_touch_folders, .path = 1, .kind = REMOVES_FOLDER},
    {__NR_rename, begin_renaming, end_renaming, .path = 1, .data = 2},
#endif
    END_OF_RULES,
};
