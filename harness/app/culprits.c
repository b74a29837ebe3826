#include "harness/app/culprits.h"

#include "compare/explain/estimated_stacks.h"
#include "harness/app/explaining.h"

/* One figure is taken to explain the change in another only if it moved by at least this part of it. */
#define EXPLAINED_SHARE 0.25

/* Counts that go wrong apart from each other. Of each family, only one that failed is explained. */
static const char *family_of(const char *metric)
{
    return g_str_has_prefix(metric, "alloc")   ? "allocations"
           : g_str_equal(metric, "peak_bytes") ? "memory"
           : g_str_equal(metric, "syscalls")   ? "calls"
                                               : "work";
}

struct questions {
    GArray *inquiries;
    GPtrArray *rows; /* that each is about */
};

static void ask(struct questions *questions, struct row *row, struct inquiry inquiry, const char *metric)
{
    inquiry.metric = metric;
    inquiry.counts = metric;
    inquiry.samples = !metric;
    g_array_append_val(questions->inquiries, inquiry);
    g_ptr_array_add(questions->rows, row);
}

/* Samples know no regions, so they have one answer for all the rows of a benchmark. */
static bool is_sampled(const struct questions *questions, const struct benchmark *benchmark)
{
    items_foreach (const struct inquiry, inquiry, questions->inquiries)
        if (inquiry->samples && inquiry->benchmark == benchmark)
            return true;
    return false;
}

static bool has_moved(const struct row *row, const struct change *change)
{
    if (change && change->past_limit && change->difference > 0)
        return true;
    return change && change->gates &&
           (row->verdict == VERDICT_IMPROVED ? change->verdict == VERDICT_IMPROVED
                                             : change->verdict >= VERDICT_ACCEPTED);
}

/* A few more instructions say nothing of a new division, nor a few more cycles of a new sleep. */
static bool is_dwarfed(const struct row *row, const struct change *change)
{
    static const char *const estimates[] = {"est_cycles", "est_wall_ns"};
    for (size_t i = 0; g_str_equal(family_of(change->metric), "work") && i < G_N_ELEMENTS(estimates); i++) {
        const struct change *estimate = row_change(row, estimates[i]);
        if (has_moved(row, estimate) && fabs(change->relative.value) < EXPLAINED_SHARE * fabs(estimate->relative.value))
            return true;
    }
    return false;
}

/* Asks nothing if functions have no part in the change, as with a larger file. */
static void ask_about(struct questions *questions, struct row *row, const struct trial *trial)
{
    const struct simulator *simulator = trial->side->settings->simulator;
    struct inquiry inquiry = {trial->benchmark, row->new->region, .direction = 1,
                              .without_graph = simulator && simulator->engine->certifies};
    g_autoptr(GHashTable) families = g_hash_table_new(g_str_hash, g_str_equal);
    double time_change = 0;
    bool from_running = false;
    changes_foreach (change, row) {
        if (!has_moved(row, change))
            continue;
        inquiry.direction = change->direction < 0 ? -1 : 1;
        const struct metric *metric = metric_find(change->metric);
        if (metric && simulator && counted_by_function(metric, simulator->engine) && !is_dwarfed(row, change) &&
            g_hash_table_add(families, (char *)family_of(metric->name)))
            ask(questions, row, inquiry, metric->name);
        if (metric && metric->is_time)
            time_change = fmax(time_change, inquiry.direction * change->relative.value);
        from_running |= !g_str_equal(change->metric, "size_bytes");
    }
    if (g_hash_table_size(families) || !from_running)
        return;

    static const char *const stand_ins[] = {"Ir", "est_cycles", "est_wall_ns"};
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++) {
        const struct change *change = row_change(row, stand_ins[i]);
        if (change && inquiry.direction * change->relative.value > EXPLAINED_SHARE * time_change) {
            ask(questions, row, inquiry, stand_ins[i]);
            return;
        }
    }
    if (time_change > 0 && inquiry.direction > 0 && !is_sampled(questions, trial->benchmark))
        ask(questions, row, inquiry, NULL);
}

