/* Times the regions that a native run marks by looking up paths. Each lookup of any path then waits for us. */
#pragma once

#include "harness/process/stage.h"

/*
 * Like stage_run(), and adds those regions to the table of benchgrind.h, where regions_read_native() finds them.
 * Sets @marked to whether the run made a marker.
 */
bool markers_run(struct stage *stage, const struct launch *launch, bool *marked, GError **error);
