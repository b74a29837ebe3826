#include "parsers/profile/parts.h"

#include <string.h>
#include <sys/stat.h>

#define FIRST_THREAD "-01"

static bool is_empty_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

char *profile_main_file(const char *path)
{
    g_autofree char *first = g_strconcat(path, FIRST_THREAD, NULL);
    return g_strdup(is_empty_file(path) && g_file_test(first, G_FILE_TEST_IS_REGULAR) ? first : path);
}

static const struct profile_dump *dump_at(const struct profile *profile, guint index)
{
    return &g_array_index(profile->dumps, struct profile_dump, index);
}

bool profile_same_process(const struct profile *first, const struct profile *second)
{
    return first->dumps->len && second->dumps->len && first->process && first->process == second->process &&
           g_str_equal(first->command, second->command);
}

static int compare_dumps(const void *a, const void *b)
{
    const struct profile_dump *first = a, *second = b;
    if (first->part != second->part)
        return first->part < second->part ? -1 : 1;
    return (first->thread > second->thread) - (first->thread < second->thread);
}

/* The last dump of the first thread, if the process ended with it. The dumps are in order. */
static const struct profile_dump *find_end(const struct profile *profile)
{
    for (guint i = profile->dumps->len; i-- > 0;) {
        const struct profile_dump *dump = dump_at(profile, i);
        if (dump->trigger <= TRIGGER_END && dump->thread <= 1)
            return dump;
    }
    return NULL;
}

/* What the user gave to --callgrind-out-file. */
static char *stem_of(const struct profile_dump *end)
{
    bool suffixed = end->thread && g_str_has_suffix(end->path, FIRST_THREAD);
    return g_strndup(end->path, strlen(end->path) - (suffixed ? strlen(FIRST_THREAD) : 0));
}

/* The dump that a file is named for, from what follows the stem in its name. */
static bool parse_suffix(const char *suffix, const struct profile_dump *end, struct profile_dump *dump)
{
    char *rest = (char *)suffix;
    bool numbered = rest[0] == '.' && g_ascii_isdigit(rest[1]);
    dump->part = numbered ? g_ascii_strtoull(rest + 1, &rest, 10) : end->part;
    dump->thread = rest[0] == '-' && g_ascii_isdigit(rest[1]) ? g_ascii_strtoull(rest + 1, &rest, 10) : 0;
    return !*rest && (!numbered || dump->part < end->part) && !dump->thread == !end->thread;
}

static bool add_neighbours(struct profile *sum, struct profile_dump end, enum profile_detail detail, GError **error)
{
    g_autofree char *stem = stem_of(&end), *folder = g_path_get_dirname(stem), *name = g_path_get_basename(stem);
    g_autoptr(GArray) given = g_array_copy(sum->dumps);
    g_autoptr(GDir) listing = end.part > 1 || end.thread ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *entry; (entry = listing ? g_dir_read_name(listing) : NULL);) {
        struct profile_dump dump;
        if (!g_str_has_prefix(entry, name) || !parse_suffix(entry + strlen(name), &end, &dump) ||
            g_array_binary_search(given, &dump, compare_dumps, NULL))
            continue;
        g_autofree char *path = g_strconcat(stem, entry + strlen(name), NULL);
        g_autoptr(profile) neighbour = profile_read(path, detail, error);
        /* Another process's file is left from an earlier run. */
        if (!neighbour || (profile_same_process(sum, neighbour) && !profile_add(sum, neighbour, error)))
            return false;
    }
    g_array_sort(sum->dumps, compare_dumps);
    return true;
}

static bool fail_missing(const struct profile *profile, const char *what, uint64_t number, GError **error)
{
    return fail(error, ERROR_INPUT,
                "%s: Callgrind wrote this process in parts, and %s %" G_GUINT64_FORMAT " is missing; keep all of its "
                "files together under their own names, or join them with 'benchgrind import'",
                dump_at(profile, profile->dumps->len - 1)->path, what, number);
}

static bool check_whole(const struct profile *profile, GError **error)
{
    const struct profile_dump *last = dump_at(profile, profile->dumps->len - 1);
    uint64_t parts = 0, threads = 0, ended_threads = 0;
    for (guint i = 0; i < profile->dumps->len; i++) {
        const struct profile_dump *dump = dump_at(profile, i), *before = i ? dump - 1 : NULL;
        if (before && !compare_dumps(before, dump))
            return fail(error, ERROR_INPUT,
                        "%s repeats part %" G_GUINT64_FORMAT " of %s; if they are two runs, give each file a --name",
                        dump->path, dump->part, before->path);
        if (dump->trigger == TRIGGER_END && dump->part < last->part)
            return fail(error, ERROR_INPUT, "%s is of another run than %s, which ends before it", last->path,
                        dump->path);
        if (dump->part > parts + 1)
            return fail_missing(profile, "part", parts + 1, error);
        parts = dump->part;
        threads = MAX(threads, dump->thread);
        ended_threads += dump->part == last->part && dump->thread == ended_threads + 1;
    }
    if (last->trigger > TRIGGER_END)
        return fail_missing(profile, "part", parts + 1, error);
    /* The last dump has a file for every thread that there ever was. */
    return ended_threads == threads || fail_missing(profile, "thread", ended_threads + 1, error);
}

/* NULL unless the one dump in @profile is a portion that the user can have meant. */
static char *portion_of(const struct profile *profile)
{
    const struct profile_dump *dump = dump_at(profile, 0);
    if (dump->trigger == TRIGGER_REQUEST && dump->thread)
        return g_strdup_printf("part %" G_GUINT64_FORMAT ", thread %" G_GUINT64_FORMAT, dump->part, dump->thread);
    if (dump->trigger == TRIGGER_REQUEST)
        return g_strdup_printf("part %" G_GUINT64_FORMAT, dump->part);
    if (dump->trigger == TRIGGER_PERIOD || dump->part > 1 || !dump->thread)
        return NULL;
    /* A first thread is known to be the only one while it lies where Callgrind put it. */
    g_autofree char *stem = stem_of(dump);
    bool only = dump->thread == 1 && is_empty_file(stem);
    return only ? NULL : g_strdup_printf("thread %" G_GUINT64_FORMAT, dump->thread);
}

bool profile_complete(struct profile *profile, enum profile_detail detail, char **portion, GError **error)
{
    *portion = NULL;
    if (!profile->dumps->len)
        return true;
    g_array_sort(profile->dumps, compare_dumps);
    const struct profile_dump *end = find_end(profile);
    if (end && !add_neighbours(profile, *end, detail, error))
        return false;
    if (profile->dumps->len == 1)
        *portion = portion_of(profile);
    return *portion || check_whole(profile, error);
}

struct profile *profile_read_process(const char *path, enum profile_detail detail, char **portion, GError **error)
{
    g_autofree char *file = profile_main_file(path);
    g_autoptr(profile) profile = profile_read(file, detail, error);
    return profile && profile_complete(profile, detail, portion, error) ? g_steal_pointer(&profile) : NULL;
}
