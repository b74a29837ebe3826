#include "compare/explain/blame.h"

#include "compare/explain/exact_stacks.h"
#include "compare/explain/excerpt.h"

#include <math.h>
#include <string.h>

#define CULPRIT_LIMIT 5
#define NOISE_DEVIATIONS 4
#define ENOUGH_SHARE 0.9    /* of all that moved that way */
#define SMALLEST_SHARE 0.02 /* likewise */

struct candidate {
    double change; /* in the direction that is asked about */
    int standing;  /* 2 if the change touched it, 1 if it is the user's, and else 0 */
    const struct suspect *suspect;
};

static int largest_first(const void *left, const void *right)
{
    const struct candidate *first = left, *second = right;
    int order = (first->change < second->change) - (first->change > second->change);
    return order ? order : strcmp(first->suspect->name, second->suspect->name);
}

static int by_standing(const void *left, const void *right)
{
    const struct candidate *first = left, *second = right;
    return first->standing != second->standing ? second->standing - first->standing : largest_first(left, right);
}

/* The suspects of the few candidates that matter, in order. */
static GPtrArray *choose(GArray *candidates)
{
    double all = 0, largest = 0, covered = 0;
    items_foreach (const struct candidate, candidate, candidates) {
        all += candidate->change;
        largest = fmax(largest, candidate->change);
    }
    g_array_sort(candidates, by_standing);
    GPtrArray *chosen = g_ptr_array_new();
    items_foreach (const struct candidate, candidate, candidates) {
        bool matters = candidate->change >= fmin(SMALLEST_SHARE * all, largest / 2);
        if (matters && chosen->len < CULPRIT_LIMIT && covered < ENOUGH_SHARE * all) {
            g_ptr_array_add(chosen, (void *)candidate->suspect);
            covered += candidate->change;
        }
    }
    return chosen;
}

/* As where only the other side's program has symbols. */
static bool is_incomparable(const struct explanation *explanation, const struct suspect *suspect)
{
    const struct explained_function *function = g_hash_table_lookup(explanation->by_name, suspect->name);
    return function && isnan(rise(function->self[explanation->metric]));
}

static struct culprit *culprit_of(const struct explanation *explanation, const struct suspect *suspect,
                                  const char *metric)
{
    struct culprit *culprit = culprit_new(suspect->name, metric, suspect->cost[OLD], suspect->cost[NEW]);
    culprit->own = suspect->own;
    culprit->file = suspect->source ? g_strdup(suspect->source->name) : NULL;
    culprit->inlined = suspect->inlined[NEW];
    /* Less than one call for each iteration is a framework's own. */
    bool counted =
        fmax(suspect->calls[OLD], suspect->calls[NEW]) >= 1 && !suspect->inlined[OLD] && !suspect->inlined[NEW];
    for (int side = OLD; counted && !suspect->unnamed && side <= NEW; side++)
        culprit->calls[side] = suspect->calls[side];
    /* Callgrind counts calls on the edges of its graph. */
    const struct explained_function *function = g_hash_table_lookup(explanation->by_name, suspect->name);
    if (function && !explanation->stacks)
        memcpy(culprit->calls, function->calls, sizeof culprit->calls);
    excerpt_add(culprit, suspect);
    return culprit;
}

/* n samples are never known better than to sqrt(n). */
static bool is_within_noise(const struct suspect *suspect, const struct evidence *sides)
{
    double variance = 0;
    for (int side = OLD; side <= NEW; side++)
        variance += suspect->cost[side] / evidence_divisor(&sides[side]);
    return fabs(rise(suspect->cost)) < NOISE_DEVIATIONS * sqrt(variance);
}

static void blame(struct explanation *explanation, const struct evidence *sides, const struct source_root *roots,
                  const char *metric, int direction)
{
    g_autoptr(sources) sources = sources_new(roots);
    g_autoptr(suspects) suspects = suspects_new(explanation, sides, sources);
    g_autoptr(GHashTable) charges = charges_new(suspects, sides, metric);
    if (sides[OLD].has_stacks && sides[NEW].has_stacks)
        explanation->stacks = exact_stacks_new(explanation, sides, suspects, metric);

    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    array_foreach (const struct suspect *suspect, suspects->all) {
        struct candidate candidate = {direction * rise(suspect->cost), suspect->own + suspect->touched, suspect};
        bool doubtful =
            explanation->events->len ? is_incomparable(explanation, suspect) : is_within_noise(suspect, sides);
        if (candidate.change > 0 && !doubtful)
            g_array_append_val(candidates, candidate);
    }
    g_autoptr(GPtrArray) chosen = choose(candidates);
    array_foreach (const struct suspect *suspect, chosen)
        g_ptr_array_add(explanation->culprits, culprit_of(explanation, suspect, metric));
}

void explanation_add_blame(struct explanation *explanation, const struct evidence sides[OLD_AND_NEW],
                           const struct source_root roots[OLD_AND_NEW], int direction)
{
    int overall = rise(explanation->totals[explanation->metric]) < 0 ? -1 : 1;
    blame(explanation, sides, roots, explanation->events->pdata[explanation->metric], direction ? direction : overall);
}

void explanation_blame_time(struct explanation *explanation, const struct evidence sides[OLD_AND_NEW],
                            const struct source_root roots[OLD_AND_NEW], int direction)
{
    bool sure = explanation->total_time.sure;
    array_foreach (const struct explained_function *function, explanation->functions)
        sure |= function->time.sure;
    int overall = rise(explanation->total_time.mean) < 0 ? -1 : 1;
    if (sure)
        blame(explanation, sides, roots, sides[NEW].counts->events->pdata[0], direction ? direction : overall);
}
