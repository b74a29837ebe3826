#include "parsers/notes/write.h"

#include "parsers/model/median.h"
#include "parsers/model/metric.h"
#include "parsers/model/results_json.h"
#include "parsers/notes/scan.h"

#include <string.h>

/* In a message, a name, a path or a program's own words can only come after one of these. */
#define QUOTATION_STARTS ":'\"/\n"

static const char *const identity_keys[] = {"name", "params", "variant", "region"};
static const char *const dropped_keys[] = {"command", "stderr", "backtrace", "counts", "reused"};
static const char *const hashes_in_fields[] = {HASH_DEFINITION, HASH_OUTSIDE};

static char *line_of(const json_t *value)
{
    return g_strchomp(json_to_text(value, false));
}

static void append_json(GString *note, const json_t *value, char terminator)
{
    g_autofree char *line = line_of(value);
    g_string_append_c(g_string_append(note, line), terminator);
}

/* Takes over @column. */
static void add_column(json_t *columns, json_t *column)
{
    size_t i;
    json_t *known;
    json_array_foreach (columns, i, known) {
        if (json_equal(known, column)) {
            json_decref(column);
            return;
        }
    }
    json_array_append_new(columns, column);
}

static const char *machine_of(const struct batch *batch)
{
    return batch->machine ? batch->machine : "";
}

static void add_columns(json_t *columns, const struct result *result)
{
    array_foreach (struct count *count, result->counts)
        add_column(columns, json_from_text(count->name));
    array_foreach (const struct series *series, result->samples) {
        for (guint j = 0; j < series->batches->len; j++)
            add_column(columns,
                       json_pack("[oo]", json_from_text(series->name),
                                 json_from_text(machine_of(&g_array_index(series->batches, struct batch, j)))));
    }
}

static void append_median(GString *note, const struct series *series, const char *machine)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0, start = 0; series && i < series->batches->len; i++) {
        const struct batch *batch = &g_array_index(series->batches, struct batch, i);
        if (!strcmp(machine_of(batch), machine))
            g_array_append_vals(values, &g_array_index(series->values, double, start), batch->size);
        start += batch->size;
    }
    if (!values->len) {
        g_string_append(note, NOTE_NOTHING);
        return;
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(note, g_ascii_formatd(text, sizeof text, "%.15g", median((double *)values->data, values->len)));
}

static void append_numbers(GString *note, const struct result *result, json_t *columns)
{
    size_t i;
    json_t *column;
    json_array_foreach (columns, i, column) {
        if (i)
            g_string_append_c(note, ' ');
        const char *metric, *machine;
        const struct count *count;
        if (!json_unpack(column, "[ss]", &metric, &machine))
            append_median(note, result_series(result, metric), machine);
        else if ((count = result_count(result, json_string_value(column))))
            g_string_append_printf(note, "%" G_GINT64_FORMAT, count->value);
        else
            g_string_append(note, NOTE_NOTHING);
    }
    g_string_append_c(note, '\t');
}

static json_t *take_identity(json_t *row)
{
    json_t *identity = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(identity_keys); i++) {
        json_object_set(identity, identity_keys[i], json_object_get(row, identity_keys[i]));
        json_object_del(row, identity_keys[i]);
    }
    return identity;
}

char *note_identity(const struct result *result)
{
    g_autoptr(json_t) row = result_to_json(result);
    g_autoptr(json_t) identity = take_identity(row);
    return line_of(identity);
}

static void cut_quotation(json_t *message)
{
    const char *text = json_string_value(message);
    g_autofree char *start = text ? g_strchomp(g_strndup(text, strcspn(text, QUOTATION_STARTS))) : NULL;
    json_string_set(message, start);
}

/* An exact row says in our own words why it lacks a count, and has to say the same when it is reused. */
static bool has_fixed_reasons(const char *name)
{
    const struct metric *metric = metric_find(name);
    return metric && metric->kind == METRIC_COUNT;
}

static const char *state_of(const struct result *result)
{
    if (result->status != STATUS_OK)
        return status_names[result->status];
    return result->clock_bound ? NOTE_CLOCK_BOUND : stability_names[result->stability];
}

static void append_row(GString *note, const struct result *result, json_t *columns)
{
    g_autoptr(json_t) row = result_to_json(result);
    g_autoptr(json_t) identity = take_identity(row);
    append_json(note, identity, '\t');
    g_string_append_printf(note, "%s\t", state_of(result));
    for (size_t i = 0; i < G_N_ELEMENTS(hashes_in_fields); i++) {
        const char *hash = fields_get(result->hashes, hashes_in_fields[i]);
        g_autofree char *word = g_strdelimit(g_strdup(hash ? hash : NOTE_NOTHING), "\t\n", ' ');
        g_string_append_printf(note, "%s\t", word);
        json_object_del(json_object_get(row, "hashes"), hashes_in_fields[i]);
    }
    append_numbers(note, result, columns);

    for (size_t i = 0; i < G_N_ELEMENTS(dropped_keys); i++)
        json_object_del(row, dropped_keys[i]);
    cut_quotation(json_object_get(row, "error"));
    const char *metric;
    json_t *reason;
    json_object_foreach (json_object_get(row, "absent"), metric, reason)
        if (result->stability != STABILITY_EXACT || !has_fixed_reasons(metric))
            cut_quotation(reason);
    append_json(note, row, '\n');
}

void note_append_entry(GString *note, const struct results *results)
{
    g_autofree char *fingerprint = note_digest(results->fingerprint);
    g_autofree char *build = note_digest(results->build);
    g_string_append_printf(note, NOTE_MARK "%d %s %s %s %u\n", NOTE_LAYOUT, results->commit, fingerprint, build,
                           results->rows->len);

    g_autoptr(GPtrArray) no_rows = g_ptr_array_new();
    struct results heading = {.created = results->created,
                              .fingerprint = results->fingerprint,
                              .build = results->build,
                              .machines = results->machines,
                              .rows = no_rows};
    g_autoptr(json_t) header = results_to_json(&heading);
    json_object_del(header, "benchmarks");
    append_json(note, header, '\n');

    g_autoptr(json_t) columns = json_array();
    array_foreach (const struct result *row, results->rows)
        add_columns(columns, row);
    append_json(note, columns, '\n');
    array_foreach (const struct result *row, results->rows)
        append_row(note, row, columns);
}
