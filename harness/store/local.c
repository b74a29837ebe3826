#include "harness/store/local.h"

#include "harness/process/cache.h"
#include "parsers/model/digest.h"
#include "parsers/model/results_json.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PART "rows"
#define LIMIT_BYTES (256 << 20)
#define MOST_CANDIDATES 32 /* for one key; each that does not hold costs a little time */

struct candidate {
    char *path;
    gint64 used;
};

static void candidate_free(void *data)
{
    struct candidate *candidate = data;
    g_free(candidate->path);
    g_free(candidate);
}

static int latest_first(const void *a, const void *b)
{
    gint64 x = (*(struct candidate *const *)a)->used, y = (*(struct candidate *const *)b)->used;
    return (x < y) - (x > y);
}

static GPtrArray *candidates_for(const char *key)
{
    GPtrArray *candidates = g_ptr_array_new_with_free_func(candidate_free);
    g_autofree char *part = cache_folder(PART), *folder = part ? g_build_filename(part, key, NULL) : NULL;
    g_autoptr(GDir) listing = folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct candidate *candidate = g_new(struct candidate, 1);
        struct stat status = {0};
        candidate->path = g_build_filename(folder, name, NULL);
        stat(candidate->path, &status);
        candidate->used = status.st_mtime * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
        g_ptr_array_add(candidates, candidate);
    }
    g_ptr_array_sort(candidates, latest_first);
    while (candidates->len > MOST_CANDIDATES) {
        struct candidate *oldest = g_ptr_array_steal_index(candidates, candidates->len - 1);
        unlink(oldest->path);
        candidate_free(oldest);
    }
    return candidates;
}

/* A file is named by its content, so damage shows. It has the rows in one line, the inside, an empty line and the rest.
 */
static GPtrArray *read_if_it_holds(const char *path, manifest_test *holds, void *data)
{
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, &size, NULL))
        return NULL;
    g_autofree char *digest = strong_digest_of(text, size);
    char *inside = strchr(text, '\n'), *outside = inside ? strstr(inside, "\n\n") : NULL;
    if (!g_str_has_suffix(path, digest) || !outside)
        return NULL;
    outside[1] = '\0';
    g_autoptr(manifest) manifest = manifest_new();
    if (!manifest_part_read(manifest->inside, inside + 1) || !manifest_part_read(manifest->outside, outside + 2) ||
        !holds(manifest, data))
        return NULL;

    json_auto_t *root = json_loadb(text, inside - text, 0, NULL);
    g_autoptr(results) results = root ? results_from_json(root, NULL) : NULL;
    struct result *whole = results && results->rows->len ? results->rows->pdata[0] : NULL;
    if (!whole || whole->region)
        return NULL;
    manifest->is_local = json_is_true(json_object_get(root, "local"));
    whole->manifest = g_steal_pointer(&manifest);
    return g_ptr_array_ref(results->rows);
}

static GPtrArray *recall(const struct memory *memory G_GNUC_UNUSED, const char *key, manifest_test *holds, void *data)
{
    g_autoptr(GPtrArray) candidates = candidates_for(key);
    array_foreach (const struct candidate *candidate, candidates) {
        GPtrArray *rows = read_if_it_holds(candidate->path, holds, data);
        if (rows) {
            utimensat(AT_FDCWD, candidate->path, NULL, 0);
            return rows;
        }
    }
    return NULL;
}

static void keep(const struct memory *memory G_GNUC_UNUSED, const GPtrArray *rows)
{
    const struct result *whole = rows->pdata[0];
    g_autoptr(results) results = results_new();
    g_ptr_array_set_free_func(results->rows, NULL);
    array_foreach (struct result *row, rows)
        g_ptr_array_add(results->rows, row);
    json_auto_t *root = results_to_json(results);
    json_object_set_new(root, "local", json_boolean(whole->manifest->is_local));
    g_autofree char *line = json_dumps(root, JSON_COMPACT);
    g_autofree char *inside = manifest_part_to_text(whole->manifest->inside);
    g_autofree char *outside = manifest_part_to_text(whole->manifest->outside);
    g_autofree char *text = g_strjoin("\n", line, inside, outside, NULL);
    g_autofree char *digest = strong_digest_of(text, strlen(text));
    g_autofree char *name = g_build_filename(fields_get(whole->hashes, HASH_KEY), digest, NULL);
    cache_write(PART, name, text, strlen(text), LIMIT_BYTES);
}

const struct memory local_memory = {recall, keep};
