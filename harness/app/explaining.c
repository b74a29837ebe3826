#include "harness/app/explaining.h"

#include "compare/explain/times.h"
#include "compare/verdict/row.h"
#include "harness/process/interrupt.h"

#include <math.h>
#include <string.h>

/* Stacks take tens of megabytes, so only this many benchmarks, or one for each job, have theirs at a time. */
#define BATCH_SIZE 2

#define GREATER_BY 4
#define SMALLEST_HINT 0.1

bool counted_by_function(const struct metric *metric, const struct engine *engine)
{
    static const char *const with_stacks[] = {"allocs", "alloc_bytes", "peak_bytes", "syscalls", "est_wall_ns", NULL};
    /* The table lists Cachegrind's 13 counts and then est_cycles. */
    return (metric >= metric_find("Ir") && metric <= metric_find("est_cycles")) ||
           (engine->certifies && g_strv_contains(with_stacks, metric->name));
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
            explanation->skipped = result->status == STATUS_SKIPPED;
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
    for (int side = OLD; side <= NEW; side++)
        array_foreach (const char *text, results[side]->causes)
            explanation_footnote(explanation, "counts can vary from run to run: %s", text);
    const char *function = pair[NEW]->trial->benchmark->function;
    if (function && !pair[NEW]->scopes)
        explanation_footnote(explanation, "this is the whole run; the benchmark counts only the inclusive cost of '%s'",
                             function);
    if (explanation->iterations != 1)
        explanation_footnote(explanation, "counts are for one of %.0f iterations", explanation->iterations);
    if (g_str_equal(explanation->events->pdata[explanation->metric], "est_wall_ns"))
        explanation_footnote(explanation,
                             "work and waits are added up over all threads, so they can exceed the row's time");
    explanation->with_other_flags = pair[OLD]->runtimes || pair[NEW]->runtimes;
    if (explanation->with_other_flags)
        explanation_footnote(explanation, "the runtime was told to name its code, which moves the counts");
    if (g_strcmp0(fields_get(results[OLD]->hashes, HASH_OUTPUT), fields_get(results[NEW]->hashes, HASH_OUTPUT)))
        explanation_footnote(explanation, "the two sides' outputs differ");
}

/* Whoever asks for no metric gets instructions, which may be the wrong place to look. */
static void note_greater_change(struct explanation *explanation)
{
    static const char *const others[] = {"est_cycles", "est_wall_ns", "peak_bytes", "alloc_bytes"};
    const double *totals = explanation->totals[explanation->metric];
    double least = fmax(GREATER_BY * fabs(relative_change(totals[OLD], totals[NEW])), SMALLEST_HINT);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        guint event;
        if (!g_ptr_array_find_with_equal_func(explanation->events, others[i], g_str_equal, &event))
            continue;
        double change = fabs(relative_change(explanation->totals[event][OLD], explanation->totals[event][NEW]));
        if (change > least) {
            explanation_footnote(explanation, "%s moved far more: try --metric %s", others[i], others[i]);
            least = GREATER_BY * change;
        }
    }
}

/* Returns false if the metric is none of the profiles'. What else is missing becomes the explanation's error. */
static bool add_counts(struct explanation *explanation, const struct inquiry *inquiry, struct subject *const *pair,
                       struct evidence *sides, GError **error)
{
    g_autofree char *scope = scope_of_row(inquiry->benchmark, inquiry->region);
    g_autoptr(GPtrArray) flat = g_ptr_array_new_with_free_func((GDestroyNotify)contexts_free);
    for (int side = OLD; side <= NEW; side++) {
        const struct subject *subject = pair[side];
        if (!subject->scopes)
            g_ptr_array_add(flat, contexts_of_flat_profile(subject->counts));
        sides[side].contexts =
            subject->scopes ? g_hash_table_lookup(subject->scopes, scope) : flat->pdata[flat->len - 1];
        const char *absence = inquiry->metric ? fields_get(subject->trial->result->absent, inquiry->metric) : NULL;
        if (!sides[side].contexts || absence) {
            explanation->error = g_strdup_printf("%s side: %s", subject->role, absence ? absence : "nothing ran in it");
            return true;
        }
        sides[side].has_stacks = subject->scopes;
        sides[side].counts = subject->scopes ? sides[side].contexts->profile : subject->counts;
        sides[side].graph = inquiry->without_graph ? NULL : sides[side].counts;
        sides[side].iterations = inquiry->region ? 0 : subject->trial->result->per;
    }
    if (!explanation_add_counts(explanation, sides, inquiry->metric, error))
        return false;
    struct source_root roots[] = {source_root_of(pair[OLD]->trial->side), source_root_of(pair[NEW]->trial->side)};
    explanation_add_blame(explanation, sides, roots, inquiry->direction);
    note_doubts(explanation, pair);
    if (!inquiry->metric && sides[NEW].has_stacks)
        note_greater_change(explanation);
    return true;
}

