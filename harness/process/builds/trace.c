#include "harness/process/builds/trace.h"

#include "harness/process/builds/watch.h"
#include "harness/process/files.h"
#include "harness/process/mounts.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LISTED "listed "

struct trace *trace_new(const struct checkout *checkout, const GPtrArray *given_up)
{
    struct trace *trace = g_new(struct trace, 1);
    *trace = (struct trace){
        .checkout = checkout,
        .given_up = given_up,
        .family = family_new(),
        .writers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        .appended = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .outside = fields_new(),
        .written_outside = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return trace;
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    family_free(trace->family);
    g_hash_table_unref(trace->writers);
    g_hash_table_unref(trace->appended);
    g_tree_unref(trace->outside);
    g_hash_table_unref(trace->written_outside);
    g_clear_error(&trace->refusal);
    g_free(trace);
}

static char *outside_state(const char *path, bool opened)
{
    struct stat status;
    if (stat(path, &status))
        return g_strdup(SIGNATURE_ABSENT);
    if (opened && S_ISDIR(status.st_mode))
        return g_strdup_printf(LISTED "%jx.%lx", (uintmax_t)status.st_mtime, status.st_mtim.tv_nsec);
    return signature_of(&status);
}

bool outside_holds(const char *path, const char *state)
{
    g_autofree char *now = outside_state(path, g_str_has_prefix(state, LISTED));
    return g_str_equal(now, state);
}

static bool is_kernels(const char *path)
{
    return path_under(path, "/proc") || path_under(path, "/sys") ||
           (path_under(path, "/dev") && !path_under(path, "/dev/shm"));
}

static char *resolve_in(int root, const char *path, bool follows)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    int file = follows ? (int)syscall(SYS_openat2, root, path, &how, sizeof how) : -1;
    if (file >= 0) {
        g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", file), *real = g_file_read_link(link, NULL);
        close(file);
        if (real)
            return g_steal_pointer(&real);
    }
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    if (strlen(folder) >= strlen(path) || g_str_has_suffix(path, "/"))
        return g_canonicalize_filename(path, "/");
    g_autofree char *real_folder = resolve_in(root, folder, true);
    return g_canonicalize_filename(name, real_folder);
}

/* Without links, as the thread's own namespace has them. */
static char *resolve(pid_t thread, const char *path, bool follows)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/root", thread);
    int root = open(link, O_PATH | O_CLOEXEC);
    char *real = resolve_in(root, path, follows);
    if (root >= 0)
        close(root);
    return real;
}

static bool refuse(struct trace *trace, const char *verb, const char *path, const char *reason)
{
    if (!trace->refusal)
        fail(&trace->refusal, ERROR_MEASUREMENT, "the build %s %s, %s", verb, path, reason);
    return false;
}

static bool check_foreign(struct trace *trace, enum use use, const char *path, const char *rest)
{
    g_autofree char *own = g_strconcat(trace->checkout->root, rest, NULL);
    /* A temporary checkout borrows the user's git objects. */
    if (use == USE_LOOKUP || path_under(rest, "/.git"))
        return true;
    if (use >= USE_REPLACE)
        return refuse(trace, "writes", path, "which is not in this side's checkout; use a relative path");
    return !g_file_test(path, G_FILE_TEST_IS_REGULAR) || files_are_equal(own, path) ||
           refuse(trace, "reads", path,
                  "which is not this side's own; use a relative path, and list an ignored file under 'shared:'");
}

/* A tool that goes by dates takes what the other side has built for up to date. */
static bool check_outside(struct trace *trace, enum use use, const char *path)
{
    static const char cure[] = "in a build folder that the sides would share; build inside the checkout";
    if (g_str_has_suffix(path, "/.cargo-lock") && use != USE_LOOKUP && !strstr(path, "/cargo-install"))
        return refuse(trace, "uses", path, cure);
    if ((use != USE_READ && use != USE_EXECUTE) || g_hash_table_contains(trace->written_outside, path))
        return true;
    struct stat status;
    bool is_stale = false;
    array_foreach (const char *folder, trace->given_up)
        is_stale |= path_under(path, folder) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) &&
                    g_file_test(path, G_FILE_TEST_IS_REGULAR) && strstr(path, "/release/");
    if (g_str_has_suffix(path, ".o") && !strstr(path, "/lib") && !stat(path, &status))
        is_stale |= status.st_ctime * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 > trace->checkout->opened;
    return !is_stale || refuse(trace, "reads", path, cure);
}

static void note_outside(struct trace *trace, enum use use, const char *given, const char *path)
{
    /* The name that was given also tells when a link has come to lead elsewhere. */
    const char *name = path_under(given, FIXED_ROOT) || path_under(given, trace->checkout->shown) ? path : given;
    if (use >= USE_REPLACE) {
        g_hash_table_add(trace->written_outside, g_strdup(path));
        g_hash_table_add(trace->written_outside, g_strdup(name));
        return;
    }
    /* The folders above the checkout are ours, and there only while it has its turn. */
    if (path_under(name, FIXED_ROOT) || path_under(trace->checkout->shown, path))
        return;
    const char *known = fields_get(trace->outside, name);
    if (!known || (use == USE_READ && g_str_has_prefix(known, SIGNATURE_FOLDER)))
        g_tree_insert(trace->outside, g_strdup(name), outside_state(name, use == USE_READ));
}

