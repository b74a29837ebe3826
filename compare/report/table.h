/* The one model that every format renders: of a comparison, or of one side's results. Its text is not yet escaped. */
#pragma once

#include "compare/report/report.h"

#define TRAILER_ADVICE "If this is intended, end a commit message with:"

enum tone { TONE_PLAIN, TONE_GOOD, TONE_DOUBTFUL, TONE_BAD };

struct cell {
    char *text;
    char mark; /* follows the text; 0 for none */
    enum tone tone;
};

/* Which columns give way first on a narrow page. The essential ones never do. */
enum importance { IMPORTANCE_USUAL, IMPORTANCE_GATED, IMPORTANCE_MARKED, IMPORTANCE_ESSENTIAL };

struct column {
    const char *metric, *heading;
    enum metric_kind kind;
    enum importance importance;
    bool shows_drift;
};

struct line {
    const struct row *row; /* NULL on the lines of the summary */
    char *title;           /* no two rows have the same */
    GArray *cells;         /* struct cell, one for each column */
    const char *verdict;   /* for one side's results, the stability or the status */
    enum tone tone;
};

struct table {
    const struct comparison *comparison; /* NULL for one side's results */
    const struct results *results;       /* the new side, or the only one */
    const struct report_options *options;
    GPtrArray *rows;     /* struct row */
    GArray *columns;     /* struct column: counts, then samples */
    GPtrArray *lines;    /* struct line, one for each row */
    GPtrArray *summary;  /* struct line: Min, Max and Geometric mean, where there are rows to sum up */
    GPtrArray *sides;    /* char *: what was compared */
    GPtrArray *legend;   /* char *: the marks in use */
    GPtrArray *absences; /* char *: the metrics that could not be had, and why */
    GPtrArray *remarks;  /* char * */
    char *conclusion;    /* the last line */
    enum tone tone;
};

/* Borrows its arguments. Give it @comparison or else @results. */
struct table *table_new(const struct comparison *comparison, const struct results *results,
                        const struct report_options *options);
void table_free(struct table *table);
DEFINE_AUTOPTR(table)

#define table_column(table, index) (&g_array_index((table)->columns, struct column, index))
#define line_cell(line, index) (&g_array_index((line)->cells, struct cell, index))

/* The steps of table_new(), in files of their own. */
void table_choose_columns(struct table *table);
void table_fill_line(const struct table *table, struct line *line);
void table_summarise(struct table *table);
void table_write_captions(struct table *table);

/* Takes over @title. */
struct line *line_new(const struct row *row, char *title);

/* "+4.1%", the absolute change from a baseline of zero, or "-" where there is no change to show. */
char *change_text(const struct change *change);

/* @change as it is shown for @result, which may have a divisor. */
struct change change_for_one(const struct change *change, const struct result *result);

/* @change as other tools get it: in totals, unless the divisor is a framework's and so differs between commits. */
struct change change_for_export(const struct change *change, const struct row *row);

/* "pass", "regressed", "error", or "inconclusive" where nothing gates. */
const char *comparison_verdict_name(const struct comparison *comparison);

/* Numbers footnotes in the order that they turn up, equal ones once. */
struct footnotes {
    GHashTable *numbers;
    GPtrArray *texts; /* char *; footnote N is at N - 1 */
};

struct footnotes *footnotes_new(void);
void footnotes_free(struct footnotes *footnotes);
DEFINE_AUTOPTR(footnotes)

/* The verdict of @line with the numbers of its footnotes: "regressed (1,2)". */
char *footnotes_cite(struct footnotes *footnotes, const struct line *line);
