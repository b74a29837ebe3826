/* The user's repository and the suite's place in it: where the sides of --revs, gate and record come from. */
#ifndef HARNESS_CLI_PROJECT_H
#define HARNESS_CLI_PROJECT_H

#include "harness/cli/options.h"
#include "harness/git/repository.h"
#include "harness/measure/side.h"

struct project {
    const struct options *options;
    struct repository *repository;
    char *folder;     /* the suite's, from the root; "." for a suite outside the repository */
    char *suite_file; /* from the root; NULL for such a suite */
};

typedef struct project project;

/* The repository that we are in, or else the one that the suite is in. */
struct project *project_open(const struct options *options, GError **error);
void project_free(struct project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(project, project_free)

/* The suite as @commit has it. NULL without an error if it has none, or if @commit is NULL. */
struct suite *project_committed_suite(const struct project *project, const char *commit, GError **error);

/* The suite of @commit, else that of @fallback, else the file as it is now. Each commit may be NULL. */
struct suite *project_suite(const struct project *project, const char *commit, const char *fallback, GError **error);

/* Refuses a command that would reach past its side's checkout to a tracked file. The work tree's side does this itself.
 */
bool project_check_paths(const struct project *project, const struct suite *suite, GError **error);

/* A temporary checkout of @commit, or for NULL of the work tree, without trials. Takes over @suite, which may be NULL
 * after an error. Needs options_settings(). */
struct side *project_side(const struct project *project, const char *label, const char *commit, struct suite *suite,
                          GError **error);

/* The same for a caller that knows the work tree's commit and dirtiness, and sets them itself. */
struct side *project_checkout(const struct project *project, const char *label, const char *commit, struct suite *suite,
                              GError **error);

/* The remote that --remote names, else the usual one; NULL if there is none. */
char *project_remote(const struct project *project);

/* Sets the commit and dirtiness of @results from the work tree at @path, if there is one. */
void results_set_origin(struct results *results, const char *path);

#endif
