/* pytest-benchmark, through the plugin benchgrind_pytest.py. Only variables pass it in, so any wrapper will do. */
#include "harness/frameworks/plugin.h"

#define SEARCH_PATH "PYTHONPATH"

static bool prepare(struct invocation *invocation, GError **error)
{
    plugin_append(invocation, SEARCH_PATH, ":", invocation->folder);
    plugin_append(invocation, "PYTEST_PLUGINS", ",", "benchgrind_pytest");
    /* As in "env PYTHONPATH=src pytest". */
    for (guint i = 0; i < invocation->arguments->len; i++) {
        g_autofree char *given = invocation->arguments->pdata[i];
        invocation->arguments->pdata[i] = g_str_has_prefix(given, SEARCH_PATH "=")
                                              ? g_strconcat(given, ":", invocation->folder, NULL)
                                              : g_strdup(given);
    }
    /* A run that writes bytecode is made twice, for the sake of a start-up that no row of ours includes. */
    if (invocation->purpose == PURPOSE_COUNT)
        fields_set(invocation->variables, "PYTHONDONTWRITEBYTECODE", "1");
    const char *files[] = {"benchgrind_pytest.py", "benchgrind_fixture.py", "benchgrind_forks.py", NULL};
    return plugin_prepare(invocation, files, error);
}

static bool discover(struct invocation *invocation, GPtrArray *cases, GError **error)
{
    return prepare(invocation, error) && plugin_discover(invocation, cases, error);
}

const struct framework pytest_framework = {
    .name = "pytest",
    .sharing = SHARE_PROGRAM,
    .forks = true,
    .counted_seconds = 0.001,
    .timed_seconds = 0.01,
    .discover = discover,
    .prepare = prepare,
    .read = plugin_read,
};
