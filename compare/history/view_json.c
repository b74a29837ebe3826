#include "compare/history/sheet.h"

#include <inttypes.h>
#include <string.h>

#define EXACT_INTEGERS 9e15

static json_t *id_of(const struct history *history, unsigned position)
{
    return json_string(history_revision(history, position)->id);
}

json_t *json_if_finite(double number)
{
    return isfinite(number) ? json_from_number(number) : NULL;
}

json_t *json_about_row(const struct result *row, json_t *rest)
{
    json_t *object =
        json_pack("{soso*so*so*}", "name", json_from_text(row->name), "params", json_from_fields(row->params),
                  "variant", json_from_text(row->variant), "region", json_from_text(row->region));
    json_object_update_new(object, rest);
    return object;
}

static json_t *step_to_json(const struct history *history, const struct step *step)
{
    json_t *effects = json_object();
    items_foreach (const struct effect, effect, step->effects) {
        json_object_set_new(effects, effect->metric,
                            json_pack("{so*so*so*}", "old", json_if_finite(effect->old), "new",
                                      json_if_finite(effect->new), "change", json_if_finite(effect->change)));
    }
    bool suspected = step->state == STEP_SUSPECTED;
    return json_about_row(
        step->track->row,
        json_pack("{ssssso*sososisiso}", "state", step_state_names[step->state], "verdict",
                  suspected ? verdict_names[VERDICT_INCONCLUSIVE] : verdict_of_rise(step_regressed(step)), "commit",
                  step->to - step->from == 1 ? id_of(history, step->to) : NULL, "from", id_of(history, step->from),
                  "to", id_of(history, step->to), "candidates", step->to - step->from, "reruns", step->reruns,
                  "metrics", effects));
}

static json_t *steps_to_json(const struct history *history, bool suspected)
{
    json_t *list = json_array();
    array_foreach (const struct step *step, history->steps)
        if ((step->state == STEP_SUSPECTED) == suspected)
            json_array_append_new(list, step_to_json(history, step));
    return list;
}

static json_t *span_to_json(const struct history *history, unsigned from, unsigned to, const char *metric,
                            double change)
{
    return json_pack("{sosososo*}", "from", id_of(history, from), "to", id_of(history, to), "metric",
                     json_from_text(metric), "change", json_if_finite(change));
}

static void add_drifts_and_breaks(json_t *root, const struct history *history)
{
    json_t *drifts = json_array(), *breaks = json_array();
    array_foreach (const struct track *track, history->tracks) {
        const struct trend *trend = track_drifting_trend(track);
        if (trend)
            json_array_append_new(drifts,
                                  json_about_row(track->row, span_to_json(history, trend->drift_from, trend->drift_to,
                                                                          trend->metric, trend->drift)));
        items_foreach (const struct rupture, rupture, track->ruptures) {
            json_t *item = span_to_json(history, rupture->from, rupture->to, rupture->metric, rupture->change);
            json_object_set_new(item, "cause", json_string(rupture->cause));
            json_array_append_new(breaks, json_about_row(track->row, item));
        }
    }
    json_object_set_new(root, "drifts", drifts);
    json_object_set_new(root, "breaks", breaks);
}

static void add_commits(json_t *root, const struct history *history)
{
    json_t *broken = json_array(), *commits = json_array();
    for (guint i = 0; i < history->revisions->len; i++) {
        const struct revision *revision = history_revision(history, i);
        if (revision->broken)
            json_array_append_new(broken, id_of(history, i));
        json_array_append_new(commits,
                              json_pack("{soso*sI}", "id", id_of(history, i), "subject",
                                        json_from_text(revision->subject), "time", (json_int_t)revision->time));
    }
    json_object_set_new(root, "broken", broken);
    json_object_set_new(root, "commits", commits);
}

/* Takes over @object, and leaves out its closing brace. */
static void append_open(GString *out, json_t *object, bool indented)
{
    g_autofree char *text = json_to_text(object, indented);
    *strrchr(text, '}') = 0;
    g_string_append(out, g_strchomp(text));
    json_decref(object);
}

static void append_number(GString *out, double number, bool first)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (number == trunc(number) && fabs(number) < EXACT_INTEGERS)
        g_snprintf(text, sizeof text, "%" PRId64, (int64_t)number);
    else
        g_ascii_dtostr(text, sizeof text, number);
    g_string_append(first ? out : g_string_append_c(out, ','), text);
}

static void append_series(GString *out, const struct history *history, const struct trend *trend, const GArray *points)
{
    const struct basis *basis = history_basis(history, g_array_index(points, struct point, 0).basis);
    append_open(out,
                json_pack("{soso*so*so}", "metric", json_from_text(trend->metric), "machine",
                          json_from_text(basis->machine), "fingerprint", json_from_text(basis->fingerprint),
                          "definition", json_from_text(basis->definition)),
                false);
    g_string_append(out, ",\"commits\":[");
    for (guint i = 0; i < points->len; i++)
        append_number(out, g_array_index(points, struct point, i).commit, !i);
    g_string_append(out, "],\"values\":[");
    for (guint i = 0; i < points->len; i++)
        append_number(out, g_array_index(points, struct point, i).value, !i);
    g_string_append(out, "]}");
}

/* Points go straight to text: as JSON values, millions of them would take several times the memory. */
static void append_track(GString *out, const struct history *history, const struct track *track)
{
    append_open(out, json_about_row(track->row, json_object()), false);
    g_string_append(out, ",\"failed\":[");
    for (guint i = 0; i < track->failures->len; i++)
        append_number(out, g_array_index(track->failures, unsigned, i), !i);
    g_string_append(out, "],\"series\":[");
    for (guint i = 0; i < track->trends->len; i++) {
        g_autoptr(GPtrArray) parts = trend_split(track->trends->pdata[i]);
        for (guint j = 0; j < parts->len; j++)
            append_series(g_string_append(out, i || j ? ",\n      " : "\n      "), history, track->trends->pdata[i],
                          parts->pdata[j]);
    }
    g_string_append(out, "]}");
}

char *history_render_json(const struct history_view *view)
{
    const struct history *history = view->history;
    json_t *root = json_pack("{sisssoso*}", "format", FORMAT_VERSION, "verdict",
                             overall_names[history_regressed(history) ? OVERALL_REGRESSED : OVERALL_PASS], "steps",
                             steps_to_json(history, false), "suspicions",
                             view->hide_suspicions ? NULL : steps_to_json(history, true));
    add_drifts_and_breaks(root, history);
    add_commits(root, history);
    json_object_update(root, view->extra);

    GString *out = g_string_new(NULL);
    append_open(out, root, true);
    g_string_append(out, ",\n  \"history\": [");
    for (guint i = 0; i < history->tracks->len; i++)
        append_track(g_string_append(out, i ? ",\n    " : "\n    "), history, history->tracks->pdata[i]);
    return g_string_free(g_string_append(out, "\n  ]\n}\n"), FALSE);
}
