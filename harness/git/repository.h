/* Questions to a git repository. Nothing here writes to it. Commits are full hexadecimal ids. */
#pragma once

#include "harness/git/command.h"
#include "parsers/model/results.h"

#define SUBMODULE_MODE "160000 "

struct repository {
    char *root;          /* of the work tree; all paths are real and absolute */
    char *git_folder;    /* this work tree's own */
    char *common_folder; /* shared by all work trees: objects and refs */
    char *object_format; /* "sha1" or "sha256" */
    bool shallow;
};

/* The repository whose work tree holds the folder @path. */
struct repository *repository_open(const char *path, GError **error);

/* The repository in @git_folder, as if @root were its work tree. */
struct repository *repository_open_at(const char *git_folder, const char *root, GError **error);

/* The repository that the user has at @path in the work tree; NULL if there is none. */
struct repository *repository_open_nested(const struct repository *outer, const char *path);

struct repository *repository_copy(const struct repository *repository);
void repository_free(struct repository *repository);
DEFINE_AUTOPTR(repository)

/* Runs git on the repository, from its root unless @call has a directory, which then stands for the work tree. */
GString *repository_call(const struct repository *repository, struct git_call call, GError **error);
#define repository_git(repository, error, ...)                                                                         \
    repository_call(repository, (struct git_call){.arguments = WORDS(__VA_ARGS__)}, error)

/* Where the existing folder @path lies in the work tree: "." or "a/b". */
char *repository_folder_of(const struct repository *repository, const char *path, GError **error);

/* The commit that a user's @revision names. In a shallow clone the error says what to fetch. */
char *repository_resolve(const struct repository *repository, const char *revision, GError **error);

/* NULL if the two have no ancestor in common, as far as this clone knows. */
char *repository_merge_base(const struct repository *repository, const char *one, const char *other);

enum changes { CHANGES_NONE, CHANGES_UNTRACKED, CHANGES_TRACKED };

/* How the work tree differs from HEAD. Ignored files do not count. */
bool repository_changes(const struct repository *repository, enum changes *changes, GError **error);

/* The commits (char *) on the first-parent line after @from, which may be NULL, up to @to. The oldest comes first. */
GPtrArray *repository_first_parents(const struct repository *repository, const char *from, const char *to,
                                    GError **error);

/* The same with @from in front, which must be an ancestor of @to. */
GPtrArray *repository_line(const struct repository *repository, const char *from, const char *to, GError **error);

struct commit {
    char *id;
    char **parents;
    gint64 time; /* of committing, in seconds since 1970 */
    char *message;
};

/* Each struct commit that @to reaches and @from, which may be NULL, does not. Parents come before their children. */
GPtrArray *repository_log(const struct repository *repository, const char *from, const char *to, bool first_parents,
                          GError **error);

/* The file at @path, from the root, in @commit. Links are followed. NULL without an error if there is none. */
GString *repository_read_file(const struct repository *repository, const char *commit, const char *path,
                              GError **error);

/* What git's configuration has for @key; NULL if nothing. */
char *repository_setting(const struct repository *repository, const char *key);

/* "origin", or else the first remote; NULL if there is none. */
char *repository_default_remote(const struct repository *repository);
