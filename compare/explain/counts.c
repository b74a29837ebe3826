/* Totals, self costs, entries and lines, from each side's counts. */
#include "compare/explain/formula.h"
#include "compare/explain/graph.h"
#include "compare/explain/stripped.h"
#include "parsers/model/metric.h"
#include "parsers/model/spelling.h"

#include <math.h>

static void add_event_if_shared(struct explanation *explanation, const struct evidence *sides, const char *event)
{
    struct formula formula;
    if (!g_str_equal(event, CALLS_EVENT) && !g_str_equal(event, SIXTEENTHS_EVENT) &&
        formula_find(sides[OLD].counts, event, &formula) && formula_find(sides[NEW].counts, event, &formula) &&
        !g_ptr_array_find_with_equal_func(explanation->events, event, g_str_equal, NULL))
        g_ptr_array_add(explanation->events, g_strdup(event));
}

static bool choose_events(struct explanation *explanation, const struct evidence *sides, const char *metric,
                          GError **error)
{
    GPtrArray *events = explanation->events, *offered = sides[NEW].counts->events;
    array_foreach (const char *event, offered)
        add_event_if_shared(explanation, sides, event);
    add_event_if_shared(explanation, sides, "est_cycles");
    add_event_if_shared(explanation, sides, "est_wall_ns");
    if (events->len == 0)
        return fail(error, ERROR_MEASUREMENT, "%s and %s have no event in common", sides[OLD].label, sides[NEW].label);
    explanation->totals = g_malloc0_n(events->len, sizeof *explanation->totals);

    if (!metric) {
        g_ptr_array_find_with_equal_func(events, "Ir", g_str_equal, &explanation->metric);
        return true;
    }
    const struct metric *known = metric_find_typed(metric);
    g_autofree const char **names = g_new0(const char *, events->len + 1);
    for (guint i = 0; i < events->len; i++)
        names[i] = events->pdata[i];
    int chosen = word_choose("count", known ? known->name : metric, names, error);
    explanation->metric = MAX(chosen, 0);
    return chosen >= 0;
}

/* What one side's pieces of one function add up to. */
struct pieces {
    double entries[PIECE_COLD + 1];
    double costliest;
};

static void settle_calls(struct explanation *explanation, int side, const struct pieces *pieces, guint count)
{
    for (guint i = 0; i < explanation->functions->len; i++) {
        struct explained_function *function = explanation->functions->pdata[i];
        const double *entries = i < count ? pieces[i].entries : (double[PIECE_COLD + 1]){0};
        /* Without edges, a body entered from its own head cannot be told from one entered from an inlined head. */
        if (!function->unnamed && !(entries[PIECE_WHOLE] && entries[PIECE_BODY]))
            function->calls[side] = entries[PIECE_WHOLE] + entries[PIECE_BODY];
    }
}

static void add_lines(struct explanation *explanation, int side, const struct profile *counts,
                      struct explained_function **entries, const struct formula *formula)
{
    array_foreach (const struct profile_line *line, counts->lines) {
        GArray **lines = &entries[line->function->index]->lines[side];
        if (!*lines)
            *lines = g_array_new(false, false, sizeof(struct explained_line));
        struct explained_line explained = {g_string_chunk_insert_const(explanation->strings, line->file), line->number,
                                           formula_apply(formula, line->self)};
        g_array_append_val(*lines, explained);
    }
}

