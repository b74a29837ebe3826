#include "compare/explain/view.h"
#include "parsers/model/json_values.h"

#include <math.h>

/* Like every encoder here, NULL for what is unknown; put() then leaves the key out. */
static json_t *number(double value)
{
    return isfinite(value) ? json_from_number(value) : NULL;
}

static void put(json_t *object, const char *key, json_t *value)
{
    if (value)
        json_object_set_new(object, key, value);
}

static json_t *pair(const double values[OLD_AND_NEW])
{
    if (isnan(values[OLD]) && isnan(values[NEW]))
        return NULL;
    json_t *object = json_object();
    put(object, "old", number(values[OLD]));
    put(object, "new", number(values[NEW]));
    return object;
}

static json_t *estimates(const double means[OLD_AND_NEW], const double errors[OLD_AND_NEW])
{
    json_t *object = pair(means);
    if (object)
        put(object, "error", pair(errors));
    return object;
}

static json_t *encode_time(const struct sampled_time *time)
{
    json_t *object = estimates(time->mean, time->error);
    put(object, "change_error", number(time->change_error));
    put(object, "sure", json_boolean(time->sure));
    return object;
}

static json_t *encode_edges(const struct explanation *explanation, GPtrArray *edges, bool callers)
{
    g_autoptr(GPtrArray) sorted = edges_by_change(edges);
    json_t *array = json_array();
    array_foreach (const struct explained_edge *edge, sorted) {
        json_array_append_new(array, json_pack("{so so* so}", "name",
                                               json_from_text((callers ? edge->caller : edge->callee)->name), "calls",
                                               explanation->has_calls ? pair(edge->calls) : NULL, "inclusive",
                                               pair(edge->inclusive)));
    }
    return array;
}

static json_t *encode_lines(const struct explained_function *function, const char *metric,
                            const struct view_options *options)
{
    g_autoptr(GArray) listing = listing_new(function, options->roots);
    json_t *array = json_array();
    items_foreach (const struct listed_line, line, listing) {
        double numbers[] = {line->number[OLD] ? line->number[OLD] : NAN, line->number[NEW] ? line->number[NEW] : NAN};
        json_t *object = json_pack("{so so so*}", "file", json_from_text(line->file), "line", pair(numbers), "text",
                                   json_from_text(line->text));
        put(object, "touched", line->touched ? json_true() : NULL);
        put(object, metric, pair(line->cost));
        json_array_append_new(array, object);
    }
    return array;
}

static void put_counts(json_t *object, const struct explanation *explanation, const struct explained_function *function,
                       const struct view_options *options)
{
    for (guint event = 0; event < explanation->events->len; event++) {
        const char *name = explanation->events->pdata[event];
        if (options->function || event == explanation->metric || g_str_equal(name, "Ir") ||
            g_str_equal(name, "est_cycles"))
            put(object, name, pair(function->self[event]));
    }
    put(object, "inclusive", pair(function->inclusive));
    put(object, "calls", pair(function->calls));
    put(object, "per_call",
        pair((double[]){cost_per_call(explanation, function, OLD), cost_per_call(explanation, function, NEW)}));
    if (options->function && explanation->has_graph) {
        put(object, "callers", encode_edges(explanation, function->callers, true));
        put(object, "callees", encode_edges(explanation, function->callees, false));
    }
    if (options->function)
        put(object, "lines", encode_lines(function, explanation->events->pdata[explanation->metric], options));
}

static json_t *encode_functions(const struct explanation *explanation, const struct view_options *options)
{
    g_autoptr(GPtrArray) functions =
        options->function ? explanation_find(explanation, options->function) : g_ptr_array_ref(explanation->functions);
    json_t *array = json_array();
    for (guint i = 0; i < functions->len && (options->top <= 0 || i < (guint)options->top); i++) {
        const struct explained_function *function = functions->pdata[i];
        json_t *object = json_object();
        put(object, "name", json_from_text(function->name));
        put(object, "file", json_from_text(function->file));
        put(object, "inlined", function->inlined[OLD] || function->inlined[NEW] ? json_true() : NULL);
        put(object, "object", json_from_text(function->object));
        if (explanation->events->len)
            put_counts(object, explanation, function, options);
        if (explanation->sampled_pairs)
            put(object, "time_ns", encode_time(&function->time));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *encode_probe(const struct probed_function *probed)
{
    return json_pack("{so so so so* so}", "name", json_from_text(probed->name), "calls", pair(probed->calls), "timed",
                     pair(probed->timed), "per_call_ns", estimates(probed->mean_ns, probed->error_ns), "lost",
                     pair(probed->lost));
}

static json_t *encode_explanation(const struct explanation *explanation, const struct view_options *options)
{
    json_t *object =
        json_pack("{so ss so* so so}", "name", json_from_text(explanation->title), "status",
                  explanation->error ? "failed" : "ok", "error", json_from_text(explanation->error), "old",
                  json_from_text(explanation->labels[OLD]), "new", json_from_text(explanation->labels[NEW]));
    put(object, "stderr", json_from_text(explanation->stderr_tail));
    if (explanation->events->len) {
        json_t *totals = json_object();
        for (guint event = 0; event < explanation->events->len; event++)
            put(totals, explanation->events->pdata[event], pair(explanation->totals[event]));
        put(object, "metric", json_from_text(explanation->events->pdata[explanation->metric]));
        put(object, "totals", totals);
    }
    if (explanation->sampled_pairs)
        put(object, "sampled",
            json_pack("{si ss so}", "pairs", explanation->sampled_pairs, "event", explanation->sampled_event, "time_ns",
                      encode_time(&explanation->total_time)));
    if (explanation->probed)
        put(object, "probe", encode_probe(explanation->probed));

    put(object, "notes", json_from_texts(explanation->footnotes));
    put(object, "culprits", explanation->culprits->len ? culprits_to_json(explanation->culprits) : NULL);
    put(object, "functions", encode_functions(explanation, options));
    return object;
}

void view_json(GString *out, const GPtrArray *explanations, const struct view_options *options)
{
    json_t *benchmarks = json_array();
    array_foreach (const struct explanation *explanation, explanations)
        json_array_append_new(benchmarks, encode_explanation(explanation, options));
    g_autoptr(json_t) root =
        json_pack("{si ss so}", "format", FORMAT_VERSION, "kind", "explanation", "benchmarks", benchmarks);
    g_autofree char *text = json_to_text(root, true);
    g_string_append(out, text);
}
