/*
 * The one way to stored results, which are kept in git notes. memory.h finds the rows that still hold, and journal.h
 * carries a sweep's results here from other machines.
 */
#pragma once

#include "harness/git/repository.h"
#include "parsers/model/results.h"

#define NOTES_REF "refs/notes/benchgrind"

/* What was stored at the moment of opening. It is for one thread at a time. */
struct store {
    const struct repository *repository;

    /* For this folder alone. */
    struct notes *notes;
    GHashTable *parts;      /* of manifests, by id: those read lately */
    GHashTable *agreements; /* what store_outsides_agree() has found */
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

/* Gives the rows of @entry what the notes have of their manifests. Without its inside, one is partial. */
void store_attach_manifests(const struct store *store, const struct results *entry);

/*
 * Whether two rows with these HASH_OUTSIDE ids, which may be NULL, saw every outside file that both used alike. Where a
 * part is not stored, only equal ids say so. @other_part is given if it is at hand, and else NULL.
 */
bool store_outsides_agree(const struct store *store, const char *id, const char *other_id, GTree *other_part);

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
    GTree *build;
    GTree *outside;       /* that part of its manifest; may be NULL */
    const char *metric;   /* the count that it is about; NULL for the whole row */
    unsigned low, high;   /* they close in, and @high ends as the position of what was found */
    struct result *found; /* the caller's; may stay NULL */
};

/* Carries out each struct search, for that @fingerprint. Reads few notes however many there are. */
bool store_find_oldest(const struct store *store, const GPtrArray *commits, GTree *fingerprint,
                       const GPtrArray *searches, GError **error);

struct note_listener {
    void (*count)(struct search *search, unsigned position, double value, void *data);
    void (*remark)(unsigned position, const char *line, void *data); /* one that someone has added to a note */
    void *data;
};

/* Reads every note from the low of each struct search on, oldest first, and tells @listener its metric in each. */
bool store_follow(const struct store *store, const GPtrArray *commits, GTree *fingerprint, const GPtrArray *searches,
                  const struct note_listener *listener, GError **error);

/* Adds each struct results of @list to what its commit has, as note_merge() says, with their manifests, in one step. */
bool store_add(const struct repository *repository, const GPtrArray *list, GError **error);

/* Merges the results of @remote, if it has any, into ours. It never asks for a password. */
bool store_fetch(const struct repository *repository, const char *remote, GError **error);

/* Merges and pushes until @remote has all of ours. */
bool store_push(const struct repository *repository, const char *remote, GError **error);
