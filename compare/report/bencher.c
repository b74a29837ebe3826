/* Bencher Metric Format: the new side's values. */
#include "compare/report/formats.h"

#include <string.h>

#define LONGEST_BENCHMARK 1024
#define LONGEST_MEASURE 64
#define HASH_DIGITS 12

/* A name that is too long ends in a hash of the whole, so that it stays apart from its neighbours. */
static char *fit_name(const char *name, size_t bytes)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    if (strlen(valid) <= bytes)
        return g_steal_pointer(&valid);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, valid, -1);
    const char *end = g_utf8_find_prev_char(valid, valid + bytes - HASH_DIGITS);
    return g_strdup_printf("%.*s~%.*s", (int)(end - valid), valid, HASH_DIGITS, hash);
}

static json_t *measure_to_json(const struct estimate *estimate)
{
    bool bounded = !isnan(estimate->low + estimate->high);
    return json_pack("{soso*so*}", "value", json_from_number(estimate->value), "lower_value",
                     bounded ? json_from_number(estimate->low) : NULL, "upper_value",
                     bounded ? json_from_number(estimate->high) : NULL);
}

char *render_bencher(const struct table *table)
{
    g_autoptr(json_t) root = json_object();
    array_foreach (const struct line *line, table->lines) {
        g_autoptr(json_t) measures = json_object();
        changes_foreach (change, line->row) {
            g_autofree char *measure = fit_name(change->metric, LONGEST_MEASURE);
            struct estimate estimate = change_for_export(change, line->row).new;
            if (!isnan(estimate.value))
                json_object_set_new(measures, measure, measure_to_json(&estimate));
        }
        g_autofree char *name = fit_name(line->title, LONGEST_BENCHMARK);
        if (json_object_size(measures))
            json_object_set(root, name, measures);
    }
    return json_to_text(root, true);
}
