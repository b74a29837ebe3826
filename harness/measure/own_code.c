#include "harness/measure/own_code.h"

#include "harness/measure/copies.h"
#include "harness/measure/locks.h"
#include "harness/process/files.h"
#include "harness/simulate/facts.h"
#include "harness/simulate/places.h"

#include <stdio.h>
#include <string.h>

#define LFS_POINTER "version https://git-lfs.github.com/spec/"

bool own_code_is_in_doubt(const struct checkout *checkout)
{
    return checkout->scratch || checkout->foreign;
}

/* To an interpreter, scripts and modules are data. Those of the other checkout would hide a change to themselves. */
static bool check_foreign(const struct checkout *checkout, const struct used_file *file, const char *rest,
                          GError **error)
{
    if (file->is_code)
        return fail(error, ERROR_MEASUREMENT, "it runs %s, which is not this side's own; use a relative path",
                    file->path);
    g_autofree char *own = g_strconcat(checkout->root, rest, NULL);
    /* A temporary checkout borrows the user's git objects. */
    if (g_str_has_prefix(rest, "/.git/") || !g_file_test(own, G_FILE_TEST_IS_REGULAR) || same_content(own, file->path))
        return true;
    return fail(error, ERROR_MEASUREMENT,
                "it reads %s, of which this side has its own version; use a relative path, in the command or in a "
                "variable such as PYTHONPATH. An editable install or a linked package has to be in a virtual "
                "environment or node_modules inside the checkout",
                file->path);
}

/* Git compares a pointer with its index, and has no use for the content. */
static bool check_pointer(const struct manifest *manifest, const struct used_file *file, const char *rest,
                          GError **error)
{
    enum { LARGEST_POINTER = 1024 };
    g_autofree char *content = NULL;
    if (!file->is_read || file->status.st_size > LARGEST_POINTER ||
        fields_get(manifest->inside, IN_CHECKOUT "/.git/index") ||
        !g_file_get_contents(file->path, &content, NULL, NULL) || !g_str_has_prefix(content, LFS_POINTER))
        return true;
    return fail(error, ERROR_MEASUREMENT,
                "it reads %s, which is a Git LFS pointer and not its content; install git-lfs, and run 'git lfs fetch' "
                "for both commits",
                rest + 1);
}

static bool is_during(const struct period *period, const struct used_file *file)
{
    /* The kernel stamps files by a clock that lags by up to a tick. */
    enum { TICK_MICROSECONDS = 10000 };
    gint64 time = change_time(&file->status) / 1000;
    return period->end && time > period->start - TICK_MICROSECONDS / 10 && time <= period->end;
}

/* What one build fetches and the next finds there is the same for both, and so are packages. A program never is. */
static bool check_not_built(const struct side *side, const struct used_file *file, GError **error)
{
    const struct period *own = &side->build_period, *other = &side->other_build_period;
    const char *as_built = fields_get(side->checkout->installed, file->path);
    g_autofree char *signature = signature_of(&file->status);
    bool is_overwritten = (is_during(other, file) && own->end && other->start >= own->end) ||
                          (as_built && !g_str_equal(as_built, signature));
    bool is_installed = file->is_code && !package_path(file->path) && !path_is_distributed(file->path) &&
                        (as_built || is_during(own, file) || is_during(other, file));
    if (!is_overwritten && !is_installed)
        return true;
    return fail(error, ERROR_MEASUREMENT,
                "it uses %s, which 'build:' writes outside the checkout, where one side gets the other's; build and "
                "install inside the checkout",
                file->path);
}

static bool check_file(const struct trial *trial, const struct manifest *manifest, const struct used_file *file,
                       GError **error)
{
    const struct checkout *checkout = trial->side->checkout;
    const char *rest;
    enum place place = checkout_locate(checkout, file->path, &rest);
    if (place == PLACE_FOREIGN)
        return check_foreign(checkout, file, rest, error);
    if (place == PLACE_OWN && manifest && !check_pointer(manifest, file, rest, error))
        return false;
    /* A row that does not gate may well be a released version, for comparison. */
    if (!own_code_is_in_doubt(checkout) || !trial->benchmark->gates || path_under(file->path, trial->stage->private))
        return true;
    return (place == PLACE_OWN || check_not_built(trial->side, file, error)) &&
           copies_check(trial->side, manifest, file, error) && locks_check(trial->side, file, error);
}

static bool check_part(const struct trial *trial, const struct manifest *manifest, GTree *part, GError **error)
{
    g_autoptr(places) places = places_new(trial->stage);
    fields_foreach (node, part) {
        const char *facts = field_value(node);
        bool is_read = facts_have(facts, 'c');
        g_autofree char *path = is_read || facts_have(facts, 's') ? places_path(places, field_key(node)) : NULL;
        struct used_file file = {.path = path, .is_code = facts_have(facts, 'p'), .is_read = is_read};
        if (path && !lstat(path, &file.status) && S_ISREG(file.status.st_mode) &&
            !check_file(trial, manifest, &file, error))
            return false;
    }
    return true;
}

bool own_code_check(const struct trial *trial, const struct manifest *manifest, GError **error)
{
    if (manifest)
        return check_part(trial, manifest, manifest->outside, error) &&
               check_part(trial, manifest, manifest->inside, error);
    g_autofree char *path = realpath(trial->program, NULL);
    struct used_file file = {.path = path, .is_code = true, .is_read = true};
    return !path || stat(path, &file.status) || check_file(trial, NULL, &file, error);
}
