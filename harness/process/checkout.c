#include "harness/process/checkout.h"

#include "harness/process/launcher.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define TURN_NAME "checkout"

const char *path_under(const char *path, const char *root)
{
    size_t length = strlen(root);
    return !strncmp(path, root, length) && (!path[length] || path[length] == '/') ? path + length : NULL;
}

static char *real_folder(const char *path, GError **error)
{
    g_autofree char *as_folder = g_strconcat(path, "/", NULL);
    char *real = realpath(as_folder, NULL);
    if (!real)
        fail_errno(error, ERROR_INPUT, "cannot use the folder %s", path);
    return real;
}

struct checkout *checkout_open(const char *root, const char *folder, bool namespaces, GError **error)
{
    char *real = real_folder(root, error);
    if (!real)
        return NULL;
    struct checkout *checkout = g_new0(struct checkout, 1);
    checkout->root = real;
    checkout->folder = g_strdup(folder);
    checkout->shown = g_strdup(namespaces ? FIXED_CHECKOUT : real);
    checkout->namespaces = namespaces;
    g_mutex_init(&checkout->lock);
    return checkout;
}

struct checkout *checkout_around(const char *path, bool namespaces, GError **error)
{
    g_autofree char *real = real_folder(path, error);
    if (!real)
        return NULL;
    g_autofree char *root = g_strdup(real);
    for (char *slash; (slash = strrchr(root, '/')); *slash = 0) {
        g_autofree char *git = g_build_filename(root, ".git", NULL);
        const char *rest = real + strlen(root);
        if (g_file_test(git, G_FILE_TEST_EXISTS))
            return checkout_open(root, *rest ? rest + 1 : ".", namespaces, error);
    }
    return checkout_open(real, ".", namespaces, error);
}

struct checkout *checkout_new_temporary(const char *folder, bool namespaces, GError **error)
{
    g_autoptr(scratch) scratch = scratch_new(!namespaces, error);
    if (!scratch)
        return NULL;
    g_autofree char *root = g_build_filename(scratch->path, "checkout", NULL);
    if (mkdir(root, 0700)) {
        fail_errno(error, ERROR_MEASUREMENT, "cannot make %s", root);
        return NULL;
    }
    struct checkout *checkout = checkout_open(root, folder, namespaces, error);
    if (!checkout)
        return NULL;
    checkout->scratch = g_steal_pointer(&scratch);
    if (!namespaces) {
        g_free(checkout->shown);
        checkout->shown = turn_path(TURN_NAME);
    }
    return checkout;
}

void checkout_free(struct checkout *checkout)
{
    if (!checkout)
        return;
    scratch_free(checkout->scratch);
    g_free(checkout->root);
    g_free(checkout->folder);
    g_free(checkout->shown);
    g_free(checkout->foreign);
    g_mutex_clear(&checkout->lock);
    g_free(checkout);
}

bool checkout_enter(struct checkout *checkout, GError **error)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&checkout->lock);
    bool takes_turns = checkout->scratch && !checkout->namespaces;
    if (takes_turns && !checkout->turn && !(checkout->turn = turn_take(TURN_NAME, checkout->root, error)))
        return false;
    checkout->users++;
    return true;
}

void checkout_leave(struct checkout *checkout)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&checkout->lock);
    if (!--checkout->users && checkout->turn)
        turn_end(g_steal_pointer(&checkout->turn), checkout->root);
}

const char *checkout_advice(const struct checkout *checkout, const char *stderr_tail)
{
    bool met_mirror = checkout->namespaces && stderr_tail && strstr(stderr_tail, strerrordesc_np(EROFS));
    return met_mirror ? "; no new file can be made above the checkout, so write inside it or use --no-namespaces" : "";
}

/* Checkouts may nest, so the longest root wins. */
enum place checkout_locate(const struct checkout *checkout, const char *path, const char **rest)
{
    const char *best = path_under(path, checkout->shown);
    if (!best)
        best = path_under(path, checkout->root);
    enum place place = best ? PLACE_OWN : PLACE_OUTSIDE;
    const char *other = checkout->foreign ? path_under(path, checkout->foreign) : NULL;
    if (other && (!best || other > best))
        best = other, place = PLACE_FOREIGN;
    if (rest)
        *rest = best;
    return place;
}

char *checkout_real_path(const struct checkout *checkout, const char *shown)
{
    const char *rest = path_under(shown, checkout->shown);
    return rest ? g_strconcat(checkout->root, rest, NULL) : g_strdup(shown);
}

char *checkout_remap(const struct checkout *checkout, const char *list, const char *root)
{
    g_auto(GStrv) entries = g_strsplit(list, ":", -1);
    for (char **entry = entries; *entry; entry++) {
        if (!g_path_is_absolute(*entry))
            continue;
        /* The entry may reach the checkout through a link, or be a link out of it. */
        g_autofree char *plain = g_canonicalize_filename(*entry, "/");
        g_autofree char *real = realpath(*entry, NULL);
        const char *rest;
        if (checkout_locate(checkout, plain, &rest) != PLACE_OUTSIDE ||
            (real && checkout_locate(checkout, real, &rest) != PLACE_OUTSIDE)) {
            g_free(*entry);
            *entry = g_strconcat(root, rest, NULL);
        }
    }
    return g_strjoinv(":", entries);
}
