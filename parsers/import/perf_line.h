/* One line of perf stat: of its text, -x or -j, with or without -r, -I, -G and --summary. */
#pragma once

#include "parsers/model/error.h"

enum perf_line_kind {
    PERF_FOREIGN, /* a remark, or a program's output */
    PERF_RESTART,
    PERF_HEADING,
    PERF_TIME,
    PERF_TEXT,
    PERF_RECORD, /* of -x or -j */
};

/* What the line lacks is empty. */
struct perf_line {
    enum perf_line_kind kind;
    const char *command;
    const char *interval;
    const char *summary;
    const char *value;
    const char *unit;
    const char *event;
    const char *cgroup;
    const char *running_ns;
    const char *running_percent;
};

typedef struct perf_syntax perf_syntax;

/* Looks through @lines for the separator of -x. */
struct perf_syntax *perf_syntax_new(char **lines);
void perf_syntax_free(struct perf_syntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(perf_syntax, perf_syntax_free)

/*
 * Fails for a line that is perf's but cannot be read. Only @in_table, between a heading and the times, are a number and
 * a word a counter and not a program's output. The strings of @line last until the next call.
 */
bool perf_line_parse(struct perf_syntax *syntax, const char *text, bool in_table, struct perf_line *line,
                     GError **error);
