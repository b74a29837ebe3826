#include "harness/tally/world/view.h"

#include "harness/tally/run/marks.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/world/copies.h"
#include "harness/tally/world/manifest.h"

#include "pub_tool_mallocfree.h"

enum { MAX_LINKS = 40 };

struct walk {
    HChar rest[PATH_MAX]; /* the whole path that is being walked, from the root */
    SizeT known;          /* how much of it is a folder that the kernel has named, and so needs no walk */
    Bool in_mirror, in_real;
    UInt links;
};

static void require_room(SizeT length)
{
    if (length >= PATH_MAX)
        seal_stop("a very long path");
}

void view_private_path(const HChar *path, HChar private[PATH_MAX])
{
    /* With room for a closing slash. */
    require_room(VG_(strlen)(run->seal) + sizeof SEAL_FILES + VG_(strlen)(path));
    VG_(strcat)(VG_(strcat)(VG_(strcpy)(private, run->seal), SEAL_FILES), path);
}

void view_stored_path(const struct entry *entry, HChar stored[PATH_MAX])
{
    if (entry->layer == LAYER_REAL || entry->layer == LAYER_KERNEL)
        VG_(strcpy)(stored, entry->path);
    else
        view_private_path(entry->path, stored);
    if (entry->wants_folder)
        VG_(strcat)(stored, "/");
}

const HChar *view_shown_path(const HChar *stored)
{
    const HChar *rest = path_is_within(stored, run->seal) ? stored + VG_(strlen)(run->seal) : "";
    if (!path_is_within(rest, SEAL_FILES))
        return stored;
    rest += VG_(strlen)(SEAL_FILES);
    return rest[0] ? rest : "/";
}

void view_path_of(Int fd, HChar path[PATH_MAX])
{
    kernel_path_of(fd, path);
    const HChar *shown = view_shown_path(path);
    VG_(memmove)(path, shown, VG_(strlen)(shown) + 1);
}

void view_hide(const HChar *path)
{
    run->changed_files = True;
    marks_add(path, VG_(strlen)(path));
}

static Bool is_hidden(const HChar *path)
{
    return marks_have(path, VG_(strlen)(path)) || VG_STREQ(path, run->seal);
}

static Bool is_kernels(const HChar *path)
{
    return path_is_within(path, "/proc") || path_is_within(path, "/sys");
}

