#pragma once

#include "compare/verdict/comparison.h"
#include "parsers/model/json_values.h"

struct report_options {
    char **columns; /* metric names; NULL for the usual ones */
    bool detail;    /* also absolute values and intervals, benchmark by benchmark */
    bool colour;
};

struct format;

const struct format *format_by_name(const char *name, GError **error);
const struct format *format_by_extension(const char *path, GError **error);

const char *format_name(const struct format *format);

/* The names, with commas between them. */
char *format_list(void);

/* Each returns the whole report as text. */
char *report_results(const struct format *format, const struct results *results, const struct report_options *options);
char *report_comparison(const struct format *format, const struct comparison *comparison,
                        const struct report_options *options);

/* Reads back what the json format wrote, with its verdicts as they were. */
struct comparison *comparison_from_json(json_t *root, GError **error);
