#include "harness/app/sweep/task.h"

#include "compare/history/history.h"
#include "harness/app/sweep/work.h"

/*
 * The verdict that counts is reached later, over all commits, and must spread the false-alarm rate over them.
 * Each further factor of two costs about one more pair, and only where there is a step.
 */
#define SURER_FACTOR 1e6

/* A GVariant, since JSON would not keep every byte of a path or a variable. */
#define TASK_TYPE "((aymaay)(bbbbuuuid)(maymaymaymaymaymaay)(a(ayay)dbbb)(maayudb))"

char *task_encode(const struct context *context, const struct sweep_request *request)
{
    const struct measuring *how = &context->measuring;
    const struct rules *rules = &context->rules;
    GVariantBuilder thresholds;
    g_variant_builder_init(&thresholds, G_VARIANT_TYPE("a(ayay)"));
    fields_foreach (node, rules->thresholds)
        g_variant_builder_add(&thresholds, "(^ay^ay)", field_key(node), field_value(node));
    GVariant *parts[] = {
        g_variant_new("(^aym^aay)", context->suite_path, context->globs),
        g_variant_new("(bbbbuuuid)", how->counts, how->samples, how->namespaces, how->reuses, how->jobs, how->runs,
                      how->warm_ups, how->cpu, how->timeout),
        g_variant_new("(m^aym^aym^aym^aym^aym^aay)", how->engine, how->simulated, how->caches[CACHE_I1],
                      how->caches[CACHE_D1], how->caches[CACHE_LL], how->variables),
        g_variant_new("(a(ayay)dbbb)", &thresholds, rules->false_alarm_rate, rules->strict, rules->two_sided,
                      rules->gate_stored_times),
        g_variant_new("(m^aayudb)", request->events, request->events_per_pass, request->build_timeout,
                      request->retry_failed),
    };
    g_autoptr(GVariant) task = g_variant_ref_sink(g_variant_new_tuple(parts, G_N_ELEMENTS(parts)));
    return g_variant_print(task, FALSE);
}

bool task_decode(const char *text, struct task *task)
{
    task->value = text ? g_variant_parse(G_VARIANT_TYPE(TASK_TYPE), text, NULL, NULL, NULL) : NULL;
    if (!task->value)
        return false;
    struct context *context = &task->context;
    struct measuring *how = &context->measuring;
    struct rules *rules = &context->rules;
    struct sweep_request *request = &task->request;
    gboolean counts, samples, namespaces, reuses, strict, two_sided, gate_stored_times, retry_failed;
    g_autoptr(GVariantIter) thresholds = NULL;
    /* Serialised, it keeps the strings that are borrowed here. */
    g_variant_get_data(task->value);
    g_variant_get_child(task->value, 0, "(^&aym^aay)", &context->suite_path, &context->globs);
    g_variant_get_child(task->value, 1, "(bbbbuuuid)", &counts, &samples, &namespaces, &reuses, &how->jobs, &how->runs,
                        &how->warm_ups, &how->cpu, &how->timeout);
    g_variant_get_child(task->value, 2, "(m^&aym^&aym^&aym^&aym^&aym^aay)", &how->engine, &how->simulated,
                        &how->caches[CACHE_I1], &how->caches[CACHE_D1], &how->caches[CACHE_LL], &how->variables);
    g_variant_get_child(task->value, 3, "(a(ayay)dbbb)", &thresholds, &rules->false_alarm_rate, &strict, &two_sided,
                        &gate_stored_times);
    g_variant_get_child(task->value, 4, "(m^aayudb)", &request->events, &request->events_per_pass,
                        &request->build_timeout, &retry_failed);
    how->counts = counts;
    how->samples = samples;
    how->namespaces = namespaces;
    how->reuses = reuses;
    rules->strict = strict;
    rules->two_sided = two_sided;
    rules->gate_stored_times = gate_stored_times;
    request->retry_failed = retry_failed;
    rules->thresholds = fields_new();
    for (const char *metric, *limit; g_variant_iter_next(thresholds, "(^&ay^&ay)", &metric, &limit);)
        fields_set(rules->thresholds, metric, limit);
    return true;
}

void task_clear(struct task *task)
{
    g_strfreev(task->context.globs);
    g_strfreev(task->context.measuring.variables);
    g_strfreev(task->request.events);
    g_clear_pointer(&task->context.rules.thresholds, g_tree_unref);
    g_clear_pointer(&task->value, g_variant_unref);
}

static bool read_place(const char *text, unsigned *task, unsigned tasks, struct seat *seat, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, "/,", -1);
    unsigned *numbers[] = {task, &seat->index, &seat->count};
    guint count = g_strv_length(words);
    for (guint i = 0; i < MIN(count, G_N_ELEMENTS(numbers)); i++)
        *numbers[i] = g_ascii_strtoull(words[i], NULL, 10);
    return (*task < tasks && seat->index < seat->count) ||
           fail(error, ERROR_INPUT, "the journal's round has no task '%s'", text);
}

bool app_sweep_task(const struct context *context, const char *journal, const char *place, GError **error)
{
    struct seat seat = {0, 1};
    unsigned index = 0;
    g_autofree char *suite_text = NULL;
    g_autoptr(GPtrArray) jobs = journal_get_round(journal, &suite_text, error);
    if (!jobs || !read_place(place, &index, jobs->len, &seat, error))
        return false;
    g_auto(task) task = {.context = {.say = context->say, .progress = context->progress}};
    if (!task_decode(g_getenv(TASK_VARIABLE), &task))
        return fail(error, ERROR_INPUT, "--task needs " TASK_VARIABLE " as the sweep that starts it sets it");
    g_unsetenv(TASK_VARIABLE);
    const struct job *job = jobs->pdata[index];
    task.context.rules.false_alarm_rate /= job_redraws(job) ? STEPS_AT_RISK : SURER_FACTOR;
    g_autoptr(sweep) sweep = sweep_new(&task.context, &task.request, suite_text, error);
    if (!sweep)
        return false;

    /* A cluster need not confine a task to the CPUs that it gave it. */
    const char *given = g_getenv("SLURM_CPUS_ON_NODE");
    if (given && !task.context.measuring.jobs)
        sweep->settings.jobs = CLAMP(g_ascii_strtoull(given, NULL, 10), 1, sweep->settings.jobs);
    g_autoptr(GPtrArray) list = sweep_plan_passes(sweep, error) ? work_on(sweep, seat, job, error) : NULL;
    return list && journal_add(journal, job, list, error);
}
