#include "harness/process/launcher/namespace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The new root is first mounted here, for want of a folder that is surer to exist. pivot_root() uncovers it again. */
#define STAGE "/proc"
/* The real root, while we build the new one. */
#define REAL "/.benchgrind-real"
/* What the real root has at FIXED_ROOT, as it does when one benchgrind runs another. */
#define OUTER FIXED_ROOT "/outer"

#define PATH_SPACE (PATH_MAX + NAME_MAX + 64)

static bool refuse(struct greeting *greeting, const char *action, const char *object)
{
    greeting->error = errno;
    snprintf(greeting->action, sizeof greeting->action, "cannot %s %.400s", action, object);
    return false;
}

static bool write_setting(const char *path, const char *text, struct greeting *greeting)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool written = (file >= 0 && write(file, text, strlen(text)) >= 0) || refuse(greeting, "write", path);
    if (file >= 0)
        close(file);
    return written;
}

/* A user namespace would cost root its perf_event privileges, so it comes second. */
static bool unshare_mounts(struct greeting *greeting)
{
    if (geteuid() == 0 && unshare(CLONE_NEWNS) == 0)
        return true;

    char users[64], groups[64];
    snprintf(users, sizeof users, "%u %u 1", geteuid(), geteuid());
    snprintf(groups, sizeof groups, "%u %u 1", getegid(), getegid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
        return refuse(greeting, "create", "a user namespace");
    return write_setting("/proc/self/setgroups", "deny", greeting) &&
           write_setting("/proc/self/uid_map", users, greeting) &&
           write_setting("/proc/self/gid_map", groups, greeting);
}

static bool change_root(struct greeting *greeting)
{
    if (mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0)
        return refuse(greeting, "change", "mount propagation");
    if (mount("benchgrind", STAGE, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") < 0 || mkdir(STAGE REAL, 0755) < 0)
        return refuse(greeting, "mount", "a tmpfs");
    return (syscall(SYS_pivot_root, STAGE, STAGE REAL) == 0 && chdir("/") == 0) ||
           refuse(greeting, "change", "the root folder");
}

/* Shows what the real root has at @path at @target too. */
static bool show(const char *path, const char *target, struct greeting *greeting)
{
    char source[PATH_SPACE], link[PATH_MAX] = "";
    snprintf(source, sizeof source, REAL "%s", path);
    struct stat status;
    if (lstat(source, &status) < 0)
        return true; /* it is gone, or as unusable outside */
    if (S_ISLNK(status.st_mode))
        return (readlink(source, link, sizeof link - 1) > 0 && symlink(link, target) == 0) ||
               refuse(greeting, "link", path);

    int made = S_ISDIR(status.st_mode) ? mkdir(target, 0755) : mknod(target, S_IFREG | 0644, 0);
    return (made == 0 && mount(source, target, NULL, MS_BIND | MS_REC, NULL) == 0) || refuse(greeting, "mount", path);
}

/* Any entry of a real folder but "." and "..". */
static const char *next_name(DIR *folder)
{
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    return NULL;
}

static bool show_top_level(struct greeting *greeting)
{
    DIR *root = opendir(REAL);
    if (!root)
        return refuse(greeting, "list", "/");
    bool shown = true;
    for (const char *name; shown && (name = next_name(root));) {
        char path[PATH_SPACE];
        snprintf(path, sizeof path, "/%s", name);
        shown = show(path, strcmp(path, FIXED_ROOT) == 0 ? OUTER : path, greeting);
    }
    closedir(root);
    return shown;
}

/* Links the entries of the real folder @path ("" for the root) into @mirror. Names that are taken stay as they are. */
static void link_entries(const char *path, const char *mirror)
{
    char source[PATH_SPACE], target[PATH_SPACE];
    snprintf(source, sizeof source, REAL "%s/", path);
    DIR *folder = opendir(source);
    if (!folder)
        return;
    size_t prefix = strlen(FIXED_ROOT);
    bool covered = strncmp(path, FIXED_ROOT, prefix) == 0 && (path[prefix] == '/' || !path[prefix]);
    for (const char *name; (name = next_name(folder));) {
        snprintf(source, sizeof source, "%s%s/%s", covered ? OUTER : "", covered ? path + prefix : path, name);
        snprintf(target, sizeof target, "%s/%s", mirror, name);
        if (symlink(source, target) < 0 && errno != EEXIST)
            break;
    }
    closedir(folder);
}

/* Cuts the last name off @path and returns it; "" at the root. */
static const char *go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash)
        return "";
    *slash = '\0';
    return slash + 1;
}

/* So that ../data means what it does outside. Uses up @checkout. */
static void mirror_parents(char *checkout)
{
    char mirror[] = FIXED_CHECKOUT, alias[PATH_SPACE];
    for (const char *fixed_name = go_up(mirror); strcmp(mirror, FIXED_ROOT) != 0; fixed_name = go_up(mirror)) {
        /* The way down by the real names leads to the fixed checkout too. */
        snprintf(alias, sizeof alias, "%s/%s", mirror, go_up(checkout));
        if (symlink(fixed_name, alias) == 0 || errno == EEXIST)
            link_entries(checkout, mirror);
    }
}

static void make_parents(void)
{
    char path[] = FIXED_CHECKOUT;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0755);
    }
}

bool namespace_enter(const struct mounts *mounts, struct greeting *greeting)
{
    struct {
        const char *given, *fixed;
        char real[PATH_MAX];
    } folders[] = {
        {.given = mounts->checkout, .fixed = FIXED_CHECKOUT},
        {.given = mounts->private, .fixed = FIXED_PRIVATE},
        {.given = mounts->valgrind, .fixed = FIXED_VALGRIND},
    };
    const size_t count = sizeof folders / sizeof *folders;
    for (size_t i = 0; i < count; i++)
        if (folders[i].given && !realpath(folders[i].given, folders[i].real))
            return refuse(greeting, "find", folders[i].given);

    mode_t callers_mask = umask(0);
    if (!unshare_mounts(greeting) || !change_root(greeting))
        return false;
    make_parents();
    if (!show_top_level(greeting))
        return false;
    for (size_t i = 0; i < count; i++)
        if (folders[i].given && !show(folders[i].real, folders[i].fixed, greeting))
            return false;
    if (mounts->checkout)
        mirror_parents(folders[0].real);
    link_entries(FIXED_ROOT, FIXED_ROOT);
    umask(callers_mask);
    if (umount2(REAL, MNT_DETACH) < 0 || rmdir(REAL) < 0)
        return refuse(greeting, "unmount", "the old root");
    /* A file made in the new root, as in the checkout's parents, would vanish with the namespace. */
    return mount(NULL, "/", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV, NULL) == 0 ||
           refuse(greeting, "protect", "the new root");
}
