#include "harness/app/gate/drift.h"

#include "harness/app/gate/landed.h"
#include "harness/app/gate/policy.h"
#include "harness/app/gate/reverts.h"

/* The search for the origin of one row's metric, or without one of all its metrics that have none of their own. */
struct origin_search {
    struct search search;
    const struct result *now; /* the base's row; search.like is that, or the one stored for it */
};

/* Takes what @tip brought onto the first-parent line out of @unseen: itself, and for a merge the whole branch. */
static void add_acceptances(struct timeline *timeline, const char *tip, GHashTable *unseen)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, (char *)tip);
    while (pending->len) {
        const struct commit *commit = g_hash_table_lookup(unseen, g_ptr_array_steal_index(pending, pending->len - 1));
        if (!commit)
            continue;
        g_hash_table_remove(unseen, commit->id);
        acceptances_add(timeline->acceptances, commit, NULL);
        for (char **parent = commit->parents; *parent; parent++)
            g_ptr_array_add(pending, *parent);
    }
    while (timeline->positions->len < timeline->acceptances->len)
        g_array_append_val(timeline->positions, timeline->commits->len);
}

static bool fill_timeline(struct timeline *timeline, const struct store *store, const char *base, GError **error)
{
    g_autoptr(GPtrArray) line =
        store_is_empty(store) ? g_ptr_array_new() : repository_first_parents(store->repository, NULL, base, error);
    if (!line)
        return false;
    guint oldest = 0;
    while (oldest < line->len && !store_has(store, line->pdata[oldest]))
        oldest++;
    if (oldest == line->len)
        return true;

    g_autoptr(GPtrArray) log = repository_log(store->repository, line->pdata[oldest], base, false, error);
    if (!log)
        return false;
    log_forget_reverted(log, NULL);
    g_autoptr(GHashTable) unseen = g_hash_table_new(g_str_hash, g_str_equal);
    array_foreach (struct commit *commit, log)
        g_hash_table_insert(unseen, commit->id, commit);
    for (guint i = oldest; i < line->len; i++) {
        add_acceptances(timeline, line->pdata[i], unseen);
        if (store_has(store, line->pdata[i])) {
            g_ptr_array_add(timeline->commits, g_strdup(line->pdata[i]));
            g_array_append_val(timeline->depths, i);
        }
    }
    g_array_append_vals(timeline->depths, &(guint){line->len - 1}, 1);
    return true;
}

struct timeline *timeline_new(const struct store *store, const char *base, GError **error)
{
    struct timeline *timeline = g_new(struct timeline, 1);
    *timeline = (struct timeline){g_ptr_array_new_with_free_func(g_free), g_array_new(FALSE, FALSE, sizeof(guint)),
                                  acceptances_new(), g_array_new(FALSE, FALSE, sizeof(guint))};
    if (fill_timeline(timeline, store, base, error))
        return timeline;
    timeline_free(timeline);
    return NULL;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    g_ptr_array_unref(timeline->commits);
    g_array_unref(timeline->depths);
    g_ptr_array_unref(timeline->acceptances);
    g_array_unref(timeline->positions);
    g_free(timeline);
}

/* Where a trailer last named @metric of @row, or with NULL all of its metrics. */
static guint last_accepted(const struct timeline *timeline, const struct result *row, const char *metric)
{
    for (guint i = timeline->acceptances->len; i--;) {
        const struct acceptance *acceptance = timeline->acceptances->pdata[i];
        if (!g_strcmp0(acceptance->metric, metric) && acceptance_names(acceptance, row))
            return g_array_index(timeline->positions, guint, i);
    }
    return 0;
}

static void origin_search_free(void *data)
{
    result_free(((struct search *)data)->found);
    g_free(data);
}

static void origin_free(void *data)
{
    struct drift_origin *origin = data;
    result_free((struct result *)origin->row);
    g_free(origin);
}

static void add_search(GPtrArray *searches, const struct timeline *timeline, struct origin_search wanted,
                       const char *metric)
{
    wanted.search.low = last_accepted(timeline, wanted.now, metric);
    wanted.search.high = timeline->commits->len;
    wanted.search.metric = metric;
    g_ptr_array_add(searches, g_memdup2(&wanted, sizeof wanted));
}

static bool is_counted(const struct result *row)
{
    return row && row->status == STATUS_OK && result_was_counted(row);
}

/* Of those with its fingerprint, the one from the same build, or else the last. */
static const struct results *entry_of(const struct results *base, const GPtrArray *stored)
{
    const struct results *chosen = NULL;
    array_foreach (const struct results *entry, stored)
        if (!fields_difference(entry->fingerprint, base->fingerprint) &&
            (!chosen || fields_difference(chosen->build, base->build)))
            chosen = entry;
    return chosen;
}

