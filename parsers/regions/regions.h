/* Parts of a program: its allocations, one function, and the regions that it marks with benchgrind.h. */
#pragma once

#include "parsers/model/profile.h"
#include "parsers/model/results.h"

/* In each of these, @profiles holds a struct profile for every process of one run. */

/* Sets allocs and alloc_bytes. If they were hidden in any process, gives the reason in @totals->absent instead. */
bool allocations_of_profiles(GPtrArray *profiles, struct result *totals);

/* Sets those of est_cycles, est_wall_ns, their parts, peak_bytes and syscalls that tally gave. */
bool estimates_of_profiles(GPtrArray *profiles, struct result *totals, GError **error);

/*
 * A struct result for each region, in order of first entry, with its region and its counts.
 * The array owns them, and is empty under other engines than tally. Fails if a region's markers do not pair up.
 */
GPtrArray *regions_of_profiles(GPtrArray *profiles, GError **error);

/* The counts inside tally's --count-function, likewise. Fails if the function was not found or never reached. */
struct result *function_of_profiles(GPtrArray *profiles, GError **error);

/*
 * Adds the samples of one native run, which had BENCHGRIND_REGIONS=@path, to the struct result in @rows with the same
 * region, or to a new one. A missing or empty file has no regions. Runs add to the file, so remove it before each.
 */
bool regions_read_native(const char *path, GPtrArray *rows, const struct batch *origin, GError **error);
