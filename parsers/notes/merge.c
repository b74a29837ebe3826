#include "parsers/notes/merge.h"

#include "parsers/notes/scan.h"
#include "parsers/notes/unread.h"

#include <string.h>

#define SWAP(one, other)                                                                                               \
    do {                                                                                                               \
        __auto_type held = (one);                                                                                      \
        (one) = (other);                                                                                               \
        (other) = held;                                                                                                \
    } while (0)

static bool has_batch(const struct series *series, guint among, const struct batch *wanted)
{
    for (guint i = 0; i < among; i++) {
        const struct batch *batch = &g_array_index(series->batches, struct batch, i);
        if (batch->pass == wanted->pass && !g_strcmp0(batch->machine, wanted->machine) &&
            !g_strcmp0(batch->pair, wanted->pair))
            return true;
    }
    return false;
}

static void keep_samples(struct result *later, const struct series *earlier)
{
    struct series *series = result_series(later, earlier->name);
    guint own_batches = series ? series->batches->len : 0;
    for (guint i = 0, start = 0; i < earlier->batches->len; i++) {
        const struct batch *batch = &g_array_index(earlier->batches, struct batch, i);
        if (batch->size && !has_batch(series, own_batches, batch)) {
            for (guint j = 0; j < batch->size; j++)
                series =
                    result_add_sample(later, earlier->name, g_array_index(earlier->values, double, start + j), batch);
            series->running = MIN(series->running, earlier->running);
            if (!series->scope)
                series->scope = g_strdup(earlier->scope);
        }
        start += batch->size;
    }
    fields_set(later->absent, earlier->name, NULL);
    fields_set(later->absent, ALL_SAMPLES, NULL);
}

/* A row that was only timed still has a size among its counts. */
static void keep_counts(struct result *later, struct result *earlier)
{
    if (result_count(later, "Ir") || !result_count(earlier, "Ir"))
        return;
    SWAP(later->counts, earlier->counts);
    SWAP(later->engine, earlier->engine);
    SWAP(later->causes, earlier->causes);
    later->stability = earlier->stability;
    later->count_runs = earlier->count_runs;
    later->clock_bound = earlier->clock_bound;
    fields_set_all(later->hashes, earlier->hashes);
    fields_set(later->absent, ALL_COUNTS, NULL);
}

/* Draws are fixed, so the longer list of them holds the shorter. */
static void keep_draws(struct result *later, struct result *earlier)
{
    array_foreach (struct count *count, later->counts) {
        struct count *other = result_count(earlier, count->name);
        if (other && other->value == count->value && later->stability == STABILITY_EXACT &&
            count_draws(other) > count_draws(count))
            SWAP(count->draws, other->draws);
    }
}

/* Leaves the merged row in @earlier, so that rows keep their order. */
static void merge_row(struct result *earlier, struct result *later)
{
    bool alike = !g_strcmp0(fields_get(earlier->hashes, HASH_DEFINITION), fields_get(later->hashes, HASH_DEFINITION));
    if (earlier->status == STATUS_OK && later->status != STATUS_OK)
        return;
    if (alike && earlier->status == STATUS_OK) {
        /* Counts are whole numbers, so the row that has them keeps its divisor. */
        bool keeps_earlier = !result_count(later, "Ir") && result_count(earlier, "Ir");
        result_rescale(keeps_earlier ? later : earlier, keeps_earlier ? earlier->per : later->per);
        if (!fields_get(earlier->hashes, HASH_SELECTION) || !fields_get(later->hashes, HASH_SELECTION)) {
            fields_set(earlier->hashes, HASH_SELECTION, NULL);
            fields_set(later->hashes, HASH_SELECTION, NULL);
        }
        keep_counts(later, earlier);
        keep_draws(later, earlier);
        array_foreach (const struct series *series, earlier->samples)
            keep_samples(later, series);
    }
    SWAP(*earlier, *later);
}

static void merge_entry(struct results *earlier, struct results *later)
{
    if (later->created)
        SWAP(earlier->created, later->created);
    GHashTableIter machines;
    void *id, *machine;
    for (g_hash_table_iter_init(&machines, later->machines); g_hash_table_iter_next(&machines, &id, &machine);) {
        GTree *known = g_hash_table_lookup(earlier->machines, id);
        if (known)
            fields_set_all(known, machine);
        else
            g_hash_table_insert(earlier->machines, g_strdup(id), g_tree_ref(machine));
    }

    g_autoptr(GHashTable) index = results_index(earlier);
    for (guint i = 0; i < later->rows->len; i++) {
        g_autofree char *key = result_key(later->rows->pdata[i]);
        struct result *known = g_hash_table_lookup(index, key);
        if (known)
            merge_row(known, later->rows->pdata[i]);
        else
            g_ptr_array_add(earlier->rows, g_steal_pointer(&later->rows->pdata[i]));
    }
}

/* One entry of the merged note. */
struct merged {
    struct results *results;
    GPtrArray *sources; /* struct unread */
};

