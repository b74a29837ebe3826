/* github-action-benchmark's customSmallerIsBetter: the new side's values, for the metrics that the table shows. */
#include "compare/report/formats.h"
#include "compare/wording.h"

static json_t *entry_to_json(const struct line *line, const struct change *total)
{
    const struct change *change = (struct change[]){change_for_export(total, line->row)};
    g_autofree char *name = g_strdup_printf("%s: %s", line->title, change->metric);
    g_autofree char *low = number_plain(change->new.low), *high = number_plain(change->new.high);
    g_autofree char *range = *low ? g_strconcat(low, "..", high, NULL) : NULL;
    g_autofree char *amount = change_text(change);
    g_autofree char *extra = change->verdict ? g_strconcat(amount, " ", verdict_names[change->verdict], NULL) : NULL;
    return json_pack("{sosssoss*ss*}", "name", json_from_text(name), "unit", unit_name(change->metric), "value",
                     json_from_number(change->new.value), "range", range, "extra", extra);
}

char *render_github_action(const struct table *table)
{
    g_autoptr(json_t) root = json_array();
    array_foreach (const struct line *line, table->lines) {
        items_foreach (const struct column, column, table->columns) {
            const struct change *change = row_change(line->row, column->metric);
            if (change && !isnan(change->new.value) && !column->shows_drift)
                json_array_append_new(root, entry_to_json(line, change));
        }
    }
    return json_to_text(root, true);
}
