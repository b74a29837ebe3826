/* What a CI service says about the job that we run in. Each string is NULL where it says nothing. */
#pragma once

#include "parsers/model/idioms.h"

#include <glib.h>
#include <stdbool.h>

struct ci_job {
    bool in_ci;
    char *target_commit;  /* of a request to merge: the tip that it was merged onto for this job, or a merge base */
    char *target_branch;  /* of a request to merge */
    char *earlier_target; /* where that branch stood when the request was last pushed to */
    char *default_branch;
    char *previous_tip;        /* of a push to the default branch */
    const char *depth_setting; /* how to have the service clone the whole history */
};

struct ci_job ci_job_describe(void);
void ci_job_clear(struct ci_job *job);
DEFINE_AUTO(ci_job)