struct merger {
    const char *commit;
    GPtrArray *entries;     /* struct merged */
    GString *remarks;       /* text that belongs to no entry */
    GString *unreadable;    /* entries that are damaged, or of a later release */
    const GString *earlier; /* while the later note is read, so that what both have is kept once */
};

static void merged_free(void *data)
{
    struct merged *merged = data;
    results_free(merged->results);
    g_ptr_array_unref(merged->sources);
    g_free(merged);
}

static gboolean same_entry(const void *merged, const void *results)
{
    const struct results *a = ((const struct merged *)merged)->results, *b = results;
    return !fields_difference(a->fingerprint, b->fingerprint) && !fields_difference(a->build, b->build);
}

static bool has_lines(const GString *note, const char *text, size_t size)
{
    const char *end = note->str + note->len;
    for (const char *at = note->str; (at = memmem(at, end - at, text, size)); at++)
        if ((at == note->str || at[-1] == '\n') && (at + size == end || at[size] == '\n'))
            return true;
    return false;
}

static void keep_text(const struct merger *merger, GString *kept, const char *text, size_t size)
{
    for (; size && *text == '\n'; size--)
        text++;
    while (size && text[size - 1] == '\n')
        size--;
    if (!size || (merger->earlier && has_lines(merger->earlier, text, size)))
        return;
    if (kept == merger->remarks)
        g_string_append_c(kept, '\n');
    g_string_append_c(g_string_append_len(kept, text, (gssize)size), '\n');
}

/* Each "git notes append" adds a paragraph, and two clones may have added different ones. */
static void keep_remarks(const struct merger *merger, const char *text, const char *end)
{
    for (const char *gap; (gap = merger->earlier ? memmem(text, end - text, "\n\n", 2) : NULL); text = gap + 1)
        keep_text(merger, merger->remarks, text, gap - text);
    keep_text(merger, merger->remarks, text, end - text);
}

/* Sorts the lines of a sound entry with @rows rows into its own and the others. */
static void sort_lines(const char *text, const char *end, guint rows, GString *own, GString *others)
{
    for (guint taken = 0; text < end;) {
        const char *newline = memchr(text, '\n', end - text), *next = newline ? newline + 1 : end;
        bool is_own = taken < NOTE_LINES_BEFORE_ROWS || (taken < NOTE_LINES_BEFORE_ROWS + rows && note_is_row(text));
        g_string_append_len(is_own ? own : others, text, next - text);
        taken += is_own;
        text = next;
    }
}

/* False if the text from @start to @end has to be kept as it is. */
static bool add_entry(struct merger *merger, const char *start, const char *end)
{
    g_autofree char *copy = g_strndup(start, end - start);
    char *rest = copy;
    struct note_entry entry;
    g_autoptr(results) results =
        note_next_entry(&rest, merger->commit, &entry) ? note_decode_entry(&entry, NULL) : NULL;
    if (!results)
        return false;
    g_autoptr(GString) own = g_string_new(NULL), others = g_string_new(NULL);
    sort_lines(start, end, results->rows->len, own, others);
    struct unread *unread = strlen(own->str) == own->len ? unread_new(own->str, results) : NULL;
    if (!unread)
        return false;
    keep_remarks(merger, others->str, others->str + others->len);

    guint index = merger->entries->len;
    if (g_ptr_array_find_with_equal_func(merger->entries, results, same_entry, &index)) {
        merge_entry(((struct merged *)merger->entries->pdata[index])->results, results);
    } else {
        struct merged merged = {g_steal_pointer(&results), g_ptr_array_new_with_free_func((GDestroyNotify)unread_free)};
        g_ptr_array_add(merger->entries, g_memdup2(&merged, sizeof merged));
    }
    g_ptr_array_add(((struct merged *)merger->entries->pdata[index])->sources, unread);
    return true;
}

static void add_note(struct merger *merger, const GString *note)
{
    const char *limit = note->str + note->len;
    for (const char *start = note->str, *end; start < limit; start = end) {
        const char *mark = memmem(start, limit - start, "\n" NOTE_MARK, strlen("\n" NOTE_MARK));
        end = mark ? mark + 1 : limit;
        if (!g_str_has_prefix(start, NOTE_MARK))
            keep_remarks(merger, start, end);
        else if (!add_entry(merger, start, end))
            keep_text(merger, merger->unreadable, start, end - start);
    }
}

GString *note_merge(const GString *earlier, const GString *later, const char *commit)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(merged_free);
    g_autoptr(GString) remarks = g_string_new(NULL), unreadable = g_string_new(NULL);
    struct merger merger = {commit, entries, remarks, unreadable, NULL};
    add_note(&merger, earlier);
    merger.earlier = earlier;
    add_note(&merger, later);

    /* Sound entries come first, where no stray byte can hide them. */
    GString *note = g_string_new(NULL);
    array_foreach (const struct merged *merged, entries)
        unread_append_entry(note, merged->results, merged->sources);
    g_string_append_len(note, remarks->str, (gssize)remarks->len);
    return g_string_append_len(note, unreadable->str, (gssize)unreadable->len);
}
