/* The keys "sweep" and "results" of a sweep's JSON, which merge reads back. */
#pragma once

#include "harness/app/sweep/driver.h"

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
