/* Temporary checkouts. Each is a repository of its own that borrows the user's objects, so theirs is only read. */
#pragma once

#include "harness/git/repository.h"
#include "harness/process/checkout.h"

/*
 * Checks out @revision with its submodules. NULL stands for the work tree as it is: with uncommitted changes and
 * untracked files, but no ignored ones. @folder is where the suite file is; see repository_folder_of().
 */
struct checkout *worktree_of_revision(const struct repository *repository, const char *revision, const char *folder,
                                      bool namespaces, GError **error);
