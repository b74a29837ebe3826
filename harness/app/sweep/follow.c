#include "harness/app/sweep/follow.h"

#include "harness/store/store.h"

/* One call's jobs. Rows that need the same commits share a job, and so its builds. */
struct agenda {
    struct follower *follower;
    GHashTable *failed; /* of row_at() */
    GPtrArray *jobs;
    GHashTable *by_key;
};

static char *row_at(const struct clue *clue, unsigned position)
{
    return g_strdup_printf("%u\x1f%s\x1f%s", position, clue->name, clue->variant ? clue->variant : "");
}

static bool has_failed(const struct agenda *agenda, const struct clue *clue, unsigned position)
{
    g_autofree char *key = row_at(clue, position);
    return g_hash_table_contains(agenda->failed, key);
}

static char *request_of(const struct clue *clue, struct job wanted)
{
    wanted.variant = (char *)clue->variant;
    g_autofree char *key = job_key(&wanted);
    return g_strconcat(key, clue->name, NULL);
}

/* Returns false if it was asked for before. */
static bool ask(struct agenda *agenda, const struct clue *clue, struct job wanted)
{
    if (!g_hash_table_add(agenda->follower->asked, request_of(clue, wanted)))
        return false;
    wanted.variant = (char *)clue->variant;
    g_autofree char *key = job_key(&wanted);
    struct job *job = g_hash_table_lookup(agenda->by_key, key);
    if (!job) {
        job = job_copy(&wanted);
        g_ptr_array_add(agenda->jobs, job);
        g_hash_table_insert(agenda->by_key, g_steal_pointer(&key), job);
    }
    guint count = job->benchmarks ? g_strv_length(job->benchmarks) : 0;
    job->benchmarks = g_renew(char *, job->benchmarks, count + 2);
    job->benchmarks[count] = g_strdup(clue->name);
    job->benchmarks[count + 1] = NULL;
    return true;
}

static void ask_for_pairs(struct agenda *agenda, const struct clue *clue, unsigned from, unsigned to, unsigned rerun)
{
    char **commits = (char **)agenda->follower->plan->commits->pdata;
    ask(agenda, clue, (struct job){.commit = commits[to], .old = commits[from], .samples = true, .rerun = rerun});
}

/* The positions inside the step's gap, from the middle outwards, as @turn goes up from 0. */
static unsigned inner_position(const struct clue *clue, unsigned turn)
{
    unsigned middle = (clue->from + clue->to) / 2;
    return turn % 2 ? middle + (turn + 1) / 2 : middle - turn / 2;
}

static void redraw(struct agenda *agenda, const struct clue *clue)
{
    char **commits = (char **)agenda->follower->plan->commits->pdata;
    if (clue->undrawn)
        ask(agenda, clue,
            (struct job){.commit = commits[clue->to], .old = commits[clue->from], .counts = true, .afresh = true});
}

static void narrow(struct agenda *agenda, const struct clue *clue)
{
    char **commits = (char **)agenda->follower->plan->commits->pdata;
    for (unsigned turn = 0; turn + 1 < clue->to - clue->from; turn++) {
        unsigned position = inner_position(clue, turn);
        if (has_failed(agenda, clue, position))
            continue;
        /* If neither half shows a step in time, it came gradually and the gap stays. */
        if (clue->kind != CLUE_COUNTS) {
            ask_for_pairs(agenda, clue, clue->from, position, 1);
            ask_for_pairs(agenda, clue, position, clue->to, 1);
            return;
        }
        if (ask(agenda, clue, (struct job){.commit = commits[position], .counts = true}))
            return;
    }
    redraw(agenda, clue);
}

static void check_time(struct agenda *agenda, const struct clue *clue)
{
    unsigned before = agenda->jobs->len;
    if (clue->kind == CLUE_CONFIRMED_TIME)
        narrow(agenda, clue);
    if (agenda->jobs->len > before)
        return;
    /* Most suspicions end with one rerun. Pairs that left one open get a further chance. */
    unsigned wanted = !clue->reruns ? 1 : agenda->follower->reruns + (clue->kind == CLUE_SUSPECTED_TIME);
    for (unsigned rerun = clue->reruns + 1; rerun <= wanted; rerun++)
        ask_for_pairs(agenda, clue, clue->from, clue->to, rerun);
}

static struct job recount(const struct sweep_plan *plan, unsigned position)
{
    return (struct job){.commit = plan->commits->pdata[position], .counts = true, .afresh = true};
}

/*
 * If the machine was updated, counting the commit before again moves the break back, and all earlier counts are stale.
 * If the break stays, it is the later commit's counts that are stale, or that came without a manifest.
 */
static void refresh(struct agenda *agenda, const struct clue *clue)
{
    const struct sweep_plan *plan = agenda->follower->plan;
    g_autofree char *later = request_of(clue, recount(plan, clue->to));
    bool moved_back = g_hash_table_contains(agenda->follower->asked, later);
    if (!ask(agenda, clue, recount(plan, clue->from))) {
        ask(agenda, clue, recount(plan, clue->to));
        return;
    }
    for (unsigned position = 0; moved_back && position < clue->from; position += plan->every)
        if (!has_failed(agenda, clue, position))
            ask(agenda, clue, recount(plan, position));
}

static bool is_link(const struct agenda *agenda, const struct clue *row, unsigned position)
{
    return plan_includes(agenda->follower->plan, position) && !has_failed(agenda, row, position);
}

/* Where each commit is timed against the one before, a failure breaks the chain. */
static void bridge(struct agenda *agenda, const struct failure *failure)
{
    const struct sweep_plan *plan = agenda->follower->plan;
    struct clue row = {.name = failure->name, .variant = failure->variant};
    if (!failure->position || !plan_includes(plan, failure->position))
        return;
    unsigned from = (failure->position - 1) / plan->every * plan->every, to = failure->position;
    if (!is_link(agenda, &row, from))
        return;
    while (to < plan->commits->len && !is_link(agenda, &row, to))
        to++;
    if (to < plan->commits->len)
        ask_for_pairs(agenda, &row, from, to, 1);
}

static void (*const responses[])(struct agenda *agenda, const struct clue *clue) = {
    [CLUE_COUNTS] = narrow,
    [CLUE_SUSPECTED_TIME] = check_time,
    [CLUE_CONFIRMED_TIME] = check_time,
    [CLUE_OTHER_LIBRARIES] = refresh,
    [CLUE_DRIFT] = redraw,
};

GPtrArray *follower_next(struct follower *follower, const GArray *clues, const GArray *failures)
{
    if (!follower->asked)
        follower->asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) failed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct agenda agenda = {follower, failed, jobs_new(), by_key};
    const struct sweep_plan *plan = follower->plan;
    for (guint i = 0; i < failures->len; i++) {
        const struct failure *failure = &g_array_index(failures, struct failure, i);
        struct clue row = {.name = failure->name, .variant = failure->variant};
        g_hash_table_add(failed, row_at(&row, failure->position));
    }
    for (guint i = 0; plan->paired && plan->samples && i < failures->len; i++)
        bridge(&agenda, &g_array_index(failures, struct failure, i));
    for (guint i = 0; i < clues->len; i++) {
        const struct clue *clue = &g_array_index(clues, struct clue, i);
        bool of_counts = clue->kind != CLUE_SUSPECTED_TIME && clue->kind != CLUE_CONFIRMED_TIME;
        if (of_counts ? plan->counts : plan->samples)
            responses[clue->kind](&agenda, clue);
    }
    return agenda.jobs;
}

void follower_clear(struct follower *follower)
{
    g_clear_pointer(&follower->asked, g_hash_table_unref);
}