static bool shows_same_change(const struct row *row, const struct explanation *explanation, const char *metric)
{
    double change = row_change(row, metric)->difference / MAX(row->new->per, 1);
    return !explanation->with_other_flags ||
           !(rise(explanation->totals[explanation->metric]) / change < EXPLAINED_SHARE);
}

/* How much of the row's change in @metric the culprits make up. */
static double share_of_culprits(const struct row *row, const struct explanation *explanation, const char *metric)
{
    double sum = 0;
    array_foreach (const struct culprit *culprit, explanation->culprits)
        sum += rise(culprit->cost);
    return sum / (row_change(row, metric)->difference / MAX(row->new->per, 1));
}

static bool is_named(const struct row *row, const struct culprit *culprit)
{
    array_foreach (const struct culprit *named, row->functions)
        if (g_str_equal(named->name, culprit->name))
            return true;
    return false;
}

static void attach(struct row *row, struct explanation *explanation, const struct inquiry *inquiry)
{
    if (explanation->error) {
        row_footnote(row, "no functions are named, as the run for them failed: %s", explanation->error);
        return;
    }
    if (inquiry->counts && !shows_same_change(row, explanation, inquiry->metric)) {
        row_footnote(row, "no functions are named: with the flags that make its runtime name them, %s moves less",
                     inquiry->metric);
        return;
    }
    if (g_strcmp0(inquiry->metric, "est_wall_ns") == 0) {
        double share = share_of_culprits(row, explanation, inquiry->metric);
        if (share < EXPLAINED_SHARE) {
            row_footnote(row, "no functions are named, as none takes much longer over all threads together");
            return;
        }
        if (share > 1 + EXPLAINED_SHARE)
            row_footnote(row, "the functions' times add up to more than the row's, as threads overlap or others fell");
    }
    if (!row->flames && (explanation->stacks || inquiry->counts)) {
        g_autoptr(frame) estimate = explanation->stacks ? NULL : estimated_stacks_new(explanation);
        row->flames = flames_new(inquiry->counts ? inquiry->metric : SAMPLED_STACK_EVENT,
                                 estimate ? estimate : explanation->stacks);
    }
    if (inquiry->samples && inquiry->region && explanation->culprits->len)
        row_footnote(row, "the functions' times are those of the whole run, of which this row is a part");

    /* A second metric is listed only if it has other news. */
    GPtrArray *culprits = explanation->culprits;
    if (culprits->len && !is_named(row, culprits->pdata[0]))
        while (culprits->len)
            g_ptr_array_add(row->functions, g_ptr_array_steal_index(culprits, 0));
}

static void take_answer(struct explanation *explanation, guint index, void *data)
{
    const struct questions *questions = data;
    attach(questions->rows->pdata[index], explanation, &g_array_index(questions->inquiries, struct inquiry, index));
    explanation_free(explanation);
}

void comparison_name_culprits(struct comparison *comparison, struct side *old, struct side *new, bool all_changes)
{
    g_autoptr(GHashTable) old_trials = trials_by_name(old), new_trials = trials_by_name(new);
    g_autoptr(GArray) inquiries = g_array_new(false, false, sizeof(struct inquiry));
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    struct questions questions = {inquiries, rows};
    array_foreach (struct row *row, comparison->rows) {
        bool is_wanted = row->verdict == VERDICT_REGRESSED ||
                         (all_changes && (row->verdict == VERDICT_IMPROVED || row->verdict == VERDICT_ACCEPTED));
        const struct trial *trial = is_wanted && row->new ? g_hash_table_lookup(new_trials, row->new->name) : NULL;
        if (trial && g_hash_table_contains(old_trials, row->new->name))
            ask_about(&questions, row, trial);
    }

    inquiries_answer(old, new, inquiries, (const char *[]){"old", "new"}, (struct listener){take_answer, &questions},
                     NULL);
}
