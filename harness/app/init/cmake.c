/* An entry for each executable with benchmarks in its sources. CMake itself tells those, through its file API. */
#include "harness/app/init/survey.h"
#include "harness/process/scratch.h"
#include "parsers/model/json_values.h"

#include <string.h>

#define BUILD "build/benchgrind"
#define BUILD_TYPE "-DCMAKE_BUILD_TYPE=RelWithDebInfo"
#define API ".cmake/api/v1"
#define SOURCES "\\.(cc|cpp|cxx|c\\+\\+|C)$"
#define SCRIPTS "(^|/)CMakeLists\\.txt$|\\.cmake$"

/* Catch2's macro takes a text, and Google Benchmark's a function. */
#define CATCH2 "^[^/\\n]*\\bBENCHMARK(_ADVANCED)?\\s*\\(\\s*(\"|std::|\\w+\\s*\\+)"
#define GOOGLE "^[^/\\n]*\\bbenchmark::(State|RegisterBenchmark)\\b|^BENCHMARK\\w*\\(\\w.*\\);"

/* Options that add such programs. One that goes on after the word, as BENCHMARK_WITH_BOOST does, only alters them. */
#define OPTION(ending)                                                                                                 \
    "(?i)^\\s*(?:(?:\\w+_)?option|set(?=[^)]*\\bCACHE\\s+BOOL))\\s*\\(\\s*"                                            \
    "((?!\\w*(?:DISABLE|SKIP|WITHOUT|(?<![A-Z])NO_|SYSTEM|DOWNLOAD|FETCH|INSTALL|FUZZ))\\w*" ending                    \
    "(?:_ENABLED?)?)[\\s)]"

struct configuration {
    struct survey *survey;
    GPtrArray *options; /* char *: to turn on */
    char *reply;        /* the folder of CMake's answers */
    GString *targets;
};

static char *configure_command(const struct configuration *configuration, const char *build)
{
    GString *command = g_string_new("cmake -S . -B");
    command_append(command, build);
    command_append(command, BUILD_TYPE);
    array_foreach (const char *option, configuration->options)
        g_string_append_printf(command, " -D%s=ON", option);
    return g_string_free(command, FALSE);
}

static bool configure(const struct configuration *configuration, const char *build, GError **error)
{
    g_autofree char *queries = g_build_filename(build, API, "query", NULL);
    g_autofree char *query = g_build_filename(queries, "codemodel-v2", NULL);
    g_autofree char *command = configure_command(configuration, build), *log = NULL;
    g_auto(GStrv) arguments = NULL;
    int status;
    g_mkdir_with_parents(queries, 0700);
    if (!g_file_set_contents(query, "", 0, error) || !g_shell_parse_argv(command, NULL, &arguments, error) ||
        !g_spawn_sync(configuration->survey->root, arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, NULL, &log, &status, error))
        return false;
    const char *complaint = strstr(log, "CMake Error") ? strstr(log, "CMake Error") : log;
    const char *end = strstr(complaint, "\n\n\n");
    g_autofree char *first = g_utf8_make_valid(complaint, end ? end - complaint : -1);
    return !status || fail(error, ERROR_INPUT, "%s", g_strstrip(first));
}

