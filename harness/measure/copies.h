/* Tells an installed copy of the project, which is the same on both sides, from the side's own files. */
#pragma once

#include "harness/measure/side.h"
#include "parsers/model/manifest.h"

#include <sys/stat.h>

/* A regular file that a run read or asked about. */
struct used_file {
    const char *path; /* ours */
    struct stat status;
    bool is_read, is_code;
};

/* Fails, with the cure, if @file is a copy of one of the side's and differs from it. @manifest may be NULL. */
bool copies_check(struct side *side, const struct manifest *manifest, const struct used_file *file, GError **error);

/* The part of @path after the folder in which Python's or Node's packages are installed; NULL if there is none. */
const char *package_path(const char *path);

bool same_content(const char *first, const char *second);
