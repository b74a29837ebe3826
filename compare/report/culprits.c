#include "compare/report/culprits.h"

#include "compare/report/cells.h"
#include "compare/report/grid.h"
#include "compare/report/text.h"
#include "compare/verdict/row.h"
#include "compare/wording.h"
#include "parsers/short_name.h"

#include <string.h>

#define INDENT "  "
#define QUOTE_LEAD "    | "
#define LINE_LIMIT 3
#define ENOUGH_SHARE 0.9
#define SMALLEST_SHARE 0.1

enum { LAST_COLUMN_WIDTH = 72, NAME_WIDTH = 48, PLACE_WIDTH = 40, NARROWEST_TEXT = 24 };

char *culprit_rise_text(const struct culprit *culprit, const double cost[OLD_AND_NEW])
{
    enum metric_unit unit = unit_of(culprit->metric);
    if (unit == UNIT_EVENTS || rise(cost) == 0)
        return cell_rise(cost);
    g_autofree char *size = number_brief(fabs(rise(cost)), unit);
    return g_strconcat(rise(cost) < 0 ? "-" : "+", size, NULL);
}

char *culprit_relative_text(const struct culprit *culprit)
{
    double fraction = relative_change(culprit->cost[OLD], culprit->cost[NEW]);
    return isfinite(fraction) ? number_percent(fraction) : g_strdup("new");
}

char *culprit_calls_text(const struct culprit *culprit)
{
    if (isnan(rise(culprit->calls)))
        return g_strdup(culprit->inlined ? "inlined" : NULL);
    g_autofree char *old = cell_exact(culprit->calls[OLD]), *new = cell_exact(culprit->calls[NEW]);
    if (!g_str_equal(old, new))
        return g_strdup_printf("%s -> %s calls", old, new);
    return g_strconcat(new, g_str_equal(new, "1") ? " call" : " calls", NULL);
}

/* Drops parts from the front, up to any of @separators, until it fits. The last part is cut only if it fills the line.
 */
static char *fit_by_end(const char *text, const char *separators, int width)
{
    g_autofree char *harmless = text_harmless(text);
    const char *start = harmless;
    while (text_width(start) > width) {
        const char *next = start + strcspn(start, separators);
        next += strspn(next, separators);
        if (!*next)
            break;
        start = next;
    }
    g_autofree char *marked = g_strconcat(start == harmless ? "" : "...", start, NULL);
    return text_shorten(marked, LAST_COLUMN_WIDTH);
}

static char *fit_name(const char *name, int width)
{
    return fit_by_end(name, strpbrk(name, "[,") ? "" : ":.", width);
}

static char *function_text(const struct culprit *culprit)
{
    g_autofree char *short_name = function_name_shorten(culprit->name);
    g_autofree char *name = fit_name(short_name, NAME_WIDTH);
    g_autofree char *calls = culprit_calls_text(culprit);
    return calls ? g_strdup_printf("%s (%s)", name, calls) : g_steal_pointer(&name);
}

static void append_place(GString *text, const struct culprit_line *line)
{
    g_autofree char *file = fit_by_end(line->file ? line->file : "", "/", PLACE_WIDTH);
    g_string_append(text, file);
    if (line->number[NEW] || line->number[OLD])
        g_string_append_printf(text, ":%" G_GUINT64_FORMAT "%s", line->number[line->number[NEW] ? NEW : OLD],
                               line->number[NEW] ? "" : " (removed)");
}

static bool ran(const struct culprit_line *line)
{
    return line->cost[OLD] || line->cost[NEW];
}

