/* Gives a temporary checkout its own copy of ignored files that both sides need. */
#pragma once

#include "harness/process/checkout.h"

/* Whether @path is a virtual environment, Python's or conda's. */
bool folder_is_environment(const char *path);

/*
 * Copies @path, which is relative to the root, from the checkout's foreign root, with its dates. Links and what
 * installers wrote come to name the checkout in place of that root. Files that are there stay, unless it @overwrites.
 */
bool shared_copy(const struct checkout *checkout, const char *path, bool overwrites, GError **error);
