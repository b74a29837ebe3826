/*
 * What the frameworks share whose benchmarks are run by one of our plugins, in the language of the framework.
 *
 * A plugin finds "discover", "count" or "time" in BENCHGRIND_PURPOSE. The folder "plan" beside it has a JSON file for
 * each attempt, named by the SHA-1 of its selector, with `attempt` (its index), `selector`, `seconds` and `wanted`.
 * The plugin appends lines of JSON to the file "report" there:
 *
 *   name, [selector], [status, message]    a case that it has found
 *   context                                text for later runs to find in BENCHGRIND_CONTEXT
 *   listed                                 the list is complete
 *   error                                  why it can do nothing
 *   attempt, iterations, wall_ns, cpu_ns   a measurement; times are for one iteration
 *   attempt, status, message               "failed" or "skipped", which outranks a measurement
 *
 * In a counted run it marks TIMED_REGION, and then as "idle-N" the same loops and markers with no work in them.
 */
#pragma once

#include "harness/frameworks/framework.h"

/* Installs the @files of our folder of plugins, which end with NULL, and writes the plan. */
bool plugin_prepare(struct invocation *invocation, const char *const *files, GError **error);

/* Puts @item last in the list that the variable @name holds. */
void plugin_append(struct invocation *invocation, const char *name, const char *separator, const char *item);

/* Runs an invocation that has been prepared. */
bool plugin_discover(struct invocation *invocation, GPtrArray *cases, GError **error);

bool plugin_read(struct invocation *invocation, GError **error);
