#include "harness/git/repository.h"

#include "harness/process/interrupt.h"

#include <stdlib.h>
#include <string.h>

#define DESCRIBE_REPOSITORY                                                                                            \
    "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format", \
        "--is-shallow-repository"
#define DESCRIPTION_LINES 5

static struct repository *from_description(GString *output, GError **error)
{
    g_autoptr(GPtrArray) lines = output_to_records(output, '\n');
    if (!lines)
        return NULL;
    if (lines->len != DESCRIPTION_LINES) {
        fail(error, ERROR_INPUT, "git must be 2.31 or later, and the repository's path must hold no newline");
        return NULL;
    }
    struct repository *repository = g_new(struct repository, 1);
    *repository = (struct repository){g_strdup(lines->pdata[0]), g_strdup(lines->pdata[1]), g_strdup(lines->pdata[2]),
                                      g_strdup(lines->pdata[3]), !strcmp(lines->pdata[4], "true")};
    return repository;
}

struct repository *repository_open(const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GString *output = git_call(&(struct git_call){.directory = path, .arguments = WORDS(DESCRIBE_REPOSITORY)}, &cause);
    if (!output && interrupt_check(error))
        fail(error, ERROR_INPUT, "this needs a git work tree: %s", cause->message);
    return from_description(output, error);
}

struct repository *repository_open_at(const char *git_folder, const char *root, GError **error)
{
    struct repository guess = {.root = (char *)root, .git_folder = (char *)git_folder};
    return from_description(repository_git(&guess, error, DESCRIBE_REPOSITORY), error);
}

struct repository *repository_open_nested(const struct repository *outer, const char *path)
{
    g_autofree char *root = g_build_filename(outer->root, path, NULL);
    g_autofree char *git = g_build_filename(root, ".git", NULL);
    return g_file_test(git, G_FILE_TEST_EXISTS) ? repository_open_at(git, root, NULL) : NULL;
}

struct repository *repository_copy(const struct repository *repository)
{
    struct repository copy = {g_strdup(repository->root), g_strdup(repository->git_folder),
                              g_strdup(repository->common_folder), g_strdup(repository->object_format),
                              repository->shallow};
    return g_memdup2(&copy, sizeof copy);
}

void repository_free(struct repository *repository)
{
    if (!repository)
        return;
    g_free(repository->root);
    g_free(repository->git_folder);
    g_free(repository->common_folder);
    g_free(repository->object_format);
    g_free(repository);
}

GString *repository_call(const struct repository *repository, struct git_call call, GError **error)
{
    /* Nothing that we do is worth a background process or a shared index in the user's repository. */
    static const char *const settings[] = {"gc.auto=0", "maintenance.auto=false",
                                           "core.fsmonitor=", "core.splitIndex=false", "submodule.recurse=false"};
    if (!call.directory)
        call.directory = repository->root;
    g_autofree char *git_folder = g_strconcat("--git-dir=", repository->git_folder, NULL);
    g_autofree char *work_tree = g_strconcat("--work-tree=", call.directory, NULL);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_add(arguments, git_folder);
    g_ptr_array_add(arguments, work_tree);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_ptr_array_add(arguments, "-c");
        g_ptr_array_add(arguments, (char *)settings[i]);
    }
    for (const char *const *word = call.arguments; *word; word++)
        g_ptr_array_add(arguments, (char *)*word);
    g_ptr_array_add(arguments, NULL);
    call.arguments = (const char *const *)arguments->pdata;
    return git_call(&call, error);
}

char *repository_folder_of(const struct repository *repository, const char *path, GError **error)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *prefix = g_build_filename(repository->root, "/", NULL);
    if (!real)
        fail_errno(error, ERROR_INPUT, "cannot use the folder %s", path);
    else if (!strcmp(real, repository->root))
        return g_strdup(".");
    else if (g_str_has_prefix(real, prefix))
        return g_strdup(real + strlen(prefix));
    else
        fail(error, ERROR_INPUT, "%s is outside the work tree %s", path, repository->root);
    return NULL;
}

static char *verify(const struct repository *repository, const char *name)
{
    return output_to_line(repository_git(repository, NULL, "rev-parse", "--verify", "--end-of-options", name));
}

char *repository_resolve(const struct repository *repository, const char *revision, GError **error)
{
    /* A suffix would become part of a search such as ":/fix", so that takes two steps. */
    g_autofree char *object = strchr(revision, ':') ? verify(repository, revision) : g_strdup(revision);
    g_autofree char *peeled = object && *object != '^' ? g_strconcat(object, "^{commit}", NULL) : NULL;
    char *commit = peeled ? verify(repository, peeled) : NULL;
    if (commit || !interrupt_check(error))
        return commit;
    if (repository->shallow)
        fail(error, ERROR_MEASUREMENT, "this shallow clone has no commit '%s'; run 'git fetch --unshallow'", revision);
    else
        fail(error, ERROR_INPUT, "'%s' names no commit in %s", revision, repository->root);
    return NULL;
}

