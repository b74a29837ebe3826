/* An entry for each module that has benchmarks. */
#include "harness/app/init/survey.h"

void find_in_go(struct survey *survey)
{
    g_autoptr(GPtrArray) tests = survey_search(survey, "_test\\.go$", "^func Benchmark\\S*\\(\\w+ \\*\\w*\\.?B\\)");
    array_foreach (const char *path, tests) {
        g_autofree char *module = survey_folder_above(survey, path, "go.mod", "");
        if (module)
            survey_add(survey, NULL, "go", module, "go test -bench . ./...");
    }
}
