#pragma once

#include "harness/app/context.h"

struct gate_request {
    const char *base, *remote; /* each NULL for the usual one */
    bool fetch;
    const char *repetition; /* ends the command that reproduces the verdict */
};

/* Compares the work tree with its merge base. */
struct comparison *app_gate(const struct context *context, const struct gate_request *request, GError **error);
