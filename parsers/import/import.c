#include "parsers/import/import.h"

#include "parsers/import/formats.h"
#include "parsers/model/text_file.h"
#include "parsers/profile/parts.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define HEAD_BYTES (256 << 10)

/* NULL unless this is a profile. A pipe gives nothing, and is not used up. */
static char *profile_head(const char *path)
{
    int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    g_autofree char *head = g_malloc0(HEAD_BYTES + 1);
    bool is_profile = pread(descriptor, head, HEAD_BYTES, 0) > 0 &&
                      g_regex_match_simple("^(\\xEF\\xBB\\xBF)?(events:|desc: I1 cache|# callgrind format)", head,
                                           G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    close(descriptor);
    return is_profile ? g_steal_pointer(&head) : NULL;
}

bool import_is_profile(const char *path)
{
    g_autofree char *head = profile_head(path);
    return head;
}

bool import_is_folder_of_results(const char *path)
{
    g_autoptr(GPtrArray) samples = criterion_find_samples(path);
    return samples->len;
}

/* One file, or the files of one process. */
struct source {
    char *path;
    const char *name;        /* that the user chose, or NULL */
    char *head;              /* NULL unless it is a profile */
    struct profile *profile; /* likewise */
};

static void source_free(struct source *source)
{
    g_free(source->path);
    g_free(source->head);
    profile_free(source->profile);
    g_free(source);
}

DEFINE_AUTOPTR(source)

static struct source *source_open(const char *path, const char *name, GError **error)
{
    g_autoptr(source) opened = g_new(struct source, 1);
    *opened = (struct source){.path = profile_main_file(path), .name = name};
    opened->head = profile_head(opened->path);
    opened->profile = opened->head ? profile_read(opened->path, PROFILE_TOTALS, error) : NULL;
    return opened->head && !opened->profile ? NULL : g_steal_pointer(&opened);
}

static struct results *read_text_file(const char *path, GError **error)
{
    size_t length;
    g_autofree char *text = text_file_read(path, MAX_RESULT_BYTES, &length, error);
    return text ? import_text(path, text, length, error) : NULL;
}

static struct results *read_folder(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) samples = criterion_find_samples(folder);
    if (!samples->len) {
        fail(error, ERROR_INPUT, "%s is a folder, and has no results of criterion's", folder);
        return NULL;
    }
    g_autoptr(results) all = results_new();
    array_foreach (const char *path, samples) {
        g_autoptr(results) part = read_text_file(path, error);
        if (!part || !import_join(all, part, error))
            return NULL;
    }
    return g_steal_pointer(&all);
}

static struct results *source_read(const struct source *source, GError **error)
{
    if (source->profile) {
        g_auto(rows) rows = rows_start(source->path);
        bool read = valgrind_profile_read(source->profile, source->path, source->head, &rows, error);
        return read ? g_steal_pointer(&rows.results) : NULL;
    }
    return (g_file_test(source->path, G_FILE_TEST_IS_DIR) ? read_folder : read_text_file)(source->path, error);
}

struct results *import_file(const char *path, GError **error)
{
    g_autoptr(source) opened = source_open(path, NULL, error);
    return opened ? source_read(opened, error) : NULL;
}

static bool add_source(GPtrArray *sources, const char *path, const char *name, GError **error)
{
    g_autoptr(source) opened = source_open(path, name, error);
    if (!opened)
        return false;
    for (guint i = 0; opened->profile && i < sources->len; i++) {
        struct source *earlier = sources->pdata[i];
        if (earlier->profile && !g_strcmp0(earlier->name, name) &&
            profile_same_process(earlier->profile, opened->profile))
            return profile_add(earlier->profile, opened->profile, error);
    }
    g_ptr_array_add(sources, g_steal_pointer(&opened));
    return true;
}

static bool give_name(struct results *part, const char *name, GError **error)
{
    if (!name)
        return true;
    if (part->rows->len != 1)
        return fail(error, ERROR_INPUT, "--name is for files with one benchmark, and this has %u", part->rows->len);
    import_rename(part->rows->pdata[0], name);
    return true;
}

struct results *import_files(char **paths, char **names, GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    for (guint i = 0; paths[i]; i++) {
        /* A pattern such as NAME* gives both the empty file and the one that it stands for. */
        g_autofree char *main_file = profile_main_file(paths[i]);
        if (!g_str_equal(main_file, paths[i]) && g_strv_contains((const char *const *)paths, main_file))
            continue;
        if (!add_source(sources, paths[i], names ? names[names[1] ? i : 0] : NULL, error))
            return NULL;
    }

    g_autoptr(results) all = results_new();
    array_foreach (const struct source *source, sources) {
        g_autoptr(results) part = source_read(source, error);
        if (!part)
            return NULL;
        if (!give_name(part, source->name, error) || !import_join(all, part, error)) {
            g_prefix_error(error, "%s: ", source->path);
            return NULL;
        }
    }
    return g_steal_pointer(&all);
}
