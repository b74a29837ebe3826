/* The one memory of exact rows: the notes of the commits at hand, then this machine's cache. Threads may share it. */
#pragma once

#include "harness/measure/settings.h"

/* Nothing is read until the first row is asked for. Each function below takes NULL for no memory. */
const struct memory *memory_new(void);
void memory_free(const struct memory *memory);

/* Adds the notes of @commit, or with NULL of HEAD, and of a few ancestors, in the work tree at @root, if it is one. */
void memory_consider(const struct memory *memory, const char *root, const char *commit);

/* Has @wait called once, from any thread, before the notes are read. They may be fetched until it returns. */
void memory_await(const struct memory *memory, void (*wait)(void *data), void *data);