static Word status_of(const HChar *path, struct stat *status)
{
    return kernel(__NR_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

/* Most folders are passed through again and again, and the manifest knows them from the first time. */
static Word find_real(const HChar *path, Bool passes_through, struct stat *status)
{
    *status = (struct stat){.st_mode = S_IFDIR};
    if (passes_through && manifest_has('d', path))
        return 0;
    Word result = status_of(path, status);
    manifest_note(result < 0 ? "a" : S_ISDIR(status->st_mode) ? "d" : "e", path);
    return result;
}

/* Finds the layer of the entry's path, whose folder the walk has reached. */
static Word look_up(struct walk *walk, struct entry *entry, Bool passes_through)
{
    HChar private[PATH_MAX];
    Word in_mirror = -ENOENT, in_real = -ENOENT;
    struct stat real;
    entry->parent_layer = entry->layer;
    if (walk->in_mirror) {
        view_private_path(entry->path, private);
        in_mirror = status_of(private, &entry->status);
    }
    Bool covered = in_mirror == 0 && !S_ISDIR(entry->status.st_mode);
    if (walk->in_real && (covered || is_hidden(entry->path)))
        entry->diverted = True;
    else if (walk->in_real)
        in_real = find_real(entry->path, passes_through, &real);

    walk->in_mirror = in_mirror == 0;
    walk->in_real = in_real == 0;
    if (walk->in_real) {
        entry->status = real;
        entry->layer = is_kernels(entry->path) ? LAYER_KERNEL : LAYER_REAL;
        return 0;
    }
    entry->layer = walk->in_mirror ? LAYER_PRIVATE : LAYER_ABSENT;
    entry->diverted |= walk->in_mirror;
    return in_real != -ENOENT ? in_real : in_mirror != -ENOENT ? in_mirror : 0;
}

/* Goes on with @first and then @second, which may both lie in the walk's own text. */
static void restart(struct walk *walk, const HChar *first, const HChar *second)
{
    HChar joined[PATH_MAX];
    require_room(VG_(strlen)(first) + VG_(strlen)(second) + 2);
    walk->known = 0;
    VG_(strcpy)(walk->rest, VG_(strcat)(VG_(strcpy)(joined, first), second));
}

/* No real file is ever open for writing in a sealed run, but for those that the caller handed in. */
static Bool stands_for_itself(const struct entry *link, const HChar *target, struct stat *status)
{
    struct stat named;
    if (kernel(__NR_newfstatat, AT_FDCWD, link->path, status, 0) != 0)
        return False;
    Bool is_writable = (link->status.st_mode & (S_IWUSR | S_IRWXO)) == S_IWUSR;
    Bool is_bare_copy = path_is_within(target, run->seal) && view_shown_path(target) == target;
    if ((is_writable && S_ISREG(status->st_mode)) || is_bare_copy)
        return True;
    Bool is_unnamed = target[0] == '/' ? status->st_nlink == 0 : VG_(strchr)(target, ':') != NULL;
    return is_unnamed && (status_of(target, &named) != 0 || !kernel_same_file(&named, status));
}

/* Returns 1 if the walk has to start again. */
static Word follow_link(struct walk *walk, struct entry *entry, const HChar *after)
{
    HChar stored[PATH_MAX], target[PATH_MAX];
    struct stat status;
    if (++walk->links > MAX_LINKS)
        return -ELOOP;
    view_private_path(entry->path, stored);
    Word length = kernel(__NR_readlinkat, AT_FDCWD, entry->layer == LAYER_PRIVATE ? stored : entry->path, target,
                         sizeof target - 1);
    if (length <= 0)
        return length ? length : -ENOENT;
    target[length] = '\0';

    if (entry->layer == LAYER_KERNEL && stands_for_itself(entry, target, &status)) {
        entry->status = status;
        return after[0] ? -ENOENT : 0;
    }
    restart(walk, view_shown_path(target), after);
    if (target[0] != '/') {
        *(HChar *)path_last_name(entry->path) = '\0';
        restart(walk, entry->path, walk->rest);
    }
    return 1;
}

static void start_at_root(struct walk *walk, struct entry *entry)
{
    walk->in_real = True;
    walk->in_mirror = run->changed_files;
    VG_(strcpy)(entry->path, "/");
    entry->layer = entry->parent_layer = LAYER_REAL;
    entry->status = (struct stat){.st_mode = S_IFDIR};
}

static void skip_known_folder(struct walk *walk, struct entry *entry)
{
    VG_(memcpy)(entry->path, walk->rest, walk->known);
    entry->path[walk->known] = '\0';
    walk->in_real = !entry->diverted;
    entry->layer = entry->diverted ? LAYER_PRIVATE : LAYER_REAL;
}

/* Returns 1 if the walk has to start again. */
static Word walk_once(struct walk *walk, struct entry *entry, Bool follow)
{
    SizeT used = walk->known;
    start_at_root(walk, entry);
    if (used)
        skip_known_folder(walk, entry);
    for (const HChar *name = walk->rest + used, *after; *(name += VG_(strspn)(name, "/")); name = after) {
        SizeT length = VG_(strcspn)(name, "/");
        after = name + length;
        if (entry->layer == LAYER_ABSENT || !S_ISDIR(entry->status.st_mode))
            return entry->layer == LAYER_ABSENT ? -ENOENT : -ENOTDIR;
        if (length == 1 && name[0] == '.')
            continue;
        if (length == 2 && name[0] == '.' && name[1] == '.') {
            *(HChar *)path_last_name(entry->path) = '\0';
            restart(walk, entry->path, after);
            return 1;
        }

        entry->path[used++] = '/';
        VG_(memcpy)(entry->path + used, name, length);
        entry->path[used += length] = '\0';
        HChar next = after[VG_(strspn)(after, "/")];
        Bool is_last = !next;
        Word result = look_up(walk, entry, next && next != '.');
        if (result == 0 && entry->layer != LAYER_ABSENT && S_ISLNK(entry->status.st_mode) && (follow || !is_last))
            result = follow_link(walk, entry, after);
        if (result != 0)
            return result;
    }
    /* The name was that of the known folder itself. */
    if (used && used == walk->known) {
        walk->known = 0;
        return 1;
    }
    return used ? 0 : status_of("/", &entry->status);
}

static Word begin_walk(struct walk *walk, struct file_name name, struct entry *entry)
{
    HChar start[PATH_MAX] = "";
    if (VG_(strlen)(name.path) >= PATH_MAX)
        return -ENAMETOOLONG;
    if (name.path[0] == '/') {
        restart(walk, "", name.path);
        return 0;
    }
    if (name.directory == AT_FDCWD)
        VG_(strcpy)(start, "/proc/self/cwd");
    else if (name.directory < 0 || kernel(__NR_fcntl, name.directory, F_GETFD) < 0)
        return -EBADF;
    else
        VG_(sprintf)(start, "/proc/self/fd/%d", name.directory);

    /* Asking straight away spares most calls a walk through /proc. */
    HChar folder[PATH_MAX];
    Word length = name.path[0] ? kernel(__NR_readlinkat, AT_FDCWD, start, folder, sizeof folder - 1) : 0;
    require_room(length == -ENAMETOOLONG ? PATH_MAX : 0);
    folder[length > 0 ? length : 0] = '\0';
    entry->diverted = path_is_within(folder, run->seal);
    restart(walk, name.path[0] ? "/" : "", name.path);
    const HChar *shown = view_shown_path(folder);
    restart(walk, folder[0] == '/' ? shown : start, walk->rest);
    /* No real folder is hidden before all that are in it. */
    if (shown[0] == '/' && shown[1] && (entry->diverted ? shown != folder : !is_kernels(folder) && !is_hidden(folder)))
        walk->known = VG_(strlen)(shown);
    return 0;
}

static void note_ending(const HChar *path, struct entry *entry)
{
    SizeT end = VG_(strlen)(path), start;
    entry->wants_folder = end > 1 && path_ends_in_slash(path);
    while (end > 0 && path[end - 1] == '/')
        end--;
    for (start = end; start > 0 && path[start - 1] == '.';)
        start--;
    entry->ends_in_dots = end > start && end - start <= 2 && (start == 0 || path[start - 1] == '/');
}

Word view_find(struct file_name name, struct entry *entry)
{
    struct walk walk;
    walk.links = 0;
    entry->diverted = entry->by_descriptor = False;
    entry->layer = LAYER_ABSENT;
    note_ending(name.path, entry);
    Word result = begin_walk(&walk, name, entry);
    if (result < 0)
        return result;
    do
        result = walk_once(&walk, entry, name.follow || !name.path[0]);
    while (result == 1);

    /* The file was changed under another of its names. */
    if (result == 0 && entry->layer == LAYER_REAL && copies_exist(&entry->status))
        copies_make(entry, True);
    return result;
}

Word view_find_open(Int fd, struct entry *entry)
{
    struct file_name name = {fd, "", True};
    struct stat status;
    HChar path[PATH_MAX];
    if (fd == AT_FDCWD)
        path[kernel(__NR_getcwd, path, sizeof path) > 0 ? sizeof path - 1 : 0] = '\0';
    else
        kernel_path_of(fd, path);
    Bool is_handed_in = fd != AT_FDCWD && (kernel(__NR_fcntl, fd, F_GETFL) & O_ACCMODE);
    if (path[0] != '/' || path_is_within(path, run->seal) || is_kernels(path) ||
        kernel(__NR_newfstatat, fd, "", &status, AT_EMPTY_PATH) != 0 || !status.st_nlink ||
        (is_handed_in && S_ISREG(status.st_mode)))
        return view_find(name, entry);
    *entry = (struct entry){.status = status, .layer = LAYER_REAL, .parent_layer = LAYER_REAL, .by_descriptor = True};
    VG_(strcpy)(entry->path, path);
    return 0;
}

static void drop_hidden(XArray *names, const HChar *folder)
{
    HChar path[PATH_MAX + NAME_MAX + 1];
    Word kept = 0, count = VG_(sizeXA)(names);
    for (Word i = 0; i < count; i++) {
        HChar **name = VG_(indexXA)(names, i);
        VG_(sprintf)(path, "%s/%s", folder[1] ? folder : "", *name);
        if (is_hidden(path))
            VG_(free)(*name);
        else
            *(HChar **)VG_(indexXA)(names, kept++) = *name;
    }
    VG_(dropTailXA)(names, count - kept);
}

static Int compare_last_names(const void *left, const void *right)
{
    return VG_(strcmp)(path_last_name(*(HChar *const *)left), path_last_name(*(HChar *const *)right));
}

static void add_mirrored(XArray *names, const HChar *folder)
{
    HChar path[PATH_MAX + NAME_MAX + 1];
    view_private_path(folder, path);
    Word fd = kernel(__NR_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
    if (fd < 0)
        return;
    XArray *mirrored = names_new(), *added = names_new();
    HChar *end = path + VG_(strlen)(path);
    kernel_list(fd, mirrored);
    VG_(setCmpFnXA)(names, compare_last_names);
    VG_(sortXA)(names);
    for (Word i = 0, twin; i < VG_(sizeXA)(mirrored); i++) {
        const HChar *name = names_at(mirrored, i);
        struct stat status = {0};
        VG_(sprintf)(end, "/%s", name);
        if (!VG_(lookupXA)(names, &name, &twin, NULL)) {
            names_add(added, path);
        } else if (status_of(path, &status) == 0 && !S_ISDIR(status.st_mode)) {
            VG_(free)(names_at(names, twin));
            *(HChar **)VG_(indexXA)(names, twin) = VG_(strdup)("pin.name", path);
        }
    }
    for (Word i = 0; i < VG_(sizeXA)(added); i++)
        names_add(names, names_at(added, i));
    names_free(mirrored);
    names_free(added);
    kernel(__NR_close, fd);
}

Word view_list(Int fd, XArray *names)
{
    HChar path[PATH_MAX];
    Word result = kernel_list(fd, names);
    if (result < 0)
        return result;
    kernel_path_of(fd, path);
    if (path[0] == '/' && !path_is_within(path, run->seal)) {
        manifest_note("l", path);
        drop_hidden(names, path);
        add_mirrored(names, path);
    }
    return 0;
}

Word view_list_entry(const struct entry *folder, XArray *names)
{
    HChar stored[PATH_MAX];
    view_stored_path(folder, stored);
    Word fd = kernel(__NR_openat, AT_FDCWD, stored, O_RDONLY | O_DIRECTORY);
    Word result = fd < 0 ? fd : view_list(fd, names);
    kernel(__NR_close, fd);
    return result;
}
