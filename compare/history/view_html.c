#include "compare/history/graph.h"
#include "compare/history/sheet.h"
#include "compare/report/html_page.h"

#include <string.h>

/* A browser lays out what is open, and must still parse all the rest. */
#define MOST_LINES 1000
#define MOST_OPEN_FOLDS 10
#define MOST_DOTS 20000

struct page {
    GString *out;
    const struct history *history;
    GHashTable *numbers; /* from a track to its index */
    GPtrArray *steps;    /* for each track, an array of its struct step items */
};

/* The id of the commit that the entry sorts by becomes a link. */
static void append_commit_text(const struct page *page, const struct entry *entry)
{
    g_autofree char *id = g_strndup(history_revision(page->history, (unsigned)entry->order)->id, SHOWN_DIGITS);
    g_auto(GStrv) parts = g_strsplit(entry->text, id, 2);
    html_text(page->out, parts[0]);
    if (!parts[1])
        return;
    open_commit_link(page->out, page->history, entry->order);
    html_element(page->out, "code", id);
    html_text(g_string_append(page->out, "</a>"), parts[1]);
}

static void append_section(const struct page *page, const struct section *section)
{
    GString *out = page->out;
    html_element(out, "h2", section->title);
    html_open_table(out, (const char *const *)section->headings->pdata, section->alignments->str);
    for (guint i = 0; i < section->entries->len; i++) {
        const struct entry *entry = section_entry(section, i);
        guint column = i % section->headings->len;
        html_open_cell(g_string_append(out, column ? "" : "\n<tr>"),
                       entry->names_commit ? 'p' : section->alignments->str[column], entry->tone, entry->order);
        if (entry->track)
            html_fold_link(out, GPOINTER_TO_UINT(g_hash_table_lookup(page->numbers, entry->track)), entry->text);
        else if (entry->trend)
            graph_append_sparkline(out, entry->trend);
        else if (entry->names_commit)
            append_commit_text(page, entry);
        else
            html_text(out, entry->text);
    }
    html_close_table(out);
    if (section->left_out)
        g_string_append_printf(out, "<p>%u more are left out; --detail lists them.</p>\n", section->left_out);
}

static void append_graphs(const struct page *page)
{
    const GPtrArray *tracks = page->history->tracks;
    size_t points = 0;
    array_foreach (struct track *track, tracks) {
        const GPtrArray *trends = track->trends;
        array_foreach (struct trend *trend, trends)
            points += trend->points->len;
    }
    html_element(page->out, "h2", "Graphs");
    html_paragraph(page->out, "A band is a step, and leads to its commit: red for up, green for down, amber if only "
                              "suspected. A dashed line is a break, and a dot on the axis a failure.");
    for (guint i = 0, opened = 0; i < tracks->len; i++) {
        struct graph graph = {page->history, tracks->pdata[i], page->steps->pdata[i], points <= MOST_DOTS};
        bool changed = graph.steps->len || track_drifting_trend(graph.track);
        html_open_fold(page->out, i, graph.track->title, NULL, TONE_PLAIN,
                       (changed || tracks->len == 1) && opened++ < MOST_OPEN_FOLDS);
        html_open_plots(page->out);
        array_foreach (const struct trend *trend, graph.track->trends)
            graph_append(page->out, &graph, trend);
        html_close_plots(page->out);
        html_close_fold(page->out);
    }
}

/* Where links lead for a repository without a web address. */
static void append_commits(const struct page *page)
{
    const struct history *history = page->history;
    g_autoptr(GHashTable) linked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    static const char mark[] = "href=\"#commit-";
    for (const char *at = page->out->str;
         (at = memmem(at, page->out->str + page->out->len - at, mark, strlen(mark)));) {
        at += strlen(mark);
        g_hash_table_add(linked, g_strndup(at, strlen(history_revision(history, 0)->id)));
    }
    if (!g_hash_table_size(linked))
        return;
    html_element(page->out, "h2", "Commits");
    html_open_table(page->out, (const char *[]){"Commit", "Date", "Subject"}, "lrl");
    for (guint i = history->revisions->len; i--;) {
        const struct revision *revision = history_revision(history, i);
        if (!g_hash_table_contains(linked, revision->id))
            continue;
        g_autofree char *date = revision_date(revision);
        g_string_append_printf(page->out, "\n<tr id=\"commit-%s\"><td><code>%s</code>", revision->id, revision->id);
        html_open_cell(page->out, 'r', TONE_PLAIN, i);
        g_string_append(page->out, date);
        html_open_cell(page->out, 'p', TONE_PLAIN, NAN);
        html_text(page->out, revision->subject ? revision->subject : "");
        g_string_append(page->out, "</tr>");
    }
    html_close_table(page->out);
}

char *history_render_html(const struct history_view *view)
{
    const struct history *history = view->history;
    g_autoptr(sheet) sheet = sheet_new(view, MOST_LINES);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < history->tracks->len; i++) {
        g_hash_table_insert(numbers, history->tracks->pdata[i], GUINT_TO_POINTER(i));
        g_ptr_array_add(steps, g_ptr_array_new());
    }
    array_foreach (struct step *step, history->steps)
        if (step->state != STEP_SUSPECTED || !view->hide_suspicions)
            g_ptr_array_add(steps->pdata[GPOINTER_TO_UINT(g_hash_table_lookup(numbers, step->track))], step);

    struct page page = {html_open(sheet->conclusion, sheet->tone), history, numbers, steps};
    html_paragraph(page.out, sheet->scope);
    for (guint i = 1; i <= sheet->sections->len; i++)
        append_section(&page, sheet->sections->pdata[i % sheet->sections->len]);
    append_graphs(&page);
    append_commits(&page);
    return html_close(page.out);
}
