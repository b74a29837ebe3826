#include "compare/explain/stripped.h"

#include <math.h>

/* A program cannot have lost one of these other than with its symbols. */
static const char *const entry_points[] = {"main", "main.main"};

static bool ran(const struct explanation *explanation, const struct explained_function *function, int side)
{
    for (guint event = 0; event < explanation->events->len; event++)
        if (function->self[event][side] > 0)
            return true;
    return false;
}

static bool is_stripped(const struct explanation *explanation, int side)
{
    bool has_unnamed = false, lacks_entry = false;
    array_foreach (const struct explained_function *function, explanation->functions)
        has_unnamed |= function->unnamed && ran(explanation, function, side);
    for (size_t i = 0; i < G_N_ELEMENTS(entry_points); i++) {
        const struct explained_function *entry = g_hash_table_lookup(explanation->by_name, entry_points[i]);
        lacks_entry |= entry && ran(explanation, entry, !side) && !ran(explanation, entry, side);
    }
    return has_unnamed && lacks_entry;
}

static void mark_side(struct explanation *explanation, int side)
{
    array_foreach (struct explained_function *function, explanation->functions) {
        if (function->unnamed || ran(explanation, function, side))
            continue;
        function->calls[side] = function->inclusive[side] = NAN;
        for (guint event = 0; event < explanation->events->len; event++)
            function->self[event][side] = NAN;
        g_clear_pointer(&function->lines[!side], g_array_unref);
    }
    array_foreach (struct explained_edge *edge, explanation->edges)
        if (isnan(edge->caller->self[0][side] + edge->callee->self[0][side]))
            edge->calls[side] = edge->inclusive[side] = NAN;
    explanation_footnote(explanation, "the %s side's program has no symbols, so its functions cannot be compared",
                         side == OLD ? "old" : "new");
}

void stripped_mark_unknown(struct explanation *explanation)
{
    for (int side = OLD; side <= NEW; side++)
        if (is_stripped(explanation, side))
            mark_side(explanation, side);
}
