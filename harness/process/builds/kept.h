/* Checkouts that last from one command to the next, with their builds. Any doubt means a clean one. */
#pragma once

#include "harness/process/builds/trace.h"

/* Where a checkout's files come from. */
struct supply {
    char *name;     /* the same for those that are to use one kept checkout in turn */
    char *key;      /* of all that cannot be brought up to date */
    GTree *sources; /* signatures, by which update() tells what has changed; none of the keys is empty */

    bool (*fill)(const struct supply *supply, const struct checkout *checkout, GError **error);
    /* Touches only what differs from @earlier sources. False if files have come or gone, or for any trouble. */
    bool (*update)(const struct supply *supply, const struct checkout *checkout, GTree *earlier);
    void (*free)(struct supply *supply);
};

enum kept_state { KEPT_CLEAN, KEPT_EDITED, KEPT_BUILT };

/*
 * A checkout that has yet to be filled, by kept_fill(). NULL if none can be kept now; otherwise it takes over @supply.
 */
struct checkout *kept_open(struct supply *supply, const char *folder, bool namespaces);

/* Brings the checkout up to date, as the build that @build describes left it, or else makes it anew. */
bool kept_fill(struct checkout *checkout, const char *build, GError **error);

enum kept_state kept_state(const struct checkout *checkout);

/* After a build that succeeded; @trace is NULL if there is none to run. False if it was incremental and may be stale.
 */
bool kept_accept(struct checkout *checkout, const struct trace *trace);

bool kept_start_afresh(struct checkout *checkout, GError **error);