static void add_line(struct grid *grid, const struct culprit *culprit, const struct culprit_line *line)
{
    g_autoptr(GString) text = g_string_new(line->touched ? TOUCHED_MARK " " : "  ");
    append_place(text, line);
    if (line->callee) {
        g_string_append(text, line->file ? " in" : "in");
        g_auto(GStrv) names = g_strsplit(line->callee, " > ", 2);
        for (char **name = names; *name; name++) {
            g_autofree char *fitted = fit_name(*name, NAME_WIDTH / (int)g_strv_length(names) + 4);
            g_string_append_printf(text, name == names ? " %s" : " > %s", fitted);
        }
    }
    g_autofree char *source = g_strstrip(g_strdelimit(g_strdup(line->text ? line->text : ""), "\t", ' '));
    g_autofree char *harmless = text_harmless(source);
    int room = LAST_COLUMN_WIDTH - text_width(text->str) - (int)strlen(" | ");
    bool beside = room >= MIN(text_width(harmless), 2 * NARROWEST_TEXT);
    g_autofree char *quoted =
        text_cut(harmless, beside ? MAX(room, NARROWEST_TEXT) : LAST_COLUMN_WIDTH - (int)strlen(QUOTE_LEAD));
    if (*quoted && beside)
        g_string_append_printf(text, " | %s", quoted);

    grid_take(grid, ran(line) ? culprit_rise_text(culprit, line->cost) : g_strdup(""));
    grid_add_headings(grid, (const char *[]){"", text->str, NULL});
    if (*quoted && !beside) {
        g_string_printf(text, QUOTE_LEAD "%s", quoted);
        grid_add_headings(grid, (const char *[]){"", "", text->str, NULL});
    }
}

static int most_risen_first(const void *left, const void *right, void *data)
{
    const struct culprit_line *first = *(void *const *)left, *second = *(void *const *)right;
    double difference = (rise(second->cost) - rise(first->cost)) * *(double *)data;
    return (difference > 0) - (difference < 0);
}

/* The lines that make up the change and, if the change touched none of them, one that it did touch. */
static GPtrArray *choose_lines(const struct culprit *culprit)
{
    double direction = rise(culprit->cost) < 0 ? -1 : 1, whole = fabs(rise(culprit->cost)), covered = 0;
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    items_foreach (struct culprit_line, line, culprit->lines)
        g_ptr_array_add(ranked, line);
    g_ptr_array_sort_with_data(ranked, most_risen_first, &direction);

    GPtrArray *chosen = g_ptr_array_new();
    struct culprit_line *edit = NULL;
    bool has_touched = false;
    array_foreach (struct culprit_line *line, ranked) {
        double change = direction * rise(line->cost);
        bool matters = chosen->len < LINE_LIMIT && covered < ENOUGH_SHARE * whole &&
                       change > (chosen->len ? SMALLEST_SHARE * whole : 0);
        if (matters) {
            g_ptr_array_add(chosen, line);
            covered += change;
            has_touched |= line->touched;
        } else if (line->touched && (!edit || (ran(line) && !ran(edit)))) {
            edit = line;
        }
    }
    if (edit && !has_touched)
        g_ptr_array_add(chosen, edit);
    return chosen;
}

void culprits_append(GString *out, const GPtrArray *culprits)
{
    if (!culprits->len)
        return;
    g_autoptr(grid) grid = grid_new("rrl");
    const char *metric = NULL;
    bool any_touched = false;
    array_foreach (const struct culprit *culprit, culprits) {
        if (g_strcmp0(metric, culprit->metric) != 0)
            grid_add_headings(
                grid, (const char *[]){culprit->metric, "", culprit->file ? "Function and line" : "Function", NULL});
        metric = culprit->metric;
        grid_take(grid, culprit_rise_text(culprit, culprit->cost));
        grid_take(grid, culprit_relative_text(culprit));
        grid_take(grid, function_text(culprit));
        g_autoptr(GPtrArray) lines = choose_lines(culprit);
        array_foreach (const struct culprit_line *line, lines) {
            add_line(grid, culprit, line);
            any_touched |= line->touched;
        }
    }
    grid_print(grid, out, INDENT);
    if (any_touched)
        g_string_append(out, INDENT TOUCHED_MARK " the change touched this line\n");
}
