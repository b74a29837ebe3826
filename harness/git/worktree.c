#include "harness/git/worktree.h"

#include "harness/git/lfs.h"
#include "harness/git/uncommitted.h"
#include "harness/process/interrupt.h"

#include <string.h>

/* Takes over @content; NULL means that an error is already set. */
static bool write_git_file(const char *destination, const char *name, GString *content, GError **error)
{
    g_autoptr(GString) owned = content;
    g_autofree char *path = g_build_filename(destination, ".git", name, NULL);
    g_autoptr(GError) cause = NULL;
    return owned && (g_file_set_contents_full(path, owned->str, owned->len, G_FILE_SET_CONTENTS_NONE, 0666, &cause) ||
                     fail(error, ERROR_MEASUREMENT, "%s", cause->message));
}

static GString *line_of(const char *text, const char *suffix)
{
    return g_string_append_c(g_string_append(g_string_new(text), suffix), '\n');
}

GString *worktree_list_refs(const struct repository *source, GError **error)
{
    return repository_git(source, error, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads",
                          "refs/remotes", "refs/tags");
}

bool worktree_copy_refs(const struct repository *source, const char *destination, GError **error)
{
    return write_git_file(destination, "packed-refs", worktree_list_refs(source, error), error);
}

bool worktree_set_head(const struct repository *source, const char *commit, const char *destination)
{
    g_autofree char *index = g_strconcat("GIT_INDEX_FILE=", destination, "/.git/index", NULL);
    struct git_call call = {
        .directory = destination,
        .arguments = WORDS("-c", "core.sparseCheckout=false", "read-tree", "--reset", commit),
        .variables = WORDS(index),
    };
    return output_discard(repository_call(source, call, NULL)) &&
           write_git_file(destination, "HEAD", line_of(commit, ""), NULL);
}

/* With the user's tags and branches, "git describe" in a build says what it would say to them. */
static bool make_repository(const struct repository *source, const char *destination, GError **error)
{
    struct git_call init = {
        .arguments = WORDS("init", "--quiet", "--template=", "--object-format", source->object_format, destination),
        .variables = WORDS("GIT_DEFAULT_REF_FORMAT=files"),
    };
    g_autofree char *shallow_path = g_build_filename(source->common_folder, "shallow", NULL);
    g_autofree char *shallow = NULL;
    return output_discard(git_call(&init, error)) &&
           write_git_file(destination, "objects/info/alternates", line_of(source->common_folder, "/objects"), error) &&
           worktree_copy_refs(source, destination, error) &&
           (!g_file_get_contents(shallow_path, &shallow, NULL, NULL) ||
            write_git_file(destination, "shallow", g_string_new(shallow), error));
}

/* The user's repository writes the files, since it knows their filters and can complete a partial clone. */
static bool check_out(const struct repository *source, const char *commit, const char *destination, GError **error)
{
    g_autofree char *index = g_strconcat("GIT_INDEX_FILE=", destination, "/.git/index", NULL);
    struct git_call call = {
        .directory = destination,
        .arguments = WORDS("-c", "core.sparseCheckout=false", "read-tree", "--reset", "-u", commit),
        .variables = WORDS(index),
    };
    return output_discard(repository_call(source, call, error)) &&
           write_git_file(destination, "HEAD", line_of(commit, ""), error);
}

static char *submodule_name(const char *destination, const char *path)
{
    struct git_call call = {
        .directory = destination,
        .arguments = WORDS("config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"),
    };
    g_autoptr(GPtrArray) settings = output_to_records(git_call(&call, NULL), 0);
    g_autofree char *ending = g_strconcat(".path\n", path, NULL);
    array_foreach (const char *text, settings) {
        const char *name = text + strlen("submodule.");
        if (g_str_has_suffix(name, ending))
            return g_strndup(name, strlen(name) - strlen(ending));
    }
    return NULL;
}

static bool has_commit(const struct repository *repository, const char *commit)
{
    return repository && output_discard(repository_git(repository, NULL, "cat-file", "-e", commit));
}

/* Git keeps the objects of a submodule that has since been moved or removed. */
static struct repository *open_kept(const struct repository *source, const char *name, const char *commit,
                                    const char *root)
{
    const char *const holders[] = {source->git_folder, source->common_folder};
    for (size_t i = 0; i < G_N_ELEMENTS(holders) && !strstr(name, ".."); i++) {
        g_autofree char *git = g_build_filename(holders[i], "modules", name, NULL);
        g_autoptr(repository) kept = repository_open_at(git, root, NULL);
        if (has_commit(kept, commit))
            return g_steal_pointer(&kept);
    }
    return NULL;
}

