#include "harness/measure/case_counts.h"

#include "harness/frameworks/invocation.h"
#include "harness/measure/case_samples.h"
#include "harness/measure/catalogue.h"
#include "harness/measure/crew.h"
#include "harness/simulate/certificate.h"
#include "parsers/model/digest.h"

#include <math.h>

#define TIMED_FILE "timed"
#define REPLAY_SLACK 0.01

static struct invocation *prepare(const struct trial *leader, const GPtrArray *trials, GError **error)
{
    const struct framework *framework = leader->benchmark->catalogue->framework;
    g_autoptr(invocation) invocation =
        invocation_new(leader->stage, PURPOSE_COUNT, leader->benchmark->bench_case->program);
    array_foreach (const struct trial *trial, trials)
        invocation_attempt(invocation, trial->benchmark->bench_case, framework->counted_seconds * trial->stretch,
                           trial->wanted_iterations);
    ((struct attempt *)invocation->attempts->data)->mode = leader->mode;
    if (!framework->prepare(invocation, error))
        return NULL;
    invocation_stage(invocation);
    return g_steal_pointer(&invocation);
}

static struct request adapt(const struct framework *framework, const struct request *request, guint cases)
{
    struct request adapted = *request;
    adapted.stopwatch = framework->uses_stopwatch;
    adapted.marks = framework->marks;
    adapted.clock_rate = framework->clock_rate;
    adapted.reports_crashes = framework->forks;
    adapted.hurried &= cases == 1;
    return adapted;
}

static void sum_intervals(const struct stopwatch *stopwatch, struct attempt *attempt)
{
    g_autoptr(GError) problem = NULL;
    if (!attempt->message && attempt->intervals->len)
        attempt->counts = stopwatch_sum(stopwatch, attempt->intervals, &problem);
    if (problem)
        attempt_fail(attempt, STATUS_FAILED, "%s", problem->message);
}

/* Gives each attempt its counts or a message. @timed, if wanted, gets the laps at the ends of the first's intervals. */
static bool conclude(const struct framework *framework, struct invocation *invocation, const struct count_run *whole,
                     GArray *timed, GError **error)
{
    g_autoptr(stopwatch) stopwatch = stopwatch_take(whole->profiles, error);
    if (!stopwatch)
        return false;
    invocation->stopwatch = stopwatch;
    invocation->regions = whole->rows;
    for (guint i = 0; i < invocation->attempts->len && !framework->uses_stopwatch; i++) {
        g_autofree char *name = g_strdup_printf(TIMED_REGION, i);
        const struct result *region = region_find(whole->rows, name);
        g_array_index(invocation->attempts, struct attempt, i).counts = region ? result_copy(region) : NULL;
    }
    invocation_conclude(invocation, framework);
    items_foreach (struct attempt, attempt, invocation->attempts) {
        sum_intervals(stopwatch, attempt);
        items_foreach (const struct interval, interval, attempt->intervals) {
            guint64 ends[] = {stopwatch_lap(stopwatch, interval->open)->number,
                              stopwatch_lap(stopwatch, interval->close)->number};
            if (timed)
                g_array_append_vals(timed, ends, G_N_ELEMENTS(ends));
        }
    }
    return true;
}

static struct count_run *run_of_attempt(const struct count_run *whole, struct attempt *attempt, guint cases,
                                        GError **error)
{
    if (attempt->message) {
        fail(error, attempt->status == STATUS_SKIPPED ? ERROR_SKIPPED : ERROR_MEASUREMENT, "%s", attempt->message);
        return NULL;
    }
    if (!attempt->counts || attempt->iterations > G_MAXINT) {
        fail(error, ERROR_NOT_COUNTED, "the code that the framework timed was not found in the run");
        return NULL;
    }
    struct result *row = g_steal_pointer(&attempt->counts);
    g_clear_pointer(&row->region, g_free);
    row->per = attempt->iterations;
    result_estimate_cycles(row);

    struct count_run *run = g_memdup2(whole, sizeof *whole);
    run->rows = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    g_ptr_array_add(run->rows, row);
    run->seconds /= cases;
    run->certificate = certificate_read(g_ptr_array_ref(run->profiles));
    return run;
}

/* Returns a struct shared_count for each of @trials, or NULL if the run as a whole failed. */
static GPtrArray *count_all(struct trial *leader, const GPtrArray *trials, const struct request *request, GArray *timed,
                            GError **error)
{
    const struct framework *framework = leader->benchmark->catalogue->framework;
    struct request adapted = adapt(framework, request, trials->len);
    g_autoptr(invocation) invocation = prepare(leader, trials, error);
    g_autoptr(count_run) whole = invocation ? count_run_new(leader->stage, &adapted, error) : NULL;
    if (!whole || !conclude(framework, invocation, whole, timed, error))
        return NULL;

    unsigned mode = ((const struct attempt *)invocation->attempts->data)->mode;
    if (mode > leader->mode) {
        leader->mode = mode;
        if (timed)
            g_array_set_size(timed, 0);
        return count_all(leader, trials, request, timed, error);
    }

    GPtrArray *counts = g_ptr_array_new();
    items_foreach (struct attempt, attempt, invocation->attempts) {
        struct shared_count *count = g_new(struct shared_count, 1);
        *count = (struct shared_count){*request, .manifest = manifest_ref(leader->stage->manifest)};
        count->run = run_of_attempt(whole, attempt, trials->len, &count->error);
        g_ptr_array_add(counts, count);
    }
    return counts;
}