/* Returns a struct pieces for each function known so far. */
static GArray *add_side(struct explanation *explanation, int side, const struct evidence *evidence)
{
    const struct profile *counts = evidence->counts;
    guint events = explanation->events->len;
    g_autofree struct formula *formulas = g_new(struct formula, events);
    for (guint event = 0; event < events; event++) {
        formula_for(evidence, explanation->events->pdata[event], &formulas[event]);
        explanation->totals[event][side] = formula_apply(&formulas[event], counts->totals);
        if (formulas[event].divisor == 1)
            explanation->totals[event][side] = floor(explanation->totals[event][side]);
    }

    struct formula calls;
    formula_for(evidence, CALLS_EVENT, &calls);
    GArray *all_pieces = g_array_new(false, true, sizeof(struct pieces));
    g_autofree struct explained_function **entries = g_new(struct explained_function *, counts->functions->len);
    for (guint i = 0; i < counts->functions->len; i++) {
        const struct profile_function *function = counts->functions->pdata[i];
        struct function_traits traits;
        struct explained_function *entry = entries[i] = explanation_function(explanation, function, &traits);
        for (guint event = 0; event < events; event++)
            entry->self[event][side] += formula_apply(&formulas[event], function->self);

        g_array_set_size(all_pieces, explanation->functions->len);
        struct pieces *pieces = &g_array_index(all_pieces, struct pieces, entry->index);
        pieces->entries[traits.piece] += formula_apply(&calls, function->self);
        entry->present[side] = true;
        entry->inlined[side] |= function->inlined;
        double cost = formula_apply(&formulas[explanation->metric], function->self);
        if (cost > pieces->costliest && !traits.unnamed && !g_str_equal(function->file, PROFILE_UNKNOWN)) {
            pieces->costliest = cost;
            entry->file = g_string_chunk_insert_const(explanation->strings, function->file);
        }
    }
    add_lines(explanation, side, counts, entries, &formulas[explanation->metric]);
    return all_pieces;
}

/* Code that was on the stack without being entered was inlined, or has a symbol only in a separate debug file. */
static void forget_uncounted_calls(struct explanation *explanation, int side)
{
    array_foreach (struct explained_function *function, explanation->functions)
        if (function->present[side] && function->calls[side] == 0)
            function->calls[side] = NAN;
    array_foreach (struct explained_edge *edge, explanation->edges)
        if (edge->calls[side] == 0 && (edge->callee->inlined[side] || isnan(edge->callee->calls[side])))
            edge->calls[side] = NAN;
}

static char *describe_caches(const struct profile *counts)
{
    GString *text = g_string_new(NULL);
    array_foreach (const char *description, counts->descriptions) {
        if (!g_pattern_match_simple("?? cache:*", description))
            continue;
        for (; *description; description++)
            if (*description != ' ')
                g_string_append_c(text, *description);
    }
    return g_string_free(text, false);
}

/* Misses in caches of different shapes differ for the very same code. */
static bool check_caches(const struct explanation *explanation, const struct evidence *sides, GError **error)
{
    const char *metric = explanation->events->pdata[explanation->metric];
    if (!g_pattern_match_simple("??m?", metric) && !g_str_equal(metric, "est_cycles"))
        return true;
    g_autofree char *old = describe_caches(sides[OLD].counts);
    g_autofree char *new = describe_caches(sides[NEW].counts);
    return !*old || !*new || g_str_equal(old, new) ||
           fail(error, ERROR_MEASUREMENT, "%s and %s simulated different caches, so their %s cannot be compared",
                sides[OLD].label, sides[NEW].label, metric);
}

bool explanation_add_counts(struct explanation *explanation, const struct evidence sides[OLD_AND_NEW],
                            const char *metric, GError **error)
{
    if (!choose_events(explanation, sides, metric, error) || !check_caches(explanation, sides, error))
        return false;

    explanation->iterations = evidence_divisor(&sides[NEW]);
    g_autoptr(GArray) old = add_side(explanation, OLD, &sides[OLD]);
    g_autoptr(GArray) new = add_side(explanation, NEW, &sides[NEW]);
    if (profile_event(sides[OLD].counts, CALLS_EVENT) >= 0 && profile_event(sides[NEW].counts, CALLS_EVENT) >= 0) {
        explanation->has_calls = true;
        settle_calls(explanation, OLD, (struct pieces *)old->data, old->len);
        settle_calls(explanation, NEW, (struct pieces *)new->data, new->len);
    }
    graph_add(explanation, sides);
    for (int side = OLD; sides[NEW].has_stacks && side <= NEW; side++)
        forget_uncounted_calls(explanation, side);
    stripped_mark_unknown(explanation);
    return true;
}
