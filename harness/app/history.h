#pragma once

#include "compare/history/history.h"
#include "harness/app/context.h"
#include "harness/git/repository.h"

/* The history of @range, "[OLD..]NEW" or NULL for all up to HEAD. It has tracks. */
struct history *app_history(const struct context *context, const char *range, bool fetch_first, GError **error);

/* That of @commits (char *: a first-parent line, oldest first) as the store has it now. It may have no tracks. */
struct history *history_open(const struct context *context, const struct repository *repository,
                             const GPtrArray *commits, GError **error);
