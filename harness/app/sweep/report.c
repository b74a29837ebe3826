#include "harness/app/history.h"
#include "harness/app/sweep/file.h"
#include "harness/app/sweep/follow.h"

/*
 * One copy of a build can be a few percent slower than another for as long as it lasts. Where every commit is timed
 * in pairs, some copy will be, so those pairs cannot also be the confirmation.
 */
#define RERUNS_AFTER_PAIRS 3

static GArray *read_failures(const struct driver *driver, GError **error)
{
    g_autoptr(store) store = store_open(driver->repository, error);
    return store ? store_failures(store, driver->plan.commits, error) : NULL;
}

static struct history *read_history(const struct driver *driver, GError **error)
{
    return history_open(driver->context, driver->repository, driver->plan.commits, error);
}

/* The notes may hold variants that the suite no longer has. */
static void add_clue(GArray *clues, const struct sweep *sweep, const struct track *track, struct clue clue)
{
    clue.name = track->row->name;
    clue.variant = track->row->variant;
    if (!clue.variant || project_variant(sweep->project, clue.variant))
        g_array_append_val(clues, clue);
}

static GArray *clues_in(const struct history *history, const struct sweep *sweep)
{
    static const enum clue_kind kinds[] = {
        [STEP_EXACT] = CLUE_COUNTS, [STEP_CONFIRMED] = CLUE_CONFIRMED_TIME, [STEP_SUSPECTED] = CLUE_SUSPECTED_TIME};
    GArray *clues = g_array_new(FALSE, FALSE, sizeof(struct clue));
    array_foreach (const struct step *step, history->steps) {
        add_clue(clues, sweep, step->track,
                 (struct clue){.kind = kinds[step->state],
                               .from = step->from,
                               .to = step->to,
                               .reruns = step->reruns,
                               .undrawn = step->draws == DRAWS_WANTED});
    }
    array_foreach (const struct track *track, history->tracks) {
        items_foreach (const struct gap, gap, track->undrawn)
            add_clue(clues, sweep, track,
                     (struct clue){.kind = CLUE_DRIFT, .from = gap->from, .to = gap->to, .undrawn = true});
        for (guint j = 0; j < track->ruptures->len; j++) {
            const struct rupture *rupture = &g_array_index(track->ruptures, struct rupture, j);
            if (g_str_equal(rupture->cause, "libraries"))
                add_clue(clues, sweep, track,
                         (struct clue){.kind = CLUE_OTHER_LIBRARIES, .from = rupture->from, .to = rupture->to});
        }
    }
    return clues;
}

static GPtrArray *next_jobs(const struct driver *driver, struct follower *follower, GError **error)
{
    g_autoptr(GArray) failures = read_failures(driver, error);
    g_autoptr(history) history = failures ? read_history(driver, error) : NULL;
    if (!history)
        return NULL;
    g_autoptr(GArray) clues = clues_in(history, driver->sweep);
    return follower_next(follower, clues, failures);
}

bool driver_follow_up(struct driver *driver, GError **error)
{
    unsigned usual_reruns = driver->plan.paired ? RERUNS_AFTER_PAIRS : 1;
    g_auto(follower)
        follower = {.plan = &driver->plan, .reruns = driver->request->reruns ? driver->request->reruns : usual_reruns};
    for (unsigned unfinished = driver->unfinished; driver->unfinished == unfinished;) {
        g_autoptr(GPtrArray) jobs = next_jobs(driver, &follower, error);
        if (!jobs || !jobs->len)
            return jobs;
        if (!driver_run(driver, "Narrowing and confirming", jobs, 1, error))
            return false;
    }
    return true;
}

static bool all_finished(const struct driver *driver)
{
    if (driver->unfinished)
        driver->context->say("%u %s not finished; the same sweep again goes on from here", driver->unfinished,
                             driver->unfinished == 1 ? "job is" : "jobs are");
    return !driver->unfinished && !driver->incomplete;
}

/* A failure on an older commit is only marked: it is history, and cannot be mended. */
static bool newest_is_measured(const struct context *context, const struct history *history)
{
    unsigned newest = history->revisions->len - 1;
    bool measured = history_revision(history, newest)->measured;
    array_foreach (const struct track *track, history->tracks)
        measured &= !track_failed_on(track, newest);
    if (!measured)
        context->say("the newest commit is not measured in full; --retry-failed tries failures again");
    return measured;
}

static bool has_regressed(const struct context *context, const struct history *history)
{
    const struct rules *rules = &context->rules;
    unsigned open = 0;
    bool changed = false;
    array_foreach (const struct step *step, history->steps) {
        open += step->state == STEP_SUSPECTED;
        changed |= step->state != STEP_SUSPECTED && step->track->row->gates;
    }
    if (open)
        context->say("suspected steps in time that are neither confirmed nor refuted: %u; 'history' lists them", open);
    return history_regressed(history) || (rules->two_sided && changed) || (rules->strict && open);
}

enum overall driver_report(struct driver *driver, GError **error)
{
    bool wants_json = driver->request->wants_json;
    g_autoptr(history) history = read_history(driver, error);
    g_autoptr(json_t) extra = history && wants_json ? sweep_file_encode(driver, driver->plan.commits, error) : NULL;
    if (!history || (wants_json && !extra))
        return OVERALL_ERROR;

    bool complete = all_finished(driver) && newest_is_measured(driver->context, history);
    bool regressed = has_regressed(driver->context, history);
    enum overall verdict = !complete ? OVERALL_ERROR : regressed ? OVERALL_REGRESSED : OVERALL_PASS;
    if (extra)
        json_object_set_new(extra, "verdict", json_string(overall_names[verdict]));
    driver->request->show(&(struct sweep_report){.history = history, .json = extra}, driver->request->data, error);
    return verdict;
}

enum overall driver_report_shard(struct driver *driver, const GPtrArray *jobs, GError **error)
{
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    array_foreach (const struct job *job, jobs) {
        g_hash_table_add(own, job->commit);
        g_hash_table_add(own, job->old ? job->old : job->commit);
    }
    g_autoptr(GPtrArray) commits = g_ptr_array_new();
    array_foreach (char *commit, driver->plan.commits)
        if (g_hash_table_contains(own, commit))
            g_ptr_array_add(commits, commit);
    g_autoptr(json_t) root = sweep_file_encode(driver, commits, error);
    g_autofree char *text =
        g_strdup_printf("Shard %u/%u: %u of %u jobs are finished. 'benchgrind merge' joins the shards' JSON files.\n",
                        driver->plan.shard, driver->plan.shards, jobs->len - driver->unfinished, jobs->len);
    if (root)
        driver->request->show(&(struct sweep_report){.text = text, .json = root}, driver->request->data, error);
    return all_finished(driver) ? OVERALL_PASS : OVERALL_ERROR;
}
