/* Two builds of one benchmark, function by function. A number that is unknown is NAN. */
#pragma once

#include "compare/verdict/culprit.h"
#include "parsers/function_name.h"
#include "parsers/model/contexts.h"

/* What is known of one side. Either profile may be NULL, on both sides alike. */
struct evidence {
    const char *label;
    const char *command;             /* its first word tells the program from its libraries */
    const struct profile *counts;    /* gives the totals, self costs and lines */
    const struct profile *graph;     /* gives inclusive costs and callers; may be @counts itself */
    const struct contexts *contexts; /* for blame */
    bool has_stacks;                 /* or else each context is a single frame */
    double iterations;               /* that every figure is divided by; 0 for none */
};

static inline double evidence_divisor(const struct evidence *side)
{
    return side->iterations ? side->iterations : 1;
}

/* Nanoseconds for each run. Each error is half of a 95% interval. */
struct sampled_time {
    double mean[OLD_AND_NEW], error[OLD_AND_NEW];
    double change_error; /* of the difference within a pair */
    bool sure;           /* the change stands out from the noise of all the functions sampled */

    double sum[OLD_AND_NEW], squares[OLD_AND_NEW], change_squares;
    double sampled[OLD_AND_NEW]; /* the sum before any scaling */
};

struct explained_line {
    const char *file;
    uint64_t number;
    double cost;
};

/* All the code that goes by one normalised name. Inclusive costs, lines and edges are in the explanation's metric. */
struct explained_function {
    const char *name;
    const char *file; /* where most of its cost lies; NULL if unknown, like the object */
    const char *object;
    guint index; /* in order of first mention, whatever the sorting */
    bool unnamed;
    bool present[OLD_AND_NEW];
    bool inlined[OLD_AND_NEW]; /* somewhere */
    double calls[OLD_AND_NEW];
    double inclusive[OLD_AND_NEW];  /* recursion counts once; unknown for unnamed code */
    double graph_self[OLD_AND_NEW]; /* self cost as the call graph has it */
    GPtrArray *callers, *callees;   /* struct explained_edge; NULL if none */
    GArray *lines[OLD_AND_NEW];     /* struct explained_line; NULL if none */
    struct sampled_time time;
    double self[][OLD_AND_NEW]; /* for each event */
};

struct explained_edge {
    struct explained_function *caller, *callee;
    double calls[OLD_AND_NEW];
    double inclusive[OLD_AND_NEW]; /* of the calls that found the callee not yet on the stack */
};

/* One function under uprobes, for each run. */
struct probed_function {
    char *name;
    double calls[OLD_AND_NEW], timed[OLD_AND_NEW];
    double mean_ns[OLD_AND_NEW], error_ns[OLD_AND_NEW];
    double lost[OLD_AND_NEW]; /* over all runs */
};

struct explanation {
    char *title;
    char *labels[OLD_AND_NEW];
    char *programs[OLD_AND_NEW];
    char *error;  /* why the benchmark could not be measured in full, or NULL */
    bool skipped; /* that error is only its own wish not to run */
    char *stderr_tail;
    GPtrArray *footnotes;

    GPtrArray *events; /* those of both sides, and est_cycles; empty without counts */
    guint metric;      /* the event that is being explained */
    double (*totals)[OLD_AND_NEW];
    double iterations;     /* of the new side; all counts are for one */
    bool with_other_flags; /* than those of the run that counts */
    bool has_calls, has_graph;
    GPtrArray *functions; /* struct explained_function */
    GPtrArray *edges;     /* struct explained_edge */
    GPtrArray *culprits;  /* struct culprit */
    struct frame *stacks; /* or NULL */

    unsigned sampled_pairs;
    const char *sampled_event;
    struct sampled_time total_time;
    struct probed_function *probed; /* or NULL */

    /*
     * The graph again, with an entry for each unnamed function, under its group's name. Grouped, they would join
     * stacks that have nothing to do with each other. NULL without a graph.
     */
    struct explanation *ungrouped;
    bool is_ungrouped;

    GHashTable *by_name;
    GStringChunk *strings;
};

struct explanation *explanation_new(const char *title, const struct evidence sides[OLD_AND_NEW]);
void explanation_free(struct explanation *explanation);
DEFINE_AUTOPTR(explanation)

/* Call it first, and once. @metric is an event in any letter case, or NULL for Ir or else the first. */
bool explanation_add_counts(struct explanation *explanation, const struct evidence sides[OLD_AND_NEW],
                            const char *metric, GError **error);

/* Equal footnotes are kept once. */
void explanation_footnote(struct explanation *explanation, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What code without symbols goes by, given its object or, in Cachegrind's format, its file. */
char *explanation_name_unnamed(const struct explanation *explanation, const char *object, const char *file);

/* Finds or adds the entry that a profile's @function belongs to. @traits may be NULL. */
struct explained_function *explanation_function(struct explanation *explanation,
                                                const struct profile_function *function,
                                                struct function_traits *traits);

/* The functions that a user means by @typed, in their present order: the one of that very name, if there is one. */
GPtrArray *explanation_find(const struct explanation *explanation, const char *typed);
