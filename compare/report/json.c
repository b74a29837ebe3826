/* Our own JSON, as docs/reports.md describes it. */
#include "compare/report/formats.h"
#include "compare/report/json_keys.h"
#include "compare/report/json_stream.h"
#include "compare/verdict/correlation.h"
#include "compare/verdict/culprit.h"
#include "parsers/model/results_json.h"

const struct change_key change_numbers[] = {
    {"old", offsetof(struct change, old.value)},
    {"new", offsetof(struct change, new.value)},
    {"change", offsetof(struct change, relative.value)},
    {"difference", offsetof(struct change, difference)},
    {"old_low", offsetof(struct change, old.low)},
    {"old_high", offsetof(struct change, old.high)},
    {"new_low", offsetof(struct change, new.low)},
    {"new_high", offsetof(struct change, new.high)},
    {"change_low", offsetof(struct change, relative.low)},
    {"change_high", offsetof(struct change, relative.high)},
    {"pairs", offsetof(struct change, pairs)},
    {"p_value", offsetof(struct change, p_value)},
    {"draws", offsetof(struct change, draws)},
    {"luck_low", offsetof(struct change, luck_low)},
    {"luck_high", offsetof(struct change, luck_high)},
    {"threshold", offsetof(struct change, threshold)},
    {"limit", offsetof(struct change, limit)},
    {"drift", offsetof(struct change, drift)},
    {NULL, 0},
};

const struct change_key change_flags[] = {
    {"gates", offsetof(struct change, gates)},
    {"drifted", offsetof(struct change, drifted)},
    {"past_limit", offsetof(struct change, past_limit)},
    {"within_noise", offsetof(struct change, within_noise)},
    {"averaged", offsetof(struct change, averaged)},
    {"scaled", offsetof(struct change, scaled)},
    {NULL, 0},
};

/* A number that 15 digits cannot tell from a whole one is written as it will be read back. */
static json_t *finite_number(double number)
{
    bool whole = fabs(number - round(number)) <= fabs(number) * 5e-15;
    return isfinite(number) ? json_from_number(whole ? round(number) : number) : NULL;
}

/* Coarse enough to come out the same when it is worked out again from a saved file. */
static json_t *rounded_number(double number)
{
    return finite_number(round(number * 1e6) / 1e6);
}

static json_t *change_to_json(const struct change *change)
{
    json_t *object = json_object();
    for (const struct change_key *number = change_numbers; number->key; number++)
        json_put(object, number->key, finite_number(G_STRUCT_MEMBER(double, change, number->offset)));
    json_put(object, "verdict", change->verdict ? json_string(verdict_names[change->verdict]) : NULL);
    json_put(object, "direction", change->direction ? json_integer(change->direction) : NULL);
    for (const struct change_key *flag = change_flags; flag->key; flag++)
        json_put(object, flag->key, G_STRUCT_MEMBER(bool, change, flag->offset) ? json_true() : NULL);
    return object;
}

static json_t *companion_to_json(const struct result *result)
{
    struct companion companion = companion_of_slow_runs(result);
    if (!companion.metric)
        return NULL;
    return json_pack("{sososi}", "metric", json_from_text(companion.metric), "correlation",
                     rounded_number(companion.correlation), "runs", companion.runs);
}

static json_t *row_to_json(const void *item)
{
    const struct row *row = item;
    const struct result *result = row_result(row);
    json_t *object = json_object(), *changes = json_object();
    changes_foreach (change, row)
        json_object_set_new(changes, change->metric, change_to_json(change));

    json_put(object, "name", json_from_text(result->name));
    json_put(object, "params", json_from_fields(result->params));
    json_put(object, "variant", json_from_text(result->variant));
    json_put(object, "region", json_from_text(result->region));
    json_put(object, "per", result->per ? json_integer(result->per) : NULL);
    json_put(object, "verdict", json_string(verdict_names[row->verdict]));
    json_put(object, "fails_with", row->outcome ? json_string(overall_names[row->outcome]) : NULL);
    json_put(object, "gated", json_boolean(row->gated));
    json_put(object, "reused", result->reused ? json_true() : NULL);
    json_object_set_new(object, "metrics", changes);
    json_put(object, "functions", culprits_to_json(row->functions));
    json_put(object, "stacks", row->flames ? flames_to_json(row->flames) : NULL);
    json_put(object, "notes", json_from_texts(row->footnotes));
    json_put(object, "trailers", json_from_texts(row->trailers));
    json_put(object, "drift_since", json_from_text(row->drift_commit));
    json_put(object, "slow_runs",
             json_pack("{so*so*}", "old", companion_to_json(row->old), "new", companion_to_json(row->new)));
    return object;
}

static json_t *predictions_to_json(const GPtrArray *rows)
{
    g_autoptr(GArray) predictions = predictions_of_time(rows);
    json_t *object = json_object();
    items_foreach (const struct prediction, prediction, predictions) {
        json_put(object, prediction->metric,
                 json_pack("{siso*so*}", "benchmarks", prediction->benchmarks, "correlation",
                           rounded_number(prediction->correlation), "median_error",
                           rounded_number(prediction->median_error)));
    }
    return object;
}

static json_t *side_row_to_json(const void *result)
{
    return result_to_json(result);
}

static json_t *lone_row_to_json(const void *result)
{
    json_t *row = result_to_json(result);
    json_put(row, "slow_runs", companion_to_json(result));
    return row;
}

static json_t *side_to_json(const struct results *results, json_encoder *encode, struct json_stream *stream)
{
    g_autoptr(GPtrArray) no_rows = g_ptr_array_new();
    struct results heading = *results;
    heading.rows = no_rows;
    json_t *root = results_to_json(&heading);
    json_object_set_new(root, "benchmarks", json_stream_list(stream, results->rows, encode));
    return root;
}

static json_t *comparison_to_json(const struct table *table, struct json_stream *stream)
{
    const struct comparison *comparison = table->comparison;
    json_t *rows = json_stream_list(stream, comparison->rows, row_to_json);
    json_t *root = json_pack("{sissssso}", "format", FORMAT_VERSION, "verdict", comparison_verdict_name(comparison),
                             "summary", table->conclusion, "benchmarks", rows);
    unsigned unreached = comparison_count_unreached(comparison);
    json_put(root, "unreached", unreached ? json_integer(unreached) : NULL);
    json_put(root, "remarks", json_from_texts(comparison->remarks));
    json_put(root, "time_predicted_by", predictions_to_json(comparison->rows));
    json_put(root, "old", side_to_json(comparison->old, side_row_to_json, stream));
    json_put(root, "new", side_to_json(comparison->new, side_row_to_json, stream));
    return root;
}

char *render_json(const struct table *table)
{
    g_autoptr(json_stream) stream = json_stream_new(table);
    g_autoptr(json_t) root =
        table->comparison ? comparison_to_json(table, stream) : side_to_json(table->results, lone_row_to_json, stream);
    return json_stream_write(stream, root);
}
