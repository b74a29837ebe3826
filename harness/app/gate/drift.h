/* Finds each benchmark as it stood after its last accepted change, so that many small steps can be added up. */
#pragma once

#include "compare/verdict/comparison.h"
#include "harness/store/store.h"

/* The commits with stored results on the first-parent line up to the base, and where changes were accepted along it. */
struct timeline {
    GPtrArray *commits;     /* char *, oldest first */
    GArray *depths;         /* guint: how far along the line each of those is, and last of all the base */
    GPtrArray *acceptances; /* struct acceptance, oldest first */
    GArray *positions;      /* guint: for each acceptance, the first of the commits that has its change */
};

struct timeline *timeline_new(const struct store *store, const char *base, GError **error);
void timeline_free(struct timeline *timeline);
DEFINE_AUTOPTR(timeline)

/*
 * For rules.drift_origins: the oldest stored row since each metric's last accepted change that was measured like each
 * row of
 * @base. Where @stored, the entries on the base's commit, have the row, it was measured like that one instead, and is
 * scaled by how far @base differs from that now. The commits in the result belong to @timeline.
 */
GHashTable *drift_origins(const struct store *store, const struct timeline *timeline, const struct results *base,
                          const GPtrArray *stored, const struct rules *rules, GError **error);

/* Whether @origins, which may be NULL, has any stored row. */
bool drift_is_known(GHashTable *origins);
