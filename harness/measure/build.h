#pragma once

#include "harness/measure/side.h"

/* Runs the suite's build, once. If that fails, the side is broken and all its rows fail. False if interrupted. */
bool side_build(struct side *side, GError **error);

/* The executor's part of that. */
bool build_run(struct side *side, char **log_tail, GError **error);
