/* What sweep and merge are asked to do. */
#pragma once

#include "compare/history/history.h"
#include "harness/app/context.h"
#include "harness/app/sweep/round.h"

/* Either a history, or for a plan or a shard a text. */
struct sweep_report {
    const struct history *history;
    const char *text;
    json_t *json; /* the whole report beside a text; further keys, or NULL, beside a history */
};

struct sweep_request {
    const char *range; /* see plan_commits() */
    unsigned every;
    unsigned shard, shards; /* from 1; both 0 for a whole sweep */
    char **events;          /* each a list with commas; NULL for the generic ones */
    unsigned events_per_pass;
    unsigned reruns;              /* 0 for the default */
    double budget, build_timeout; /* 0 for none, and for the default */
    bool retry_failed, dry_run;
    const struct scheduler *executor;
    char **submit_options; /* may be NULL */
    const char *journal;   /* NULL for the usual folder */

    /* What was wrong with these as they were typed. Each is told when its turn comes. */
    GError *build_timeout_refusal, *events_refusal, *shard_refusal;

    bool wants_json;
    json_t *options; /* kept in that JSON, so that a merge can measure alike */
    void (*show)(const struct sweep_report *report, const void *data, GError **error);
    const void *data;
};

enum overall app_sweep(const struct context *context, const struct sweep_request *request, GError **error);

/* Joins the JSON files of shards. @first is the heading of the first of @paths. */
struct sweep_heading;
enum overall app_merge(const struct context *context, const struct sweep_request *request, char **paths,
                       const struct sweep_heading *first, GError **error);

/* What a process that an executor started does. It learns all else from the driver, and @context only reports. */
bool app_sweep_task(const struct context *context, const char *journal, const char *place, GError **error);
