#include "harness/process/environment.h"

#include "parsers/model/digest.h"

#include <string.h>

#define PAGE_BYTES 4096

/* They differ from one shell or terminal to the next. */
#define PASSING_VARIABLES                                                                                              \
    "^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|WINDOW|STY|GPG_TTY|SSH_(CLIENT|CONNECTION|TTY|AUTH_SOCK|AGENT_PID)|"  \
    "TMUX(_PANE)?|XDG_SESSION_ID|\\w*TERM_SESSION_ID|WT_SESSION|(GNOME_TERMINAL|KITTY|KONSOLE|WEZTERM|VSCODE)_\\w+)$"

static const char *const fixed_variables[][2] = {
    {"LANG", "C.UTF-8"}, {"LOGNAME", PACKAGE}, {"SHELL", "/bin/sh"},
    {"TERM", "dumb"},    {"TZ", "UTC0"},       {"USER", PACKAGE},
};

/* A git hook sets these, and they would point a build's git at the user's own repository. */
static const char *const repository_variables[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"};

static void set_remapped(GTree *variables, const char *name, const char *value, const struct checkout *checkout,
                         const char *root)
{
    g_autofree char *remapped = value ? checkout_remap(checkout, value, root) : NULL;
    fields_set(variables, name, remapped);
}

static bool offers_programs(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (strcmp(name, PACKAGE) != 0)
            return true;
    return !folder && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

/* PATH's very length moves counts, so entries that cannot choose any code go: repeated, missing, or only ours. */
static char *search_path(const struct checkout *checkout)
{
    const char *callers = g_getenv("PATH");
    g_autofree char *remapped = checkout_remap(checkout, callers ? callers : "/usr/bin:/bin", checkout->shown);
    g_auto(GStrv) entries = g_strsplit(remapped, ":", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **entry = entries; *entry; entry++) {
        bool may_be_built = !g_path_is_absolute(*entry) || checkout_locate(checkout, *entry, NULL) == PLACE_OWN;
        if ((may_be_built || offers_programs(*entry)) &&
            !g_ptr_array_find_with_equal_func(kept, *entry, g_str_equal, NULL))
            g_ptr_array_add(kept, *entry);
    }
    g_ptr_array_add(kept, NULL);
    return g_strjoinv(":", (char **)kept->pdata);
}

GTree *environment_passed(const struct checkout *checkout, GTree *extra)
{
    GTree *variables = fields_new();
    g_autofree char *path = search_path(checkout);
    const char *libraries = g_getenv("LD_LIBRARY_PATH");
    fields_set(variables, "PATH", path);
    set_remapped(variables, "LD_LIBRARY_PATH", libraries && *libraries ? libraries : NULL, checkout, checkout->shown);
    fields_foreach (node, extra)
        set_remapped(variables, field_key(node), field_value(node), checkout, checkout->shown);
    return variables;
}

GTree *environment_of_benchmark(const struct checkout *checkout, GTree *passed, GTree *own, const char *private,
                                const char *directory)
{
    GTree *variables = fields_new();
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_variables); i++)
        fields_set(variables, fixed_variables[i][0], fixed_variables[i][1]);
    g_autofree char *home = g_build_filename(private, "home", NULL);
    g_autofree char *temporary = g_build_filename(private, "tmp", NULL);
    fields_set(variables, "HOME", home);
    fields_set(variables, "TMPDIR", temporary);
    fields_set(variables, "PWD", directory);
    fields_set_all(variables, passed);
    fields_foreach (node, own)
        set_remapped(variables, field_key(node), field_value(node), checkout, checkout->shown);
    return variables;
}

static GTree *callers_variables(GTree *extra)
{
    GTree *variables = fields_new();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        fields_set(variables, *name, g_getenv(*name));
    if (extra)
        fields_set_all(variables, extra);
    return variables;
}

char *environment_describe_build(const char *command, GTree *extra)
{
    g_autoptr(GRegex) passing = g_regex_new(PASSING_VARIABLES, G_REGEX_RAW, 0, NULL);
    g_autoptr(GTree) variables = callers_variables(extra);
    g_autoptr(GChecksum) digest = digest_new();
    digest_add(digest, command);
    digest_add(digest, g_get_host_name()); /* for -march=native, where machines share a home */
    fields_foreach (node, variables) {
        if (!command || g_regex_match(passing, field_key(node), 0, NULL))
            continue;
        digest_add(digest, field_key(node));
        digest_add(digest, field_value(node));
    }
    return strong_digest_finish(digest);
}

GTree *environment_of_build(const struct checkout *checkout, GTree *extra, const char *root, const char *directory)
{
    g_autoptr(GTree) given = callers_variables(extra);
    GTree *variables = fields_new();
    fields_foreach (node, given) {
        g_autofree char *moved =
            checkout->scratch ? checkout_relocate(checkout, field_value(node), root) : g_strdup(field_value(node));
        set_remapped(variables, field_key(node), moved, checkout, root);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(repository_variables); i++)
        fields_set(variables, repository_variables[i], NULL);
    fields_set(variables, "PWD", directory);
    return variables;
}

char *environment_padding(double share)
{
    return g_strnfill((gsize)(share * PAGE_BYTES), 'x');
}

char **environment_to_strings(GTree *variables)
{
    char **strings = g_new0(char *, g_tree_nnodes(variables) + 1), **next = strings;
    fields_foreach (node, variables)
        *next++ = g_strconcat(field_key(node), "=", field_value(node), NULL);
    return strings;
}
