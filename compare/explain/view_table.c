/* One line for each function. */
#include "compare/explain/cells.h"
#include "compare/report/culprits.h"
#include "compare/report/text.h"
#include "compare/wording.h"
#include "parsers/short_name.h"

#include <math.h>

#define DEFAULT_TOP 20
#define SMALLEST_SHARE 0.001 /* of the largest change */
#define NAME_WIDTH 100

/* Neighbouring columns that stand or fall with one ranking. */
static const struct group {
    const char *heading;
    enum ranking needs;
    bool per_call;
} groups[] = {
    {"Self", RANK_SELF, false},     {"Incl.", RANK_INCLUSIVE, false}, {"Calls", RANK_CALLS, false},
    {"Per call", RANK_CALLS, true}, {"Time", RANK_TIME, false},
};

struct column {
    const struct group *group;
    int side; /* OLD_AND_NEW for the change */
};

static GArray *choose_columns(const struct explanation *explanation, enum ranking ranking)
{
    GArray *columns = g_array_new(false, false, sizeof(struct column));
    for (const struct group *group = groups; group < groups + G_N_ELEMENTS(groups); group++) {
        if (!ranking_possible(explanation, group->needs))
            continue;
        if (!group->per_call && (group->needs == ranking || group->needs == RANK_SELF || group->needs == RANK_TIME))
            g_array_append_vals(columns, &(struct column){group, OLD_AND_NEW}, 1);
        g_array_append_vals(columns, (struct column[]){{group, OLD}, {group, NEW}}, 2);
    }
    return columns;
}

static char *cell(const struct explanation *explanation, const struct explained_function *function,
                  const struct column *column)
{
    int side = column->side;
    if (column->group->per_call)
        return cell_brief(cost_per_call(explanation, function, side));
    if (column->group->needs == RANK_TIME)
        return side == OLD_AND_NEW ? cell_time_rise(&function->time)
                                   : cell_time(function->time.mean[side], function->time.error[side]);
    const double *values = ranking_values(explanation, function, column->group->needs);
    if (side == OLD_AND_NEW)
        return cell_rise(values);
    return column->group->needs == RANK_CALLS ? cell_exact(values[side]) : cell_brief(values[side]);
}

static void append_functions(GString *out, const struct explanation *explanation, const GPtrArray *functions,
                             guint shown, enum ranking ranking)
{
    static const char *const side_headings[] = {"old", "new", "change"};
    g_autoptr(GArray) columns = choose_columns(explanation, ranking);
    const struct column *first = (struct column *)columns->data, *end = first + columns->len;
    g_autofree char *alignments = g_strnfill(columns->len + 1, 'r');
    alignments[columns->len] = 'l';
    g_autoptr(grid) table = grid_new(alignments);

    for (const struct column *column = first; column < end; column++)
        grid_add(table, column->group->heading, NULL);
    grid_add(table, "", NULL);
    for (const struct column *column = first; column < end; column++)
        grid_add(table, side_headings[column->side], NULL);
    grid_add(table, "Function", NULL);

    /* Overloads and instances of a template keep their whole names. */
    g_autoptr(GPtrArray) short_names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < shown; i++) {
        char *name = function_name_shorten(((struct explained_function *)functions->pdata[i])->name);
        g_ptr_array_add(short_names, name);
        g_hash_table_insert(shared, name, GINT_TO_POINTER(g_hash_table_contains(shared, name)));
    }
    for (guint i = 0; i < shown; i++) {
        const struct explained_function *function = functions->pdata[i];
        for (const struct column *column = first; column < end; column++)
            grid_take(table, cell(explanation, function, column));
        bool is_shared = GPOINTER_TO_INT(g_hash_table_lookup(shared, short_names->pdata[i]));
        g_autofree char *name = text_harmless(is_shared ? function->name : short_names->pdata[i]);
        grid_take(table, text_shorten(name, NAME_WIDTH));
    }
    g_string_append_c(out, '\n');
    grid_print(table, out, "  ");
}

static bool has_moved(const struct explanation *explanation, const struct explained_function *function,
                      enum ranking ranking)
{
    return ranking == RANK_TIME ? function->time.sure : fabs(rise(ranking_values(explanation, function, ranking))) > 0;
}

static void append_left_out(GString *out, const struct explanation *explanation, const GPtrArray *functions,
                            guint shown, enum ranking ranking)
{
    guint changed = 0;
    for (guint i = shown; i < functions->len; i++)
        changed += has_moved(explanation, functions->pdata[i], ranking);
    if (shown < functions->len)
        g_string_append_printf(out, "  %u more, of which %u changed; --top 0 lists all\n", functions->len - shown,
                               changed);
}

static bool is_trifle(const struct explanation *explanation, const GPtrArray *functions, guint index,
                      enum ranking ranking)
{
    return fabs(rise(ranking_values(explanation, functions->pdata[index], ranking))) <
           SMALLEST_SHARE * fabs(rise(ranking_values(explanation, functions->pdata[0], ranking)));
}