static bool fetch_submodule(const struct repository *source, const char *name, const char *path,
                            const char *destination, GError **error)
{
    g_autofree char *update_key = g_strdup_printf("submodule.%s.update", name);
    g_autofree char *update = repository_setting(source, update_key);
    if (!g_strcmp0(update, "none"))
        return true;

    /* A relative address starts from the superproject's, and the user may have set another. */
    g_autofree char *remote = repository_default_remote(source);
    g_autofree char *remote_key = g_strdup_printf("remote.%s.url", remote ? remote : "origin");
    g_autofree char *remote_address = repository_setting(source, remote_key);
    g_autofree char *address_key = g_strdup_printf("submodule.%s.url", name);
    g_autofree char *address = repository_setting(source, address_key);
    struct git_call set_remote = {
        .directory = destination,
        .arguments = WORDS("config", "remote.origin.url", remote_address ? remote_address : source->root)};
    struct git_call set_address = {.directory = destination, .arguments = WORDS("config", address_key, address)};
    struct git_call fetch = {
        .directory = destination,
        .arguments = WORDS("--literal-pathspecs", "submodule", "update", "--init", "--recursive", "--", path),
        .variables = WORDS("GIT_TERMINAL_PROMPT=0"),
    };
    return output_discard(git_call(&set_remote, error)) &&
           (!address || output_discard(git_call(&set_address, error))) && output_discard(git_call(&fetch, error));
}

static bool fill_submodule(const struct repository *source, const char *path, const char *commit, bool as_it_is,
                           const char *destination, GError **error)
{
    g_autofree char *target = g_build_filename(destination, path, NULL);
    g_autoptr(repository) present = repository_open_nested(source, path);
    if (present && (as_it_is || has_commit(present, commit)))
        return worktree_fill(present, as_it_is ? NULL : commit, target, error);

    g_autofree char *name = submodule_name(destination, path);
    if (!name)
        return !present || fail(error, ERROR_MEASUREMENT, "it lacks commit %s, and .gitmodules has no address", commit);
    g_autoptr(repository) kept = open_kept(source, name, commit, target);
    if (kept)
        return worktree_fill(kept, commit, target, error);

    /* What the user's own checkout does without, such as a private corpus, may stay empty here too. */
    g_autofree char *users_folder = g_build_filename(source->root, path, NULL);
    bool optional = !present && g_file_test(users_folder, G_FILE_TEST_IS_DIR);
    return fetch_submodule(source, name, path, destination, optional ? NULL : error) ||
           (optional && interrupt_check(error));
}

static bool fill_submodules(const struct repository *source, const char *commit, const char *destination,
                            GError **error)
{
    g_autoptr(GPtrArray) entries =
        output_to_records(commit ? repository_git(source, error, "ls-tree", "-r", "-z", commit)
                                 : repository_git(source, error, "ls-files", "--stage", "-z"),
                          0);
    array_foreach (const char *entry, entries) {
        if (!g_str_has_prefix(entry, SUBMODULE_MODE))
            continue;
        const char *id = entry + strlen(commit ? SUBMODULE_MODE "commit " : SUBMODULE_MODE);
        const char *path = strchr(entry, '\t') + 1;
        g_autofree char *pinned = g_strndup(id, strcspn(id, " \t"));
        if (!fill_submodule(source, path, pinned, !commit, destination, error)) {
            g_prefix_error(error, "submodule %s: ", path);
            return false;
        }
    }
    return entries;
}

static bool fill_uncommitted(const struct repository *source, const char *destination, GError **error)
{
    g_autofree char *head = repository_resolve(source, "HEAD", NULL);
    g_autoptr(GPtrArray) nested = g_ptr_array_new_with_free_func(g_free);
    if ((head && !check_out(source, head, destination, error)) || !uncommitted_copy(source, destination, nested, error))
        return false;
    array_foreach (const char *path, nested) {
        g_autoptr(repository) untracked = repository_open_nested(source, path);
        g_autofree char *target = g_build_filename(destination, path, NULL);
        if (untracked && !worktree_fill(untracked, NULL, target, error))
            return false;
    }
    return true;
}

bool worktree_fill(const struct repository *source, const char *commit, const char *destination, GError **error)
{
    return make_repository(source, destination, error) &&
           (commit ? check_out(source, commit, destination, error) : fill_uncommitted(source, destination, error)) &&
           lfs_fill(source, destination, error) && fill_submodules(source, commit, destination, error);
}
