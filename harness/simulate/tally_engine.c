#include "harness/process/cache.h"
#include "harness/process/installation.h"
#include "harness/simulate/engine.h"
#include "harness/simulate/inputs.h"
#include "harness/simulate/sealed_files.h"

#include <math.h>
#include <string.h>

#ifndef TALLY_PLATFORM
#define TALLY_PLATFORM ""
#define TALLY_VALGRIND_VERSION ""
#endif

#define TRANSLATIONS_OF_A_RUN (8 << 20)
#define TRANSLATIONS_LIMIT (1 << 30)

#define PLATFORM_SUFFIX "-" TALLY_PLATFORM

static bool check_tally(const struct valgrind *valgrind, GError **error)
{
    g_autofree char *path = installation_helper("tally" PLATFORM_SUFFIX);
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return fail(error, ERROR_MEASUREMENT, "tally is not part of this installation; use --engine cachegrind");
    /* Valgrind's core is linked into tally, but the launcher and the preloaded library come from PATH. */
    if (strcmp(valgrind->version, TALLY_VALGRIND_VERSION) != 0)
        return fail(error, ERROR_MEASUREMENT,
                    "tally was built for Valgrind %s, but %s is %s; rebuild benchgrind, or use its portable archive",
                    TALLY_VALGRIND_VERSION, valgrind->program, valgrind->version);
    return true;
}

/*
 * Valgrind runs LIBRARY/TOOL-PLATFORM, and LIBRARY ends up in the benchmark's environment. Climbing out of its own
 * folder in the tool's name keeps the place where we are installed out of the counts.
 */
static void add_tool(GPtrArray *arguments, const char *library)
{
    g_autoptr(GString) tool = g_string_new(".");
    for (const char *at = library; (at = strchr(at, '/')); at++)
        g_string_append(tool, "/..");
    g_autofree char *path = installation_helper("tally" PLATFORM_SUFFIX);
    argument_add(arguments, "--tool=%s%.*s", tool->str, (int)(strlen(path) - strlen(PLATFORM_SUFFIX)), path);
}

static void add_tally_options(GPtrArray *arguments, const struct request *request, const struct stage *stage,
                              const char *library, const char *private)
{
    static const char *const details[] = {
        [PROFILE_TOTALS] = "totals", [PROFILE_FUNCTIONS] = "functions", [PROFILE_LINES] = "lines"};
    add_tool(arguments, library);
    argument_add(arguments, "--detail=%s", details[request->detail]);
    stacks_add_options(request->stacks, arguments, private);
    argument_add(arguments, "--pin=yes");
    g_autofree char *translations = cache_lend("translations", TRANSLATIONS_OF_A_RUN, TRANSLATIONS_LIMIT);
    if (translations)
        argument_add(arguments, "--translations=%s", translations);
    if (request->world == WORLD_REAL)
        argument_add(arguments, "--seal=no");
    else
        argument_add(arguments, "--seal=%s/" SEAL_FOLDER, private);
    argument_add(arguments, "--pin-checkout=%s", stage->conditions->checkout->shown);
    if (request->records_inputs)
        argument_add(arguments, "--manifest=%s/" COUNTS_FOLDER "/" USES_FILE, private);
    if (stage->input)
        argument_add(arguments, "--manifest-input=%s", stage->input);
    if (request->detail != PROFILE_TOTALS) {
        argument_add(arguments, "--count-calls=yes");
        argument_add(arguments, "--name-objects=yes");
    } else if (stage->benchmark->function) {
        argument_add(arguments, "--count-function=%s", stage->benchmark->function);
    }
    if (stage->benchmark->real_clock || request->world != WORLD_PINNED)
        argument_add(arguments, "--pin-clock=no");
    if (stage->benchmark->real_entropy || request->world != WORLD_PINNED)
        argument_add(arguments, "--pin-entropy=no");
    if (stage->benchmark->server)
        argument_add(arguments, "--server=%d", SIMULATED_PORT);
    if (stage->benchmark->cpus)
        argument_add(arguments, "--cpus=%u", stage->benchmark->cpus);
    argument_add(arguments, "--sleep-limit=%.0f", ceil(1000 * native_timeout(stage->benchmark, stage->conditions)));
    if (request->draw)
        argument_add(arguments, "--draw=%u", request->draw);
    if (request->stopwatch)
        argument_add(arguments, "--stopwatch=yes");
    if (request->marks)
        argument_add(arguments, "--stopwatch-marks=%s", request->marks);
    if (request->timed)
        argument_add(arguments, "--stopwatch-timed=%s/%s", private, request->timed);
    if (request->clock_rate)
        argument_add(arguments, "--clock-rate=%u", request->clock_rate);
}

const struct engine tally_engine = {
    .name = "tally",
    .output_option = "--cachegrind-out-file",
    .slowdown = 100,
    .certifies = true,
    .check = check_tally,
    .add_options = add_tally_options,
};
