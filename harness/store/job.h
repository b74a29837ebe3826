/* The unit of a sweep: one variant of one commit, built and measured on one machine. */
#pragma once

#include "parsers/model/json_values.h"

struct job {
    char *commit;
    char *old;         /* the commit to time it against in pairs or, without samples, to draw against; may be NULL */
    char *variant;     /* NULL if the suite has none */
    char **benchmarks; /* their names; NULL for all that the sweep selects */
    bool counts, samples;
    bool afresh;    /* whatever the notes have */
    unsigned rerun; /* from 1 for paired runs that check a step: they count no events and go on until a verdict */
};

struct job *job_copy(const struct job *job);
void job_free(struct job *job);
DEFINE_AUTOPTR(job)

/* Whether it counts two commits under the draws that tell a change from luck. */
static inline bool job_redraws(const struct job *job)
{
    return job->old && !job->samples;
}

/* An array that owns its struct job items. */
GPtrArray *jobs_new(void);

json_t *job_to_json(const struct job *job);

/* NULL if @object is no job. */
struct job *job_from_json(json_t *object);

/* Equal for equal jobs, and fit for a file name. */
char *job_key(const struct job *job);

/* Such as "1a2b3c4d5e6f [O2]: counts, time against 0f1e2d3c4b5a". */
char *job_title(const struct job *job);

/* How batch.pair starts in the samples of a job that has an old commit. */
char *job_pair_prefix(const struct job *job);
