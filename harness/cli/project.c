#include "harness/cli/project.h"

#include "harness/cli/sides.h"
#include "harness/git/worktree.h"
#include "parsers/suite/reader.h"

struct project *project_open(const struct options *options, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(suite_path(options));
    g_autofree char *file = g_path_get_basename(suite_path(options));
    g_autoptr(GError) problem = NULL;
    struct repository *repository = repository_open(".", &problem);
    if (!repository && !(repository = repository_open(folder, NULL))) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    struct project *project = g_new(struct project, 1);
    *project = (struct project){options, repository, repository_folder_of(repository, folder, NULL), NULL};
    if (!project->folder)
        project->folder = g_strdup(".");
    else
        project->suite_file = g_build_filename(g_str_equal(project->folder, ".") ? "" : project->folder, file, NULL);
    return project;
}

void project_free(struct project *project)
{
    if (!project)
        return;
    repository_free(project->repository);
    g_free(project->folder);
    g_free(project->suite_file);
    g_free(project);
}

struct suite *project_committed_suite(const struct project *project, const char *commit, GError **error)
{
    if (!commit || !project->suite_file)
        return NULL;
    g_autoptr(GString) text = repository_read_file(project->repository, commit, project->suite_file, error);
    g_autofree char *name = g_strdup_printf("%.*s:%s", SHORT_COMMIT, commit, project->suite_file);
    return text ? suite_parse_stored(name, text->str, text->len, error) : NULL;
}

struct suite *project_suite(const struct project *project, const char *commit, const char *fallback, GError **error)
{
    g_autoptr(GError) problem = NULL;
    struct suite *suite = project_committed_suite(project, commit, &problem);
    if (!suite && !problem)
        suite = project_committed_suite(project, fallback, &problem);
    if (!problem)
        return suite ? suite : load_suite(suite_path(project->options), error);
    g_propagate_error(error, g_steal_pointer(&problem));
    return NULL;
}

static void describe_work_tree(struct results *results, const struct repository *repository)
{
    enum changes changes;
    results->commit = repository_resolve(repository, "HEAD", NULL);
    results->dirty = results->commit && (!repository_changes(repository, &changes, NULL) || changes == CHANGES_TRACKED);
}

void results_set_origin(struct results *results, const char *path)
{
    g_autofree char *git = g_build_filename(path, ".git", NULL);
    g_autoptr(repository) repository = g_file_test(git, G_FILE_TEST_EXISTS) ? repository_open(path, NULL) : NULL;
    if (repository)
        describe_work_tree(results, repository);
}

/* Its path from the root, if @word names a tracked file of the user's work tree by an absolute path. */
static char *tracked_path(const struct repository *repository, const char *word)
{
    bool absolute_file = g_path_is_absolute(word) && g_file_test(word, G_FILE_TEST_IS_REGULAR);
    g_autofree char *path = absolute_file ? repository_folder_of(repository, word, NULL) : NULL;
    if (path && output_discard(
                    repository_git(repository, NULL, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path)))
        return g_steal_pointer(&path);
    return NULL;
}

bool project_check_paths(const struct project *project, const struct suite *suite, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    array_foreach (const struct benchmark *benchmark, suite->benchmarks) {
        g_auto(GStrv) words = benchmark->arguments ? g_strdupv(benchmark->arguments)
                                                   : g_strsplit_set(benchmark->command, " \t\n|&;<>()'\"`", -1);
        for (char **word = words; *word; word++) {
            g_autofree char *path =
                g_hash_table_add(seen, g_strdup(*word)) ? tracked_path(project->repository, *word) : NULL;
            if (path)
                return fail(error, ERROR_INPUT,
                            "'%s' names %s by an absolute path, so both sides would use your work tree's; make the "
                            "path relative",
                            benchmark->name, path);
        }
    }
    return true;
}

struct side *project_checkout(const struct project *project, const char *label, const char *commit, struct suite *suite,
                              GError **error)
{
    const struct settings *settings = &project->options->settings;
    if (!suite)
        return NULL;
    settings->progress("Checking out", label, 0, 0);
    struct checkout *checkout =
        commit || project_check_paths(project, suite, error)
            ? worktree_of_revision(project->repository, commit, project->folder, settings->namespaces, error)
            : NULL;
    if (!checkout) {
        suite_free(suite);
        return NULL;
    }
    /* A commit from before the suite may lack its folder too. */
    g_autofree char *folder = g_build_filename(checkout->root, checkout->folder, NULL);
    g_mkdir_with_parents(folder, 0777);

    struct side *side = side_new(label, checkout, suite, settings);
    side->results->commit = g_strdup(commit);
    return side;
}

struct side *project_side(const struct project *project, const char *label, const char *commit, struct suite *suite,
                          GError **error)
{
    struct side *side = project_checkout(project, label, commit, suite, error);
    if (side && !commit)
        describe_work_tree(side->results, project->repository);
    return side;
}

char *project_remote(const struct project *project)
{
    const char *chosen = options_text(project->options, "remote");
    return chosen ? g_strdup(chosen) : repository_default_remote(project->repository);
}
