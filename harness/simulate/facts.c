#include "harness/simulate/facts.h"

#include "harness/process/cache.h"
#include "parsers/model/digest.h"
#include "parsers/model/manifest.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define NANOSECONDS G_GINT64_CONSTANT(1000000000)
#define REMEMBERED_PART "digests"
#define REMEMBERED_LIMIT (32 << 20)
#define SMALLEST_REMEMBERED (64 << 10)

struct survey {
    GHashTable *first_names; /* of each file that has several, by its number */
    gint64 last_change;
};

struct subject {
    struct survey *survey;
    const char *name, *path;
    struct stat status;
};

struct survey *survey_new(void)
{
    struct survey *survey = g_new0(struct survey, 1);
    survey->first_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return survey;
}

void survey_free(struct survey *survey)
{
    g_hash_table_unref(survey->first_names);
    g_free(survey);
}

gint64 survey_last_change(const struct survey *survey)
{
    return survey->last_change;
}

gint64 change_time(const struct stat *status)
{
    return status->st_ctim.tv_sec * NANOSECONDS + status->st_ctim.tv_nsec;
}

/* A program can tell holes from zeros. */
static char *read_digest(int file, const struct stat *status)
{
    g_autoptr(GChecksum) digest = digest_new();
    guchar block[1 << 16];
    ssize_t size;
    while ((size = read(file, block, sizeof block)) > 0)
        g_checksum_update(digest, block, size);
    for (off_t at = 0; at >= 0 && (at = lseek(file, at, SEEK_HOLE)) >= 0 && at < status->st_size;) {
        off_t hole[] = {at, lseek(file, at, SEEK_DATA)};
        g_checksum_update(digest, (guchar *)hole, sizeof hole);
        at = hole[1];
    }
    return size ? NULL : strong_digest_finish(digest);
}

/* Another write within the same tick of the file system's clock would leave the times as they are. */
static bool has_settled(const struct stat *status)
{
    gint64 tick = status->st_ctim.tv_nsec ? NANOSECONDS / 50 : 2 * NANOSECONDS;
    return g_get_real_time() * 1000 - change_time(status) > tick;
}

static char *recall_digest(const char *identity)
{
    g_autofree char *folder = cache_folder(REMEMBERED_PART);
    g_autofree char *path = folder ? g_build_filename(folder, identity, NULL) : NULL, *digest = NULL;
    gsize size = 0;
    bool found = path && g_file_get_contents(path, &digest, &size, NULL);
    return found && size == STRONG_DIGEST_DIGITS && strspn(digest, "0123456789abcdef") == size
               ? g_steal_pointer(&digest)
               : NULL;
}

char *content_digest(const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    bool is_regular = !fstat(file, &status) && S_ISREG(status.st_mode);
    bool remember = is_regular && status.st_size >= SMALLEST_REMEMBERED && has_settled(&status);
    g_autofree char *identity =
        remember ? g_strdup_printf("%jx-%jx-%jx-%jx.%lx-%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                                   (uintmax_t)status.st_size, (uintmax_t)status.st_mtime, status.st_mtim.tv_nsec,
                                   (uintmax_t)change_time(&status))
                 : NULL;
    char *digest = remember ? recall_digest(identity) : NULL;
    if (is_regular && !digest) {
        digest = read_digest(file, &status);
        if (remember && digest)
            cache_write(REMEMBERED_PART, identity, digest, strlen(digest), REMEMBERED_LIMIT);
    }
    close(file);
    return digest;
}

