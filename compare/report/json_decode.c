/* Reads a saved comparison. Verdicts are taken as they were written; only the correlations are worked out anew. */
#include "compare/report/json_keys.h"
#include "compare/report/report.h"
#include "compare/verdict/culprit.h"
#include "parsers/model/json_rows.h"
#include "parsers/model/results_json.h"
#include "parsers/model/spelling.h"

static double number_at(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* The index of the word in @names, 0 if the key is missing, or -1. */
static int word_at(json_t *object, const char *key, const char *const *names, GError **error)
{
    json_t *value = json_object_get(object, key);
    return value ? word_choose(key, json_is_string(value) ? json_string_value(value) : "", names, error) : 0;
}

static bool read_texts(json_t *object, const char *key, GPtrArray *texts, GError **error)
{
    json_t *array = json_object_get(object, key), *value;
    size_t i;
    json_array_foreach (array, i, value)
        if (json_is_string(value))
            g_ptr_array_add(texts, g_strdup(json_string_value(value)));
    if (array && (!json_is_array(array) || texts->len < json_array_size(array)))
        return fail(error, ERROR_INPUT, "\"%s\" must be a list of strings", key);
    return true;
}

static enum metric_kind kind_of(const struct row *row, const char *metric)
{
    if ((row->new &&result_count(row->new, metric)) || (row->old && result_count(row->old, metric)))
        return METRIC_COUNT;
    const struct metric *known = metric_find(metric);
    return known && !result_series(row_result(row), metric) ? known->kind : METRIC_SAMPLE;
}

static bool read_change(json_t *object, const char *metric, struct row *row, GError **error)
{
    if (!json_is_object(object))
        return fail(error, ERROR_INPUT, "metric \"%s\" must be an object", metric);
    struct change *change = row_add_change(row, metric, kind_of(row, metric));
    for (const struct change_key *number = change_numbers; number->key; number++) {
        json_t *value = json_object_get(object, number->key);
        if (value && !json_is_number(value) && !json_is_null(value))
            return fail(error, ERROR_INPUT, "\"%s\" of %s must be a number", number->key, metric);
        G_STRUCT_MEMBER(double, change, number->offset) = number_at(object, number->key);
    }
    for (const struct change_key *flag = change_flags; flag->key; flag++)
        G_STRUCT_MEMBER(bool, change, flag->offset) = json_is_true(json_object_get(object, flag->key));
    change->direction = (number_at(object, "direction") > 0) - (number_at(object, "direction") < 0);
    int verdict = word_at(object, "verdict", verdict_names, error);
    change->verdict = MAX(verdict, 0);
    return verdict >= 0;
}

static bool read_row(json_t *object, struct row *row, GError **error)
{
    int verdict = word_at(object, "verdict", verdict_names + 1, error);
    int outcome = verdict < 0 ? -1 : word_at(object, "fails_with", overall_names, error);
    if (outcome < 0)
        return false;
    if (!json_object_get(object, "verdict"))
        return fail(error, ERROR_INPUT, "it has no \"verdict\"");
    row->verdict = verdict + 1;
    row->outcome = outcome;
    json_t *gated = json_object_get(object, "gated"), *value;
    row->gated = !json_is_false(gated);
    if (!gated && row->verdict >= VERDICT_REGRESSED)
        row->outcome = row->verdict == VERDICT_FAILED ? OVERALL_ERROR : OVERALL_REGRESSED;
    row->drift_commit = g_strdup(json_string_value(json_object_get(object, "drift_since")));

    const char *metric;
    json_object_foreach (json_object_get(object, "metrics"), metric, value)
        if (!read_change(value, metric, row, error))
            return false;
    if (!culprits_from_json(json_object_get(object, "functions"), row->functions, error))
        return false;
    json_t *stacks = json_object_get(object, "stacks");
    row->flames = stacks ? flames_from_json(stacks, error) : NULL;
    if (stacks && !row->flames)
        return false;
    return read_texts(object, "notes", row->footnotes, error) && read_texts(object, "trailers", row->trailers, error);
}

static bool read_rows(json_t *rows, struct comparison *comparison, GError **error)
{
    if (!json_is_array(rows))
        return fail(error, ERROR_INPUT, "\"benchmarks\" must be a list");
    g_autoptr(GHashTable) old = results_index(comparison->old), new = results_index(comparison->new);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        g_autoptr(json_t) object = json_take_row(rows, i, error);
        g_autoptr(result) identity = object ? result_from_json(object, error) : NULL;
        if (!identity)
            return false;
        g_autofree char *key = result_key(identity);
        struct row *row = row_new(g_hash_table_lookup(old, key), g_hash_table_lookup(new, key));
        g_ptr_array_add(comparison->rows, row);
        /* The file need not hold its sides. */
        if (!row_result(row)) {
            row->new = identity;
            g_ptr_array_add(comparison->new->rows, g_steal_pointer(&identity));
        }
        if (!read_row(object, row, error)) {
            g_prefix_error(error, "benchmark '%s': ", row_result(row)->name);
            return false;
        }
    }
    return true;
}

static struct results *read_side(json_t *root, const char *key, GError **error)
{
    json_t *object = json_object_get(root, key);
    struct results *side = object ? results_from_json(object, error) : results_new();
    if (!side)
        g_prefix_error(error, "the %s side: ", key);
    return side;
}

static bool read_verdict(json_t *root, struct comparison *comparison, GError **error)
{
    const char *word = json_string_value(json_object_get(root, "verdict"));
    if (!word)
        return fail(error, ERROR_INPUT, "not a comparison: it has no \"verdict\"");
    int verdict = g_str_equal(word, verdict_names[VERDICT_INCONCLUSIVE])
                      ? OVERALL_PASS
                      : word_choose("verdict", word, overall_names, error);
    comparison->verdict = MAX(verdict, 0);
    return verdict >= 0;
}

struct comparison *comparison_from_json(json_t *root, GError **error)
{
    g_autoptr(comparison) comparison = comparison_new_empty(NULL, NULL);
    if (!json_check_format(root, error) || !read_verdict(root, comparison, error))
        return NULL;
    comparison->old = read_side(root, "old", error);
    comparison->new = comparison->old ? read_side(root, "new", error) : NULL;
    if (comparison->new &&read_rows(json_object_get(root, "benchmarks"), comparison, error) &&
        read_texts(root, "remarks", comparison->remarks, error))
        return g_steal_pointer(&comparison);
    return NULL;
}
