#pragma once

#include "compare/history/bisection_view.h"
#include "harness/app/context.h"

struct bisect_request {
    const char *good, *bad;
    const char *variant; /* may be NULL */

    /* Called once the search has ended. */
    void (*show)(const struct bisection *bisection, const void *data, GError **error);
    const void *data;
};

/* Returns whether a commit could be named. */
bool app_bisect(const struct context *context, const struct bisect_request *request, GError **error);