static const char *text_at(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* From a target's id to its description. */
static json_t *read_targets(const char *reply)
{
    json_t *targets = json_object();
    g_autoptr(GDir) listing = g_dir_open(reply, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(reply, name, NULL);
        json_t *target = g_str_has_prefix(name, "target-") ? json_read_file(path, NULL) : NULL;
        if (target)
            json_object_set_new(targets, text_at(target, "id"), target);
    }
    return targets;
}

static bool has_source(json_t *target, const char *path)
{
    size_t i;
    json_t *source;
    json_array_foreach (json_object_get(target, "sources"), i, source)
        if (g_str_equal(text_at(source, "path"), path))
            return true;
    return false;
}

static bool is_made_of(json_t *targets, json_t *target, const char *path)
{
    size_t i;
    json_t *dependency;
    json_array_foreach (json_object_get(target, "dependencies"), i, dependency) {
        json_t *library = json_object_get(targets, text_at(dependency, "id"));
        if (g_str_equal(text_at(library, "type"), "OBJECT_LIBRARY") && has_source(library, path))
            return true;
    }
    return has_source(target, path);
}

static void add_target(struct configuration *configuration, json_t *target, const char *framework)
{
    /* A path is absolute only if the project puts its programs outside the build. */
    const char *path = text_at(json_array_get(json_object_get(target, "artifacts"), 0), "path");
    const char *root = configuration->survey->root;
    g_autofree char *program = !g_path_is_absolute(path)      ? g_build_filename(BUILD, path, NULL)
                               : g_str_has_prefix(path, root) ? g_strconcat(".", path + strlen(root), NULL)
                                                              : g_strdup(path);
    g_autoptr(GString) command = g_string_new(NULL);
    command_append(command, program);
    guint earlier = configuration->survey->entries->len;
    survey_add(configuration->survey, text_at(target, "name"), framework, ".", command->str);
    if (configuration->survey->entries->len > earlier)
        command_append(configuration->targets, text_at(target, "name"));
}

static void add_targets(struct configuration *configuration, const GPtrArray *sources)
{
    g_autoptr(json_t) targets = read_targets(configuration->reply);
    array_foreach (const char *path, sources) {
        const char *framework =
            survey_file_matches(configuration->survey, path, CATCH2) ? "catch2" : "google-benchmark";
        const char *id;
        json_t *target;
        json_object_foreach (targets, id, target)
            if (g_str_equal(text_at(target, "type"), "EXECUTABLE") && is_made_of(targets, target, path))
                add_target(configuration, target, framework);
    }
}

static bool try_options(struct configuration *configuration, const GPtrArray *sources, GError **error)
{
    g_autoptr(scratch) build = scratch_new(false, error);
    if (!build || !configure(configuration, build->path, error))
        return false;
    g_autofree char *reply = configuration->reply = g_build_filename(build->path, API, "reply", NULL);
    add_targets(configuration, sources);
    return configuration->targets->len || fail(error, ERROR_INPUT, "no executable of it is built from that file");
}

static void add_build(const struct configuration *configuration)
{
    g_autofree char *configure_line = configure_command(configuration, BUILD);
    g_autofree char *build_line =
        g_strdup_printf("cmake --build " BUILD " -j\"$(nproc)\" --target %s", configuration->targets->str);
    /* Else a checkout of the work tree would get a cache that CMake refuses in another place. */
    survey_add_build(configuration->survey, ".", "mkdir -p " BUILD " && echo '*' >" BUILD "/.gitignore");
    survey_add_build(configuration->survey, ".", configure_line);
    survey_add_build(configuration->survey, ".", build_line);
}

void find_in_cmake(struct survey *survey)
{
    /* Benchmarks may be built only along with the tests. */
    static const char *const option_patterns[] = {OPTION("BENCH(?:ES|MARKS?|MARKING)?"),
                                                  OPTION("(?<![A-Z])(?:UNIT)?TEST(?:S|ING)?")};
    g_autoptr(GPtrArray) sources = survey_search(survey, SOURCES, CATCH2 "|" GOOGLE);
    if (!sources->len)
        return;
    g_autoptr(GPtrArray) scripts = survey_search(survey, SCRIPTS, "");
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) targets = g_string_new(NULL);
    struct configuration configuration = {survey, options, NULL, targets};
    g_autoptr(GError) problem = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(option_patterns) && survey_has(survey, ".", "CMakeLists.txt"); i++) {
        guint earlier = options->len;
        array_foreach (const char *script, scripts)
            survey_collect(survey, script, option_patterns[i], options);
        if ((!i || options->len > earlier) && try_options(&configuration, sources, problem ? NULL : &problem)) {
            add_build(&configuration);
            return;
        }
    }
    g_ptr_array_add(survey->remarks,
                    g_strdup_printf("%s has benchmarks; add its program with 'framework:', since %s%s",
                                    (char *)sources->pdata[0],
                                    problem ? "CMake did not tell it: " : "only CMake can be asked for it",
                                    problem ? problem->message : ""));
}
