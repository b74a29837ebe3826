/* One change often moves many of a framework's rows, and one trailer with a glob then accepts them all. */
#include "compare/verdict/judge.h"
#include "parsers/trailers.h"

#include <string.h>

#define FEWEST_JOINED 3

/* acceptance_trailer() rounds up again what it has rounded before. */
#define BELOW_WHOLE_PERCENT 0.005

struct offer {
    struct row *row;
    char **line;
};

/* Offers that one trailer could replace. */
struct bundle {
    char *metric;
    double bound;
    GArray *offers;
};

static void bundle_free(void *data)
{
    struct bundle *bundle = data;
    g_free(bundle->metric);
    g_array_unref(bundle->offers);
    g_free(bundle);
}

static size_t common_length(const char *one, const char *other)
{
    size_t length = 0;
    while (one[length] && one[length] == other[length])
        length++;
    return length;
}

/* A trailer without a bound accepts anything, so it must not reach a row that has not asked for it. */
static size_t least_length(const struct result *result, const struct trailer *trailer, const GPtrArray *bystanders)
{
    size_t length = strlen(result->group) + 1;
    if (isfinite(trailer->bound))
        return length;
    array_foreach (const struct row *other, bystanders)
        length = MAX(length, common_length(result->name, row_result(other)->name) + 1);
    return length;
}

static void add_offer(GHashTable *bundles, struct offer offer, const GPtrArray *bystanders)
{
    const struct result *result = row_result(offer.row);
    g_autoptr(GPtrArray) parsed = trailers_parse(*offer.line, NULL);
    const struct trailer *trailer = parsed->len ? parsed->pdata[0] : NULL;
    size_t length = trailer ? least_length(result, trailer, bystanders) : G_MAXSIZE;
    if (length > strlen(result->name))
        return;
    g_autofree char *key = g_strdup_printf("%s %d %d %.*s", trailer->metric ? trailer->metric : "", trailer->bound < 0,
                                           isfinite(trailer->bound), (int)length, result->name);
    struct bundle *bundle = g_hash_table_lookup(bundles, key);
    if (!bundle) {
        bundle = g_new(struct bundle, 1);
        *bundle = (struct bundle){g_strdup(trailer->metric), 0, g_array_new(FALSE, FALSE, sizeof offer)};
        g_hash_table_insert(bundles, g_steal_pointer(&key), bundle);
    }
    if (fabs(trailer->bound) > fabs(bundle->bound))
        bundle->bound = trailer->bound;
    g_array_append_val(bundle->offers, offer);
}

static void join(void *key G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    const struct bundle *bundle = value;
    if (bundle->offers->len < FEWEST_JOINED)
        return;
    g_autofree char *start = g_strdup(row_result(g_array_index(bundle->offers, struct offer, 0).row)->name);
    items_foreach (const struct offer, offer, bundle->offers)
        start[common_length(start, row_result(offer->row)->name)] = 0;
    items_foreach (const struct offer, offer, bundle->offers) {
        g_free(*offer->line);
        *offer->line = acceptance_trailer_for_all(start, bundle->metric,
                                                  bundle->bound - copysign(BELOW_WHOLE_PERCENT, bundle->bound));
    }
}

static bool wants_anything_accepted(const struct row *row)
{
    array_foreach (const char *line, row->trailers)
        if (!g_str_has_suffix(line, "%"))
            return true;
    return false;
}

void offers_join(const GPtrArray *rows)
{
    g_autoptr(GPtrArray) bystanders = g_ptr_array_new();
    array_foreach (struct row *row, rows)
        if (!wants_anything_accepted(row))
            g_ptr_array_add(bystanders, row);
    g_autoptr(GHashTable) bundles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, bundle_free);
    array_foreach (struct row *row, rows)
        for (guint i = 0; row_result(row)->group && i < row->trailers->len; i++)
            add_offer(bundles, (struct offer){row, (char **)&row->trailers->pdata[i]}, bystanders);
    g_hash_table_foreach(bundles, join, NULL);
}
