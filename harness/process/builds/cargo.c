#include "harness/process/builds/cargo.h"

#include <string.h>

static const struct {
    const char *key, *variable, *other_variable;
} folders[] = {
    {"target-dir", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"},
    {"build-dir", "CARGO_BUILD_BUILD_DIR", "CARGO_BUILD_BUILD_DIR"},
};

static char *resolve(const char *value, const char *base, const char *root)
{
    const char *rest = path_under(value, "{workspace-root}");
    if (rest)
        return g_canonicalize_filename(*rest ? rest + 1 : ".", root);
    return *value == '{' ? g_strdup(value) : g_canonicalize_filename(value, base);
}

/* @home is a .cargo folder as the build sees it. */
static char *read_setting(const struct checkout *checkout, const char *root, const char *home, const char *key)
{
    static const char *const names[] = {"config", "config.toml"};
    g_autofree char *pattern = g_strdup_printf("^[^#\\n]*\\b%s[\"']?\\s*=\\s*[\"']([^\"'\\n]+)", key);
    g_autofree char *real = checkout_real_path(checkout, home), *base = g_path_get_dirname(home);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(real, names[i], NULL), *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL))
            continue;
        g_autoptr(GRegex) setting = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *value = g_regex_match(setting, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
        return value ? resolve(value, base, root) : NULL;
    }
    return NULL;
}

/* Cargo looks in each folder from its own upwards, and then in its home. */
static char *find_setting(const struct checkout *checkout, const char *root, GTree *variables, const char *key)
{
    g_autofree char *folder = g_canonicalize_filename(checkout->folder, root);
    for (char *slash = strchr(folder, 0); slash; slash = strrchr(folder, '/')) {
        *slash = 0;
        g_autofree char *home = g_strconcat(folder, "/.cargo", NULL);
        char *value = read_setting(checkout, root, home, key);
        if (value)
            return value;
    }
    const char *given = fields_get(variables, "CARGO_HOME");
    g_autofree char *home = given ? g_strdup(given) : g_build_filename(g_get_home_dir(), ".cargo", NULL);
    return read_setting(checkout, root, home, key);
}

/* Where Cargo builds by default: beside the lock file. */
static char *own_target(const struct checkout *checkout, const char *root)
{
    g_autofree char *folder = g_canonicalize_filename(checkout->folder, "/");
    for (char *slash; (slash = strrchr(folder, '/')); *slash = 0) {
        g_autofree char *lock = g_build_filename(checkout->root, folder, "Cargo.lock", NULL);
        if (g_file_test(lock, G_FILE_TEST_EXISTS))
            return g_build_filename(root, folder, "target", NULL);
    }
    g_autofree char *directory = g_canonicalize_filename(checkout->folder, root);
    return g_build_filename(directory, "target", NULL);
}

GPtrArray *cargo_keep_inside(const struct checkout *checkout, const char *root, GTree *variables)
{
    GPtrArray *given_up = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *directory = g_canonicalize_filename(checkout->folder, root);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        const char *value = fields_get(variables, folders[i].variable);
        if (!value)
            value = fields_get(variables, folders[i].other_variable);
        g_autofree char *folder =
            value ? resolve(value, directory, root) : find_setting(checkout, root, variables, folders[i].key);
        if (!folder || path_under(folder, root))
            continue;
        g_autofree char *own = own_target(checkout, root);
        if (fields_get(variables, folders[i].other_variable))
            fields_set(variables, folders[i].other_variable, own);
        fields_set(variables, folders[i].variable, own);
        g_ptr_array_add(given_up, g_steal_pointer(&folder));
    }
    return given_up;
}
