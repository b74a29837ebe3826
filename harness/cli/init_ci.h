/* "init --ci SERVICE": the files that make a CI service run the gate. */
#pragma once

#include "harness/cli/options.h"

#define INIT_CI_OPTIONS                                                                                                \
    {"ci", 0, "github|gitlab", "Write the job that gates this repository, and a suite only if there is none"},         \
    {                                                                                                                  \
        "ci-from", 0, "URL", "The web address of the repository with benchgrind's releases"                            \
    }

/* Replaces no file. @suite is the path of the suite that the job is to run. */
bool init_ci(const struct options *options, const char *suite, GError **error);
