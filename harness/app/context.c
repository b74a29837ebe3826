#include "harness/app/context.h"

#include "compare/report/report.h"
#include "harness/measure/parallel.h"
#include "harness/store/memory.h"
#include "parsers/suite/command_line.h"

bool check_refusal(const GError *refusal, GError **error)
{
    if (refusal)
        g_propagate_error(error, g_error_copy(refusal));
    return !refusal;
}

/* Benchmarks with hooks are counted later, as they are timed. */
static struct results *counted_rows(const struct results *results)
{
    struct results *copy = results_copy(results);
    for (guint i = copy->rows->len; i--;) {
        struct result *row = copy->rows->pdata[i];
        fields_set(row->absent, ALL_SAMPLES, NULL);
        if (row->status == STATUS_OK && !result_was_counted(row))
            g_ptr_array_remove_index(copy->rows, i);
    }
    return copy;
}

static void preview(const struct results *old, const struct results *new, const void *data)
{
    const struct context *context = data;
    const struct format *table = format_by_name("table", NULL);
    struct report_options view = {.columns = context->columns};
    struct rules rules = {.thresholds = context->rules.thresholds, .false_alarm_rate = context->rules.false_alarm_rate};
    g_autoptr(results) counted = counted_rows(new);
    if (!counted->rows->len)
        return;
    g_autoptr(comparison) comparison =
        old ? comparison_new(counted_rows(old), g_steal_pointer(&counted), &rules, NULL) : NULL;
    g_autofree char *text = comparison ? report_comparison(table, comparison, &view)
                            : old      ? NULL
                                       : report_results(table, counted, &view);
    if (text)
        context->show_early(text);
}

bool settings_open(struct settings *settings, const struct context *context, GError **error)
{
    const struct measuring *wanted = &context->measuring;
    *settings = (struct settings){
        .memory = wanted->reuses ? memory_new() : NULL,
        .samples = wanted->samples,
        .namespaces = wanted->namespaces && !launcher_namespaces_refused(),
        .jobs = wanted->jobs ? wanted->jobs : cpus_available(),
        .runs = wanted->runs,
        .warm_ups = wanted->warm_ups,
        .cpu = wanted->cpu,
        .timeout = wanted->timeout,
        .variables = fields_new(),
        .preview = context->show_early ? preview : NULL,
        .preview_data = context,
        .progress = context->progress,
    };
    if (!check_refusal(wanted->refusal, error))
        return false;
    if (wanted->cpu >= 0 && !cpu_is_available(wanted->cpu))
        return fail(error, ERROR_INPUT, "--pin: CPU %d is not one that this process may use", wanted->cpu);
    for (char **variable = wanted->variables; variable && *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(**variable ? *variable : "=", "=", 2);
        if (!variables_set(settings->variables, parts[0], parts[1], error)) {
            g_prefix_error(error, "--env: ");
            return false;
        }
    }

    scratch_remove_abandoned();
    if (wanted->counts)
        settings->simulator = simulator_new(wanted->engine, wanted->simulated, wanted->caches, error);
    return settings->simulator || !wanted->counts;
}

void settings_clear(struct settings *settings)
{
    memory_free(g_steal_pointer(&settings->memory));
    g_clear_pointer(&settings->simulator, simulator_free);
    g_clear_pointer(&settings->variables, g_tree_unref);
}
