#include "harness/process/builds/kept.h"

#include "harness/process/builds/record.h"
#include "harness/process/builds/slots.h"
#include "harness/process/files.h"
#include "parsers/model/digest.h"

#include <string.h>
#include <unistd.h>

#define LARGEST_DIGESTED (64 << 20)

/* Keys of build_record.about. */
#define KEY "key"
#define BUILT_SINCE "built since"
#define TAKES_EDITS "takes edits"

struct kept {
    struct supply *supply;
    char *key, *record_path;
    enum kept_state state;
    struct build_record record;
    GTree *before; /* the signatures of the files that the next build starts from */
};

static void kept_free(void *data)
{
    struct kept *kept = data;
    kept->supply->free(kept->supply);
    build_record_clear(&kept->record);
    g_clear_pointer(&kept->before, g_tree_unref);
    g_free(kept->key);
    g_free(kept->record_path);
    g_free(kept);
}

struct checkout *kept_open(struct supply *supply, const char *folder, bool namespaces)
{
    g_autofree char *whole = g_strdup_printf("%d %s/%s", namespaces, supply->name, folder);
    g_autofree char *name = digest_of_text(whole);
    struct scratch *slot = slot_claim(name, !namespaces);
    struct checkout *checkout = slot ? checkout_new_in(slot, folder, namespaces, NULL) : NULL;
    if (!checkout)
        return NULL;
    checkout->free_kept = kept_free;
    checkout->kept = g_new(struct kept, 1);
    *checkout->kept = (struct kept){supply, .record_path = g_build_filename(slot->path, "record", NULL)};
    build_record_init(&checkout->kept->record);
    return checkout;
}

enum kept_state kept_state(const struct checkout *checkout)
{
    return checkout->kept ? checkout->kept->state : KEPT_CLEAN;
}

static bool outside_is_unchanged(const struct build_record *record)
{
    fields_foreach (node, record->outside)
        if (!outside_holds(field_key(node), field_value(node)))
            return false;
    fields_foreach (node, record->installed)
        if (access(field_key(node), F_OK))
            return false;
    return true;
}

/* Removes what runs and hooks have added. What they have changed or removed is lost. */
static bool restore(const struct checkout *checkout, GTree *recorded)
{
    g_autoptr(GTree) files = folder_signatures(checkout->root, NULL);
    fields_foreach (node, recorded)
        if (g_strcmp0(fields_get(files, field_key(node)), field_value(node)) != 0)
            return false;
    fields_foreach (node, files) {
        if (fields_get(recorded, field_key(node)))
            continue;
        g_autofree char *path = g_build_filename(checkout->root, field_key(node), NULL);
        struct stat status;
        folder_remove(path);
        if (!lstat(path, &status))
            return false;
    }
    return true;
}

static void note_start(const struct checkout *checkout, enum kept_state state)
{
    struct kept *kept = checkout->kept;
    guint64 bytes = 0;
    kept->state = state;
    g_clear_pointer(&kept->before, g_tree_unref);
    kept->before = folder_signatures(checkout->root, &bytes);
    slot_account(checkout->scratch, bytes);
}

static void tell_checkout(struct checkout *checkout, const struct build_record *record)
{
    const char *since = fields_get(record->about, BUILT_SINCE);
    checkout->built_since = since ? g_ascii_strtoll(since, NULL, 10) : 0;
    fields_set_all(checkout->installed, record->installed);
    fields_foreach (node, record->lineage.steps)
        fields_set(checkout->read_by_build, field_key(node), "");
}

bool kept_start_afresh(struct checkout *checkout, GError **error)
{
    struct kept *kept = checkout->kept;
    unlink(kept->record_path);
    build_record_clear(&kept->record);
    build_record_init(&kept->record);
    checkout->built_since = 0;
    g_tree_remove_all(checkout->installed);
    g_tree_remove_all(checkout->read_by_build);
    folder_remove(checkout->root);
    if (mkdir(checkout->root, 0700))
        return fail_errno(error, ERROR_MEASUREMENT, "cannot make %s", checkout->root);
    if (!kept->supply->fill(kept->supply, checkout, error))
        return false;
    note_start(checkout, KEPT_CLEAN);
    return true;
}

bool kept_fill(struct checkout *checkout, const char *build, GError **error)
{
    struct kept *kept = checkout->kept;
    struct build_record *record = &kept->record;
    g_autofree char *whole = g_strconcat(PACKAGE_VERSION " ", kept->supply->key, build, NULL);
    kept->key = strong_digest_of(whole, strlen(whole));
    build_record_read(record, kept->record_path);
    bool is_edited = fields_difference(record->sources, kept->supply->sources);
    if (g_strcmp0(fields_get(record->about, KEY), kept->key) != 0 ||
        (is_edited && !fields_get(record->about, TAKES_EDITS)) || !outside_is_unchanged(record) ||
        !restore(checkout, record->files))
        return kept_start_afresh(checkout, error);

    tell_checkout(checkout, record);
    kept->state = KEPT_BUILT;
    if (!is_edited)
        return true;
    /* Without its record, what a failed or interrupted build leaves is never used. */
    if (unlink(kept->record_path) || !kept->supply->update(kept->supply, checkout, record->sources))
        return kept_start_afresh(checkout, error);
    note_start(checkout, KEPT_EDITED);
    return true;
}

static char *small_digest(const struct checkout *checkout, const char *name)
{
    g_autofree char *path = g_build_filename(checkout->root, name, NULL);
    struct stat status;
    bool is_small = !stat(path, &status) && S_ISREG(status.st_mode) && status.st_size <= LARGEST_DIGESTED;
    return is_small ? digest_of_file(path) : NULL;
}

