/* Cases that are counted in one run, so that a slow runtime starts once. The first to ask makes the run for all. */
#pragma once

#include "harness/measure/trial.h"

struct crew {
    GMutex lock; /* held during a shared run, and for each member's awaits_count and shared_counts */
    GPtrArray *members;
    bool disbanded; /* a shared run has failed */
};

/* What a shared run found for one member. */
struct shared_count {
    struct request request;
    struct count_run *run; /* NULL if it failed */
    GError *error;
    struct manifest *manifest;
};

void shared_count_free(struct shared_count *shared);

/* Whether the framework lets the two share a run. */
bool trials_may_share(const struct trial *one, const struct trial *other, bool in_counting);

/* Divides the trials of one catalogue into crews, so that each core has one. */
void crews_form(const GPtrArray *trials);

/* For trial_free(). */
void crew_leave(struct trial *trial);

/* Says whether @trial is about to be counted. It need have no crew. */
void crew_expect(struct trial *trial, bool expected);

/* The shared count of @trial for a request like this one, or NULL. Call it with the lock held. */
struct shared_count *crew_find(const struct trial *trial, const struct request *request);
