#include "compare/explain/suspects.h"

#include "parsers/function_name.h"
#include "parsers/short_name.h"

#include <string.h>

/* For a program without debug information: what the languages' own libraries leave in it. */
static const char *const library_prefixes[] = {
    "_", "std::", "core::", "alloc::", "(below ", "hashbrown::", "runtime.", "operator new"};

struct spelling {
    const char *name, *short_name;
    bool unnamed;
};

struct gathering {
    struct suspects *suspects;
    const struct explanation *explanation;
    struct sources *sources;
    GHashTable *spellings; /* by a site's function */
    GHashTable *shared;    /* short names that the user has in several files of one side */
    GHashTable *by_key;
};

static const struct spelling *spelling_of(struct gathering *gathering, const struct site *site)
{
    struct spelling *spelling = g_hash_table_lookup(gathering->spellings, site->function);
    if (spelling)
        return spelling;
    struct function_traits traits;
    g_autofree char *name = function_name_normalise(site->function, &traits);
    g_autofree char *short_name = function_name_shorten(name);
    GStringChunk *names = gathering->suspects->names;
    spelling = g_new(struct spelling, 1);
    *spelling = (struct spelling){g_string_chunk_insert_const(names, name),
                                  g_string_chunk_insert_const(names, short_name), traits.unnamed};
    g_hash_table_insert(gathering->spellings, (char *)site->function, spelling);
    return spelling;
}

static bool looks_like_library(const struct site *site, const char *short_name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(library_prefixes); i++)
        if (g_str_has_prefix(short_name, library_prefixes[i]))
            return true;
    return is_system_source(site->file) || strstr(site->file, "/.cargo/");
}

/* A file in the checkout is the user's. In a program of the user's that names no such file, names have to tell. */
static void find_owners(struct gathering *gathering, int side, const struct contexts *contexts)
{
    struct seat *seats = gathering->suspects->seats[side];
    g_autoptr(GHashTable) nameless = g_hash_table_new(NULL, NULL);
    array_foreach (const struct site *site, contexts->sites) {
        if (!g_hash_table_contains(nameless, site->object))
            g_hash_table_insert(nameless, (char *)site->object,
                                GINT_TO_POINTER(sources_own_object(gathering->sources, side, site->object)));
        if (g_str_equal(site->file, PROFILE_UNKNOWN) || spelling_of(gathering, site)->unnamed)
            continue;
        struct seat *seat = &seats[site->index];
        seat->source = sources_find(gathering->sources, side, site->file);
        seat->own = seat->source->own;
        if (seat->own)
            g_hash_table_insert(nameless, (char *)site->object, NULL);
    }
    array_foreach (const struct site *site, contexts->sites) {
        const struct spelling *spelling = spelling_of(gathering, site);
        struct seat *seat = &seats[site->index];
        if (g_hash_table_lookup(nameless, site->object))
            seat->own = !spelling->unnamed && !looks_like_library(site, spelling->short_name);
        if (seat->own && seat->source) {
            seat->place = source_place(seat->source, side, site->line);
            seat->touched = source_pair(seat->source, seat->place).touched;
        }
    }
}

static void find_shared_names(struct gathering *gathering, int side, const struct contexts *contexts)
{
    g_autoptr(GHashTable) homes = g_hash_table_new(NULL, NULL);
    array_foreach (const struct site *site, contexts->sites) {
        struct source_file *source = gathering->suspects->seats[side][site->index].source;
        if (!source || !source->own)
            continue;
        char *name = (char *)spelling_of(gathering, site)->short_name;
        const struct source_file *home = g_hash_table_lookup(homes, name);
        if (home && home != source)
            g_hash_table_add(gathering->shared, name);
        g_hash_table_insert(homes, name, source);
    }
}

static struct suspect *suspect_add(struct suspects *suspects, const char *short_name)
{
    struct suspect *suspect = g_new(struct suspect, 1);
    *suspect = (struct suspect){.short_name = g_strdup(short_name), .charges = g_ptr_array_new()};
    suspect->name = suspect->short_name;
    g_ptr_array_add(suspects->all, suspect);
    return suspect;
}

/* Equal for the sites of one suspect. */
static char *key_of(struct gathering *gathering, const struct site *site, const struct seat *seat)
{
    const struct spelling *spelling = spelling_of(gathering, site);
    if (spelling->unnamed)
        return explanation_name_unnamed(gathering->explanation, site->object, site->file);
    bool by_file =
        seat->source && (site->kind == SITE_SCRIPT || g_hash_table_contains(gathering->shared, spelling->short_name));
    return g_strconcat(spelling->short_name, "\n", by_file ? seat->source->name : "", NULL);
}

