#include "parsers/model/thresholds.h"

#include "parsers/model/metric.h"
#include "parsers/model/quantity.h"

#include <fnmatch.h>
#include <string.h>

#define TIME "time"
#define OFF "off"

/* The key of a threshold for some rows is this, its place, the metric and the glob. It sorts after all others. */
#define FOR_ROWS "~"

bool thresholds_set(GTree *thresholds, const char *metric, const char *percent, GError **error)
{
    double fraction;
    if (!strchr(percent, '%') && percent_parse(percent, &fraction, NULL) && fraction >= 1)
        return fail(
            error, ERROR_INPUT,
            "'%s' is ambiguous: a threshold is a percentage, never an amount of %s; write '%s%%' if you mean that",
            percent, metric, percent);
    return thresholds_restore(thresholds, metric, percent, error);
}

bool thresholds_restore(GTree *thresholds, const char *metric, const char *percent, GError **error)
{
    bool is_time = !g_ascii_strcasecmp(metric, TIME);
    const struct metric *known = is_time ? NULL : metric_choose(metric, error);
    if (!is_time && !known)
        return false;

    const char *name = known ? known->name : TIME;
    if (!g_ascii_strcasecmp(percent, OFF)) {
        fields_set(thresholds, name, OFF);
        return true;
    }

    double fraction;
    if (!percent_parse(percent, &fraction, error))
        return false;
    if (fraction == 0 && (!known || known->kind == METRIC_SAMPLE))
        return fail(error, ERROR_INPUT, "%s is noisy, so its threshold must be above 0%%; write '" OFF "' for none",
                    name);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *text = g_strconcat(g_ascii_formatd(number, sizeof number, "%.10g", fraction * 100), "%", NULL);
    fields_set(thresholds, name, text);
    return true;
}

void thresholds_add_for_rows(GTree *thresholds, const char *glob, GTree *own)
{
    GTreeNode *last = g_tree_node_last(thresholds);
    guint64 place = last && *field_key(last) == *FOR_ROWS ? g_ascii_strtoull(field_key(last) + 2, NULL, 10) + 1 : 0;
    fields_foreach (node, own) {
        /* "time" comes first, since it replaces the single metrics. */
        g_autofree char *key = g_strdup_printf(FOR_ROWS " %09" G_GUINT64_FORMAT ".%d %s %s", place,
                                               !g_str_equal(field_key(node), TIME), field_key(node), glob);
        fields_set(thresholds, key, field_value(node));
    }
}

void thresholds_choose(GTree *chosen, GTree *thresholds, const char *const *names)
{
    fields_foreach (node, thresholds) {
        if (*field_key(node) != *FOR_ROWS) {
            fields_set(chosen, field_key(node), field_value(node));
            continue;
        }
        g_auto(GStrv) parts = g_strsplit(field_key(node), " ", 4);
        g_autoptr(GTree) one = fields_new();
        for (const char *const *name = names; *name; name++)
            if (g_str_equal(parts[3], *name) || !fnmatch(parts[3], *name, 0))
                fields_set(one, parts[2], field_value(node));
        thresholds_override(chosen, one);
    }
}

void thresholds_override(GTree *thresholds, GTree *overrides)
{
    if (fields_get(overrides, TIME))
        for (size_t i = 0; i < metric_count; i++)
            if (metrics[i].is_time)
                fields_set(thresholds, metrics[i].name, NULL);
    fields_set_all(thresholds, overrides);
}

struct threshold thresholds_get(GTree *thresholds, const char *metric)
{
    const struct metric *known = metric_find(metric);
    const char *own = fields_get(thresholds, metric);
    const char *text = !own && known && known->is_time ? fields_get(thresholds, TIME) : own;

    struct threshold threshold = {0};
    if (text) {
        threshold.gates = percent_parse(text, &threshold.fraction, NULL);
        threshold.named = own && threshold.gates;
    } else if (known) {
        threshold.fraction = known->default_threshold;
        threshold.gates = threshold.fraction > 0;
    }
    /* Whoever allows more work allows the time that it takes. */
    if (!text && g_str_equal(metric, "est_wall_ns")) {
        struct threshold work = thresholds_get(thresholds, "est_cycles");
        threshold.gates = work.gates;
        threshold.fraction = work.gates ? MAX(threshold.fraction, work.fraction) : 0;
    }
    threshold.floor = threshold.fraction > 0 ? metric_floor(metric) : 0;
    return threshold;
}
