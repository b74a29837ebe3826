#include "harness/simulate/draws.h"

#include "harness/process/environment.h"

#include <math.h>

#define FOLDER "draw"
#define PHASE "BENCHGRIND_PHASE"

#define USUAL_GOGC 100
#define MOST_LUA_TABLES 512
#define USUAL_JAVA_HEAP_PERCENT 1.5625

/* Each reads its phase, from 0 to 1, from the environment. A file in place of __pycache__ keeps bytecode out. */
static const char *const files[][2] = {
    {"sitecustomize.py",
     "import gc, os, sys\n"
     "gc.set_threshold(int(gc.get_threshold()[0] * 2 ** (float(os.environ.get('" PHASE "', 0.5)) - 0.5)))\n"
     "sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]\n"
     "ours = sys.modules.pop('sitecustomize')\n"
     "try:\n"
     "    import sitecustomize\n"
     "except ImportError:\n"
     "    sys.modules['sitecustomize'] = ours\n"},
    {"__pycache__", ""},
    {"ballast.cjs", "const phase = Number(process.env." PHASE " || 0);\n"
                    "for (let i = 0; i < phase * 256; i++) exports[i % 16 ? 0 : i] = new Array(512).fill(i);\n"},
};

bool draws_prepare(const struct stage *stage, GError **error)
{
    g_autofree char *folder = g_build_filename(stage->private, FOLDER, NULL);
    g_mkdir_with_parents(folder, 0755);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(folder, files[i][0], NULL);
        if (!g_file_set_contents_full(path, files[i][1], -1, G_FILE_SET_CONTENTS_NONE, 0644, error))
            return false;
    }
    return true;
}

/* From 0 to 1. Steps of an irrational size spread any number of draws evenly, and each @prime in its own way. */
static double share(unsigned draw, unsigned prime)
{
    return fmod(draw * sqrt(prime), 1);
}

/* What the user set comes last, where it wins. */
static void G_GNUC_PRINTF(4, 5)
    prepend(GTree *variables, const char *name, const char *separator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *ours = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *own = fields_get(variables, name);
    g_autofree char *both = g_strjoin(separator, ours, own && *own ? own : NULL, NULL);
    fields_set(variables, name, both);
}

static void scale_gogc(GTree *variables, double factor)
{
    const char *own = fields_get(variables, "GOGC");
    guint64 percent = USUAL_GOGC;
    if (own && *own && !g_ascii_string_to_unsigned(own, 10, 0, G_MAXINT / 2, &percent, NULL))
        return;
    g_autofree char *scaled = g_strdup_printf("%.0f", (double)percent * factor);
    fields_set(variables, "GOGC", scaled);
}

/* Collections come from 0.7 to 1.4 times as often, or ballast brings the first one forward. */
static void vary_collectors(GTree *variables, double phase, const char *private)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    double factor = exp2(phase - 0.5);
    fields_set(variables, PHASE, g_ascii_formatd(number, sizeof number, "%.4f", phase));
    scale_gogc(variables, factor);
    prepend(variables, "PYTHONPATH", ":", "%s/" FOLDER, private);
    prepend(variables, "NODE_OPTIONS", " ", "--require \"%s/" FOLDER "/ballast.cjs\"", private);
    prepend(variables, "JAVA_TOOL_OPTIONS", " ", "-XX:InitialRAMPercentage=%s",
            g_ascii_formatd(number, sizeof number, "%.4f", USUAL_JAVA_HEAP_PERCENT * factor));
    const char *lua = fields_get(variables, "LUA_INIT");
    if (!lua || *lua != '@')
        prepend(variables, "LUA_INIT", " ",
                "do local b = {} for i = 1, %.0f do b[i] = {} end debug.getregistry()[b] = b end",
                phase * MOST_LUA_TABLES);
}

void draw_vary_environment(GTree *variables, const struct request *request, const char *private)
{
    if (!request->draw)
        return;
    g_autofree char *padding = environment_padding(share(request->draw, 5));
    fields_set(variables, PADDING_VARIABLE, padding);
    if (request->draws_collectors)
        vary_collectors(variables, share(request->draw, 2), private);
}
