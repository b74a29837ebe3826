/* What every request has in common. Requests borrow all that they point to. */
#pragma once

#include "compare/verdict/comparison.h"
#include "harness/measure/settings.h"

/* How to measure, as it was asked for. settings_open() holds it against the machine that will do it. */
struct measuring {
    bool counts, samples, namespaces;
    bool reuses;                    /* exact rows whose manifest still holds */
    const char *engine, *simulated; /* these and each cache may be NULL */
    char *caches[CACHES];
    char **variables; /* NAME or NAME=VALUE; may be NULL */
    unsigned jobs;    /* 0 for all cores */
    unsigned runs, warm_ups;
    int cpu;
    double timeout;
    GError *refusal; /* what was wrong as it was typed, which is told only once there is something to measure */
};

struct context {
    const char *suite_path;
    char **globs;   /* NULL for all benchmarks */
    char **columns; /* the metrics that a history shows; NULL for the usual ones */
    bool stacks;    /* whether flame graphs will be drawn */
    struct measuring measuring;
    struct rules rules;

    void (*show_early)(const char *table); /* may be NULL */
    void (*say)(const char *format, ...) G_GNUC_PRINTF(1, 2);
    void (*progress)(const char *phase, const char *subject, double done, unsigned total);
};

/* Fails with @refusal, unless that is NULL. */
bool check_refusal(const GError *refusal, GError **error);

/* Call it before measuring, and only then, since counts need Valgrind to be there. */
bool settings_open(struct settings *settings, const struct context *context, GError **error);
void settings_clear(struct settings *settings);
DEFINE_AUTO(settings)
