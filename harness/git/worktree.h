/* Temporary checkouts. Each is a repository of its own that borrows the user's objects, so theirs is only read. */
#pragma once

#include "harness/git/repository.h"

/*
 * Checks out @commit with its submodules in the empty folder @destination. NULL stands for the work tree as it is: with
 * uncommitted changes and untracked files, but no ignored ones.
 */
bool worktree_fill(const struct repository *source, const char *commit, const char *destination, GError **error);

/* The branches and tags that a checkout gets. */
GString *worktree_list_refs(const struct repository *source, GError **error);
bool worktree_copy_refs(const struct repository *source, const char *destination, GError **error);

/* Moves a checkout's HEAD and index, and leaves its files. */
bool worktree_set_head(const struct repository *source, const char *commit, const char *destination);
