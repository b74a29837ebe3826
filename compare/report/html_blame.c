#include "compare/report/html_blame.h"

#include "compare/report/culprits.h"
#include "compare/report/html_page.h"
#include "compare/report/text.h"
#include "parsers/short_name.h"

static void append_cell(GString *out, const char *class, const char *text)
{
    g_string_append_printf(out, "<td class=\"%s\">", class);
    html_text(out, text);
}

/* Only where it is not 0. */
static void append_number(GString *out, guint64 number)
{
    g_string_append_printf(out, "<td class=\"number\">%.0" G_GUINT64_FORMAT, number);
}

/* The line as the sides from @first to @last have it. */
static void append_version(GString *out, const struct culprit *culprit, const struct culprit_line *line, int first,
                           int last)
{
    bool has_costs = rise(line->cost) != 0 && (last == NEW || !line->number[NEW]);
    g_autofree char *change = has_costs ? culprit_rise_text(culprit, line->cost) : g_strdup("");
    const char *text = last == OLD && line->old_text ? line->old_text : line->text;
    g_auto(GStrv) between_tabs = g_strsplit(text ? text : "", "\t", -1);

    g_string_append(out, first != last ? "<tr>" : first == OLD ? "<tr class=\"removed\">" : "<tr class=\"added\">");
    append_cell(out, rise(line->cost) > 0 ? "r bad" : "r good", change);
    for (int side = OLD; side <= NEW; side++)
        append_number(out, side >= first && side <= last ? line->number[side] : 0);
    append_cell(out, "mark", first != last ? "" : first == OLD ? "-" : "+");
    append_cell(out, "code", "");
    for (char **part = between_tabs; *part; part++)
        html_text(g_string_append(out, part == between_tabs ? "" : "\t"), *part);
    if (has_costs && line->callee) {
        html_text(g_string_append(out, "<span class=\"callee\">in "), line->callee);
        g_string_append(out, "</span>");
    }
    g_string_append(out, "</tr>\n");
}

static bool follows(const struct culprit_line *line, const struct culprit_line *previous)
{
    for (int side = OLD; side <= NEW; side++)
        if (line->number[side] && previous->number[side])
            return line->number[side] == previous->number[side] + 1;
    return true;
}

static void append_lines(GString *out, const struct culprit *culprit)
{
    g_string_append(out, "<div class=\"source\" tabindex=\"0\"><table>\n");
    const struct culprit_line *previous = NULL;
    items_foreach (const struct culprit_line, line, culprit->lines) {
        bool same_file = previous && g_strcmp0(previous->file, line->file) == 0;
        if (same_file ? !follows(line, previous) : line->file != NULL) {
            html_text(g_string_append(out, "<tr class=\"file\"><td colspan=\"5\">"), same_file ? "..." : line->file);
            g_string_append(out, "</tr>\n");
        }
        if (!line->touched)
            append_version(out, culprit, line, OLD, NEW);
        for (int side = OLD; line->touched && side <= NEW; side++)
            if (line->number[side])
                append_version(out, culprit, line, side, side);
        previous = line;
    }
    g_string_append(out, "</table></div>\n");
}

static void append_culprit(GString *out, const struct culprit *culprit)
{
    g_autofree char *name = function_name_shorten(culprit->name), *change = culprit_rise_text(culprit, culprit->cost);
    g_autofree char *relative = culprit_relative_text(culprit), *calls = culprit_calls_text(culprit);
    g_autofree char *figures =
        g_strdup_printf("%s %s (%s)%s%s", change, culprit->metric, relative, calls ? ", " : "", calls ? calls : "");
    html_text(g_string_append(out, "<h3 class=\"culprit\"><code title=\""), culprit->name);
    html_text(g_string_append(out, "\">"), name);
    html_text(g_string_append(out, "</code> <span>"), figures);
    g_string_append(out, "</span></h3>\n");
    if (culprit->lines->len)
        append_lines(out, culprit);
}

/* The script draws it from the frames in the attribute. */
static void append_flame_graph(GString *out, const struct flames *flames)
{
    g_autoptr(json_t) frames = json_deep_copy(flames->frames);
    for (size_t i = 0; i < json_array_size(frames); i++) {
        json_t *name = json_array_get(json_array_get(frames, i), 1);
        g_autofree char *harmless = text_harmless(json_string_value(name));
        json_string_set(name, harmless);
    }
    g_autofree char *data = g_strchomp(json_to_text(frames, false));
    html_text(g_string_append(out, "<figure class=\"flame\" data-metric=\""), flames->metric);
    html_text(g_string_append(out, "\" data-frames=\""), data);
    g_string_append(out, "\"><noscript>The flame graph needs JavaScript.</noscript></figure>\n");
}

void html_append_blame(GString *out, const struct row *row)
{
    array_foreach (const struct culprit *culprit, row->functions)
        append_culprit(out, culprit);
    if (row->flames)
        append_flame_graph(out, row->flames);
}

void html_append_blame_assets(GString *out, const GPtrArray *rows)
{
    bool needed = false;
    array_foreach (const struct row *row, rows)
        needed |= row->flames || row->functions->len;
    if (needed)
        g_string_append_printf(out, "<style>\n%s</style>\n<script>\n%s</script>\n", blame_style, blame_script);
}
