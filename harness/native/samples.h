/* From what the launcher read to the model's samples. */
#pragma once

#include "harness/process/server.h"
#include "parsers/model/results.h"

/*
 * Adds the last run's times, memory and counters to @result, and reasons for the counters that it lacks.
 * A counter that misses one run loses its whole series, since a gap would misalign pairs.
 */
void samples_add(struct result *result, const struct reply *reply, char *const *names, const struct batch *origin);

/* Likewise for the last run of @launcher. */
void samples_add_last(const struct launcher *launcher, struct result *result, const struct batch *origin);

/* Why perf_event_open() failed with @cause, in a user's words. */
char *samples_explain_refusal(int cause);

/* The same for a run with a server: the client's wall time, and the server's CPU time and memory. */
void samples_add_served(const struct launcher *launcher, struct server_usage server, struct result *result,
                        const struct batch *origin);
