#include "harness/simulate/engine.h"

#include "parsers/model/spelling.h"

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

void argument_add(GPtrArray *arguments, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_ptr_array_add(arguments, g_strdup_vprintf(format, values));
    va_end(values);
}