static GPtrArray *writers_of(struct trace *trace, const char *name)
{
    if (!g_hash_table_contains(trace->writers, name))
        g_hash_table_insert(trace->writers, g_strdup(name), g_ptr_array_new());
    return g_hash_table_lookup(trace->writers, name);
}

static void note_inside(struct trace *trace, struct member *member, enum use use, const char *name)
{
    g_autofree char *path = use == USE_APPEND ? g_build_filename(trace->checkout->root, name, NULL) : NULL;
    if (path && !g_hash_table_contains(trace->writers, name) && !access(path, F_OK))
        g_hash_table_add(trace->appended, g_strdup(name));
    if (use == USE_READ || use == USE_EXECUTE || use == USE_CHANGE)
        g_hash_table_add(member->reads, g_strdup(name));
    if (use >= USE_REPLACE && !g_ptr_array_find(writers_of(trace, name), member, NULL))
        g_ptr_array_add(writers_of(trace, name), member);
}

/* Who wrote a file has written it under its new name too. */
static void note_new_name(struct trace *trace, struct member *member, const char *old, const char *new)
{
    /* Cargo opens what it is about to link, which does not go into all else that Cargo makes. */
    if (g_hash_table_contains(trace->writers, old))
        g_hash_table_remove(member->reads, old);
    g_autofree char *path = g_build_filename(trace->checkout->root, old, NULL);
    g_autoptr(GTree) moved = folder_signatures(path, NULL);
    fields_foreach (node, moved) {
        g_autofree char *from = g_build_filename(old, field_key(node), NULL);
        g_autofree char *to = g_build_filename(new, field_key(node), NULL);
        GPtrArray *writers = g_hash_table_lookup(trace->writers, from);
        if (writers && !g_str_equal(from, to))
            g_ptr_array_extend(writers_of(trace, to), writers, NULL, NULL);
    }
}

static bool note(struct trace *trace, struct member *member, const struct access *access)
{
    const struct checkout *checkout = trace->checkout;
    g_autofree char *path = resolve(access->thread, access->path, !access->origin);
    g_autofree char *origin = access->origin ? resolve(access->thread, access->origin, false) : NULL;
    const char *rest, *old_rest = NULL;
    enum place place = checkout_locate(checkout, path, &rest);
    enum place old_place = origin ? checkout_locate(checkout, origin, &old_rest) : PLACE_OUTSIDE;
    struct stat status;
    if (access->use == USE_EXECUTE && geteuid() && !stat(path, &status) && status.st_mode & S_ISUID)
        trace->wanted_privilege = true;
    if ((old_place == PLACE_FOREIGN && !check_foreign(trace, access->use, origin, old_rest)) ||
        (place == PLACE_FOREIGN && !check_foreign(trace, access->use, path, rest)) ||
        (place == PLACE_OUTSIDE && !check_outside(trace, access->use, path)))
        return false;
    if (place != PLACE_OWN && !is_kernels(path))
        note_outside(trace, access->use, access->path, path);
    if (place != PLACE_OWN || !*rest)
        return true;
    if (old_place == PLACE_OWN && *old_rest)
        note_new_name(trace, member, old_rest + 1, rest + 1);
    note_inside(trace, member, access->use, rest + 1);
    return true;
}

static bool allows(const struct access *access, void *data)
{
    struct trace *trace = data;
    if (access->path && is_kernels(access->path))
        return true;
    struct member *member = family_find(trace->family, access->thread);
    if (!member || !member->parent)
        return true;
    if (!access->path) {
        trace->is_whole = false;
        return true;
    }
    /* The kernel itself opens a script's interpreter. */
    g_autofree char *link = member->has_executed ? g_strdup_printf("/proc/%d/exe", access->thread) : NULL;
    g_autofree char *program = link ? g_file_read_link(link, NULL) : NULL;
    if (program)
        note(trace, member, &(struct access){access->thread, USE_READ, program, NULL});
    member->has_executed = access->use == USE_EXECUTE;

    /* Most calls are for the same few headers and libraries. */
    const char *known = access->use <= USE_READ ? fields_get(trace->outside, access->path) : NULL;
    if (known && (path_under(access->path, "/usr") || path_under(access->path, "/lib")) &&
        !g_str_has_prefix(known, SIGNATURE_FOLDER) && !path_under(access->path, trace->checkout->foreign))
        return true;
    return note(trace, member, access);
}

void trace_run(struct trace *trace, bool lookups, void (*build)(void *data), void *data)
{
    trace->is_whole = lookups;
    if (!watch_run(&(struct watcher){allows, lookups, .data = trace}, build, data))
        trace->is_whole = false;
}
