/* churn SEED STEPS: makes random calls on the files below the current folder, and prints all that they return. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cases.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[PATH_MAX];
static int kept[3] = {-1, -1, -1};
static unsigned long state;

static unsigned pick(unsigned choices)
{
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return (state >> 33) % choices;
}

/* Few names, so that calls meet; ".." only after a name, and no link leads upwards, so that all stays below the root.
 */
static const char *some_path(int may_wander)
{
    static char paths[2][PATH_MAX + 32];
    static unsigned turn;
    char *path = paths[turn++ % 2], *start = path + sprintf(path, "%s", may_wander && !pick(5) ? root : "."),
         *end = start;
    for (unsigned depth = 1 + pick(4) / 2 + !pick(6); depth > 0; depth--)
        end += sprintf(end, "/%c%s", "abc"[pick(3)], may_wander && depth > 1 && !pick(12) ? "/.." : "");
    if (may_wander && !pick(16))
        sprintf(end, "/");
    printf(" %s", start + 1);
    return may_wander ? path : start + 1;
}

static int show(int result)
{
    printf(" = %s", result < 0 ? "failed" : "ok");
    /* Where several things are wrong with a call, file systems differ in which they name. */
    if (result < 0 && getenv("ERRORS"))
        printf(" %s", strerrorname_np(errno));
    return result;
}

static void show_file(int fd)
{
    char text[64] = "";
    struct stat status;
    if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode))
        return;
    long size = pread(fd, text, sizeof text - 1, 0);
    printf(" [%o %lu %ld %ld %s]", status.st_mode, (unsigned long)status.st_nlink, status.st_size, size, text);
}

static void show_tree(int parent, const char *name)
{
    char target[PATH_MAX] = "";
    struct stat status;
    struct dirent **entries;
    CHECK(fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0);
    printf(" %s:%o", name, status.st_mode);
    if (readlinkat(parent, name, target, sizeof target - 1) > 0)
        printf("->%s", target);
    int fd = openat(parent, name, O_RDONLY | O_NOFOLLOW);
    show_file(fd);
    int count = S_ISDIR(status.st_mode) ? scandirat(fd, ".", &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            show_tree(fd, entries[i]->d_name);
        free(entries[i]);
    }
    printf(";");
    close(fd);
}

static void write_file(void)
{
    static const int ways[] = {O_WRONLY | O_APPEND,         O_RDWR,
                               O_RDWR | O_CREAT | O_TRUNC,  O_RDWR | O_CREAT,
                               O_WRONLY | O_CREAT | O_EXCL, O_RDWR | O_NOFOLLOW};
    int way = ways[pick(LENGTH(ways))], fd = show(open(some_path(1), way, 0644));
    dprintf(fd, "%u", pick(1000));
    show_file(fd);
    close(fd);
}

static void write_through_memory(void)
{
    int fd = show(open(some_path(1), O_RDWR));
    char *bytes = lseek(fd, 0, SEEK_END) > 0 ? mmap(NULL, 1, PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (bytes != MAP_FAILED)
        *bytes = 'm';
    close(fd);
}

static void keep_open(void)
{
    int *fd = &kept[pick(LENGTH(kept))];
    close(*fd);
    *fd = show(open(some_path(1), O_RDONLY));
}

static void change_by_descriptor(void)
{
    struct stat status;
    int fd = show(open(some_path(1), O_RDONLY));
    show(fchmod(fd, 0700 | pick(2) * 055));
    show(futimens(fd, (struct timespec[]){{5, 0}, {pick(100), 0}}));
    if (fstat(fd, &status) == 0)
        printf(" %ld", status.st_mtime);
    close(fd);
}

static void visit_folder(void)
{
    char here[PATH_MAX];
    if (show(chdir(some_path(1))) == 0 && getcwd(here, sizeof here)) {
        printf(" %s", here + strlen(root));
        show(mkdir("c", 0755));
        show_tree(AT_FDCWD, ".");
    }
    CHECK(chdir(root) == 0);
}

static void two_names(int (*call)(const char *, const char *))
{
    const char *first = some_path(call != symlink);
    show(call(first, some_path(1)));
}

static int exchange(const char *first, const char *second)
{
    return renameat2(AT_FDCWD, first, AT_FDCWD, second, pick(2) ? RENAME_EXCHANGE : RENAME_NOREPLACE);
}

static void step(void)
{
    static int (*const with_two_names[])(const char *, const char *) = {rename, rename, exchange, link, symlink};
    static void (*const others[])(void) = {write_file,           write_file,   write_through_memory,
                                           change_by_descriptor, visit_folder, keep_open};
    unsigned kind = pick(8);
    printf("%u:", kind);
    if (kind == 0)
        show(pick(2) ? unlink(some_path(1)) : rmdir(some_path(1)));
    else if (kind == 1)
        show(mkdir(some_path(1), 0755));
    else if (kind == 2)
        show(pick(2) ? truncate(some_path(1), 1) : chmod(some_path(1), 0750));
    else if (kind <= 4)
        two_names(with_two_names[pick(LENGTH(with_two_names))]);
    else
        others[pick(LENGTH(others))]();
}

int main(int argc, char **argv)
{
    CHECK(argc == 3 && getcwd(root, sizeof root));
    state = strtoul(argv[1], NULL, 10);
    for (long steps = strtol(argv[2], NULL, 10); steps > 0; steps--) {
        step();
        for (size_t i = 0; i < LENGTH(kept); i++)
            show_file(kept[i]);
        if (!pick(4) || steps == 1)
            show_tree(AT_FDCWD, ".");
        printf("\n");
    }
    return 0;
}
