/* The thresholds that a user set, as fields from a metric's name (or "time") to a percentage (or "off"). */
#pragma once

#include "parsers/model/error.h"
#include "parsers/model/fields.h"

struct threshold {
    bool gates;
    bool named; /* the user gated this very metric, so failing to measure it is an error */
    double fraction;
    double floor; /* the metric's, unless a threshold of 0% asks for every change */
};

/* Stores in @fields what is @typed for @metric, if both are valid. */
typedef bool metric_setter(GTree *fields, const char *metric, const char *typed, GError **error);

/* Checks what the user typed and stores it under the metric's proper name. */
bool thresholds_set(GTree *thresholds, const char *metric, const char *percent, GError **error);

/* The same for what was stored, and so cannot be corrected: any bare number is a percentage. */
bool thresholds_restore(GTree *thresholds, const char *metric, const char *percent, GError **error);

/* The key among a glob's thresholds that says whether its rows gate. */
#define THRESHOLDS_GATE "gate"

/* Adds @own, which are only for the rows that @glob matches, and override all that were added before. */
void thresholds_add_for_rows(GTree *thresholds, const char *glob, GTree *own);

/* Lays those that apply to all, and then those whose glob matches one of @names, over @chosen. */
void thresholds_choose(GTree *chosen, GTree *thresholds, const char *const *names);

/* Lays @overrides over @thresholds. Their "time" also replaces earlier thresholds of single time metrics. */
void thresholds_override(GTree *thresholds, GTree *overrides);

/* The threshold in force for @metric: its own, that of "time", or its default. */
struct threshold thresholds_get(GTree *thresholds, const char *metric);
