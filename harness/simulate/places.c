#include "harness/simulate/places.h"

#include "parsers/model/digest.h"
#include "parsers/model/manifest.h"

#include <string.h>

struct root {
    char *name, *shown, *real;
};

struct places {
    GPtrArray *list; /* struct root; the first that fits names a path */
};

static bool is_under_any(const char *path, const char *const *roots)
{
    while (*roots && !path_under(path, *roots))
        roots++;
    return *roots;
}

bool path_is_distributed(const char *path)
{
    static const char *const roots[] = {"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", NULL};
    return is_under_any(path, roots) && !path_under(path, "/usr/local");
}

static bool is_systems(const char *path)
{
    static const char *const roots[] = {"/usr",     "/opt",      "/dev",       "/nix", "/snap",
                                        "/var/run", "/run/nscd", "/var/cache", NULL};
    return path_is_distributed(path) || (is_under_any(path, roots) && !g_str_has_prefix(path, "/dev/shm/"));
}

bool name_is_public(const char *name)
{
    return !g_path_is_absolute(name) || is_systems(name) || !strchr(name + 1, '/');
}

bool name_is_inside(const char *name)
{
    return path_under(name, IN_CHECKOUT) || path_under(name, IN_PRIVATE);
}

static void place_free(void *data)
{
    struct root *place = data;
    g_free(place->name);
    g_free(place->shown);
    g_free(place->real);
    g_free(place);
}

static void add(struct places *places, const char *name, const char *shown, const char *real)
{
    struct root *place = g_new(struct root, 1);
    *place = (struct root){g_strdup(name), g_strdup(shown), g_strdup(real)};
    g_ptr_array_add(places->list, place);
}

/* Named after the benchmark, so that others can run beside it. */
char *places_private(const struct stage *stage)
{
    g_autofree char *name = benchmark_digest(stage->benchmark);
    return stage->conditions->checkout->namespaces ? g_strdup(FIXED_PRIVATE) : turn_path(name);
}

char *places_as_native(const struct stage *stage, const char *path)
{
    g_autofree char *private = places_private(stage);
    const char *rest = path_under(path, private);
    return rest ? g_strconcat(stage->shown_private, rest, NULL) : g_strdup(path);
}

/* The prefix of each folder on the PATH, such as a virtual environment. The fingerprint fixes their order. */
static void add_search_path(struct places *places, const struct stage *stage)
{
    const char *search = g_environ_getenv(stage->environment, "PATH");
    g_auto(GStrv) folders = g_strsplit(search ? search : "", ":", -1);
    for (int i = 0; folders[i]; i++) {
        g_autofree char *name = g_strdup_printf("path%d", i);
        g_autofree char *real = g_path_is_absolute(folders[i]) ? realpath(folders[i], NULL) : NULL;
        if (!real || is_systems(real) || checkout_locate(stage->conditions->checkout, real, NULL) != PLACE_OUTSIDE)
            continue;
        g_autofree char *parent = g_path_get_dirname(real);
        bool is_prefix =
            g_str_has_suffix(real, "/bin") && !path_under(g_get_home_dir(), parent) && strchr(parent + 1, '/');
        add(places, name, is_prefix ? parent : real, is_prefix ? parent : real);
    }
}

struct places *places_new(const struct stage *stage)
{
    const struct conditions *conditions = stage->conditions;
    g_autofree char *private = places_private(stage);
    struct places *places = g_new(struct places, 1);
    places->list = g_ptr_array_new_with_free_func(place_free);
    add(places, IN_CHECKOUT, conditions->checkout->shown, conditions->checkout->root);
    /* Without namespaces it may lie inside the checkout, if that is /tmp. */
    add(places, IN_PRIVATE, private, stage->private);
    if (path_under(private, conditions->checkout->shown))
        g_ptr_array_add(places->list, g_ptr_array_steal_index(places->list, 0));
    g_autofree char *library = realpath(conditions->valgrind, NULL);
    if (library)
        add(places, "valgrind", conditions->checkout->namespaces ? FIXED_VALGRIND : library, library);
    add_search_path(places, stage);
    return places;
}

void places_free(struct places *places)
{
    g_ptr_array_unref(places->list);
    g_free(places);
}

/* For @folder, which is above @place. */
static char *name_above(const struct root *place, const char *folder, const char *last)
{
    const char *down = path_under(place->shown, folder);
    if (!down)
        return NULL;
    GString *name = g_string_new(place->name);
    for (; (down = strchr(down, '/')); down++)
        g_string_append(name, "/..");
    return g_string_free(g_string_append(name, last), FALSE);
}

char *places_name(const struct places *places, const char *shown, bool exists)
{
    array_foreach (const struct root *place, places->list)
        if (path_under(shown, place->shown))
            return g_strconcat(place->name, path_under(shown, place->shown), NULL);

    /* Programs look upwards for their settings, and the namespace has links to the checkout's neighbours. */
    g_autofree char *parent = g_path_get_dirname(shown);
    bool is_neighbour = parent[1] && (!exists || path_under(shown, FIXED_ROOT));
    for (int beside = 0; beside <= is_neighbour && shown[1] && !is_systems(shown); beside++) {
        array_foreach (const struct root *place, places->list) {
            char *name = name_above(place, beside ? parent : shown, beside ? strrchr(shown, '/') : "");
            if (name)
                return name;
        }
    }
    return g_strdup(shown);
}

char *places_path(const struct places *places, const char *name)
{
    if (g_path_is_absolute(name))
        return g_strdup(name);
    array_foreach (const struct root *place, places->list) {
        const char *rest = path_under(name, place->name);
        /* While a folder has its turn at a fixed path, a link stands in for it. */
        if (rest)
            return *rest ? g_canonicalize_filename(rest + 1, place->real) : g_strconcat(place->real, "/.", NULL);
    }
    return NULL;
}
