#include "parsers/model/profile.h"

#include <string.h>

/* Each entry begins with the words that identify it, so it serves as its own key. */
struct profile_index {
    GStringChunk *strings;
    GHashTable *functions;
    GHashTable *calls;
    GHashTable *lines;
};

static guint function_hash(const void *key)
{
    const struct profile_function *function = key;
    return hash_words(function->object, function->file, (uintptr_t)function->name);
}

static gboolean function_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct profile_function, index)) == 0;
}

static guint call_hash(const void *key)
{
    const struct profile_call *call = key;
    return hash_words(call->caller, call->callee, 0);
}

static gboolean call_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct profile_call, count)) == 0;
}

static guint line_hash(const void *key)
{
    const struct profile_line *line = key;
    return hash_words(line->function, line->file, line->number);
}

static gboolean line_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct profile_line, self)) == 0;
}

struct profile *profile_new(void)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->command = g_strdup("");
    profile->dumps = g_array_new(false, false, sizeof(struct profile_dump));
    profile->descriptions = g_ptr_array_new_with_free_func(g_free);
    profile->events = g_ptr_array_new_with_free_func(g_free);
    profile->functions = g_ptr_array_new_with_free_func(g_free);
    profile->calls = g_ptr_array_new_with_free_func(g_free);
    profile->lines = g_ptr_array_new_with_free_func(g_free);
    profile->index = g_new(struct profile_index, 1);
    profile->index->strings = g_string_chunk_new(1 << 16);
    profile->index->functions = g_hash_table_new(function_hash, function_equal);
    profile->index->calls = g_hash_table_new(call_hash, call_equal);
    profile->index->lines = g_hash_table_new(line_hash, line_equal);
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    g_hash_table_unref(profile->index->functions);
    g_hash_table_unref(profile->index->calls);
    g_hash_table_unref(profile->index->lines);
    g_string_chunk_free(profile->index->strings);
    g_free(profile->index);
    g_array_unref(profile->dumps);
    g_ptr_array_unref(profile->descriptions);
    g_ptr_array_unref(profile->events);
    g_ptr_array_unref(profile->functions);
    g_ptr_array_unref(profile->calls);
    g_ptr_array_unref(profile->lines);
    g_free(profile->totals);
    g_free(profile->command);
    g_free(profile);
}

void profile_add_event(struct profile *profile, const char *name)
{
    g_ptr_array_add(profile->events, g_strdup(name));
    profile->totals = g_renew(int64_t, profile->totals, profile->events->len);
    profile->totals[profile->events->len - 1] = 0;
}

int profile_event(const struct profile *profile, const char *name)
{
    guint column;
    return g_ptr_array_find_with_equal_func(profile->events, name, g_str_equal, &column) ? (int)column : -1;
}

const char *profile_intern(struct profile *profile, const char *text)
{
    return g_string_chunk_insert_const(profile->index->strings, text);
}

static void *find_or_add(struct profile *profile, GHashTable *index, GPtrArray *entries, const void *key, size_t size)
{
    void *entry = g_hash_table_lookup(index, key);
    if (entry)
        return entry;
    entry = memcpy(g_malloc0(size + profile->events->len * sizeof(int64_t)), key, size);
    g_hash_table_add(index, entry);
    g_ptr_array_add(entries, entry);
    return entry;
}

struct profile_function *profile_function(struct profile *profile, const char *object, const char *file,
                                          const char *name)
{
    struct profile_function key = {.object = object, .file = file, .name = name, .index = profile->functions->len};
    return find_or_add(profile, profile->index->functions, profile->functions, &key, sizeof key);
}

struct profile_call *profile_call(struct profile *profile, struct profile_function *caller,
                                  struct profile_function *callee)
{
    struct profile_call key = {.caller = caller, .callee = callee};
    return find_or_add(profile, profile->index->calls, profile->calls, &key, sizeof key);
}

struct profile_line *profile_line(struct profile *profile, struct profile_function *function, const char *file,
                                  uint64_t number)
{
    struct profile_line key = {.function = function, .file = file, .number = number};
    return find_or_add(profile, profile->index->lines, profile->lines, &key, sizeof key);
}

void profile_adopt_header(struct profile *sum, const struct profile *part)
{
    g_free(sum->command);
    sum->command = g_strdup(part->command);
    array_foreach (const char *description, part->descriptions)
        g_ptr_array_add(sum->descriptions, g_strdup(description));
    array_foreach (const char *event, part->events)
        profile_add_event(sum, event);
}

static bool same_events(const struct profile *sum, const struct profile *part)
{
    bool same = sum->events->len == part->events->len;
    for (guint i = 0; same && i < part->events->len; i++)
        same = g_str_equal(sum->events->pdata[i], part->events->pdata[i]);
    return same;
}

bool profile_add(struct profile *sum, const struct profile *part, GError **error)
{
    if (sum->events->len == 0)
        profile_adopt_header(sum, part);
    if (!same_events(sum, part))
        return fail(error, ERROR_INPUT, "profiles that count different events cannot be added up");

    for (guint i = 0; i < part->dumps->len; i++) {
        struct profile_dump dump = g_array_index(part->dumps, struct profile_dump, i);
        dump.path = profile_intern(sum, dump.path);
        g_array_append_val(sum->dumps, dump);
    }

    guint events = sum->events->len;
    bool fits = costs_add(sum->totals, part->totals, events);
    g_autofree struct profile_function **counterparts = g_new(struct profile_function *, part->functions->len);
    for (guint i = 0; i < part->functions->len; i++) {
        const struct profile_function *function = part->functions->pdata[i];
        counterparts[i] = profile_function(sum, profile_intern(sum, function->object),
                                           profile_intern(sum, function->file), profile_intern(sum, function->name));
        fits &= costs_add(counterparts[i]->self, function->self, events);
    }
    array_foreach (const struct profile_call *call, part->calls) {
        struct profile_call *counterpart =
            profile_call(sum, counterparts[call->caller->index], counterparts[call->callee->index]);
        fits &= costs_add(&counterpart->count, &call->count, 1);
        fits &= costs_add(counterpart->inclusive, call->inclusive, events);
    }
    array_foreach (const struct profile_line *line, part->lines) {
        struct profile_line *counterpart =
            profile_line(sum, counterparts[line->function->index], profile_intern(sum, line->file), line->number);
        fits &= costs_add(counterpart->self, line->self, events);
    }
    return fits || fail(error, ERROR_INPUT, "the profiles' counts add up to more than 64 bits hold");
}
