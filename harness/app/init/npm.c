/* An entry for each package with vitest's benchmarks, and for each script that runs tinybench. */
#include "harness/app/init/survey.h"

#include <string.h>

#define MANIFEST "package.json"
#define IMPORTS "(from|require\\(|import\\(?)\\s*['\"]"

/* Installed packages are shared with both sides, but what the project builds is not. */
static void add_builds(struct survey *survey, const char *package, const char *source)
{
    g_autofree char *locked = survey_folder_above(survey, source, "package-lock.json", "");
    const char *top = locked ? locked : package;
    if (!survey_has(survey, top, "node_modules") && !survey_has(survey, ".", "node_modules"))
        survey_add_build(survey, top, locked ? "npm ci" : "npm install --no-package-lock");

    g_autofree char *builder = survey_folder_above(survey, source, MANIFEST, "\"build\"\\s*:\\s*\"");
    g_autofree char *manifest = g_build_filename(builder ? builder : package, MANIFEST, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    survey_collect(survey, manifest, "\"name\"\\s*:\\s*\"([-@/\\w.]+)\"", names);
    g_autofree char *built = g_strdup_printf(IMPORTS "([./]+/(dist|lib|build|out)\\b|\\.\\.[./]*['\"]|\\Q%s\\E['\"/])",
                                             names->len ? (char *)names->pdata[0] : "");
    if (builder && survey_file_matches(survey, source, built))
        survey_add_build(survey, builder, "npm run build");
}

static void add_tinybench(struct survey *survey, const char *package, const char *source)
{
    g_autofree char *with_tsx = survey_folder_above(survey, source, MANIFEST, "\"tsx\"\\s*:");
    g_autoptr(GString) command =
        g_string_new(with_tsx && g_str_has_suffix(source, "ts") ? "node --import tsx" : "node");
    command_append(command, path_from(package, source));
    g_autofree char *name = g_path_get_basename(source);
    name[strcspn(name, ".")] = 0;
    survey_add(survey, name, "tinybench", package, command->str);
}

void find_in_npm(struct survey *survey)
{
    g_autoptr(GPtrArray) suites = survey_search(survey, "\\.bench(mark)?\\.[cm]?[jt]sx?$", "\\bbench(\\.\\w+)?\\(");
    array_foreach (const char *source, suites) {
        g_autofree char *package = survey_folder_above(survey, source, MANIFEST, "\"vitest\"\\s*:");
        if (package && !survey_file_matches(survey, source, IMPORTS "(tinybench|mitata)['\"]")) {
            survey_add(survey, NULL, "vitest", package, "npx vitest bench");
            add_builds(survey, package, source);
        }
    }

    g_autoptr(GPtrArray) scripts = survey_search(survey, "\\.[cm]?[jt]s$", IMPORTS "tinybench['\"]");
    array_foreach (const char *source, scripts) {
        g_autofree char *package = survey_folder_above(survey, source, MANIFEST, "");
        if (package && survey_file_matches(survey, source, "\\.run(Sync)?\\(") &&
            survey_file_matches(survey, source, "\\.add\\(")) {
            add_tinybench(survey, package, source);
            add_builds(survey, package, source);
        }
    }
}
