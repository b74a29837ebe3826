/* From two live sides to explanations: what "explain" shares with the commands that give a verdict. */
#pragma once

#include "compare/explain/blame.h"
#include "harness/measure/profiles.h"
#include "parsers/model/metric.h"

/* What to find out about one row. Neighbouring inquiries about one benchmark share its runs; only one may sample. */
struct inquiry {
    const struct benchmark *benchmark;
    const char *region; /* NULL for the benchmark's own row */
    bool with_regions;  /* each region that the runs reach is then explained too, after that row */
    const char *metric; /* NULL for Ir */
    int direction;      /* see explanation_add_blame() */
    bool counts, samples;
    bool without_graph;
    const char *probe; /* a function, or NULL */
    const char *keep;  /* see struct profile_plan */
};

struct listener {
    /* Takes over @explanation, which answers the inquiry at @index or is about one of its regions. */
    void (*take)(struct explanation *explanation, guint index, void *data);
    void *data;
};

/*
 * Measures both sides, which are built, and answers each struct inquiry in order. What cannot be measured, or is cut
 * short by an interruption, is in the explanation's error. Fails on a metric that was not counted.
 */
bool inquiries_answer(struct side *old, struct side *new, const GArray *inquiries, const char *const labels[2],
                      struct listener listener, GError **error);

/* Whether @engine tells this metric function by function. */
bool counted_by_function(const struct metric *metric, const struct engine *engine);

struct source_root source_root_of(const struct side *side);

/* From a benchmark's name to its struct trial on @side. */
GHashTable *trials_by_name(const struct side *side);