static struct suspect *suspect_of(struct gathering *gathering, const struct site *site, const struct seat *seat)
{
    g_autofree char *key = key_of(gathering, site, seat);
    struct suspect *suspect = g_hash_table_lookup(gathering->by_key, key);
    if (suspect)
        return suspect;
    const struct spelling *spelling = spelling_of(gathering, site);
    suspect = suspect_add(gathering->suspects, spelling->unnamed ? key : spelling->short_name);
    suspect->unnamed = spelling->unnamed;
    suspect->name = spelling->unnamed ? suspect->name : spelling->name;
    g_hash_table_insert(gathering->by_key, g_steal_pointer(&key), suspect);
    return suspect;
}

static char *line_key(const struct seat *seat)
{
    return g_strdup_printf("%p %" G_GUINT64_FORMAT, (void *)seat->source, seat->place);
}

/* An old function that is gone joins a new one that has one of its lines. The new side is seated already. */
static void follow_renames(struct gathering *gathering, const struct evidence *sides)
{
    struct seat *const *seats = gathering->suspects->seats;
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    array_foreach (const struct site *site, sides[OLD].contexts->sites) {
        g_autofree char *key = seats[OLD][site->index].own ? key_of(gathering, site, &seats[OLD][site->index]) : NULL;
        if (key)
            g_hash_table_add(kept, g_hash_table_lookup(gathering->by_key, key));
    }
    g_autoptr(GHashTable) newcomers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sides[NEW].contexts->sites->len; i++)
        if (seats[NEW][i].place && !g_hash_table_contains(kept, seats[NEW][i].suspect))
            g_hash_table_insert(newcomers, line_key(&seats[NEW][i]), seats[NEW][i].suspect);

    array_foreach (const struct site *site, sides[OLD].contexts->sites) {
        const struct seat *seat = &seats[OLD][site->index];
        g_autofree char *line = seat->place ? line_key(seat) : NULL;
        struct suspect *successor = line ? g_hash_table_lookup(newcomers, line) : NULL;
        g_autofree char *key = successor ? key_of(gathering, site, seat) : NULL;
        if (key && !g_hash_table_contains(gathering->by_key, key))
            g_hash_table_insert(gathering->by_key, g_steal_pointer(&key), successor);
    }
}

/* Node's perf map tells where a function starts, and no more. */
static bool has_first_line_only(const struct site *site)
{
    return g_regex_match_simple("\\.[cm]?[jt]sx?$", site->file, 0, 0);
}

static void take_seats(struct gathering *gathering, int side, const struct contexts *contexts)
{
    array_foreach (const struct site *site, contexts->sites) {
        struct seat *seat = &gathering->suspects->seats[side][site->index];
        struct suspect *suspect = seat->suspect = suspect_of(gathering, site, seat);
        if (seat->own && seat->source) {
            suspect->source = suspect->source ? suspect->source : seat->source;
            if (seat->source == suspect->source && seat->place) {
                suspect->first_place = suspect->first_place ? MIN(suspect->first_place, seat->place) : seat->place;
                suspect->last_place = MAX(suspect->last_place, seat->place);
            }
            if (site->kind == SITE_SCRIPT && !suspect->edit && has_first_line_only(site))
                suspect->edit = source_first_edit(seat->source, seat->place);
        }
        suspect->own |= seat->own;
        suspect->touched |= seat->touched || suspect->edit;
        suspect->inlined[side] |= site->inlined;
    }
}

static void suspect_free(void *data)
{
    struct suspect *suspect = data;
    g_ptr_array_unref(suspect->charges);
    g_free(suspect->short_name);
    g_free(suspect);
}

struct suspects *suspects_new(const struct explanation *explanation, const struct evidence sides[OLD_AND_NEW],
                              struct sources *sources)
{
    struct suspects *suspects = g_new(struct suspects, 1);
    *suspects =
        (struct suspects){.all = g_ptr_array_new_with_free_func(suspect_free), .names = g_string_chunk_new(1 << 16)};
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct gathering gathering = {suspects, explanation, sources, spellings, shared, by_key};
    for (int side = OLD; side <= NEW; side++) {
        suspects->seats[side] = g_new0(struct seat, sides[side].contexts->sites->len);
        find_owners(&gathering, side, sides[side].contexts);
        find_shared_names(&gathering, side, sides[side].contexts);
    }
    take_seats(&gathering, NEW, sides[NEW].contexts);
    follow_renames(&gathering, sides);
    take_seats(&gathering, OLD, sides[OLD].contexts);
    array_foreach (const struct suspect *suspect, suspects->all)
        if (suspect->own && sides[NEW].has_stacks && !suspects->outside)
            suspects->outside = suspect_add(suspects, "[outside your code]");
    return suspects;
}

void suspects_free(struct suspects *suspects)
{
    g_ptr_array_unref(suspects->all);
    g_free(suspects->seats[OLD]);
    g_free(suspects->seats[NEW]);
    g_string_chunk_free(suspects->names);
    g_free(suspects);
}