char *repository_merge_base(const struct repository *repository, const char *one, const char *other)
{
    return output_to_line(repository_git(repository, NULL, "merge-base", one, other));
}

bool repository_changes(const struct repository *repository, enum changes *changes, GError **error)
{
    g_autoptr(GPtrArray) entries =
        output_to_records(repository_git(repository, error, "status", "--porcelain", "-z", "--no-renames",
                                         "--untracked-files=normal", "--ignore-submodules=untracked"),
                          0);
    *changes = CHANGES_NONE;
    array_foreach (const char *text, entries)
        *changes = MAX(*changes, *text == '?' ? CHANGES_UNTRACKED : CHANGES_TRACKED);
    return entries;
}

static char *range_of(const char *from, const char *to)
{
    return from ? g_strconcat(from, "..", to, NULL) : g_strdup(to);
}

GPtrArray *repository_first_parents(const struct repository *repository, const char *from, const char *to,
                                    GError **error)
{
    g_autofree char *range = range_of(from, to);
    return output_to_records(
        repository_git(repository, error, "rev-list", "--first-parent", "--reverse", "--end-of-options", range, "--"),
        '\n');
}

GPtrArray *repository_line(const struct repository *repository, const char *from, const char *to, GError **error)
{
    g_autofree char *base = from ? repository_merge_base(repository, from, to) : NULL;
    if (g_strcmp0(base, from)) {
        fail(error, ERROR_INPUT, "%.*s is not an ancestor of %.*s%s", SHORT_COMMIT, from, SHORT_COMMIT, to,
             repository->shallow ? " in this shallow clone; try 'git fetch --unshallow'"
                                 : "; the older one comes first");
        return NULL;
    }
    GPtrArray *commits = repository_first_parents(repository, from, to, error);
    if (commits && from)
        g_ptr_array_insert(commits, 0, g_strdup(from));
    return commits;
}

static void commit_free(void *data)
{
    struct commit *commit = data;
    g_free(commit->id);
    g_strfreev(commit->parents);
    g_free(commit->message);
    g_free(commit);
}

GPtrArray *repository_log(const struct repository *repository, const char *from, const char *to, bool first_parents,
                          GError **error)
{
    g_autofree char *range = range_of(from, to);
    g_autoptr(GPtrArray) records =
        output_to_records(repository_git(repository, error, "rev-list", "--reverse", "--topo-order", "--encoding=UTF-8",
                                         "--format=%P%n%ct%n%B%x00", first_parents ? "--first-parent" : "--topo-order",
                                         "--end-of-options", range, "--"),
                          0);
    if (!records)
        return NULL;
    GPtrArray *commits = g_ptr_array_new_with_free_func(commit_free);
    for (guint i = 0; i < records->len; i++) {
        enum { HEADING, PARENTS, TIME, MESSAGE, FIELDS };
        g_auto(GStrv) fields = g_strsplit(g_strchug(records->pdata[i]), "\n", FIELDS);
        if (g_strv_length(fields) < FIELDS)
            continue;
        struct commit *commit = g_new(struct commit, 1);
        *commit = (struct commit){g_strdup(fields[HEADING] + strlen("commit ")), g_strsplit(fields[PARENTS], " ", -1),
                                  g_ascii_strtoll(fields[TIME], NULL, 10), g_strdup(fields[MESSAGE])};
        g_ptr_array_add(commits, commit);
    }
    return commits;
}

GString *repository_read_file(const struct repository *repository, const char *commit, const char *path, GError **error)
{
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%s:%s\n", commit, plain + 1);
    struct git_call call = {.arguments = WORDS("cat-file", "--batch=%(objecttype)", "--follow-symlinks"),
                            .input = name};
    g_autoptr(GString) output = repository_call(repository, call, error);
    if (!output || !g_str_has_prefix(output->str, "blob\n"))
        return NULL;
    g_string_erase(output, 0, strlen("blob\n"));
    g_string_truncate(output, output->len - 1);
    return g_steal_pointer(&output);
}

char *repository_setting(const struct repository *repository, const char *key)
{
    return output_to_line(repository_git(repository, NULL, "config", "--get", key));
}

char *repository_default_remote(const struct repository *repository)
{
    g_autoptr(GPtrArray) remotes = output_to_records(repository_git(repository, NULL, "remote"), '\n');
    if (!remotes || !remotes->len)
        return NULL;
    guint index = 0;
    g_ptr_array_find_with_equal_func(remotes, "origin", g_str_equal, &index);
    return g_strdup(remotes->pdata[index]);
}
