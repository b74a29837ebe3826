/* From git notes to a history, and from there to stdout and the files of -o. */
#ifndef HARNESS_CLI_HISTORY_IO_H
#define HARNESS_CLI_HISTORY_IO_H

#include "compare/history/view.h"
#include "harness/cli/options.h"
#include "harness/git/repository.h"

/*
 * The history of @commits (char *: a first-parent line, oldest first) as the notes have it now, under --bench,
 * --columns and options->rules. It may have no tracks.
 */
struct history *history_open(const struct repository *repository, const GPtrArray *commits,
                             const struct options *options, GError **error);

/* Whether a history can be written in every format that was asked for. Call it before a long measurement. */
bool history_check_output(const struct options *options, GError **error);

/* @view needs only its history, and where wanted hide_suspicions and extra. */
bool history_write(const struct options *options, struct history_view view, GError **error);

#endif
