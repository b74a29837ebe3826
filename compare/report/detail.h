/* Blocks of plain, harmless text about one row, which several formats share. Each is empty if it has nothing to say. */
#pragma once

#include "compare/report/table.h"

/* The end of stderr and the backtrace of each side that has them. */
void detail_append_failures(GString *out, const struct row *row);

/* The functions that account for the change. */
void detail_append_functions(GString *out, const struct row *row);

/* Likewise, for a report that lists all rows together: a region does not repeat its program's. */
void detail_append_functions_once(GString *out, const struct table *table, const struct row *row);

/* Every metric with its absolute values and intervals, what is absent, and what moves with the slow runs. */
void detail_append_metrics(GString *out, const struct table *table, const struct row *row);

/* How well the counts foretold the changes in time, across the suite. */
void detail_append_predictions(GString *out, const struct table *table);
