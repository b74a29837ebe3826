/* Numbers as people read them, in ASCII and the same in every locale. Each function returns new text. */
#pragma once

#include "parsers/model/metric.h"

/* Events for a metric that the table lacks. */
enum metric_unit unit_of(const char *metric);

/* "428,236,325" */
char *number_exact(double number);

/* Four digits and a unit: "428.2M", "101.2 ms", "1.500 MiB". */
char *number_brief(double number, enum metric_unit unit);

/* "+4.1%" or "0.0%"; from tenfold on, "12x". */
char *number_percent(double fraction);

/* For programs: a point, no grouping, and nothing at all for what is not finite. */
char *number_plain(double number);

/* Rounded by a printf @format for one double. */
char *number_format(const char *format, double number);
