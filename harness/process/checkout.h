/* The folder that one side's benchmarks run in, and the path at which they see it. */
#pragma once

#include "harness/process/scratch.h"

struct checkout {
    char *root;              /* real and absolute */
    char *folder;            /* where the suite file is, relative to the root */
    char *shown;             /* the root as benchmarks see it */
    char *foreign;           /* the root of another checkout, whose code this side must not run; may be NULL */
    bool namespaces;         /* whether it is shown through one */
    struct scratch *scratch; /* holds a temporary checkout; NULL for the user's own folder */

    GMutex lock;
    unsigned users;
    struct scratch *turn;
};

/* The user's own folder. */
struct checkout *checkout_open(const char *root, const char *folder, bool namespaces, GError **error);

/* The git work tree that @path is in, or else @path itself, with @path as its folder. */
struct checkout *checkout_around(const char *path, bool namespaces, GError **error);

/* An empty root for the caller to fill, which checkout_free() removes. It has a fixed path even without namespaces. */
struct checkout *checkout_new_temporary(const char *folder, bool namespaces, GError **error);

void checkout_free(struct checkout *checkout);
DEFINE_AUTOPTR(checkout)

/* Bracket everything that runs in the checkout. Entering may wait until other checkouts have been left. */
bool checkout_enter(struct checkout *checkout, GError **error);
void checkout_leave(struct checkout *checkout);

/* To append to the message of a failure that printed @stderr_tail, if the fixed path may be to blame; else "". */
const char *checkout_advice(const struct checkout *checkout, const char *stderr_tail);

/* The part of @path after @root, which is empty or begins with a slash; NULL if @path is not under it. */
const char *path_under(const char *path, const char *root);

enum place { PLACE_OUTSIDE, PLACE_OWN, PLACE_FOREIGN };

/* Which checkout an absolute path, real or shown, lies in. *@rest, if wanted, is the part after that root. */
enum place checkout_locate(const struct checkout *checkout, const char *path, const char **rest);

/* Where a path that a benchmark saw is for us. */
char *checkout_real_path(const struct checkout *checkout, const char *shown);

/* Moves each entry of a colon-separated list that points into any checkout to the same place under @root. */
char *checkout_remap(const struct checkout *checkout, const char *list, const char *root);
