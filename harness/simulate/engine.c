#include "harness/simulate/engine.h"

#include "parsers/model/spelling.h"

#include <string.h>

static const struct engine *const engines[] = {&tally_engine, &cachegrind_engine, &callgrind_engine};

#ifdef TALLY_PLATFORM
#define DEFAULT_ENGINE "tally"
#else
#define DEFAULT_ENGINE "cachegrind"
#endif

const struct engine *engine_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(engines) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++)
        names[i] = engines[i]->name;
    int index = word_choose("engine", name ? name : DEFAULT_ENGINE, names, error);
    return index < 0 ? NULL : engines[index];
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *engine_outputs(const char *folder, const char *prefix)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, prefix))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_names);
    return paths;
}

void argument_add(GPtrArray *arguments, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_ptr_array_add(arguments, g_strdup_vprintf(format, values));
    va_end(values);
}
