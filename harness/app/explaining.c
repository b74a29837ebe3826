#include "harness/app/explaining.h"

#include "compare/explain/times.h"
#include "harness/process/interrupt.h"

#include <math.h>

bool counted_by_function(const struct metric *metric)
{
    /* The table lists Cachegrind's 13 counts and then their weighted sum. */
    return metric >= metric_find("Ir") && metric <= metric_find("est_cycles");
}

struct source_root source_root_of(const struct side *side)
{
    return (struct source_root){side->checkout->shown, side->checkout->root};
}

GHashTable *trials_by_name(const struct side *side)
{
    GHashTable *trials = g_hash_table_new(g_str_hash, g_str_equal);
    array_foreach (struct trial *trial, side->trials)
        g_hash_table_insert(trials, trial->benchmark->name, trial);
    return trials;
}

/* Returns whether no side has failed so far. */
static bool take_failure(struct explanation *explanation, struct subject *const *pair)
{
    for (int side = NEW; side >= OLD && !explanation->error; side--) {
        const struct result *result = pair[side]->trial->result;
        if (result->status != STATUS_OK) {
            explanation->error = g_strdup_printf("%s side: %s", pair[side]->role, result->error);
            explanation->stderr_tail = g_strdup(result->stderr_tail);
        }
    }
    return !explanation->error;
}

static bool may_go_on(struct explanation *explanation, struct subject *const *pair)
{
    return take_failure(explanation, pair) && !interrupt_signal();
}

static void note_doubts(struct explanation *explanation, struct subject *const *pair)
{
    const struct result *results[] = {pair[OLD]->trial->result, pair[NEW]->trial->result};
    for (int side = OLD; side <= NEW; side++) {
        if (pair[side]->graph_refusal)
            explanation_footnote(explanation, "no inclusive costs or callers, since they come from Callgrind: %s",
                                 pair[side]->graph_refusal);
        array_foreach (const char *text, results[side]->causes)
            explanation_footnote(explanation, "counts can vary from run to run: %s", text);
    }
    const char *function = pair[NEW]->trial->benchmark->function;
    if (function)
        explanation_footnote(explanation, "this is the whole run; the benchmark counts only the inclusive cost of '%s'",
                             function);
    if (g_strcmp0(fields_get(results[OLD]->hashes, HASH_OUTPUT), fields_get(results[NEW]->hashes, HASH_OUTPUT)))
        explanation_footnote(explanation, "the two sides' outputs differ");
}

static void add_sampled_pair(struct subject *const pair[2], void *explanation)
{
    const struct profile *sums[] = {pair[OLD]->sampling->profile, pair[NEW]->sampling->profile};
    explanation_add_sampled_pair(explanation, sums, SAMPLED_COUNT, SAMPLED_NS);
    ((struct explanation *)explanation)->sampled_event = g_intern_string(pair[NEW]->sampling->event);
}

static void add_samples(struct explanation *explanation, struct subject *const *pair)
{
    pair_sample(pair, add_sampled_pair, explanation);
    for (int side = OLD; explanation->sampled_pairs && side <= NEW; side++) {
        const struct sampling *sampling = pair[side]->sampling;
        if (sampling->user_only)
            explanation_footnote(explanation, "time in the kernel may not be sampled here, and is left out");
        if (sampling->lost)
            explanation_footnote(explanation, "the kernel dropped %" G_GUINT64_FORMAT " samples of the %s side",
                                 sampling->lost, pair[side]->role);
    }
}

/* Calls within one run share its luck, so the error comes from how the runs' means differ. */
struct probe_means {
    struct probe_totals before[OLD_AND_NEW];
    double runs[OLD_AND_NEW], sum[OLD_AND_NEW], squares[OLD_AND_NEW];
};

static void add_probed_pair(struct subject *const pair[2], void *data)
{
    struct probe_means *means = data;
    for (int side = OLD; side <= NEW; side++) {
        const struct probe_totals *now = pair[side]->probe ? probe_totals(pair[side]->probe) : NULL;
        if (!now || now->timed == means->before[side].timed)
            continue;
        double mean = (now->sum_ns - means->before[side].sum_ns) / (double)(now->timed - means->before[side].timed);
        means->runs[side]++;
        means->sum[side] += mean;
        means->squares[side] += mean * mean;
        means->before[side] = *now;
    }
}

static void add_probed_side(struct explanation *explanation, const struct subject *subject, int side,
                            const struct probe_means *means)
{
    struct probed_function *probed = explanation->probed;
    const struct probe_totals *totals = subject->probe ? probe_totals(subject->probe) : NULL;
    probed->calls[side] = totals ? (double)totals->calls / totals->runs : NAN;
    probed->timed[side] = totals ? (double)totals->timed / totals->runs : NAN;
    probed->lost[side] = totals ? (double)totals->lost : NAN;
    probed->mean_ns[side] = means->runs[side] ? means->sum[side] / means->runs[side] : NAN;
    probed->error_ns[side] = mean_error(means->runs[side], means->sum[side], means->squares[side]);
    if (totals && totals->count_only)
        explanation_footnote(explanation,
                             "calls are counted but not timed, since the program fails under return probes");
    else if (totals && totals->timed)
        explanation_footnote(explanation, "each probed call's time includes what the probes themselves take");
}