/* Files are numbered as a run meets them, so it shows which names are those of one file. */
static const char *first_name(struct survey *survey, const struct stat *status, const char *name)
{
    if (S_ISDIR(status->st_mode) || status->st_nlink < 2)
        return NULL;
    g_autofree char *number = g_strdup_printf("%jx %jx", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    const char *first = g_hash_table_lookup(survey->first_names, number);
    if (!first)
        g_hash_table_insert(survey->first_names, g_steal_pointer(&number), g_strdup(name));
    return first && !g_str_equal(first, name) ? first : NULL;
}

static char *kind(const struct subject *subject)
{
    mode_t type = subject->status.st_mode & S_IFMT;
    g_autofree char *target = type == S_IFLNK ? g_file_read_link(subject->path, NULL) : NULL;
    const char *first = first_name(subject->survey, &subject->status, subject->name);
    /* A link stands for each neighbour of the checkout. */
    const char *real = strstr(subject->name, "/../") && !g_str_has_suffix(subject->name, "/..") ? subject->path : NULL;
    if (!target && !first && !real)
        return type == S_IFDIR   ? g_strdup("folder")
               : type == S_IFREG ? g_strdup("file")
                                 : g_strdup_printf("%o,%jx", type, (uintmax_t)subject->status.st_rdev);
    g_autoptr(GChecksum) digest = digest_new();
    digest_add(digest, target);
    digest_add(digest, first);
    digest_add(digest, real);
    g_autofree char *text = strong_digest_finish(digest);
    return g_strdup_printf("%o,%s", type, text);
}

/* As tally shows it. */
static char *status_of(const struct subject *subject)
{
    const struct stat *status = &subject->status;
    bool in_checkout = g_str_has_prefix(subject->name, IN_CHECKOUT) && !strstr(subject->name, "/..");
    mode_t mode = status->st_mode & ~S_IFMT & ~(in_checkout ? S_IWGRP | S_IWOTH : 0);
    return S_ISDIR(status->st_mode)
               ? g_strdup_printf("%o", mode)
               : g_strdup_printf("%o,%jd,%ju", mode, (intmax_t)status->st_size, (uintmax_t)status->st_nlink);
}

/* tally gives bytecode that is valid for its source's real time the pinned one; see its times.c. */
static char *bytecode(const struct subject *subject)
{
    enum { TIME_OFFSET = 8 };
    g_autofree char *content = NULL, *name = g_path_get_basename(subject->path);
    g_autofree char *cache = g_path_get_dirname(subject->path), *folder = g_path_get_dirname(cache);
    g_autofree char *source = g_strdup_printf("%s/%.*s.py", folder, (int)strcspn(name, "."), name);
    gsize size;
    struct stat status;
    uint32_t time;
    if (!g_file_get_contents(subject->path, &content, &size, NULL) || size < TIME_OFFSET + sizeof time ||
        stat(source, &status))
        return NULL;
    memcpy(&time, content + TIME_OFFSET, sizeof time);
    memset(content + TIME_OFFSET, 0, sizeof time);
    return time == (uint32_t)status.st_mtime ? strong_digest_of(content, size) : NULL;
}

static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static char *entries(const struct subject *subject)
{
    g_autofree struct dirent **found = NULL;
    g_autoptr(GChecksum) digest = digest_new();
    int count = scandir(subject->path, &found, NULL, by_bytes);
    for (int i = 0; i < count; i++) {
        g_autofree struct dirent *entry = found[i];
        g_autofree char *path = g_strconcat(subject->path, "/", entry->d_name, NULL);
        g_autofree char *name = g_strconcat(subject->name, "/", entry->d_name, NULL);
        struct stat status = {0};
        lstat(path, &status);
        digest_add(digest, entry->d_name);
        digest_add(digest, (char[]){(char)('a' + IFTODT(status.st_mode)), 0});
        digest_add(digest, first_name(subject->survey, &status, name));
    }
    return count < 0 ? NULL : strong_digest_finish(digest);
}

static char *attributes(const struct subject *subject)
{
    enum { LARGEST = 1 << 16 };
    g_autofree char *names = g_malloc(LARGEST), *value = g_malloc(LARGEST);
    g_autoptr(GChecksum) digest = digest_new();
    ssize_t size = llistxattr(subject->path, names, LARGEST);
    for (const char *name = names; name < names + MAX(size, 0); name += strlen(name) + 1) {
        ssize_t length = lgetxattr(subject->path, name, value, LARGEST);
        g_autofree char *text = g_base64_encode((guchar *)value, MAX(length, 0));
        digest_add(digest, name);
        digest_add(digest, text);
    }
    return strong_digest_finish(digest);
}

static char *permission(const struct subject *subject, int access_mode)
{
    return g_strdup(access(subject->path, access_mode) ? strerrorname_np(errno) : "y");
}

static char *fact(const struct subject *subject, char use)
{
    const struct stat *status = &subject->status;
    if (strchr("bcl", use))
        subject->survey->last_change =
            MAX(subject->survey->last_change, S_ISCHR(status->st_mode) ? 0 : change_time(status));
    switch (use) {
    case 'k':
        return kind(subject);
    case 's':
        return status_of(subject);
    case 't':
        return g_strdup_printf("%jd.%ld", (intmax_t)status->st_mtime, status->st_mtim.tv_nsec);
    case 'c':
        return S_ISREG(status->st_mode) ? content_digest(subject->path) : NULL;
    case 'b':
        return bytecode(subject);
    case 'l':
        return entries(subject);
    case 'm':
        return attributes(subject);
    case 'o':
        return g_strdup(!geteuid() || geteuid() == status->st_uid ? "y" : "n");
    case 'r':
        return permission(subject, R_OK);
    case 'w':
        return permission(subject, W_OK);
    case 'x':
        return permission(subject, X_OK);
    default:
        return g_strdup("y");
    }
}

char *survey_facts(struct survey *survey, const char *name, const char *path, const char *uses)
{
    struct subject subject = {.survey = survey, .name = name, .path = path};
    if (lstat(path, &subject.status))
        return g_strconcat("k=", strerrorname_np(errno), NULL);
    GString *facts = g_string_new(NULL);
    for (const char *use = "kstcblmorwxp"; *use; use++) {
        if (*use != 'k' && !strchr(uses, *use))
            continue;
        g_autofree char *value = fact(&subject, *use);
        g_string_append_printf(facts, "%s%c=%s", facts->len ? " " : "", *use, value ? value : "-");
    }
    return g_string_free(facts, FALSE);
}
