/* How a driver tells the processes that run its jobs how to measure. */
#pragma once

#include "harness/app/sweep/request.h"

struct task {
    struct context context;
    struct sweep_request request;
    GVariant *value; /* holds their strings */
};

/* One line for TASK_VARIABLE, with all of @context and @request that a job needs. */
char *task_encode(const struct context *context, const struct sweep_request *request);

/* False if @text is NULL, or no such line. */
bool task_decode(const char *text, struct task *task);
void task_clear(struct task *task);
DEFINE_AUTO(task)
