/* A side's checkout: a commit or the work tree, and the ignored files that both sides see. */
#pragma once

#include "harness/git/repository.h"
#include "harness/process/checkout.h"

struct checkout_request {
    const struct repository *repository;
    const char *commit;      /* NULL for the work tree */
    const char *folder;      /* where the suite file is; see repository_folder_of() */
    const GPtrArray *shared; /* char *: paths from the root, to copy from the work tree */
    const char *build;       /* describes the build, if the checkout may be kept; else NULL */
    bool namespaces;
};

struct checkout *checkout_supply(const struct checkout_request *request, GError **error);