static bool differs(GTree *one, GTree *other, const char *name)
{
    return g_strcmp0(fields_get(one, name), fields_get(other, name)) != 0;
}

/* Setting the mode that a file already has, or linking to it, changes its signature and nothing else. */
static bool build_changed(const struct kept *kept, const struct trace *trace, GTree *files, const char *name)
{
    return differs(kept->before, files, name) &&
           (g_hash_table_contains(trace->writers, name) ||
            !signatures_look_alike(fields_get(kept->before, name), fields_get(files, name)));
}

/* Whether all that was made from an edited file, or from one that the build has changed, was made again. */
static bool has_followed(const struct checkout *checkout, const struct trace *trace, const struct lineage *later,
                         GTree *files)
{
    const struct build_record *record = &checkout->kept->record;
    fields_foreach (node, record->lineage.steps) {
        const char *name = field_key(node), *earlier = fields_get(record->digests, name);
        if (!differs(record->files, checkout->kept->before, name) && !build_changed(checkout->kept, trace, files, name))
            continue;
        g_autofree char *digest = earlier ? small_digest(checkout, name) : NULL;
        if ((!digest || !g_str_equal(digest, earlier)) && !lineage_follows(&record->lineage, later, name, files))
            return false;
    }
    g_autoptr(GList) appended = g_hash_table_get_keys(trace->appended);
    for (GList *name = appended; name; name = name->next)
        if (!is_bookkeeping(name->data) && !g_str_has_suffix(name->data, ".log"))
            return false;
    /* What it left outside may since have become the other side's. */
    fields_foreach (node, record->installed)
        if (fields_get(trace->outside, field_key(node)) &&
            differs(record->installed, trace->outside, field_key(node)) &&
            !g_hash_table_contains(trace->written_outside, field_key(node)))
            return false;
    return true;
}

/* Files that nobody was seen to write come from a daemon, whose inputs are unknown. */
static bool saw_all(const struct kept *kept, const struct trace *trace, GTree *files)
{
    fields_foreach (node, files) {
        const char *name = field_key(node);
        if (strchr(name, '\n') || (signature_is_regular(field_value(node)) && !fields_get(kept->before, name) &&
                                   !g_hash_table_contains(trace->writers, name)))
            return false;
    }
    return trace->is_whole;
}

/* A build that has changed its own sources cannot be run on them again. */
static bool spared_sources(const struct kept *kept, const struct trace *trace, GTree *files)
{
    fields_foreach (node, kept->before) {
        const char *name = field_key(node);
        bool is_source = kept->state == KEPT_CLEAN || fields_get(kept->supply->sources, name);
        if (is_source && build_changed(kept, trace, files, name))
            return false;
    }
    return true;
}

static void add_outside(struct build_record *record, const struct trace *trace)
{
    g_autoptr(GList) written = g_hash_table_get_keys(trace->written_outside);
    for (GList *path = written; path; path = path->next) {
        g_autofree char *signature = signature_at(path->data);
        fields_set(record->installed, path->data, signature_is_regular(signature) ? signature : NULL);
        fields_set(record->outside, path->data, NULL);
    }
    fields_foreach (node, trace->outside) {
        const char *path = field_key(node), *state = field_value(node);
        bool is_made = g_hash_table_contains(trace->written_outside, path) || fields_get(record->installed, path) ||
                       (g_str_equal(state, SIGNATURE_ABSENT) && g_file_test(path, G_FILE_TEST_IS_DIR));
        if (!is_made)
            fields_set(record->outside, path, state);
    }
}

static void add_digests(const struct checkout *checkout, const struct trace *trace, GTree *files)
{
    struct build_record *record = &checkout->kept->record;
    fields_foreach (node, record->lineage.steps) {
        const char *name = field_key(node);
        if (!differs(record->files, files, name))
            continue;
        g_autofree char *digest = g_hash_table_contains(trace->writers, name) ? small_digest(checkout, name) : NULL;
        fields_set(record->digests, name, digest);
    }
}

bool kept_accept(struct checkout *checkout, const struct trace *trace)
{
    struct kept *kept = checkout->kept;
    struct build_record *record = &kept->record;
    guint64 bytes = 0;
    g_autoptr(GTree) files = trace ? folder_signatures(checkout->root, &bytes) : g_tree_ref(kept->before);
    bool is_clean = kept->state == KEPT_CLEAN, takes_edits = !trace || spared_sources(kept, trace, files);
    if (trace) {
        slot_account(checkout->scratch, bytes);
        if (!saw_all(kept, trace, files))
            return is_clean;
        g_auto(lineage) lineage = lineage_of_trace(trace, files);
        if (!is_clean && !has_followed(checkout, trace, &lineage, files))
            return false;
        lineage_add(&record->lineage, &lineage);
        add_outside(record, trace);
        add_digests(checkout, trace, files);
    }
    g_autofree char *since = g_strdup_printf("%" G_GINT64_FORMAT, checkout->built_since);
    fields_set(record->about, KEY, kept->key);
    fields_set(record->about, BUILT_SINCE, since);
    fields_set(record->about, TAKES_EDITS, takes_edits ? "" : NULL);
    g_tree_unref(record->sources);
    record->sources = g_tree_ref(kept->supply->sources);
    g_tree_unref(record->files);
    record->files = g_steal_pointer(&files);
    build_record_write(record, kept->record_path);
    tell_checkout(checkout, record);
    kept->state = KEPT_BUILT;
    signatures_settle();
    return true;
}
