/* Vitest and tinybench, through the plugins of those names. Only NODE_OPTIONS passes them in, so any wrapper will do.
 */
#include "harness/frameworks/plugin.h"
#include "harness/process/stage.h"

/* npx takes longer to start than Node does, and only to find the same file. */
static void skip_npx(struct invocation *invocation)
{
    GPtrArray *arguments = invocation->arguments;
    if (arguments->len < 2 || !g_str_equal(arguments->pdata[0], "npx") || strchr(arguments->pdata[1], '/'))
        return;
    g_autofree char *local = g_build_filename("node_modules/.bin", arguments->pdata[1], NULL);
    g_autofree char *found = stage_find_program(invocation->stage, local);
    if (!found)
        return;
    g_ptr_array_remove_range(arguments, 0, 2);
    g_ptr_array_insert(arguments, 0, g_steal_pointer(&local));
}

static bool prepare(struct invocation *invocation, const char *plugin, const char *more, GError **error)
{
    g_autofree char *path = g_build_filename(invocation->folder, plugin, NULL);
    g_autofree char *address = g_filename_to_uri(path, NULL, NULL), *option = g_strconcat("--import=", address, NULL);
    plugin_append(invocation, "NODE_OPTIONS", " ", option);
    skip_npx(invocation);
    const char *files[] = {"common.mjs", "measure.mjs", "tasks.mjs", plugin, more, NULL};
    return plugin_prepare(invocation, files, error);
}

static bool prepare_tinybench(struct invocation *invocation, GError **error)
{
    return prepare(invocation, "tinybench.mjs", NULL, error);
}

static bool prepare_vitest(struct invocation *invocation, GError **error)
{
    return prepare(invocation, "vitest.mjs", "vitest-worker.mjs", error);
}

static bool discover_tinybench(struct invocation *invocation, GPtrArray *cases, GError **error)
{
    return prepare_tinybench(invocation, error) && plugin_discover(invocation, cases, error);
}

static bool discover_vitest(struct invocation *invocation, GPtrArray *cases, GError **error)
{
    return prepare_vitest(invocation, error) && plugin_discover(invocation, cases, error);
}

const struct framework tinybench_framework = {
    .name = "tinybench",
    .sharing = SHARE_PROGRAM,
    .counted_seconds = 0.01,
    .timed_seconds = 0.02,
    .discover = discover_tinybench,
    .prepare = prepare_tinybench,
    .read = plugin_read,
};

const struct framework vitest_framework = {
    .name = "vitest",
    .sharing = SHARE_PROGRAM,
    .counted_seconds = 0.01,
    .timed_seconds = 0.02,
    .discover = discover_vitest,
    .prepare = prepare_vitest,
    .read = plugin_read,
};
