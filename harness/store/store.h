/*
 * The one way to stored results, which are kept in git notes. reuse.h says when one still holds, and journal.h carries
 * a sweep's results here from other machines.
 */
#pragma once

#include "harness/git/repository.h"
#include "parsers/model/results.h"

#define NOTES_REF "refs/notes/benchgrind"

/* What was stored at the moment of opening. */
struct store {
    const struct repository *repository;
    struct notes *notes; /* for this folder alone */
};

struct store *store_open(const struct repository *repository, GError **error);
void store_free(struct store *store);
DEFINE_AUTOPTR(store)

bool store_is_empty(const struct store *store);
bool store_has(const struct store *store, const char *commit);

/*
 * Each sound entry (struct results) on @commit. If there is none, the first damaged one is described in *@damage, if
 * that is wanted. NULL only if git fails.
 */
GPtrArray *store_read(const struct store *store, const char *commit, char **damage, GError **error);

/* Calls @visit with each entry on @commits (char *). It may not keep them. */
bool store_each(const struct store *store, const GPtrArray *commits,
                void (*visit)(const struct results *results, void *data), void *data, GError **error);

/* A row that failed on a commit, under every build and fingerprint that was tried. */
struct failure {
    unsigned position; /* among the commits */
    char *name, *variant;
};

/* Each struct failure on @commits, in their order. */
GArray *store_failures(const struct store *store, const GPtrArray *commits, GError **error);

/* Gives @collector all that is stored for @commits, which are those of its history. */
struct collector;
bool store_collect(const struct store *store, const GPtrArray *commits, struct collector *collector, GError **error);

/* Seeks the oldest counted row that was measured like @like, at a position among the commits from @low up to @high. */
struct search {
    const struct result *like;
    unsigned low, high;   /* they close in, and @high ends as the position of what was found */
    struct result *found; /* the caller's; may stay NULL */
};

/* Carries out each struct search, for that @fingerprint and @build. Reads few notes however many there are. */
bool store_find_oldest(const struct store *store, const GPtrArray *commits, GTree *fingerprint, GTree *build,
                       const GPtrArray *searches, GError **error);

/* Adds each struct results of @list to what its commit has, as note_merge() says, all in one step. */
bool store_add(const struct repository *repository, const GPtrArray *list, GError **error);

/* Merges the results of @remote, if it has any, into ours. It never asks for a password. */
bool store_fetch(const struct repository *repository, const char *remote, GError **error);

/* Merges and pushes until @remote has all of ours. */
bool store_push(const struct repository *repository, const char *remote, GError **error);
