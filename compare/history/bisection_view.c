#include "compare/history/bisection_view.h"

#include "compare/history/sheet.h"
#include "compare/report/text.h"

#define hunt_at(bisection, index) (&g_array_index((bisection)->hunts, struct hunt, index))

static bool blames_one(const struct hunt *hunt)
{
    return hunt_succeeded(hunt) && hunt->to - hunt->from == 1;
}

const char *bisection_culprit(const struct bisection *bisection)
{
    unsigned oldest = G_MAXUINT;
    for (guint i = 0; i < bisection->hunts->len; i++)
        if (blames_one(hunt_at(bisection, i)))
            oldest = MIN(oldest, hunt_at(bisection, i)->to);
    return oldest == G_MAXUINT ? NULL : history_revision(bisection->history, oldest)->id;
}

static const char *finding_of(const struct hunt *hunt)
{
    if (blames_one(hunt))
        return "by this commit";
    if (hunt_succeeded(hunt))
        return "by one of these commits, of which all but the last do not build or run";
    if (hunt->last.verdict == VERDICT_UNCHANGED)
        return hunt->timed ? "but no single commit was found to do it: it came gradually, or noise misled the search"
                           : "but no single commit was found to do it: it came gradually";
    return "but the commit that the search led to could not be confirmed";
}

static void append_hunt(GString *out, const struct history *history, const struct hunt *hunt)
{
    g_autofree char *title = result_title(hunt->row), *whole = change_words(hunt->metric, hunt->whole.change);
    g_autofree char *line = g_strdup_printf("%s %s, %s, %s%s", title, verdict_names[hunt->whole.verdict], whole,
                                            finding_of(hunt), hunt_succeeded(hunt) ? ":" : ".");
    g_autofree char *harmless = text_harmless(line);
    text_append_wrapped(out, "", harmless);
    if (!hunt_succeeded(hunt))
        return;
    for (unsigned i = hunt->from + 1; i <= hunt->to; i++) {
        g_string_append_printf(out, "  %.*s ", SHOWN_DIGITS, history_revision(history, i)->id);
        text_append_line(out, history_revision(history, i)->subject);
    }
    g_autofree char *part = change_words(hunt->metric, hunt->last.change);
    if (!g_str_equal(part, whole))
        g_string_append_printf(out, "  This step is %s.\n", part);
}

char *bisection_render_text(const struct bisection *bisection)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < bisection->hunts->len; i++) {
        append_hunt(out, bisection->history, hunt_at(bisection, i));
        g_string_append_c(out, '\n');
    }
    const char *culprit = bisection_culprit(bisection);
    g_string_append_printf(out, "Commits searched: %u. Builds: %u. Taken from the notes: %u.\ncommit: %s\n",
                           bisection->history->revisions->len - 1, bisection->builds, bisection->reused,
                           culprit ? culprit : "none can be named");
    return g_string_free(out, FALSE);
}

static json_t *hunt_to_json(const struct history *history, const struct hunt *hunt)
{
    json_t *candidates = json_array();
    for (unsigned i = hunt->from + 1; hunt_succeeded(hunt) && i <= hunt->to; i++)
        json_array_append_new(candidates, json_string(history_revision(history, i)->id));
    return json_about_row(
        hunt->row, json_pack("{sssoso*ss?soso*}", "verdict", verdict_names[hunt->whole.verdict], "metric",
                             json_from_text(hunt->metric), "total_change", json_if_finite(hunt->whole.change), "commit",
                             blames_one(hunt) ? history_revision(history, hunt->to)->id : NULL, "candidates",
                             candidates, "change", hunt_succeeded(hunt) ? json_if_finite(hunt->last.change) : NULL));
}

char *bisection_render_json(const struct bisection *bisection)
{
    const struct history *history = bisection->history;
    const char *culprit = bisection_culprit(bisection);
    json_t *hunts = json_array();
    for (guint i = 0; i < bisection->hunts->len; i++)
        json_array_append_new(hunts, hunt_to_json(history, hunt_at(bisection, i)));
    g_autoptr(json_t) root =
        json_pack("{siss?sssssisiso}", "format", FORMAT_VERSION, "commit", culprit, "good",
                  history_revision(history, 0)->id, "bad", history_revision(history, history->revisions->len - 1)->id,
                  "builds", bisection->builds, "reused", bisection->reused, "benchmarks", hunts);
    return json_to_text(root, true);
}
