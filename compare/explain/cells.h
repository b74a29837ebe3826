/* What the text views share. Each function returns new text, and "-" for what is unknown. */
#pragma once

#include "compare/explain/view.h"
#include "compare/report/cells.h"
#include "compare/report/grid.h"

/* "12.40 ms +/-3%" */
char *cell_time(double nanoseconds, double error);

/* "+1.200 ms", after a "~" if that is within noise. */
char *cell_time_rise(const struct sampled_time *time);

/* Appends @function in depth: every event, callers, callees and source lines. */
void function_append_detail(GString *out, const struct explanation *explanation,
                            const struct explained_function *function, const struct view_options *options);
