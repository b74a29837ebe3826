#include "harness/app/project.h"

#include "parsers/model/text_file.h"
#include "parsers/suite/reader.h"

#include <string.h>

#define SUITE_LIMIT_BYTES (16 << 20)

struct project *project_open(const char *suite_path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(suite_path), *file = g_path_get_basename(suite_path);
    g_autoptr(GError) problem = NULL;
    struct repository *repository = repository_open(".", &problem);
    if (!repository)
        repository = repository_open(folder, NULL);
    if (!repository) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    struct project *project = g_new(struct project, 1);
    *project = (struct project){
        suite_path, repository, repository_folder_of(repository, folder, NULL),
        .builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_tree_unref)};
    project->seen = g_new(struct seen, 1);
    *project->seen = (struct seen){.shared = g_ptr_array_new_with_free_func(g_free)};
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
    g_hash_table_unref(project->builds);
    g_ptr_array_unref(project->seen->shared);
    g_free(project->seen);
    g_free(project->suite_text);
    suite_free(project->suite);
    g_free(project);
}

struct suite *load_suite(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return suite_read(path, path, error);
    fail(error, ERROR_INPUT, "there is no suite file %s; 'benchgrind init' writes one, and --suite names another",
         path);
    return NULL;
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
        return suite ? suite : load_suite(project->suite_path, error);
    g_propagate_error(error, g_steal_pointer(&problem));
    return NULL;
}

bool project_hold_suite(struct project *project, const char *text, GError **error)
{
    size_t length = text ? strlen(text) : 0;
    project->suite_text =
        text ? g_strdup(text) : text_file_read(project->suite_path, SUITE_LIMIT_BYTES, &length, error);
    if (project->suite_text)
        project->suite =
            (text ? suite_parse_stored : suite_parse)(project->suite_path, project->suite_text, length, error);
    return project->suite;
}

struct suite *project_copy_suite(const struct project *project)
{
    return suite_parse_stored("", project->suite_text, strlen(project->suite_text), NULL);
}

const struct variant *project_variant(const struct project *project, const char *name)
{
    array_foreach (const struct variant *variant, project->suite->variants)
        if (!g_strcmp0(variant->name, name))
            return variant;
    return NULL;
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

char *project_remote(const struct project *project, const char *chosen)
{
    return chosen ? g_strdup(chosen) : repository_default_remote(project->repository);
}
