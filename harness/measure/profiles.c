#include "harness/measure/profiles.h"

#include "harness/measure/reusing.h"
#include "harness/measure/worlds.h"
#include "harness/simulate/profile_cache.h"
#include "harness/simulate/simulation.h"
#include "parsers/model/digest.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define KEPT_NAME_LIMIT 120

struct subject *subject_new(const struct trial *trial, const char *role, const struct profile_plan *plan)
{
    struct subject *subject = g_new(struct subject, 1);
    *subject = (struct subject){.trial = trial_new(trial->side, trial->benchmark), .role = role, .plan = *plan};
    subject->trial->wanted_iterations = trial->wanted_iterations;
    subject->trial->stretch = trial->stretch;
    trial_follow_world(subject->trial, trial);
    return subject;
}

static void drop_profiles(struct subject *subject)
{
    g_clear_pointer(&subject->counts, profile_free);
    g_clear_pointer(&subject->graph, profile_free);
    g_clear_pointer(&subject->graph_refusal, g_free);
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

static struct count_run *simulate(const struct subject *subject, struct request request, GError **error)
{
    g_autofree char *prefix = kept_prefix(subject, request.engine);
    request.keep = prefix;
    struct count_run *run = subject->trial->side->executor->simulate(subject->trial, &request, error);
    if (run)
        remove_kept_after(prefix, run->profiles->len);
    return run;
}

/* NULL unless the subject's counts are exact, and so belong to its key and its manifest. */
static char *cached_name(const struct subject *subject, const struct request *request)
{
    GTree *hashes = subject->trial->result->hashes;
    if (!fields_get(hashes, HASH_KEY) || !subject->trial->side->settings->memory || subject->plan.keep)
        return NULL;
    g_autofree char *all =
        g_strdup_printf("%s %s %s %s %d", fields_get(hashes, HASH_KEY), fields_get(hashes, HASH_INSIDE),
                        fields_get(hashes, HASH_OUTSIDE), request->engine->name, request->simulated);
    return strong_digest_of(all, strlen(all));
}

static struct profile *recall(const struct subject *subject, const struct request *request)
{
    g_autofree char *name = cached_name(subject, request);
    return name ? profile_cache_recall(name, request->detail) : NULL;
}

static void remember(const struct subject *subject, const struct request *request)
{
    g_autofree char *name = cached_name(subject, request);
    if (name)
        profile_cache_keep(name, request->raw);
}

static bool take_counts(struct trial *trial, const struct request *request, void *data, GError **error)
{
    struct subject *subject = data;
    const char *purpose = request->detail == PROFILE_LINES ? "lines" : "functions";
    if (subject->counts)
        return true;
    if (trial_recall(trial, purpose)) {
        if (!trial->side->executor->inspect(trial, error))
            return false;
        subject->counts = recall(subject, request);
        if (subject->counts)
            return true;
        trial_restart(trial);
    }

    g_autoptr(count_run) run = simulate(subject, *request, error);
    if (!run || !trial->side->executor->inspect(trial, error))
        return false;
    trial->result->stability = run->certificate.pinned ? STABILITY_EXACT : STABILITY_UNCHECKED;
    if (trial->world_cause)
        result_add_cause(trial->result, trial->world_cause);
    array_foreach (const char *cause, run->certificate.causes)
        result_add_cause(trial->result, cause);
    fields_set_all(trial->result->hashes, region_find(run->rows, NULL)->hashes);
    trial_remember(trial, purpose);
    remember(subject, request);
    subject->counts = simulation_sum(run->profiles, error);
    return subject->counts;
}

/* The counts stand without it, so a failure here is only noted. */
static void take_graph(struct subject *subject, struct request request)
{
    const struct profile_plan *plan = &subject->plan;
    bool counts_calls = profile_event(subject->counts, CALLS_EVENT) >= 0;
    if (request.engine == &callgrind_engine || plan->graph == GRAPH_NEVER ||
        (plan->graph == GRAPH_FOR_CALLS && counts_calls))
        return;

    request.engine = &callgrind_engine;
    request.detail = PROFILE_FUNCTIONS;
    if (plan->graph_of_instructions)
        request.simulated = SIMULATE_NONE;
    subject->graph = recall(subject, &request);
    if (subject->graph)
        return;
    g_autoptr(GError) problem = NULL;
    g_autoptr(count_run) run = simulate(subject, request, &problem);
    subject->graph = run ? simulation_sum(run->profiles, &problem) : NULL;
    if (subject->graph)
        remember(subject, &request);
    else
        subject->graph_refusal = g_strdup(problem->message);
}

struct progress {
    atomic_uint done;
    unsigned total;
};

static void simulate_subject(void *item, int cpu, void *data)
{
    struct subject *subject = item;
    struct progress *progress = data;
    struct trial *trial = subject->trial;
    const struct settings *settings = trial->side->settings;
    settings->progress("Profiling", trial->benchmark->name, progress->done, progress->total);

    struct request request = side_request(trial->side);
    request.detail = subject->plan.detail;
    request.cpu = cpu;
    request.records_inputs = true;
    g_autoptr(GString) raw = settings->memory ? g_string_new(NULL) : NULL;
    request.raw = raw;
    if (trial_open(trial) && trial_simulate(trial, request, take_counts, subject))
        take_graph(subject, request);
    else if (trial->uncountable && trial_alive(trial))
        result_fail(trial->result, STATUS_FAILED, fields_get(trial->result->absent, ALL_COUNTS));
    trial_close(trial);
    progress->done++;
}

static struct trial *trial_of_subject(void *item)
{
    return ((struct subject *)item)->trial;
}

static void simulate_subjects(GPtrArray *subjects)
{
    struct progress progress = {.total = subjects->len};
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
        trials_each(batch, trial_of_subject, jobs, simulate_subject, &progress);
    }
}

void subjects_simulate(GPtrArray *subjects)
{
    simulate_subjects(subjects);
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
    if (followers->len)
        simulate_subjects(followers);
}
