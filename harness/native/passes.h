/* Splits events into passes that the hardware counts without multiplexing. */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/results.h"

struct passes {
    GPtrArray *lists; /* char **, for settings.passes: each event as event_find() takes it */
    GTree *names;     /* from that to the name that results give it */
    GTree *refusals;  /* events that were named and cannot be counted here, with the reason */
};

/*
 * @wanted has names and globs; NULL stands for the generic hardware events that this machine has. The usual events
 * are in no pass, as every run counts them. What fits is found by trying: on @cpu, or for any CPU if that is -1.
 */
struct passes *passes_plan(char **wanted, unsigned most_per_pass, int cpu, GError **error);
void passes_free(struct passes *passes);
DEFINE_AUTOPTR(passes)

/* Gives the events of a timed row their names. One that was multiplexed after all becomes absent. */
void passes_finish(const struct passes *passes, struct result *result);
