/* The text around the table. */
#include "compare/report/table.h"

#include <string.h>

/* Beyond this many reasons, the detail view and the JSON have the rest. */
#define MOST_ABSENCES 5

static const struct {
    char mark;
    const char *meaning;
} marks[] = {
    {'!', "past its threshold"},
    {'?', "inconclusive"},
    {'~', "within noise"},
    {'*', "scaled up from part of the run"},
};

static void describe_side(struct table *table, const char *lead, const struct results *side)
{
    if (!side->label && !side->commit)
        return;
    g_autofree char *commit = g_strndup(side->commit, SHORT_COMMIT);
    GString *text = g_string_new(lead);
    g_string_append(text, side->label ? side->label : commit);
    if (commit && !strstr(text->str, commit))
        g_string_append_printf(text, " at %s", commit);
    if (side->dirty)
        g_string_append(text, ", with uncommitted changes");
    g_ptr_array_add(table->sides, g_string_free(text, FALSE));
}

static bool uses_mark(const struct table *table, char mark)
{
    array_foreach (const struct line *line, table->lines)
        for (guint column = 0; column < table->columns->len; column++) {
            const struct cell *cell = line_cell(line, column);
            if (cell->mark == mark || strchr(cell->text, mark))
                return true;
        }
    return false;
}

static void write_legend(struct table *table)
{
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (uses_mark(table, marks[i].mark))
            g_ptr_array_add(table->legend, g_strdup_printf("%c %s", marks[i].mark, marks[i].meaning));
    for (guint i = 0; i < table->columns->len; i++)
        if (table_column(table, i)->shows_drift)
            g_ptr_array_add(table->legend, g_strdup("Drift: Ir since its last accepted change"));
}

/* Nobody misses the size of a script, or a counter without a column. One that was given a threshold fails its row. */
static bool is_incidental(const char *name)
{
    const struct metric *metric = metric_find(name);
    return g_str_equal(name, "size_bytes") ||
           (metric && metric->kind == METRIC_SAMPLE && metric->unit == UNIT_EVENTS && !metric->default_threshold);
}

/* A whole kind that is absent fails its row, and the row's footnote says why. */
static void write_absences(struct table *table)
{
    g_autoptr(GTree) reasons =
        g_tree_new_full((GCompareDataFunc)(void (*)(void))strcmp, NULL, NULL, (GDestroyNotify)g_tree_unref);
    array_foreach (struct result *row, table->results->rows)
        fields_foreach (node, row->absent) {
            if (g_str_equal(field_key(node), ALL_COUNTS) || g_str_equal(field_key(node), ALL_SAMPLES) ||
                g_str_equal(field_key(node), ALL_DRAWS))
                continue;
            if (is_incidental(field_key(node)) && !table->options->columns)
                continue;
            if (!g_tree_lookup(reasons, field_value(node)))
                g_tree_insert(reasons, (char *)field_value(node), fields_new());
            fields_set(g_tree_lookup(reasons, field_value(node)), field_key(node), "");
        }

    fields_foreach (reason, reasons) {
        if (table->absences->len >= MOST_ABSENCES) {
            g_ptr_array_add(table->absences, g_strdup("More is absent: see --detail."));
            return;
        }
        GString *text = g_string_new(NULL);
        fields_foreach (metric, g_tree_node_value(reason))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "Unavailable: ", field_key(metric));
        g_string_append_printf(text, " (%s)", field_key(reason));
        g_ptr_array_add(table->absences, g_string_free(text, FALSE));
    }
}

static void write_remarks(struct table *table)
{
    unsigned unreached = comparison_count_unreached(table->comparison), rows = table->rows->len;
    const char *reason =
        unreached < rows ? "there, both sides used the same files" : "there, both sides are the same build";
    if (unreached)
        g_ptr_array_add(table->remarks, g_strdup_printf("The change did not reach %u of %u row%s: %s.", unreached, rows,
                                                        rows == 1 ? "" : "s", reason));
    array_foreach (const char *remark, table->comparison->remarks)
        g_ptr_array_add(table->remarks, g_strdup(remark));
}

const char *comparison_verdict_name(const struct comparison *comparison)
{
    return comparison_gates_nothing(comparison) ? verdict_names[VERDICT_INCONCLUSIVE]
                                                : overall_names[comparison->verdict];
}

static void write_conclusion(struct table *table)
{
    static const enum tone tones[] = {
        [OVERALL_PASS] = TONE_GOOD, [OVERALL_REGRESSED] = TONE_BAD, [OVERALL_ERROR] = TONE_BAD};
    unsigned tally[VERDICT_FAILED + 1] = {0}, ungated = 0;
    array_foreach (const struct row *row, table->rows) {
        tally[row->verdict]++;
        ungated += table->comparison && !row_result(row)->gates;
    }

    GString *text = g_string_new(NULL);
    for (int verdict = VERDICT_FAILED; verdict >= 0; verdict--)
        if (tally[verdict])
            g_string_append_printf(text, "%s%u %s", text->len ? ", " : "", tally[verdict],
                                   verdict ? verdict_names[verdict] : "measured");
    if (!text->len)
        g_string_append(text, "no benchmarks");
    if (ungated)
        g_string_append_printf(text, " (%u not gated)", ungated);

    table->tone = tally[VERDICT_FAILED] ? TONE_BAD : TONE_PLAIN;
    if (table->comparison) {
        bool idle = comparison_gates_nothing(table->comparison);
        g_string_prepend(g_string_prepend(text, ": "),
                         idle ? "nothing to gate on" : overall_names[table->comparison->verdict]);
        table->tone = idle ? TONE_DOUBTFUL : tones[table->comparison->verdict];
    }
    table->conclusion = g_string_free(text, FALSE);
}

void table_write_captions(struct table *table)
{
    if (table->comparison) {
        describe_side(table, "old: ", table->comparison->old);
        describe_side(table, "new: ", table->comparison->new);
        write_remarks(table);
    }
    write_legend(table);
    write_absences(table);
    write_conclusion(table);
}