/* Unless asked for, functions whose counts hardly moved are left out. */
static guint count_shown(const struct explanation *explanation, const GPtrArray *functions,
                         const struct view_options *options, enum ranking ranking)
{
    if (options->top == 0)
        return functions->len;
    guint shown = MIN(functions->len, options->top < 0 ? DEFAULT_TOP : (guint)options->top);
    bool wants_all = options->function || explanation->sampled_pairs;
    while (shown && !wants_all &&
           (!has_moved(explanation, functions->pdata[shown - 1], ranking) ||
            (options->top < 0 && is_trifle(explanation, functions, shown - 1, ranking))))
        shown--;
    return shown;
}

static void append_totals(GString *out, const struct explanation *explanation)
{
    if (explanation->events->len) {
        g_autofree char *metric = text_harmless(explanation->events->pdata[explanation->metric]);
        g_autofree char *change = cell_change(explanation->totals[explanation->metric]);
        g_string_append_printf(out, "  %s: %s\n", metric, change);
    }
    if (explanation->sampled_pairs) {
        const struct sampled_time *time = &explanation->total_time;
        g_autofree char *old = cell_time(time->mean[OLD], time->error[OLD]);
        g_autofree char *new = cell_time(time->mean[NEW], time->error[NEW]);
        g_autofree char *change = cell_time_rise(time);
        g_string_append_printf(out, "  Time: %s -> %s (%s), from %s samples in %u pairs of runs\n", old, new, change,
                               explanation->sampled_event, explanation->sampled_pairs);
    }
}

static void append_probe(GString *out, const struct probed_function *probed)
{
    g_autofree char *name = text_harmless(probed->name);
    g_string_append_printf(out, "\n  Native calls of %s, for each run:\n", name);
    g_autoptr(grid) table = grid_new("lrrrr");
    grid_add_headings(table, (const char *[]){"", "Calls", "Timed", "Entry to return", "Lost events", NULL});
    for (int side = OLD; side <= NEW; side++) {
        grid_add(table, side == OLD ? "old" : "new", NULL);
        grid_take(table, cell_exact(probed->calls[side]));
        grid_take(table, cell_exact(probed->timed[side]));
        grid_take(table, cell_time(probed->mean_ns[side], probed->error_ns[side]));
        grid_take(table, cell_exact(probed->lost[side]));
    }
    grid_print(table, out, "    ");
}

static void append_footnote(GString *out, const char *lead, const char *footnote)
{
    g_autofree char *harmless = text_harmless(footnote);
    text_append_wrapped(out, lead, harmless);
}

static void append_explanation(GString *out, const struct explanation *explanation, const struct view_options *options)
{
    text_append_line(out, explanation->title);
    append_totals(out, explanation);
    if (!options->function && explanation->culprits->len && ((struct culprit *)explanation->culprits->pdata[0])->own)
        culprits_append(g_string_append_c(out, '\n'), explanation->culprits);

    g_autoptr(GPtrArray) functions =
        options->function ? explanation_find(explanation, options->function) : g_ptr_array_ref(explanation->functions);
    enum ranking ranking = ranking_or_fallback(explanation, options->ranking);
    guint shown = count_shown(explanation, functions, options, ranking);
    if (!shown && functions->len)
        g_string_append(out, "  No function changed; --top 0 lists all\n");
    if (shown) {
        append_functions(out, explanation, functions, shown, ranking);
        append_left_out(out, explanation, functions, shown, ranking);
        if (explanation->sampled_pairs)
            g_string_append(out, "  ~ within noise    +/- 95% interval\n");
    }
    for (guint i = 0; options->function && explanation->events->len && i < shown; i++)
        function_append_detail(out, explanation, functions->pdata[i], options);
    if (explanation->probed)
        append_probe(out, explanation->probed);

    if (explanation->footnotes->len || (explanation->error && shown))
        g_string_append_c(out, '\n');
    array_foreach (const char *footnote, explanation->footnotes)
        append_footnote(out, "  Note: ", footnote);
    if (explanation->error)
        append_footnote(out, "  Failed: ", explanation->error);
    if (explanation->stderr_tail) {
        g_autofree char *tail = text_harmless_lines(explanation->stderr_tail, "    | ");
        g_string_append(out, tail);
    }
}

void view_table(GString *out, const GPtrArray *explanations, const struct view_options *options)
{
    for (guint i = 0; i < explanations->len; i++) {
        const struct explanation *explanation = explanations->pdata[i];
        if (i == 0) {
            text_append_line(g_string_append(out, "old: "), explanation->labels[OLD]);
            text_append_line(g_string_append(out, "new: "), explanation->labels[NEW]);
        }
        append_explanation(g_string_append_c(out, '\n'), explanation, options);
    }
}
