/* The user's repository, and the suite's place in it. */
#pragma once

#include "harness/app/context.h"
#include "harness/git/repository.h"

/* What opening one side leaves for the next. */
struct seen {
    GPtrArray *shared; /* char *: the ignored paths that checkouts get, from the root */
    bool has_dependencies;
};

struct project {
    const char *suite_path;
    struct repository *repository;
    char *folder;       /* the suite's, from the root; "." for a suite outside the repository */
    char *suite_file;   /* from the root; NULL for such a suite */
    GHashTable *builds; /* from a build command to its results.build */
    struct seen *seen;

    /* After project_hold_suite(). It gives the variants, and stands in where a commit has no suite. */
    char *suite_text;
    struct suite *suite;
};

/* The repository that we are in, or else the one that the suite is in. */
struct project *project_open(const char *suite_path, GError **error);
void project_free(struct project *project);
DEFINE_AUTOPTR(project)

/* The suite as @commit has it. NULL without an error if it has none, or if @commit is NULL. */
struct suite *project_committed_suite(const struct project *project, const char *commit, GError **error);

/* The suite of @commit, else that of @fallback, else the file as it is now. Each commit may be NULL. */
struct suite *project_suite(const struct project *project, const char *commit, const char *fallback, GError **error);

/* For work on many commits, which later edits must not reach. A NULL @text is read from the suite's path. */
bool project_hold_suite(struct project *project, const char *text, GError **error);
struct suite *project_copy_suite(const struct project *project);

/* NULL if the held suite has none of that name. */
const struct variant *project_variant(const struct project *project, const char *name);

/* Refuses a command that would reach past its side's checkout to a tracked file. */
bool project_check_paths(const struct project *project, const struct suite *suite, GError **error);

/* A copy of @chosen, else the usual remote; NULL if there is none. */
char *project_remote(const struct project *project, const char *chosen);

/* Like suite_read(), with advice if there is no such file. */
struct suite *load_suite(const char *path, GError **error);
