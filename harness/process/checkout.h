/* The folder that one side's benchmarks run in, and the path at which they see it. */
#pragma once

#include "harness/process/scratch.h"
#include "parsers/model/fields.h"

struct checkout {
    char *root;              /* real and absolute */
    char *folder;            /* where the suite file is, relative to the root */
    char *shown;             /* the root as benchmarks see it */
    char *foreign;           /* the root of another checkout, whose code this side must not run; may be NULL */
    bool namespaces;         /* whether it is shown through one */
    struct scratch *scratch; /* holds a temporary checkout; NULL for the user's own folder */
    struct kept *kept;       /* if it lasts between commands; may be NULL */
    GDestroyNotify free_kept;
    GPtrArray *shared; /* char *: the paths that were copied from the user's ignored files */
    char *rival;       /* the root of the side that this one is compared with; may be NULL */
    gint64 opened;     /* in real microseconds */

    /* Of its builds, which may have been those of earlier commands. */
    gint64 built_since;   /* files that changed from then on are theirs; 0 if there was none */
    GTree *read_by_build; /* the keys are paths from the root */
    GTree *installed;     /* from the path of each file that a kept build wrote outside to its signature then */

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

/* The same in @scratch, which is taken over. The root may be there already. */
struct checkout *checkout_new_in(struct scratch *scratch, const char *folder, bool namespaces, GError **error);

void checkout_free(struct checkout *checkout);
DEFINE_AUTOPTR(checkout)

/* Makes two temporary checkouts each other's rival. */
void checkouts_compete(struct checkout *one, struct checkout *other);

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

/* Has every absolute path in @text that is or lies under @from begin with @to. */
char *text_relocate(const char *text, const char *from, const char *to);

/* The same from the foreign root, also by the name that the caller's shell has for it, to @root. */
char *checkout_relocate(const struct checkout *checkout, const char *text, const char *root);
