/* Which commit a change is measured against. */
#pragma once

#include "harness/git/repository.h"

struct base {
    char *commit;
    char *reason; /* such as "the merge base with origin/main" */
};

void base_clear(struct base *base);

/*
 * The merge base of @head with @wanted or, if that is NULL, with the branch that the CI service or else the repository
 * names. It is @head itself only if the work tree is @edited and this is no CI job. Where a shallow clone hides part
 * of the answer, the error says what to fetch.
 */
bool base_find(const struct repository *repository, const char *head, bool edited, const char *wanted,
               const char *remote, struct base *base, GError **error);
