#include "harness/simulate/stacks_wish.h"

#include "harness/process/installation.h"
#include "harness/simulate/engine.h"

#include <string.h>

#define PREFIX "stacks."
#define OBJECT_LEAD "object: "

/* Node's --perf-prof would give lines, but with it 8,001 calls of a function were counted as 22,282. */

/* These variables move the counts of any program a little, so only a run that has the runtime gets them. */
static const struct runtime {
    const char *const *files;
    const char *variable, *flags;
    const char *helper; /* whose path follows the flags, or NULL */
    bool writes_files;  /* because of the flags, which only a seal throws away */
} runtimes[] = {
    {(const char *const[]){"node", "nodejs", NULL}, "NODE_OPTIONS",
     "--perf-basic-prof --interpreted-frames-native-stack --require", "no-inlining.cjs", true},
    {(const char *const[]){"java", "libjvm.so", NULL}, "JAVA_TOOL_OPTIONS",
     "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints", NULL, false},
};

void stacks_add_options(const struct stacks_wish *wish, GPtrArray *arguments, const char *private)
{
    if (wish)
        argument_add(arguments, "--stacks-out-file=%s/" COUNTS_FOLDER "/" PREFIX "%%p", private);
    if (wish && !wish->outside)
        argument_add(arguments, "--stacks-outside=no");
}

static char *quoted_helper(const char *name)
{
    g_autofree char *path = installation_helper(name);
    GString *quoted = g_string_new(path);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    return g_string_free(g_string_append_c(g_string_prepend(quoted, " \""), '"'), false);
}

void stacks_add_variables(const struct stacks_wish *wish, GTree *variables)
{
    for (size_t i = 0; wish && i < G_N_ELEMENTS(runtimes); i++) {
        const struct runtime *runtime = &runtimes[i];
        if (!(wish->runtimes >> i & 1) || (runtime->writes_files && !wish->sealed))
            continue;
        g_autofree char *helper = runtime->helper ? quoted_helper(runtime->helper) : g_strdup("");
        /* The user's own flags come last, and so win. */
        g_autofree char *flags =
            g_strconcat(runtime->flags, helper, " ", fields_get(variables, runtime->variable), NULL);
        fields_set(variables, runtime->variable, g_strchomp(flags));
    }
}

char *stacks_describe(const struct stacks_wish *wish)
{
    g_autoptr(GTree) variables = fields_new();
    stacks_add_variables(wish, variables);
    g_autofree char *text = fields_join(variables, "\n");
    return g_strdup_printf("stacks " PACKAGE_VERSION " %d %s", wish->outside, text);
}

bool stacks_collect(const struct stacks_wish *wish, const char *folder, GError **error)
{
    if (!wish)
        return true;
    g_string_truncate(wish->files, 0);
    g_autoptr(GPtrArray) paths = engine_outputs(folder, PREFIX);
    array_foreach (const char *path, paths) {
        g_autofree char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, error))
            return false;
        g_string_append_len(wish->files, text, (gssize)strlen(text) + 1);
    }
    return true;
}

static unsigned runtimes_of_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    unsigned found = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
        found |= (unsigned)g_strv_contains(runtimes[i].files, slash ? slash + 1 : path) << i;
    return found;
}

unsigned runtimes_of_profiles(GPtrArray *profiles)
{
    unsigned found = 0;
    array_foreach (const struct profile *profile, profiles)
        array_foreach (const char *description, profile->descriptions)
            found |= g_str_has_prefix(description, OBJECT_LEAD) ? runtimes_of_file(description) : 0;
    return found;
}

unsigned runtimes_expected(const struct benchmark *benchmark, const struct manifest *manifest)
{
    char **arguments = benchmark->server ? benchmark->server : benchmark->arguments;
    unsigned found = arguments ? runtimes_of_file(arguments[0]) : 0;
    for (GTreeNode *node = manifest ? g_tree_node_first(manifest->outside) : NULL; node; node = g_tree_node_next(node))
        found |= facts_have(field_value(node), 'c') ? runtimes_of_file(field_key(node)) : 0;
    return found;
}
