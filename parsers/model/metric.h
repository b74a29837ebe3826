/* Every metric is declared once, here. Results may also hold events that this table lacks, under their own names. */
#pragma once

#include "parsers/model/error.h"

/* The speed of tally's model machine. */
#define MODEL_CYCLES_PER_NANOSECOND 4.0

enum metric_kind { METRIC_COUNT, METRIC_SAMPLE };
enum metric_unit { UNIT_EVENTS, UNIT_BYTES, UNIT_NANOSECONDS };

struct metric {
    const char *name;
    const char *heading; /* short, for a table column */
    const char *description;
    enum metric_kind kind;
    enum metric_unit unit;
    double default_threshold; /* a fraction; 0 if the metric gates only on request */
    double floor;             /* a smaller absolute change of a count is too small to matter */
    bool is_time;             /* the threshold named "time" covers it */
    int cycle_weight;         /* its factor in est_cycles */
};

/* In the order that reports list them. */
extern const struct metric metrics[];
extern const size_t metric_count;

/* By exact name; NULL if unknown. */
const struct metric *metric_find(const char *name);

/* 0 for an unknown one. */
double metric_floor(const char *name);

/* By what a user typed: the name or the heading, in any letter case. */
const struct metric *metric_find_typed(const char *text);

/* The same, with an error that suggests a name. */
const struct metric *metric_choose(const char *text, GError **error);

/* The name of that metric, or else @text itself as an event's, unless it looks like a slip for a known one. */
const char *metric_choose_name(const char *text, GError **error);
