#include "harness/measure/locks.h"

#include "harness/simulate/facts.h"
#include "harness/simulate/places.h"

#include <string.h>

struct language {
    const char *const *locks;
    const char *cure;
};

static const struct language node = {
    (const char *const[]){"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock",
                          "bun.lockb", NULL},
    "have 'build:' install each side's own, as with 'npm ci'",
};
static const struct language python = {
    (const char *const[]){"uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml", "requirements.txt",
                          NULL},
    "have 'build:' install each side's own in a virtual environment inside the checkout, as with 'uv sync' or "
    "'.venv/bin/pip install -r requirements.txt'",
};

static bool differs(const char *root, const char *other_root, const char *name)
{
    g_autofree char *path = g_build_filename(root, name, NULL), *other = g_build_filename(other_root, name, NULL);
    return (g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(other, G_FILE_TEST_EXISTS)) &&
           !same_content(path, other);
}

/* The packages are the work tree's, unless the build has installed from the lock file. */
static bool check_above(const struct checkout *checkout, const char *path, const struct language *language,
                        const struct used_file *file, GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(path, "/");
    for (char *slash = strchr(folder, 0); slash; slash = strrchr(folder, '/')) {
        *slash = 0;
        for (const char *const *lock = language->locks; *lock; lock++) {
            g_autofree char *whole = g_build_filename("/", folder, *lock, NULL);
            const char *name = whole + 1;
            if (!fields_get(checkout->read_by_build, name) && differs(checkout->root, checkout->rival, name) &&
                differs(checkout->root, checkout->foreign, name))
                return fail(error, ERROR_MEASUREMENT,
                            "the sides differ in %s, but both would use the packages installed now, such as %s; %s",
                            name, package_path(file->path), language->cure);
        }
    }
    return true;
}

/* Python reads these at every start, whatever the program imports. */
static bool is_start_up_file(const char *within)
{
    return g_str_has_suffix(within, ".pth") || strstr(within, "__editable__") || strstr(within, "_virtualenv.") ||
           g_str_has_prefix(within, "_distutils_hack/");
}

bool locks_check(const struct side *side, const struct used_file *file, GError **error)
{
    const struct checkout *checkout = side->checkout;
    const char *within = package_path(file->path), *rest;
    if (!checkout->rival || !within || path_is_distributed(file->path) || is_start_up_file(within) ||
        (checkout->built_since && change_time(&file->status) / 1000 >= checkout->built_since))
        return true;
    const char *modules = strstr(file->path, "/node_modules/");
    bool is_own = checkout_locate(checkout, file->path, &rest) == PLACE_OWN;
    if (!is_own)
        return modules || check_above(checkout, checkout->folder, &python, file, error);

    /* Packages that git tracks, or that the build made, are the side's own. */
    bool is_shared = false;
    array_foreach (const char *shared, checkout->shared) {
        if (!path_under(rest + 1, shared))
            continue;
        g_autofree char *parent = g_path_get_dirname(shared);
        is_shared = true;
        if (!check_above(checkout, parent, modules ? &node : &python, file, error))
            return false;
    }
    return !is_shared || modules || check_above(checkout, checkout->folder, &python, file, error);
}