static void add_probe(struct explanation *explanation, struct subject *const *pair, const char *function)
{
    struct probe_means means = {0};
    pair_probe(pair, function, add_probed_pair, &means);
    for (int side = OLD; side <= NEW && may_go_on(explanation, pair); side++) {
        const GError *refusal = pair[side]->probe_refusal;
        if (g_error_matches(refusal, BENCHGRIND_ERROR, ERROR_INPUT))
            explanation_footnote(explanation, "%s side: %s", pair[side]->role, refusal->message);
        else if (refusal)
            explanation->error = g_strdup(refusal->message);
    }
    if (!may_go_on(explanation, pair) || (!pair[OLD]->probe && !pair[NEW]->probe))
        return;
    explanation->probed = g_new0(struct probed_function, 1);
    explanation->probed->name = g_strdup(function);
    for (int side = OLD; side <= NEW; side++) {
        add_probed_side(explanation, pair[side], side, &means);
        g_clear_pointer(&pair[side]->probe, probe_free);
    }
}

static struct explanation *answer(const struct inquiry *inquiry, struct subject *const *pair, const char *const *labels,
                                  GError **error)
{
    struct evidence sides[OLD_AND_NEW];
    for (int side = OLD; side <= NEW; side++) {
        const struct subject *subject = pair[side];
        sides[side] = (struct evidence){labels[side], subject->trial->benchmark->command, subject->counts,
                                        .graph = subject->graph ? subject->graph : subject->counts};
    }
    g_autoptr(explanation) explanation = explanation_new(inquiry->benchmark->name, sides);
    bool counted = pair[OLD]->counts && pair[NEW]->counts;
    if (take_failure(explanation, pair) && counted) {
        if (!explanation_add_counts(explanation, sides, inquiry->metric, error))
            return NULL;
        g_autoptr(contexts) old = contexts_of_flat_profile(pair[OLD]->counts);
        g_autoptr(contexts) new = contexts_of_flat_profile(pair[NEW]->counts);
        sides[OLD].contexts = old;
        sides[NEW].contexts = new;
        struct source_root roots[] = {source_root_of(pair[OLD]->trial->side), source_root_of(pair[NEW]->trial->side)};
        explanation_add_blame(explanation, sides, roots, inquiry->direction);
        note_doubts(explanation, pair);
    }
    if (inquiry->samples && may_go_on(explanation, pair))
        add_samples(explanation, pair);
    if (inquiry->probe && may_go_on(explanation, pair))
        add_probe(explanation, pair, inquiry->probe);
    if (take_failure(explanation, pair) && interrupt_signal() && (!counted || inquiry->samples || inquiry->probe))
        explanation->error = g_strdup("not finished");
    return g_steal_pointer(&explanation);
}

/* Pair by pair, so that an interruption leaves whole answers; but one side first where checkouts have to take turns. */
static void simulate_all(const GPtrArray *subjects, const GArray *inquiries, bool by_side)
{
    g_autoptr(GPtrArray) simulated = g_ptr_array_new();
    for (guint turn = 0; turn < subjects->len; turn++) {
        guint side = by_side ? turn >= inquiries->len : turn % OLD_AND_NEW;
        guint inquiry = by_side ? turn - side * inquiries->len : turn / OLD_AND_NEW;
        if (g_array_index(inquiries, struct inquiry, inquiry).counts)
            g_ptr_array_add(simulated, subjects->pdata[side * inquiries->len + inquiry]);
    }
    subjects_simulate(simulated);
}

GPtrArray *inquiries_answer(struct side *old, struct side *new, const GArray *inquiries, const char *const labels[2],
                            GError **error)
{
    g_autoptr(GPtrArray) subjects = g_ptr_array_new_with_free_func((GDestroyNotify)subject_free);
    for (int side = OLD; side <= NEW; side++) {
        g_autoptr(GHashTable) trials = trials_by_name(side == OLD ? old : new);
        for (guint i = 0; i < inquiries->len; i++) {
            const struct inquiry *inquiry = &g_array_index(inquiries, struct inquiry, i);
            const struct trial *trial = g_hash_table_lookup(trials, inquiry->benchmark->name);
            g_ptr_array_add(subjects, subject_new(trial, side == OLD ? "old" : "new", &inquiry->plan));
        }
    }
    simulate_all(subjects, inquiries, !new->checkout->namespaces);

    g_autoptr(GPtrArray) explanations = g_ptr_array_new_with_free_func((GDestroyNotify)explanation_free);
    for (guint i = 0; i < inquiries->len; i++) {
        struct subject *pair[] = {subjects->pdata[i], subjects->pdata[inquiries->len + i]};
        struct explanation *explanation = answer(&g_array_index(inquiries, struct inquiry, i), pair, labels, error);
        if (!explanation)
            return NULL;
        g_ptr_array_add(explanations, explanation);
    }
    return g_steal_pointer(&explanations);
}
