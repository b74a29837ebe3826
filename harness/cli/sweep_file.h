/* The keys "sweep" and "results" of a sweep's JSON, which merge reads back. */
#ifndef HARNESS_CLI_SWEEP_FILE_H
#define HARNESS_CLI_SWEEP_FILE_H

#include "harness/cli/sweep_driver.h"

/* An object with those keys and "format". The results are all that the notes have on @commits (char *). */
json_t *sweep_file_encode(const struct driver *driver, const GPtrArray *commits, GError **error);

/* Its strings belong to the JSON. */
struct sweep_heading {
    const char *from, *to;
    unsigned every, shard, shards, unfinished;
    bool paired;
    json_t *options;
    json_t *results;
};

/* Returns the file's root. */
json_t *sweep_file_read(const char *path, struct sweep_heading *heading, GError **error);

/* Has @options measure as the file's sweep did, where they do not say otherwise. */
void sweep_file_lend_options(const struct sweep_heading *heading, struct options *options);

#endif
