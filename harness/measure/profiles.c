#include "harness/measure/profiles.h"

#include "harness/frameworks/framework.h"
#include "harness/measure/profiles_stacks.h"
#include "harness/measure/reusing.h"
#include "harness/measure/worlds.h"
#include "harness/simulate/profile_cache.h"
#include "harness/simulate/simulation.h"
#include "parsers/model/digest.h"

#include <string.h>
#include <unistd.h>

#define KEPT_NAME_LIMIT 120

char *scope_of_row(const struct benchmark *benchmark, const char *region)
{
    if (region)
        return g_strconcat(SCOPE_REGION, region, NULL);
    if (benchmark->bench_case)
        return g_strdup_printf(SCOPE_REGION TIMED_REGION, 0);
    return g_strdup(benchmark->function ? SCOPE_FUNCTION : SCOPE_WHOLE);
}

struct subject *subject_new(const struct trial *trial, const char *role, const struct profile_plan *plan)
{
    struct subject *subject = g_new(struct subject, 1);
    *subject = (struct subject){.trial = trial_new(trial->side, trial->benchmark), .role = role, .plan = *plan};
    subject->trial->wanted_iterations = trial->wanted_iterations;
    subject->trial->stretch = trial->stretch;
    subject->runtimes = runtimes_expected(trial->benchmark, trial->result->manifest);
    trial_follow_world(subject->trial, trial);
    const struct bench_case *bench_case = trial->benchmark->bench_case;
    if (bench_case && bench_case->message)
        result_fail(subject->trial->result, bench_case->status, bench_case->message);
    return subject;
}

static void drop_profiles(struct subject *subject)
{
    g_clear_pointer(&subject->counts, profile_free);
    g_clear_pointer(&subject->scopes, g_hash_table_unref);
}

void subject_free(struct subject *subject)
{
    result_free(subject->trial->result);
    trial_free(subject->trial);
    drop_profiles(subject);
    g_clear_pointer(&subject->sampling, sampling_free);
    g_clear_pointer(&subject->probe, probe_free);
    g_clear_error(&subject->probe_refusal);
    g_free(subject);
}

/* KCachegrind looks for names that start like Valgrind's own. */
static char *kept_prefix(const struct subject *subject, const struct engine *engine)
{
    if (!subject->plan.keep)
        return NULL;
    g_autofree char *name = g_uri_escape_string(subject->trial->benchmark->name, NULL, true);
    if (strlen(name) > KEPT_NAME_LIMIT) {
        char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
        g_free(name);
        name = digest;
    }
    return g_strdup_printf("%s/%s.out.%s.%s", subject->plan.keep,
                           engine == &callgrind_engine ? "callgrind" : "cachegrind", name, subject->role);
}

/* An earlier run may have had more processes, and its files would pass for this run's. */
static void remove_kept_after(const char *prefix, unsigned last)
{
    for (bool removed = prefix; removed;) {
        g_autofree char *path = g_strdup_printf("%s.%u", prefix, ++last);
        removed = unlink(path) == 0;
    }
}

static bool wants_whole_run(const struct subject *subject)
{
    g_autofree char *own = scope_of_row(subject->trial->benchmark, NULL);
    const GPtrArray *scopes = subject->plan.scopes;
    return scopes ? g_ptr_array_find_with_equal_func((GPtrArray *)scopes, SCOPE_WHOLE, g_str_equal, NULL)
                  : g_str_equal(own, SCOPE_WHOLE);
}

static bool take_outcome(struct trial *trial, const struct count_run *run, GError **error)
{
    if (!run || !trial->side->executor->inspect(trial, error))
        return false;
    trial->result->stability = run->certificate.pinned ? STABILITY_EXACT : STABILITY_UNCHECKED;
    if (trial->world_cause)
        result_add_cause(trial->result, trial->world_cause);
    array_foreach (const char *cause, run->certificate.causes)
        result_add_cause(trial->result, cause);
    fields_set_all(trial->result->hashes, region_find(run->rows, NULL)->hashes);
    fields_set_all(trial->result->absent, region_find(run->rows, NULL)->absent);
    return true;
}

/* With an engine that has no stacks. */
static bool take_counts(struct trial *trial, const struct request *usual, void *data, GError **error)
{
    struct subject *subject = data;
    if (subject->counts)
        return true;
    struct request request = *usual;
    g_autofree char *prefix = kept_prefix(subject, request.engine);
    request.detail = PROFILE_LINES;
    request.keep = prefix;
    g_autoptr(count_run) run = trial->side->executor->simulate(trial, &request, error);
    if (!take_outcome(trial, run, error))
        return false;
    remove_kept_after(prefix, run->profiles->len);
    subject->counts = simulation_sum(run->profiles, error);
    return subject->counts;
}

/* NULL unless the subject's counts are exact, and so belong to its key and its manifest. */
static char *cached_name(const struct subject *subject)
{
    GTree *hashes = subject->trial->result->hashes;
    if (!fields_get(hashes, HASH_KEY) || !subject->trial->side->settings->memory)
        return NULL;
    g_autofree char *all = g_strjoin(" ", fields_get(hashes, HASH_KEY), fields_get(hashes, HASH_INSIDE),
                                     fields_get(hashes, HASH_OUTSIDE), NULL);
    return strong_digest_of(all, strlen(all));
}