static void add_sampled_pair(struct subject *const pair[2], void *explanation)
{
    const struct profile *sums[] = {pair[OLD]->sampling->profile, pair[NEW]->sampling->profile};
    /* A framework runs for a fixed time, so only its report tells what an iteration takes. */
    double iterations[OLD_AND_NEW];
    for (int side = OLD; side <= NEW; side++) {
        const struct case_time *time = &pair[side]->trial->last_time;
        iterations[side] = isnan(time->cpu_ns) ? time->wall_ns : time->cpu_ns;
    }
    explanation_add_sampled_pair(explanation, sums, SAMPLED_COUNT, SAMPLED_NS,
                                 pair[NEW]->trial->benchmark->bench_case ? iterations : NULL);
    ((struct explanation *)explanation)->sampled_event = g_intern_string(pair[NEW]->sampling->event);
}

static void blame_samples(struct explanation *explanation, struct subject *const *pair, int direction)
{
    struct evidence sides[OLD_AND_NEW];
    for (int side = OLD; side <= NEW; side++) {
        const struct sampling *sampling = pair[side]->sampling;
        double samples = (double)sampling->profile->totals[SAMPLED_COUNT];
        sides[side] = (struct evidence){.counts = sampling->contexts->profile,
                                        .contexts = sampling->contexts,
                                        .has_stacks = true,
                                        .iterations = samples ? samples / explanation->total_time.mean[side] : 0};
    }
    struct source_root roots[] = {source_root_of(pair[OLD]->trial->side), source_root_of(pair[NEW]->trial->side)};
    explanation_blame_time(explanation, sides, roots, direction);
}

