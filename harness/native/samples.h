/* From what the launcher read to the model's samples. */
#ifndef HARNESS_NATIVE_SAMPLES_H
#define HARNESS_NATIVE_SAMPLES_H

#include "harness/process/protocol.h"
#include "parsers/model/results.h"

/* Adds one run, which counted @names (NULL for none). See launcher_add_samples(). */
void samples_add(struct result *result, const struct reply *reply, char *const *names, const struct batch *origin);

/* Why perf_event_open() failed with @cause, in a user's words. */
char *samples_explain_refusal(int cause);

#endif