static GString *recall_stacks(struct subject *subject, const struct stacks_wish *wish)
{
    struct trial *trial = subject->trial;
    g_autofree char *purpose = stacks_describe(wish);
    if (!trial_recall(trial, purpose))
        return NULL;
    g_autofree char *name = trial->side->executor->inspect(trial, NULL) ? cached_name(subject) : NULL;
    GString *files = name ? profile_cache_recall(name) : NULL;
    if (!files)
        trial_restart(trial);
    return files;
}

/* Runs once more if a runtime turns up that was not told to name its code. */
static GString *simulate_stacks(struct subject *subject, struct request request, struct stacks_wish wish,
                                GError **error)
{
    struct trial *trial = subject->trial;
    g_autoptr(GString) files = wish.files = g_string_new(NULL);
    request.stacks = &wish;
    g_autoptr(count_run) run = trial->side->executor->simulate(trial, &request, error);
    subject->runtimes |= run ? runtimes_of_profiles(run->profiles) : 0;
    if (subject->runtimes != wish.runtimes)
        return simulate_stacks(subject, request,
                               (struct stacks_wish){wish.outside, subject->runtimes, wish.sealed, NULL}, error);
    if (!take_outcome(trial, run, error))
        return NULL;

    g_autofree char *purpose = stacks_describe(&wish);
    trial_remember(trial, purpose);
    g_autofree char *name = cached_name(subject);
    if (name)
        profile_cache_keep(name, files);
    return g_steal_pointer(&files);
}

static bool keep_stacks(const struct subject *subject, const struct engine *format, GError **error)
{
    g_autofree char *prefix = kept_prefix(subject, format), *path = g_strconcat(prefix, ".1", NULL);
    remove_kept_after(prefix, 1);
    return !prefix || subject_keep_stacks(subject, path, format == &callgrind_engine, error);
}

static bool take_stacks(struct trial *trial G_GNUC_UNUSED, const struct request *request, void *data, GError **error)
{
    struct subject *subject = data;
    if (subject->scopes)
        return true;
    struct stacks_wish wish = {wants_whole_run(subject), subject->runtimes, request->world != WORLD_REAL, NULL};
    g_autoptr(GString) files = recall_stacks(subject, &wish);
    if (!files)
        files = simulate_stacks(subject, *request, wish, error);
    return files && subject_read_stacks(subject, files, error) && keep_stacks(subject, &callgrind_engine, error) &&
           keep_stacks(subject, &cachegrind_engine, error);
}

static void simulate_subject(void *item, int cpu, void *data)
{
    struct subject *subject = item;
    struct progress *progress = data;
    struct trial *trial = subject->trial;
    const struct settings *settings = trial->side->settings;
    settings->progress("Profiling", trial->benchmark->name, progress->done, progress->total);

    struct request request = side_request(trial->side);
    request.cpu = cpu;
    request.records_inputs = true;
    bool simulated = trial_open(trial) &&
                     trial_simulate(trial, request, request.engine->certifies ? take_stacks : take_counts, subject);
    if (!simulated && trial->uncountable && trial_alive(trial))
        result_fail(trial->result, STATUS_FAILED, fields_get(trial->result->absent, ALL_COUNTS));
    trial_close(trial);
    progress->done++;
}

static struct trial *trial_of_subject(void *item)
{
    return ((struct subject *)item)->trial;
}

static void simulate_subjects(GPtrArray *subjects, struct progress *progress)
{
    /* Hooks change the checkout, so a benchmark that has them runs by itself. */
    for (int hooks = 0; hooks <= 1; hooks++) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();
        unsigned jobs = 1;
        for (guint i = 0; i < subjects->len; i++) {
            const struct trial *trial = ((struct subject *)subjects->pdata[i])->trial;
            if (benchmark_has_hooks(trial->benchmark) != hooks || !trial_alive(trial))
                continue;
            g_ptr_array_add(batch, subjects->pdata[i]);
            jobs = hooks ? 1 : trial->side->settings->jobs;
        }
        trials_each(batch, trial_of_subject, jobs, simulate_subject, progress);
    }
}

void subjects_simulate(GPtrArray *subjects, struct progress *progress)
{
    simulate_subjects(subjects, progress);
    g_autoptr(GPtrArray) followers = g_ptr_array_new();
    for (guint i = 0; i < subjects->len; i++) {
        const struct trial *leader = trial_of_subject(subjects->pdata[i]);
        for (guint j = 0; leader->world != WORLD_PINNED && j < subjects->len; j++) {
            struct subject *subject = subjects->pdata[j];
            if (g_str_equal(subject->trial->benchmark->name, leader->benchmark->name) &&
                trial_follow_world(subject->trial, leader)) {
                drop_profiles(subject);
                g_ptr_array_add(followers, subject);
            }
        }
    }
    progress->total += followers->len;
    if (followers->len)
        simulate_subjects(followers, progress);
}
