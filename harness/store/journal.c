#include "harness/store/journal.h"

#include "harness/store/parts.h"
#include "harness/store/store.h"
#include "parsers/model/results_json.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOURNAL_FORMAT 1
#define ENTRY_PREFIX "job-"
#define ENTRY_SUFFIX ".json"
#define LOG_PREFIX "task-"
#define ROUND_FILE "round.json"
#define LOCK_FILE "lock"

/* Bounds the memory that storing takes. */
#define JOBS_PER_STORE 200

/* Names are matched in full, since the user may have chosen a folder that holds other files. */
#define KEY "[0-9a-f]{12}-[0-9a-f]+"
#define ENTRY_PATTERN "^" ENTRY_PREFIX KEY "\\.json$"
#define LEFTOVER_PATTERN "^(" LOG_PREFIX "\\d+\\.log|round\\.json(\\.\\w{6})?|" ENTRY_PREFIX KEY "\\.json\\.\\w{6})$"

static GPtrArray *list_files(const char *folder, const char *pattern)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = listing ? g_dir_read_name(listing) : NULL);)
        if (g_regex_match(regex, name, 0, NULL))
            g_ptr_array_add(names, g_strdup(name));
    return names;
}

static void remove_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    unlink(path);
}

static void remove_leftovers(const char *folder)
{
    g_autoptr(GPtrArray) names = list_files(folder, LEFTOVER_PATTERN);
    array_foreach (const char *name, names)
        remove_file(folder, name);
}

struct journal *journal_open(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LOCK_FILE, NULL);
    int lock = g_mkdir_with_parents(folder, 0777) ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0) {
        fail_errno(error, ERROR_INPUT, "cannot keep the journal in %s", folder);
        return NULL;
    }
    /* Some cluster file systems have no locks. A file without a name was removed by the sweep that just ended. */
    struct stat status;
    if ((flock(lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) || (!fstat(lock, &status) && !status.st_nlink)) {
        close(lock);
        fail(error, ERROR_INPUT, "another sweep is using the journal in %s; wait for it, or use --journal", folder);
        return NULL;
    }
    struct journal *journal = g_new(struct journal, 1);
    *journal = (struct journal){g_canonicalize_filename(folder, NULL), lock};
    return journal;
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    remove_leftovers(journal->folder);
    remove_file(journal->folder, LOCK_FILE);
    close(journal->lock);
    rmdir(journal->folder);
    g_free(journal->folder);
    g_free(journal);
}

static bool write_file(const char *folder, const char *name, const json_t *root, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = json_to_text(root, false);
    g_autoptr(GError) problem = NULL;
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, &problem) ||
           fail(error, ERROR_MEASUREMENT, "%s", problem->message);
}

bool journal_add(const char *folder, const struct job *job, const GPtrArray *list, GError **error)
{
    json_t *results = json_array();
    g_auto(parts) parts = PARTS_EMPTY;
    array_foreach (const struct results *item, list) {
        json_array_append_new(results, results_to_json(item));
        parts_gather(&parts, item);
    }
    g_autoptr(json_t) root =
        json_pack("{si so so}", "journal", JOURNAL_FORMAT, "job", job_to_json(job), "results", results);
    parts_to_json(&parts, root);
    g_autofree char *key = job_key(job), *name = g_strconcat(ENTRY_PREFIX, key, ENTRY_SUFFIX, NULL);
    return write_file(folder, name, root, error);
}

GHashTable *journal_finished(const char *folder)
{
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) names = list_files(folder, ENTRY_PATTERN);
    array_foreach (const char *text, names) {
        const char *key = text + strlen(ENTRY_PREFIX);
        g_hash_table_add(keys, g_strndup(key, strlen(key) - strlen(ENTRY_SUFFIX)));
    }
    return keys;
}

static bool check_format(json_t *root, const char *path, GError **error)
{
    bool later = json_integer_value(json_object_get(root, "journal")) > JOURNAL_FORMAT;
    size_t i;
    json_t *results;
    json_array_foreach (json_object_get(root, "results"), i, results)
        later |= json_integer_value(json_object_get(results, "format")) > FORMAT_VERSION;
    return !later ||
           fail(error, ERROR_INPUT, "%s is from a later release of " PACKAGE "; finish that sweep with it", path);
}

static bool decode_entry(json_t *root, const struct journal_reader *reader, GPtrArray *list)
{
    g_autoptr(job) job = job_from_json(json_object_get(root, "job"));
    json_t *items = json_object_get(root, "results");
    for (size_t i = 0; job && i < json_array_size(items); i++) {
        g_autoptr(results) results = results_from_json(json_array_get(items, i), NULL);
        if (!results || !results->commit)
            return false;
        parts_attach(root, results);
        reader->results(job, results, reader->data);
        g_ptr_array_add(list, g_steal_pointer(&results));
    }
    return job && json_is_array(items);
}

static bool read_entry(const char *path, const struct journal_reader *reader, GPtrArray *list, GError **error)
{
    if (access(path, R_OK))
        return fail_errno(error, ERROR_INPUT, "cannot read %s", path);
    g_autoptr(json_t) root = json_read_file(path, NULL);
    if (!check_format(root, path, error))
        return false;
    if (!decode_entry(root, reader, list)) {
        g_autofree char *message = g_strdup_printf("%s is damaged, so its job is not finished", path);
        reader->damage(message, reader->data);
    }
    return true;
}

bool journal_store(const struct journal *journal, const struct repository *repository,
                   const struct journal_reader *reader, GError **error)
{
    g_autoptr(GPtrArray) names = list_files(journal->folder, ENTRY_PATTERN);
    for (guint start = 0; start < names->len; start += JOBS_PER_STORE) {
        guint end = MIN(start + JOBS_PER_STORE, names->len);
        g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
        for (guint i = start; i < end; i++) {
            g_autofree char *path = g_build_filename(journal->folder, names->pdata[i], NULL);
            if (!read_entry(path, reader, list, error))
                return false;
        }
        /* Storing twice changes nothing, so a kill between these steps does no harm. */
        if (list->len && !store_add(repository, list, error))
            return false;
        for (guint i = start; i < end; i++)
            remove_file(journal->folder, names->pdata[i]);
    }
    return true;
}

bool journal_set_round(const struct journal *journal, const char *suite_text, const GPtrArray *jobs, GError **error)
{
    remove_leftovers(journal->folder);
    json_t *items = json_array();
    array_foreach (const struct job *job, jobs)
        json_array_append_new(items, job_to_json(job));
    g_autoptr(json_t) root =
        json_pack("{si so so}", "journal", JOURNAL_FORMAT, "suite", json_from_text(suite_text), "jobs", items);
    return write_file(journal->folder, ROUND_FILE, root, error);
}

GPtrArray *journal_get_round(const char *folder, char **suite_text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ROUND_FILE, NULL);
    g_autoptr(json_t) root = json_read_file(path, error);
    if (!root || !check_format(root, path, error))
        return NULL;
    g_autoptr(GPtrArray) jobs = jobs_new();
    json_t *items = json_object_get(root, "jobs");
    for (struct job *job; (job = job_from_json(json_array_get(items, jobs->len)));)
        g_ptr_array_add(jobs, job);
    *suite_text = g_strdup(json_string_value(json_object_get(root, "suite")));
    if (*suite_text && jobs->len == json_array_size(items))
        return g_steal_pointer(&jobs);
    fail(error, ERROR_INPUT, "%s is damaged", path);
    return NULL;
}

char *journal_log_path(const char *folder, const char *task)
{
    return g_strconcat(folder, "/" LOG_PREFIX, task, ".log", NULL);
}
