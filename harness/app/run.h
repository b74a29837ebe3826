#pragma once

#include "harness/app/sides.h"

struct run_request {
    struct sides_request side;
    bool verify; /* count again under a changed caller */
    bool saved;  /* see struct settings */
};

/* Clears *@steady if verifying moved counts that nothing had said to vary. */
struct results *app_run(const struct context *context, const struct run_request *request, bool *steady, GError **error);
