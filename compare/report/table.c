#include "compare/report/table.h"

static void cell_clear(void *cell)
{
    g_free(((struct cell *)cell)->text);
}

struct line *line_new(const struct row *row, char *title)
{
    struct line *line = g_new(struct line, 1);
    *line = (struct line){row, title, g_array_new(FALSE, FALSE, sizeof(struct cell)), "", TONE_PLAIN};
    g_array_set_clear_func(line->cells, cell_clear);
    return line;
}

static void line_free(void *data)
{
    struct line *line = data;
    g_free(line->title);
    g_array_unref(line->cells);
    g_free(line);
}

/* Rows that differ only in their parameters are told apart by those. */
static void add_lines(struct table *table)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    array_foreach (const struct row *row, table->rows) {
        char *title = result_title(row_result(row));
        g_hash_table_add(g_hash_table_contains(seen, title) ? shared : seen, title);
    }

    for (guint i = 0; i < table->rows->len; i++) {
        const struct result *result = row_result(table->rows->pdata[i]);
        g_autofree char *plain = result_title(result), *params = fields_join(result->params, ", ");
        GString *title = g_string_new(plain);
        if (g_hash_table_contains(shared, plain)) {
            if (*params)
                g_string_append_printf(title, " (%s)", params);
            while (!g_hash_table_add(seen, g_strdup(title->str)))
                g_string_append_printf(title, " #%u", i + 1);
        }
        struct line *line = line_new(table->rows->pdata[i], g_string_free(title, FALSE));
        table_fill_line(table, line);
        g_ptr_array_add(table->lines, line);
    }
}

struct table *table_new(const struct comparison *comparison, const struct results *results,
                        const struct report_options *options)
{
    struct table *table = g_new(struct table, 1);
    *table = (struct table){
        .comparison = comparison,
        .results = comparison ? comparison->new : results,
        .options = options,
        .rows = comparison ? g_ptr_array_ref(comparison->rows) : rows_describe(results),
        .columns = g_array_new(FALSE, FALSE, sizeof(struct column)),
        .lines = g_ptr_array_new_with_free_func(line_free),
        .summary = g_ptr_array_new_with_free_func(line_free),
        .sides = g_ptr_array_new_with_free_func(g_free),
        .legend = g_ptr_array_new_with_free_func(g_free),
        .absences = g_ptr_array_new_with_free_func(g_free),
        .remarks = g_ptr_array_new_with_free_func(g_free),
    };
    table_choose_columns(table);
    add_lines(table);
    if (comparison)
        table_summarise(table);
    table_write_captions(table);
    return table;
}

void table_free(struct table *table)
{
    g_ptr_array_unref(table->rows);
    g_array_unref(table->columns);
    g_ptr_array_unref(table->lines);
    g_ptr_array_unref(table->summary);
    g_ptr_array_unref(table->sides);
    g_ptr_array_unref(table->legend);
    g_ptr_array_unref(table->absences);
    g_ptr_array_unref(table->remarks);
    g_free(table->conclusion);
    g_free(table);
}

struct footnotes *footnotes_new(void)
{
    struct footnotes *footnotes = g_new(struct footnotes, 1);
    *footnotes = (struct footnotes){g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new_with_free_func(g_free)};
    return footnotes;
}

void footnotes_free(struct footnotes *footnotes)
{
    g_hash_table_unref(footnotes->numbers);
    g_ptr_array_unref(footnotes->texts);
    g_free(footnotes);
}

static unsigned footnotes_add(struct footnotes *footnotes, const char *text)
{
    if (!g_hash_table_contains(footnotes->numbers, text)) {
        char *copy = g_strdup(text);
        g_ptr_array_add(footnotes->texts, copy);
        g_hash_table_insert(footnotes->numbers, copy, GUINT_TO_POINTER(footnotes->texts->len));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(footnotes->numbers, text));
}

char *footnotes_cite(struct footnotes *footnotes, const struct line *line)
{
    GString *text = g_string_new(line->verdict);
    guint count = line->row ? line->row->footnotes->len : 0;
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text, "%s%u%s", i ? "," : " (", footnotes_add(footnotes, line->row->footnotes->pdata[i]),
                               i + 1 == count ? ")" : "");
    return g_string_free(text, FALSE);
}
