#include "compare/history/bisection_view.h"

#include "compare/history/sheet.h"
#include "compare/report/text.h"

#define narrowing_at(bisection, index) (&g_array_index((bisection)->narrowings, struct narrowing, index))

static bool blames_one(const struct narrowing *narrowing)
{
    return narrowing_succeeded(narrowing) && narrowing->to - narrowing->from == 1;
}

const char *bisection_culprit(const struct bisection *bisection)
{
    unsigned oldest = G_MAXUINT;
    for (guint i = 0; i < bisection->narrowings->len; i++)
        if (blames_one(narrowing_at(bisection, i)))
            oldest = MIN(oldest, narrowing_at(bisection, i)->to);
    return oldest == G_MAXUINT ? NULL : history_revision(bisection->history, oldest)->id;
}

static const char *finding_of(const struct narrowing *narrowing)
{
    if (blames_one(narrowing))
        return "by this commit";
    if (narrowing_succeeded(narrowing))
        return "by one of these commits, of which all but the last do not build or run";
    if (narrowing->last.verdict == VERDICT_UNCHANGED)
        return narrowing->timed
                   ? "but no single commit was found to do it: it came gradually, or noise misled the search"
                   : "but no single commit was found to do it: it came gradually";
    return "but the commit that the search led to could not be confirmed";
}

static void append_narrowing(GString *out, const struct history *history, const struct narrowing *narrowing)
{
    g_autofree char *title = result_title(narrowing->row),
                    *whole = change_words(narrowing->metric, narrowing->whole.change);
    g_autofree char *line = g_strdup_printf("%s %s, %s, %s%s", title, verdict_names[narrowing->whole.verdict], whole,
                                            finding_of(narrowing), narrowing_succeeded(narrowing) ? ":" : ".");
    g_autofree char *harmless = text_harmless(line);
    text_append_wrapped(out, "", harmless);
    if (!narrowing_succeeded(narrowing))
        return;
    for (unsigned i = narrowing->from + 1; i <= narrowing->to; i++) {
        g_string_append_printf(out, "  %.*s ", SHOWN_DIGITS, history_revision(history, i)->id);
        text_append_line(out, history_revision(history, i)->subject);
    }
    g_autofree char *part = change_words(narrowing->metric, narrowing->last.change);
    if (!g_str_equal(part, whole))
        g_string_append_printf(out, "  This step is %s.\n", part);
}

char *bisection_render_text(const struct bisection *bisection)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < bisection->narrowings->len; i++) {
        append_narrowing(out, bisection->history, narrowing_at(bisection, i));
        g_string_append_c(out, '\n');
    }
    const char *culprit = bisection_culprit(bisection);
    g_string_append_printf(out, "Commits searched: %u. Builds: %u. Results reused: %u.\ncommit: %s\n",
                           bisection->history->revisions->len - 1, bisection->builds, bisection->reused,
                           culprit ? culprit : "none can be named");
    return g_string_free(out, FALSE);
}

static json_t *narrowing_to_json(const struct history *history, const struct narrowing *narrowing)
{
    json_t *candidates = json_array();
    for (unsigned i = narrowing->from + 1; narrowing_succeeded(narrowing) && i <= narrowing->to; i++)
        json_array_append_new(candidates, json_string(history_revision(history, i)->id));
    return json_about_row(
        narrowing->row,
        json_pack("{sssoso*ss?soso*}", "verdict", verdict_names[narrowing->whole.verdict], "metric",
                  json_from_text(narrowing->metric), "total_change", json_if_finite(narrowing->whole.change), "commit",
                  blames_one(narrowing) ? history_revision(history, narrowing->to)->id : NULL, "candidates", candidates,
                  "change", narrowing_succeeded(narrowing) ? json_if_finite(narrowing->last.change) : NULL));
}

char *bisection_render_json(const struct bisection *bisection)
{
    const struct history *history = bisection->history;
    const char *culprit = bisection_culprit(bisection);
    json_t *narrowings = json_array();
    for (guint i = 0; i < bisection->narrowings->len; i++)
        json_array_append_new(narrowings, narrowing_to_json(history, narrowing_at(bisection, i)));
    g_autoptr(json_t) root =
        json_pack("{siss?sssssisiso}", "format", FORMAT_VERSION, "commit", culprit, "good",
                  history_revision(history, 0)->id, "bad", history_revision(history, history->revisions->len - 1)->id,
                  "builds", bisection->builds, "reused", bisection->reused, "benchmarks", narrowings);
    return json_to_text(root, true);
}