static struct count_run *unpack(struct trial *trial, struct shared_count *count, GError **error)
{
    struct count_run *run = g_steal_pointer(&count->run);
    if (!trial->stage->manifest)
        trial->stage->manifest = g_steal_pointer(&count->manifest);
    if (g_error_matches(count->error, BENCHGRIND_ERROR, ERROR_MEASUREMENT))
        stage_blame_command(trial->stage);
    if (!run)
        g_propagate_error(error, g_steal_pointer(&count->error));
    shared_count_free(count);
    return run;
}

static struct count_run *count_alone(struct trial *trial, const struct request *request, GArray *timed, GError **error)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    g_ptr_array_add(trials, trial);
    g_autoptr(GPtrArray) counts = count_all(trial, trials, request, timed, error);
    return counts ? unpack(trial, counts->pdata[0], error) : NULL;
}

/* NULL if @trial has to be counted alone. */
static struct shared_count *count_with_crew(struct trial *trial, const struct request *request)
{
    struct crew *crew = trial->crew;
    if (!crew || request->world != WORLD_PINNED)
        return NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->lock);
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    if (!crew->disbanded && !crew_find(trial, request))
        array_foreach (struct trial *member, crew->members)
            if (member == trial || (member->awaits_count && !crew_find(member, request)))
                g_ptr_array_add(trials, member);

    g_autoptr(GPtrArray) counts = trials->len > 1 ? count_all(trial, trials, request, NULL, NULL) : NULL;
    crew->disbanded |= trials->len > 1 && !counts;
    for (guint i = 0; counts && i < counts->len; i++)
        g_ptr_array_add(((struct trial *)trials->pdata[i])->shared_counts, counts->pdata[i]);
    if (trials->len > 1 && !counts)
        g_clear_pointer(&trial->stage->manifest, manifest_unref);

    guint place;
    bool is_there = g_ptr_array_find(trial->shared_counts, crew_find(trial, request), &place);
    return is_there ? g_ptr_array_steal_index(trial->shared_counts, place) : NULL;
}

/* Runs that are to be summarised together get the iterations of the first. */
static struct count_run *count(struct trial *trial, const struct request *request, GError **error)
{
    struct shared_count *shared = count_with_crew(trial, request);
    struct count_run *run = shared ? unpack(trial, shared, error) : count_alone(trial, request, NULL, error);
    struct result *row = run && !request->draws_collectors ? region_find(run->rows, NULL) : NULL;
    if (row && !trial_is_counted(trial))
        result_rescale(trial->result, row->per);
    if (row)
        result_rescale(row, trial->result->per);
    return run;
}

/* Laps are known by their numbers, so a run that took another course has marked other code. */
static bool check_replay(const struct count_run *totals, const struct count_run *replay, GError **error)
{
    g_autofree char *name = g_strdup_printf(TIMED_REGION, 0);
    const struct result *region = region_find(replay->rows, name);
    double expected = (double)result_count(region_find(totals->rows, NULL), "Ir")->value;
    return (region && fabs((double)result_count(region, "Ir")->value - expected) <= REPLAY_SLACK * expected) ||
           fail(error, ERROR_NOT_COUNTED, "its runs do not repeat, so the timed code cannot be told in a profile");
}

/* Only a run for totals shows which intervals are timed, and how many iterations they hold. */
static struct count_run *count_for_profile(struct trial *trial, const struct request *request, GError **error)
{
    const struct framework *framework = trial->benchmark->catalogue->framework;
    struct request first = *request, second = adapt(framework, request, 1);
    first.detail = PROFILE_TOTALS;
    first.stacks = NULL;
    first.keep = NULL;
    g_autoptr(GArray) timed = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_autoptr(count_run) totals = count_alone(trial, &first, timed, error);
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    g_ptr_array_add(trials, trial);
    g_autoptr(invocation) invocation = totals ? prepare(trial, trials, error) : NULL;
    if (!invocation)
        return NULL;

    g_autofree char *real = g_build_filename(trial->stage->private, TIMED_FILE, NULL);
    if (timed->len && !g_file_set_contents_full(real, timed->data, (gssize)(timed->len * sizeof(guint64)),
                                                G_FILE_SET_CONTENTS_NONE, 0600, error))
        return NULL;
    second.timed = timed->len ? TIMED_FILE : NULL;
    g_autoptr(count_run) run = count_run_new(trial->stage, &second, error);
    if (!run || (timed->len && !check_replay(totals, run, error)))
        return NULL;
    trial->result->per = region_find(run->rows, NULL)->per = region_find(totals->rows, NULL)->per;
    fields_set(region_find(run->rows, NULL)->hashes, HASH_OUTPUT, NULL);
    return g_steal_pointer(&run);
}

struct count_run *case_simulate(struct trial *trial, const struct request *request, GError **error)
{
    if (!request->engine->certifies) {
        fail(error, ERROR_NOT_COUNTED, "only the engine tally can count a framework's benchmarks");
        return NULL;
    }
    bool is_profile = request->detail != PROFILE_TOTALS || request->stacks;
    struct count_run *run = (is_profile ? count_for_profile : count)(trial, request, error);
    case_stage_natively(trial, NULL);
    return run;
}

char *case_key(const struct trial *trial, char *key)
{
    const struct program *program = trial->benchmark->bench_case->program;
    g_autofree char *plain = key, *variables = fields_join(program->variables, "\n");
    g_autofree char *iterations = g_strdup_printf("%u %a", trial->wanted_iterations, trial->stretch);
    const char *parts[] = {plain, variables, iterations, program->directory, trial->benchmark->bench_case->selector};
    g_autoptr(GChecksum) digest = digest_new();
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        digest_add(digest, parts[i]);
    for (char **argument = program->arguments; *argument; argument++)
        digest_add(digest, *argument);
    return strong_digest_finish(digest);
}