static void add_searches(GPtrArray *searches, const struct timeline *timeline, const struct results *base,
                         const GPtrArray *stored)
{
    const struct results *entry = entry_of(base, stored);
    g_autoptr(GHashTable) stored_rows = entry ? results_index(entry) : NULL;
    const struct manifest *manifest = NULL;
    array_foreach (const struct result *row, base->rows) {
        /* Regions follow their benchmark. */
        manifest = row->region ? manifest : row->manifest;
        if (!is_counted(row))
            continue;
        g_autofree char *key = result_key(row);
        const struct result *then = entry ? g_hash_table_lookup(stored_rows, key) : NULL;
        struct origin_search wanted = {
            .search = {.like = row, .build = base->build, .outside = manifest ? manifest->outside : NULL}, .now = row};
        if (is_counted(then) &&
            !g_strcmp0(fields_get(then->hashes, HASH_DEFINITION), fields_get(row->hashes, HASH_DEFINITION)))
            wanted.search = (struct search){.like = then, .build = entry->build};

        add_search(searches, timeline, wanted, NULL);
        guint common = last_accepted(timeline, row, NULL);
        array_foreach (const struct count *count, row->counts)
            if (last_accepted(timeline, row, count->name) > common)
                add_search(searches, timeline, wanted, count->name);
    }
}

static int64_t scaled(int64_t value, int64_t then, int64_t now)
{
    double result = then ? (double)value / (double)then * (double)now : (double)value + (double)now;
    return result < (double)INT64_MAX ? llround(result) : INT64_MAX;
}

/* So that head / origin is (stored base / stored origin) * (head / base), and no factor spans two environments. */
static void scale_origin(struct result *origin, const struct result *stored_base, const struct result *base)
{
    origin->per = base->per;
    array_foreach (struct count *count, origin->counts) {
        const struct count *then = result_count(stored_base, count->name), *now = result_count(base, count->name);
        if (!then || !now || then->value == now->value)
            continue;
        count->value = scaled(count->value, then->value, now->value);
        count->min = scaled(count->min, then->value, now->value);
        count->max = scaled(count->max, then->value, now->value);
        g_clear_pointer(&count->draws, g_array_unref);
        if (count->runs)
            items_foreach (int64_t, run, count->runs)
                *run = scaled(*run, then->value, now->value);
    }
}

/* The searches for those counts whose origin moves on to a change that was accepted without a trailer in the history.
 */
static GPtrArray *search_after_landed(const GPtrArray *searches, const struct store *store,
                                      const struct timeline *timeline, GTree *fingerprint, const struct rules *rules,
                                      GError **error)
{
    g_autoptr(GPtrArray) trails = g_ptr_array_new_with_free_func(g_free);
    array_foreach (const struct origin_search *wanted, searches) {
        const struct search *search = &wanted->search;
        if (search->found && search->metric)
            trails_add(trails, search, wanted->now, search->metric, rules);
        if (!search->found || search->metric)
            continue;
        guint common = last_accepted(timeline, wanted->now, NULL);
        array_foreach (const struct count *count, wanted->now->counts)
            if (last_accepted(timeline, wanted->now, count->name) <= common)
                trails_add(trails, search, wanted->now, count->name, rules);
    }
    if (!trails_follow(trails, store, timeline, fingerprint, error))
        return NULL;
    g_autoptr(GPtrArray) later = g_ptr_array_new_with_free_func(origin_search_free);
    array_foreach (const struct trail *trail, trails)
        if (trail->search.low > trail->origin)
            g_ptr_array_add(
                later, g_memdup2(&(struct origin_search){trail->search, trail->now}, sizeof(struct origin_search)));
    return store_find_oldest(store, timeline->commits, fingerprint, later, error) ? g_steal_pointer(&later) : NULL;
}

GHashTable *drift_origins(const struct store *store, const struct timeline *timeline, const struct results *base,
                          const GPtrArray *stored, const struct rules *rules, GError **error)
{
    g_autoptr(GPtrArray) searches = g_ptr_array_new_with_free_func(origin_search_free);
    add_searches(searches, timeline, base, stored);
    if (!store_find_oldest(store, timeline->commits, base->fingerprint, searches, error))
        return NULL;
    GPtrArray *later = search_after_landed(searches, store, timeline, base->fingerprint, rules, error);
    if (!later)
        return NULL;
    g_ptr_array_extend_and_steal(searches, later);

    GHashTable *origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, origin_free);
    array_foreach (struct origin_search *wanted, searches) {
        struct search *search = &wanted->search;
        if (!search->found && !search->metric)
            continue;
        if (search->found)
            scale_origin(search->found, search->like, wanted->now);
        const char *commit = search->found ? timeline->commits->pdata[search->high] : NULL;
        struct drift_origin origin = {g_steal_pointer(&search->found), commit};
        g_hash_table_insert(origins, drift_key(search->like, search->metric), g_memdup2(&origin, sizeof origin));
    }
    return origins;
}

static gboolean has_row(void *key G_GNUC_UNUSED, void *origin, void *data G_GNUC_UNUSED)
{
    return ((struct drift_origin *)origin)->row != NULL;
}

bool drift_is_known(GHashTable *origins)
{
    return origins && g_hash_table_find(origins, has_row, NULL);
}
