/* One entry for the tests that use pytest-benchmark's fixture. Only those are named, since collecting is counted too.
 */
#include "harness/app/init/survey.h"

#define USES_FIXTURE "^[ \\t]*(async )?def (test|bench)\\w*\\(((?!\\)\\s*(->|:))[\\s\\S])*?\\bbenchmark\\s*[,:)]"

/* What pytest collects by itself in a folder that is kept for benchmarks. Naming the folder finds later files too. */
#define IN_OWN_FOLDER "(^|/)[^/]*(bench|perf)[^/]*/(test_[^/]*|[^/]*_test)\\.py$"

static const char *interpreter(const struct survey *survey)
{
    static const char *const in_environments[] = {".venv/bin/python", "venv/bin/python", "env/bin/python"};
    for (size_t i = 0; i < G_N_ELEMENTS(in_environments); i++)
        if (survey_has(survey, ".", in_environments[i]))
            return in_environments[i];
    return "python3";
}

void find_in_python(struct survey *survey)
{
    g_autoptr(GPtrArray) tests = survey_search(survey, "\\.py$", USES_FIXTURE);
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    array_foreach (const char *path, tests) {
        g_autofree char *folder = g_path_get_dirname(path);
        texts_add_once(places, g_regex_match_simple(IN_OWN_FOLDER, path, G_REGEX_RAW, 0) ? folder : path);
    }
    if (!places->len)
        return;
    g_autoptr(GString) command = g_string_new(interpreter(survey));
    g_string_append(command, " -m pytest");
    array_foreach (const char *place, places)
        command_append(command, place);
    struct entry *entry = survey_add(survey, NULL, "pytest", ".", command->str);

    /* So each side imports its own package, whether or not one is installed. */
    g_autoptr(GPtrArray) packages = survey_search(survey, "^src/([^/]+/)?[^/]+\\.py$", "");
    if (packages->len && !survey_has(survey, "src", "__init__.py"))
        fields_set(entry->variables, "PYTHONPATH", "src");
}
