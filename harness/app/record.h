#pragma once

#include "harness/app/context.h"

struct record_request {
    bool push;
    const char *remote; /* NULL for the usual one */

    /* Called before storing, since results that cannot be stored are still worth seeing. */
    void (*show)(const struct results *results, void *data);
    void *data;
};

/* Measures HEAD, and stores its results. */
bool app_record(const struct context *context, const struct record_request *request, GError **error);
