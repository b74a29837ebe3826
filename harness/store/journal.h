/*
 * A folder with a file for each finished job. Jobs on any machine write there, and the one driver moves what they wrote
 * into the notes. Every later release must read job-KEY.json, where KEY is job_key():
 *
 *   {"journal": 1, "results": [a result file for each commit],
 *    "job": {"commit": ID, "counts": true, "samples": true, "rerun": 0}}
 *
 * The job may also have "old", "variant", "benchmarks" and "afresh". One with "old" and no samples takes draws, and
 * "rerun" counts from 1 for paired reruns. The file may also have "manifests" and, for those that must not be shared,
 * "local_manifests", from each id to a part's text. A file of a later version stops the sweep and is kept.
 *
 * round.json, task-N.log and lock belong to the round under way, and do not outlive the sweep.
 */
#pragma once

#include "harness/git/repository.h"
#include "harness/store/job.h"
#include "parsers/model/results.h"

struct journal {
    char *folder; /* absolute */
    int lock;
};

typedef struct journal journal;

/* For the driver. Fails if another has it. */
struct journal *journal_open(const char *folder, GError **error);

/* Removes all but the finished jobs, and the folder if there are none. */
void journal_close(struct journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(journal, journal_close)

/* Records @job as finished, with its struct results. */
bool journal_add(const char *folder, const struct job *job, const GPtrArray *list, GError **error);

/* The set of job_key() of the finished jobs. */
GHashTable *journal_finished(const char *folder);

struct journal_reader {
    void (*results)(const struct job *job, const struct results *results, const void *data);
    void (*damage)(const char *message, const void *data); /* the file is dropped, so that its job runs again */
    const void *data;
};

/* Moves every finished job into the notes, and shows it to @reader. */
bool journal_store(const struct journal *journal, const struct repository *repository,
                   const struct journal_reader *reader, GError **error);

/* Tells tasks what to do, and forgets the logs of earlier ones. */
bool journal_set_round(const struct journal *journal, const char *suite_text, const GPtrArray *jobs, GError **error);
GPtrArray *journal_get_round(const char *folder, char **suite_text, GError **error);

/* Where the task that is named @task writes its stderr. */
char *journal_log_path(const char *folder, const char *task);
