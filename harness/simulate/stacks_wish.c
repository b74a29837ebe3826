#include "harness/simulate/stacks_wish.h"

#include "harness/simulate/engine.h"

#include <string.h>

#define PREFIX "stacks."
#define OBJECT_LEAD "object: "

/* These variables move the counts of any program a little, so only a run that has the runtime gets them. */
static const struct runtime {
    const char *const *files;
    const char *variable, *flags;
} runtimes[] = {
    {(const char *const[]){"node", "nodejs", NULL}, "NODE_OPTIONS",
     "--perf-basic-prof --interpreted-frames-native-stack"},
};

void stacks_add_options(const struct stacks_wish *wish, GPtrArray *arguments, const char *private)
{
    if (wish)
        argument_add(arguments, "--stacks-out-file=%s/" COUNTS_FOLDER "/" PREFIX "%%p", private);
    if (wish && !wish->outside)
        argument_add(arguments, "--stacks-outside=no");
}

void stacks_add_variables(const struct stacks_wish *wish, GTree *variables)
{
    for (size_t i = 0; wish && i < G_N_ELEMENTS(runtimes); i++) {
        /* The user's own flags come last, and so win. */
        g_autofree char *flags = g_strjoin(" ", runtimes[i].flags, fields_get(variables, runtimes[i].variable), NULL);
        if (wish->runtimes >> i & 1)
            fields_set(variables, runtimes[i].variable, flags);
    }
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
