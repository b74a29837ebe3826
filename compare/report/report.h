#pragma once

#include "compare/verdict/comparison.h"
#include "parsers/model/json_values.h"

struct report_options {
    char **columns; /* metric names; NULL for the usual ones */
    bool detail;    /* also absolute values and intervals, benchmark by benchmark */
    bool colour;

    /* Takes the start of a long report off its hands, so that it is never in memory whole. May be NULL. */
    void (*drain)(const char *text, size_t length, void *destination);
    void *destination;
};

struct format;

const struct format *format_by_name(const char *name, GError **error);
const struct format *format_by_extension(const char *path, GError **error);

const char *format_name(const struct format *format);

/* The names, with commas between them. */
char *format_list(void);

/* Each returns the report as text, less what was drained. */
char *report_results(const struct format *format, const struct results *results, const struct report_options *options);
char *report_comparison(const struct format *format, const struct comparison *comparison,
                        const struct report_options *options);

/* For several reports of one table. Of @options, only the colour and the drain may differ from the table's own. */
struct table;
char *report_table(const struct format *format, const struct table *table, const struct report_options *options);

/* Reads back what the json format wrote, with its verdicts as they were. */
struct comparison *comparison_from_json(json_t *root, GError **error);
