/* The reports that several commands write, and the exit statuses that go with them. */
#pragma once

#include "compare/history/view.h"
#include "harness/cli/command.h"

int exit_status_of(enum overall verdict);

/* Each writes the reports, and returns the exit status. */
int report_verdict(const struct options *options, const struct comparison *comparison, GError **error);
int report_side(const struct options *options, const struct results *results, GError **error);

/* Whether a history can be written in every format that was asked for. Call it before a long measurement. */
bool history_check_output(const struct options *options, GError **error);

/* @view needs only its history, and where wanted hide_suspicions and extra. */
bool history_write(const struct options *options, struct history_view view, GError **error);
