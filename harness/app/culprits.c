#include "harness/app/culprits.h"

#include "compare/explain/estimated_stacks.h"
#include "compare/explain/ranking.h"
#include "harness/app/explaining.h"

/* Counts are taken to explain a change in time only if they rose by at least this part of it. */
#define EXPLAINED_SHARE 0.25

/* Fills in how to look for the cause. False if functions have no part in it, as with a larger file. */
static bool choose_evidence(const struct row *row, bool stacks, struct inquiry *inquiry)
{
    double slowdown = 0;
    bool from_running = false;
    changes_foreach (change, row) {
        if (change->verdict != VERDICT_REGRESSED || !change->gates)
            continue;
        const struct metric *metric = metric_find(change->metric);
        if (metric && counted_by_function(metric) && !inquiry->metric)
            inquiry->metric = metric->name;
        if (metric && metric->is_time)
            slowdown = fmax(slowdown, change->relative.value);
        from_running |= !g_str_equal(change->metric, "size_bytes");
    }

    static const char *const stand_ins[] = {"Ir", "est_cycles"};
    for (size_t i = 0; from_running && !inquiry->metric && i < G_N_ELEMENTS(stand_ins); i++) {
        const struct change *change = row_change(row, stand_ins[i]);
        if (change && change->relative.value > EXPLAINED_SHARE * slowdown)
            inquiry->metric = stand_ins[i];
    }
    inquiry->counts = inquiry->metric;
    inquiry->samples = !inquiry->metric && slowdown > 0;
    inquiry->plan = (struct profile_plan){
        .detail = PROFILE_LINES,
        .graph = stacks || inquiry->benchmark->function ? GRAPH_ALWAYS : GRAPH_FOR_CALLS,
        .graph_of_instructions = g_strcmp0(inquiry->metric, "Ir") == 0,
    };
    return inquiry->counts || inquiry->samples;
}

static void keep_within(struct explanation *explanation, const char *root)
{
    g_autoptr(GPtrArray) reached = explanation_find(explanation, root);
    array_foreach (const struct explained_function *function, reached)
        array_foreach (const struct explained_edge *edge, function->callees)
            if (!g_ptr_array_find(reached, edge->callee, NULL))
                g_ptr_array_add(reached, edge->callee);
    explanation_sort(explanation, RANK_SELF);
    g_ptr_array_set_size(explanation->culprits, 0);
    array_foreach (const struct explained_function *function, explanation->functions) {
        const double *cost = function->self[explanation->metric];
        if (rise(cost) > 0 && g_ptr_array_find(reached, function, NULL))
            g_ptr_array_add(
                explanation->culprits,
                culprit_new(function->name, explanation->events->pdata[explanation->metric], cost[OLD], cost[NEW]));
    }
}

static void attach(struct row *row, struct explanation *explanation, const struct inquiry *inquiry)
{
    if (explanation->error) {
        row_footnote(row, "no functions are named, as the run for them failed: %s", explanation->error);
        return;
    }
    if (inquiry->counts) {
        g_autoptr(frame) root = estimated_stacks_new(explanation);
        row->flames = flames_new(inquiry->metric, root);
    }
    if (inquiry->benchmark->function && explanation->has_graph)
        keep_within(explanation, inquiry->benchmark->function);
    if (!inquiry->counts && !explanation->culprits->len)
        explanation_blame_time(explanation, 1);
    if (explanation->culprits->len && (row->new->region || (inquiry->counts && inquiry->benchmark->function)))
        row_footnote(row, "the functions' figures are those of the whole run, of which this row is a part");
    g_ptr_array_unref(row->functions);
    row->functions = g_ptr_array_ref(explanation->culprits);
}

/* The regions of one benchmark share a run. Returns the index of @inquiry. */
static guint add_once(GArray *inquiries, const struct inquiry *inquiry)
{
    for (guint i = 0; i < inquiries->len; i++) {
        const struct inquiry *earlier = &g_array_index(inquiries, struct inquiry, i);
        if (earlier->benchmark == inquiry->benchmark && g_strcmp0(earlier->metric, inquiry->metric) == 0)
            return i;
    }
    return g_array_append_vals(inquiries, inquiry, 1)->len - 1;
}

struct question {
    struct row *row;
    guint inquiry;
};

void comparison_name_culprits(struct comparison *comparison, struct side *old, struct side *new, bool stacks)
{
    g_autoptr(GHashTable) old_trials = trials_by_name(old);
    g_autoptr(GHashTable) new_trials = trials_by_name(new);
    g_autoptr(GArray) inquiries = g_array_new(false, false, sizeof(struct inquiry));
    g_autoptr(GArray) questions = g_array_new(false, false, sizeof(struct question));
    array_foreach (struct row *row, comparison->rows) {
        if (row->verdict != VERDICT_REGRESSED || !row->new || !g_hash_table_contains(old_trials, row->new->name))
            continue;
        const struct trial *trial = g_hash_table_lookup(new_trials, row->new->name);
        struct inquiry inquiry = {.benchmark = trial ? trial->benchmark : NULL, .direction = 1};
        if (trial && choose_evidence(row, stacks, &inquiry))
            g_array_append_vals(questions, &(struct question){row, add_once(inquiries, &inquiry)}, 1);
    }

    g_autoptr(GPtrArray) explanations = inquiries_answer(old, new, inquiries, (const char *[]){"old", "new"}, NULL);
    for (guint i = 0; explanations && i < questions->len; i++) {
        const struct question *question = &g_array_index(questions, struct question, i);
        attach(question->row, explanations->pdata[question->inquiry],
               &g_array_index(inquiries, struct inquiry, question->inquiry));
    }
}
