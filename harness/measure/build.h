#pragma once

#include "harness/measure/side.h"

/* Runs the suite's build, once. If that fails, the side is broken and all its rows fail. False if interrupted. */
bool side_build(struct side *side, GError **error);

/* The executor's part of that. */
bool build_run(struct side *side, char **log_tail, GError **error);

/* The root of @checkout as its builds see it. */
const char *build_root(const struct checkout *checkout);

/* Runs one more command as a part of the build, in @directory and with @own variables too. Returns its stdout. */
char *build_step(struct side *side, char **arguments, const char *directory, GTree *own, char **log_tail,
                 GError **error);
