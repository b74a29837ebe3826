#include "harness/process/checkout.h"

#include "harness/process/launcher.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    checkout->shared = g_ptr_array_new_with_free_func(g_free);
    checkout->opened = g_get_real_time();
    checkout->read_by_build = fields_new();
    checkout->installed = fields_new();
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
    struct scratch *scratch = scratch_new(!namespaces, error);
    return scratch ? checkout_new_in(scratch, folder, namespaces, error) : NULL;
}

struct checkout *checkout_new_in(struct scratch *taken, const char *folder, bool namespaces, GError **error)
{
    g_autoptr(scratch) scratch = taken;
    g_autofree char *root = g_build_filename(scratch->path, "checkout", NULL);
    /* A command that was killed during its turn has left a link. */
    unlink(root);
    if (mkdir(root, 0700) && errno != EEXIST) {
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
    if (checkout->kept)
        checkout->free_kept(checkout->kept);
    scratch_free(checkout->scratch);
    g_ptr_array_unref(checkout->shared);
    g_tree_unref(checkout->read_by_build);
    g_tree_unref(checkout->installed);
    g_free(checkout->rival);
    g_free(checkout->root);
    g_free(checkout->folder);
    g_free(checkout->shown);
    g_free(checkout->foreign);
    g_mutex_clear(&checkout->lock);
    g_free(checkout);
}

void checkouts_compete(struct checkout *one, struct checkout *other)
{
    if (!one->scratch || !other->scratch)
        return;
    g_free(one->rival);
    g_free(other->rival);
    one->rival = g_strdup(other->root);
    other->rival = g_strdup(one->root);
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

static bool is_in_name(char character)
{
    return g_ascii_isalnum(character) || character & 0x80 || (character && strchr("._-+~@", character));
}

/* A path may follow a flag, as in -I/usr, or the scheme of an address, but not another path or an expansion. */
static bool starts_path(const char *text, const char *at)
{
    const char *word = at;
    while (word > text && (is_in_name(word[-1]) || strchr("/})", word[-1])))
        word--;
    if (word == at)
        return true;
    if (*word == '-')
        return word + 1 + strspn(word + 1, G_CSET_a_2_z G_CSET_A_2_Z) == at;
    return at - text >= (ptrdiff_t)strlen("file://") && g_str_has_prefix(at - strlen("file://"), "file://");
}

char *text_relocate(const char *text, const char *from, const char *to)
{
    GString *moved = g_string_new(NULL);
    const char *rest = text;
    for (const char *found; from[1] && (found = strstr(rest, from)); rest = found + strlen(from)) {
        g_string_append_len(moved, rest, found - rest);
        g_string_append(moved, starts_path(text, found) && !is_in_name(found[strlen(from)]) ? to : from);
    }
    return g_string_free(g_string_append(moved, rest), FALSE);
}

/* The shell's PWD keeps the links through which the user came. */
static char *alias_of(const char *root)
{
    const char *given = g_getenv("PWD");
    g_autofree char *real = given && g_path_is_absolute(given) ? realpath(given, NULL) : NULL;
    const char *rest = real ? path_under(real, root) : NULL;
    if (!rest || g_str_equal(real, given) || !g_str_has_suffix(given, rest) || strlen(given) == strlen(rest))
        return NULL;
    return g_strndup(given, strlen(given) - strlen(rest));
}

char *checkout_relocate(const struct checkout *checkout, const char *text, const char *root)
{
    if (!checkout->foreign || path_under(root, checkout->foreign))
        return g_strdup(text);
    g_autofree char *alias = alias_of(checkout->foreign), *moved = text_relocate(text, checkout->foreign, root);
    return alias ? text_relocate(moved, alias, root) : g_steal_pointer(&moved);
}