static void add_samples(struct explanation *explanation, const struct inquiry *inquiry, struct subject *const *pair)
{
    pair[OLD]->samples_stacks = pair[NEW]->samples_stacks = !inquiry->counts;
    pair_sample(pair, add_sampled_pair, explanation);
    if (explanation->sampled_pairs && !inquiry->counts)
        blame_samples(explanation, pair, inquiry->direction);
    for (int side = OLD; explanation->sampled_pairs && side <= NEW; side++) {
        const struct sampling *sampling = pair[side]->sampling;
        if (pair[side]->trial->benchmark->bench_case)
            explanation_footnote(explanation, "times are shares of the whole process, scaled to one iteration");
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
    for (int side = OLD; side <= NEW; side++)
        sides[side] = (struct evidence){.label = labels[side], .command = pair[side]->trial->benchmark->command};
    g_autofree char *title = g_strjoin("/", inquiry->benchmark->name, inquiry->region, NULL);
    g_autoptr(explanation) explanation = explanation_new(title, sides);
    bool counted = subject_is_counted(pair[OLD]) && subject_is_counted(pair[NEW]);
    if (take_failure(explanation, pair) && counted && inquiry->counts &&
        !add_counts(explanation, inquiry, pair, sides, error))
        return NULL;
    if (inquiry->samples && may_go_on(explanation, pair))
        add_samples(explanation, inquiry, pair);
    if (inquiry->probe && may_go_on(explanation, pair))
        add_probe(explanation, pair, inquiry->probe);
    if (take_failure(explanation, pair) && interrupt_signal() && (!counted || inquiry->samples || inquiry->probe))
        explanation->error = g_strdup("not finished");
    return g_steal_pointer(&explanation);
}

/* The runs of one benchmark. */
struct runs {
    struct subject *pair[OLD_AND_NEW];
    GPtrArray *scopes;
    bool counts;
    guint first, end; /* of its inquiries */
};

static void runs_free(void *data)
{
    struct runs *runs = data;
    for (int side = OLD; side <= NEW; side++)
        subject_free(runs->pair[side]);
    g_ptr_array_unref(runs->scopes);
    g_free(runs);
}

static struct runs *runs_new(const struct inquiry *inquiry, GHashTable *const *trials)
{
    struct runs *runs = g_new0(struct runs, 1);
    runs->scopes = g_ptr_array_new_with_free_func(g_free);
    struct profile_plan plan = {inquiry->with_regions ? NULL : runs->scopes, inquiry->keep};
    for (int side = OLD; side <= NEW; side++)
        runs->pair[side] = subject_new(g_hash_table_lookup(trials[side], inquiry->benchmark->name),
                                       side == OLD ? "old" : "new", &plan);
    return runs;
}

/* Pair by pair, so that an interruption leaves whole answers; but one side first where checkouts have to take turns. */
static void simulate_all(const GPtrArray *all, bool by_side, struct progress *progress)
{
    g_autoptr(GPtrArray) simulated = g_ptr_array_new();
    for (guint turn = 0; turn < OLD_AND_NEW * all->len; turn++) {
        guint side = by_side ? turn >= all->len : turn % OLD_AND_NEW;
        const struct runs *runs = all->pdata[by_side ? turn - side * all->len : turn / OLD_AND_NEW];
        if (runs->counts)
            g_ptr_array_add(simulated, runs->pair[side]);
    }
    subjects_simulate(simulated, progress);
}

/* @inquiry, and one for each region that it asks about, by name. */
static GArray *inquiries_within(const struct inquiry *inquiry, struct subject *const *pair)
{
    GArray *inquiries = g_array_append_vals(g_array_new(false, false, sizeof *inquiry), inquiry, 1);
    g_autofree char *own = scope_of_row(inquiry->benchmark, NULL);
    if (!inquiry->with_regions || !g_str_equal(own, SCOPE_WHOLE) || !pair[OLD]->scopes || !pair[NEW]->scopes)
        return inquiries;
    g_autoptr(GList) scopes = g_list_sort(g_hash_table_get_keys(pair[NEW]->scopes), (GCompareFunc)strcmp);
    for (const GList *scope = scopes; scope; scope = scope->next) {
        if (!g_str_has_prefix(scope->data, SCOPE_REGION) || !g_hash_table_contains(pair[OLD]->scopes, scope->data))
            continue;
        struct inquiry part = {inquiry->benchmark, (char *)scope->data + strlen(SCOPE_REGION),
                               .metric = inquiry->metric, .counts = true, .without_graph = inquiry->without_graph};
        g_array_append_val(inquiries, part);
    }
    return inquiries;
}

/* Takes the inquiries from @next on that are about one benchmark. */
static struct runs *take_runs(const GArray *inquiries, guint *next, GHashTable *const *trials)
{
    const struct inquiry *all = (struct inquiry *)inquiries->data;
    struct runs *runs = runs_new(&all[*next], trials);
    for (runs->first = *next; *next < inquiries->len && all[*next].benchmark == all[runs->first].benchmark; ++*next) {
        runs->counts |= all[*next].counts;
        if (all[*next].counts)
            g_ptr_array_add(runs->scopes, scope_of_row(all[*next].benchmark, all[*next].region));
    }
    runs->end = *next;
    return runs;
}

static bool answer_all(const struct runs *runs, const GArray *inquiries, const char *const *labels,
                       struct listener listener, GError **error)
{
    for (guint i = runs->first; i < runs->end; i++) {
        g_autoptr(GArray) parts = inquiries_within(&g_array_index(inquiries, struct inquiry, i), runs->pair);
        items_foreach (const struct inquiry, part, parts) {
            struct explanation *explanation = answer(part, runs->pair, labels, error);
            if (!explanation)
                return false;
            listener.take(explanation, i, listener.data);
        }
    }
    return true;
}

bool inquiries_answer(struct side *old, struct side *new, const GArray *inquiries, const char *const labels[2],
                      struct listener listener, GError **error)
{
    g_autoptr(GHashTable) old_trials = trials_by_name(old), new_trials = trials_by_name(new);
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    items_foreach (const struct inquiry, inquiry, inquiries)
        if (inquiry->counts)
            g_hash_table_add(counted, (void *)inquiry->benchmark);
    struct progress progress = {.total = OLD_AND_NEW * g_hash_table_size(counted)};

    for (guint next = 0; next < inquiries->len;) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func(runs_free);
        while (next < inquiries->len && batch->len < MAX(BATCH_SIZE, new->settings->jobs))
            g_ptr_array_add(batch, take_runs(inquiries, &next, (GHashTable *[]){old_trials, new_trials}));
        simulate_all(batch, !new->checkout->namespaces, &progress);
        array_foreach (const struct runs *runs, batch)
            if (!answer_all(runs, inquiries, labels, listener, error))
                return false;
    }
    return true;
}
