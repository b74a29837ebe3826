#include "compare/explain/explanation.h"

#include <math.h>
#include <string.h>

/* "/lib/libz.so.1.2.13" gives "libz.so", which outlasts a new folder or version. */
static char *object_name(const char *path)
{
    char *name = g_path_get_basename(path);
    char *version = strstr(name, ".so.");
    if (version)
        version[strlen(".so")] = '\0';
    return name;
}

static void function_free(void *data)
{
    struct explained_function *function = data;
    g_clear_pointer(&function->callers, g_ptr_array_unref);
    g_clear_pointer(&function->callees, g_ptr_array_unref);
    for (int side = OLD; side <= NEW; side++)
        g_clear_pointer(&function->lines[side], g_array_unref);
    g_free(function);
}

struct explanation *explanation_new(const char *title, const struct evidence sides[OLD_AND_NEW])
{
    struct explanation *explanation = g_new0(struct explanation, 1);
    explanation->title = g_strdup(title);
    for (int side = OLD; side <= NEW; side++) {
        const char *command = sides[side].command ? sides[side].command : "";
        g_autofree char *program = g_strndup(command, strcspn(command, " "));
        explanation->programs[side] = object_name(program);
        explanation->labels[side] = g_strdup(sides[side].label);
    }
    explanation->footnotes = g_ptr_array_new_with_free_func(g_free);
    explanation->events = g_ptr_array_new_with_free_func(g_free);
    explanation->functions = g_ptr_array_new_with_free_func(function_free);
    explanation->edges = g_ptr_array_new_with_free_func(g_free);
    explanation->culprits = culprits_new();
    explanation->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    explanation->strings = g_string_chunk_new(1 << 16);
    return explanation;
}

void explanation_free(struct explanation *explanation)
{
    if (!explanation)
        return;
    for (int side = OLD; side <= NEW; side++) {
        g_free(explanation->labels[side]);
        g_free(explanation->programs[side]);
    }
    g_ptr_array_unref(explanation->footnotes);
    g_ptr_array_unref(explanation->events);
    g_ptr_array_unref(explanation->functions);
    g_ptr_array_unref(explanation->edges);
    g_ptr_array_unref(explanation->culprits);
    g_clear_pointer(&explanation->stacks, frame_free);
    explanation_free(explanation->ungrouped);
    g_hash_table_unref(explanation->by_name);
    g_string_chunk_free(explanation->strings);
    if (explanation->probed)
        g_free(explanation->probed->name);
    g_free(explanation->probed);
    g_free(explanation->totals);
    g_free(explanation->title);
    g_free(explanation->error);
    g_free(explanation->stderr_tail);
    g_free(explanation);
}

void explanation_footnote(struct explanation *explanation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *footnote = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(explanation->footnotes, footnote, g_str_equal, NULL))
        g_ptr_array_add(explanation->footnotes, g_steal_pointer(&footnote));
}

/* Addresses move with every build, so code without symbols can be matched only object by object. */
char *explanation_name_unnamed(const struct explanation *explanation, const char *object, const char *file)
{
    /* Cachegrind's format has no objects; tally gives one as the file. */
    const char *path = g_str_equal(object, PROFILE_UNKNOWN) ? file : object;
    if (g_str_equal(path, PROFILE_UNKNOWN))
        return g_strdup("[unnamed code]");

    g_autofree char *name = object_name(path);
    char *const *programs = explanation->programs;
    if (!g_str_equal(programs[OLD], programs[NEW]) &&
        (g_str_equal(name, programs[OLD]) || g_str_equal(name, programs[NEW])))
        return g_strdup_printf("[unnamed code in %s or %s]", programs[OLD], programs[NEW]);
    return g_strdup_printf("[unnamed code in %s]", name);
}

struct explained_function *explanation_function(struct explanation *explanation,
                                                const struct profile_function *function, struct function_traits *traits)
{
    struct function_traits found;
    g_autofree char *name = function_name_normalise(function->name, &found);
    g_autofree char *own_key = NULL;
    if (found.unnamed) {
        /* Each profile has its own copy of an object's name, so the sides' addresses stay apart too. */
        own_key = explanation->is_ungrouped ? g_strdup_printf("%p %s", (void *)function->object, name) : NULL;
        g_free(name);
        name = explanation_name_unnamed(explanation, function->object, function->file);
    }
    if (traits)
        *traits = found;

    struct explained_function *entry = g_hash_table_lookup(explanation->by_name, own_key ? own_key : name);
    if (!entry) {
        entry = g_malloc0(sizeof *entry + explanation->events->len * sizeof *entry->self);
        entry->name = g_string_chunk_insert(explanation->strings, name);
        entry->index = explanation->functions->len;
        entry->unnamed = found.unnamed;
        for (int side = OLD; side <= NEW; side++)
            entry->calls[side] = entry->inclusive[side] = NAN;
        g_hash_table_insert(explanation->by_name,
                            own_key ? g_string_chunk_insert(explanation->strings, own_key) : (char *)entry->name,
                            entry);
        g_ptr_array_add(explanation->functions, entry);
    }
    if (!entry->object && !g_str_equal(function->object, PROFILE_UNKNOWN))
        entry->object = g_string_chunk_insert_const(explanation->strings, function->object);
    return entry;
}

GPtrArray *explanation_find(const struct explanation *explanation, const char *typed)
{
    GPtrArray *found = g_ptr_array_new();
    g_autofree char *name = function_name_normalise(typed, NULL);
    struct explained_function *exact = g_hash_table_lookup(explanation->by_name, name);
    if (exact)
        g_ptr_array_add(found, exact);
    for (guint i = 0; !exact && i < explanation->functions->len; i++) {
        struct explained_function *function = explanation->functions->pdata[i];
        if (function_name_matches(function->name, name))
            g_ptr_array_add(found, function);
    }
    return found;
}
