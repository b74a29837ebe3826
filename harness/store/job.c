#include "harness/store/job.h"

#include "harness/git/repository.h"
#include "parsers/model/digest.h"

struct job *job_copy(const struct job *job)
{
    struct job *copy = g_memdup2(job, sizeof *job);
    copy->commit = g_strdup(job->commit);
    copy->old = g_strdup(job->old);
    copy->variant = g_strdup(job->variant);
    copy->benchmarks = g_strdupv(job->benchmarks);
    return copy;
}

void job_free(struct job *job)
{
    g_free(job->commit);
    g_free(job->old);
    g_free(job->variant);
    g_strfreev(job->benchmarks);
    g_free(job);
}

GPtrArray *jobs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)job_free);
}

json_t *job_to_json(const struct job *job)
{
    json_t *names = job->benchmarks ? json_array() : NULL;
    for (char **name = job->benchmarks; name && *name; name++)
        json_array_append_new(names, json_from_text(*name));
    return json_pack("{ss ss* so* so* sb sb sb si}", "commit", job->commit, "old", job->old, "variant",
                     json_from_text(job->variant), "benchmarks", names, "counts", job->counts, "samples", job->samples,
                     "afresh", job->afresh, "rerun", job->rerun);
}

struct job *job_from_json(json_t *object)
{
    struct job borrowed = {0};
    json_t *names = NULL;
    int counts, samples, afresh = false;
    if (json_unpack(object, "{ss s?s s?s s?o sb sb s?b si}", "commit", &borrowed.commit, "old", &borrowed.old,
                    "variant", &borrowed.variant, "benchmarks", &names, "counts", &counts, "samples", &samples,
                    "afresh", &afresh, "rerun", &borrowed.rerun))
        return NULL;
    g_autofree char **benchmarks = names ? g_new0(char *, json_array_size(names) + 1) : NULL;
    for (size_t i = 0; names && i < json_array_size(names); i++)
        benchmarks[i] = (char *)json_string_value(json_array_get(names, i));
    borrowed.benchmarks = benchmarks;
    borrowed.counts = counts;
    borrowed.samples = samples;
    borrowed.afresh = afresh;
    return job_copy(&borrowed);
}

char *job_key(const struct job *job)
{
    g_autoptr(json_t) object = job_to_json(job);
    g_autofree char *text = json_to_text(object, false), *digest = digest_of_text(text);
    return g_strdup_printf("%.*s-%s", SHORT_COMMIT, job->commit, digest);
}

char *job_title(const struct job *job)
{
    GString *text = g_string_new_len(job->commit, SHORT_COMMIT);
    if (job->variant)
        g_string_append_printf(text, " [%s]", job->variant);
    g_string_append_printf(text, ": %s", !job->samples ? "counts" : job->counts ? "counts, time" : "time");
    if (job->old)
        g_string_append_printf(text, " against %.*s", SHORT_COMMIT, job->old);
    return g_string_free(text, FALSE);
}

char *job_pair_prefix(const struct job *job)
{
    return g_strdup_printf("%.*s..%.*s/", SHORT_COMMIT, job->old, SHORT_COMMIT, job->commit);
}
