/* An entry for each harness that a workspace has, or a package outside any. */
#include "harness/app/init/survey.h"

#define MANIFEST "Cargo.toml"
#define WORKSPACE "^\\s*\\[workspace\\b"
#define ANY_FEATURE "\\bfeature\\s*=\\s*\"([-\\w]+)\""

/* The features that a [[bench]] requires, and that under which a crate asks for #[bench]. */
#define REQUIRED "^\\s*\\[\\[bench\\]\\](?:(?!^\\s*\\[)[\\s\\S])*?^\\s*required-features\\s*=\\s*\\[([^\\]]*)"
#define UNSTABLE "^\\s*#!\\[cfg_attr\\([^\\]]*?" ANY_FEATURE "[^\\]]*?feature\\([\\w, ]*\\btest\\b"

static char *workspace_of(const struct survey *survey, const char *path)
{
    char *workspace = survey_folder_above(survey, path, MANIFEST, WORKSPACE);
    return workspace ? workspace : survey_folder_above(survey, path, MANIFEST, "");
}

static bool is_in(const struct survey *survey, const char *path, const char *workspace)
{
    g_autofree char *own = workspace_of(survey, path);
    return !g_strcmp0(own, workspace);
}

static void collect_features(const struct survey *survey, const char *workspace, GPtrArray *features)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) manifests = survey_search(survey, "(^|/)Cargo\\.toml$", "required-features");
    g_autoptr(GPtrArray) crates = survey_search(survey, "\\.rs$", UNSTABLE);
    array_foreach (const char *path, manifests)
        if (is_in(survey, path, workspace))
            survey_collect(survey, path, REQUIRED, lists);
    array_foreach (const char *path, crates)
        if (is_in(survey, path, workspace))
            survey_collect(survey, path, UNSTABLE, lists);
    array_foreach (const char *list, lists) {
        g_auto(GStrv) words = g_strsplit_set(list, "\"', \t\r\n", -1);
        for (char **word = words; *word; word++)
            if (**word)
                texts_add_once(features, *word);
    }
}

static char *command_for(const struct survey *survey, const char *workspace)
{
    GString *command = g_string_new("cargo bench");
    g_autofree char *manifest = g_build_filename(workspace, MANIFEST, NULL);
    if (survey_file_matches(survey, manifest, WORKSPACE))
        command_append(command, "--workspace");
    g_autoptr(GPtrArray) features = g_ptr_array_new_with_free_func(g_free);
    collect_features(survey, workspace, features);
    array_foreach (const char *feature, features) {
        command_append(command, "--features");
        command_append(command, feature);
    }
    return g_string_free(command, FALSE);
}

/* The folders of the workspaces in which a source matches @pattern. */
static GPtrArray *workspaces_with(const struct survey *survey, const char *pattern)
{
    GPtrArray *workspaces = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) sources = survey_search(survey, "\\.rs$", pattern);
    array_foreach (const char *path, sources) {
        g_autofree char *workspace = workspace_of(survey, path);
        if (workspace)
            texts_add_once(workspaces, workspace);
    }
    return workspaces;
}

static void add_entries(struct survey *survey, const char *framework, const GPtrArray *workspaces, GPtrArray *unstable)
{
    array_foreach (const char *workspace, workspaces) {
        g_autofree char *command = command_for(survey, workspace);
        struct entry *entry = survey_add(survey, NULL, framework, workspace, command);
        /* It lets a stable compiler take #[bench], without which `cargo bench` builds nothing. */
        if (g_ptr_array_find_with_equal_func(unstable, workspace, g_str_equal, NULL))
            fields_set(entry->variables, "RUSTC_BOOTSTRAP", "1");
    }
}

void find_in_cargo(struct survey *survey)
{
    g_autoptr(GPtrArray) libtest = workspaces_with(survey, "^\\s*#\\[bench\\]");
    g_autoptr(GPtrArray) criterion =
        workspaces_with(survey, "^\\s*(criterion::)?criterion_main!|^[^/\\n]*\\.configure_from_args\\(");
    add_entries(survey, "criterion", criterion, libtest);
    add_entries(survey, "libtest", libtest, libtest);
}
