/* From two live sides to explanations: what "explain" shares with the commands that give a verdict. */
#pragma once

#include "compare/explain/blame.h"
#include "harness/measure/profiles.h"
#include "parsers/model/metric.h"

/* What to find out about one benchmark. */
struct inquiry {
    const struct benchmark *benchmark;
    const char *metric; /* NULL for Ir */
    int direction;      /* see explanation_add_blame() */
    bool counts, samples;
    const char *probe; /* a function, or NULL */
    struct profile_plan plan;
};

/*
 * Measures both sides, which are built, and returns a struct explanation for each struct inquiry. What cannot be
 * measured, or is cut short by an interruption, is in the explanation's error. Fails on a metric that was not counted.
 */
GPtrArray *inquiries_answer(struct side *old, struct side *new, const GArray *inquiries, const char *const labels[2],
                            GError **error);

/* Whether engines tell this metric function by function. */
bool counted_by_function(const struct metric *metric);

struct source_root source_root_of(const struct side *side);

/* From a benchmark's name to its struct trial on @side. */
GHashTable *trials_by_name(const struct side *side);
