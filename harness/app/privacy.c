#include "harness/app/privacy.h"

#include "harness/measure/trial.h"

#include <string.h>

/* Shorter values turn up in paths by chance. */
#define SHORTEST_VALUE 6

static bool part_shows(GTree *part, const char *value)
{
    fields_foreach (node, part)
        if (strstr(field_key(node), value))
            return true;
    return false;
}

static void guard(struct manifest *manifest, const char *value)
{
    if (strlen(value) >= SHORTEST_VALUE)
        manifest->is_local |= part_shows(manifest->inside, value) || part_shows(manifest->outside, value);
}

void side_guard_values(const struct side *side)
{
    array_foreach (const struct trial *trial, side->trials) {
        struct manifest *manifest = trial->result->manifest;
        if (!manifest)
            continue;
        /* The search path is made of places, which a manifest has names for or shares with every machine. */
        fields_foreach (node, side->settings->variables)
            if (!g_str_equal(field_key(node), "PATH"))
                guard(manifest, field_value(node));
        /* A value that the suite spells out is as public as the suite. */
        fields_foreach (node, trial->benchmark->variables)
            if (!g_str_equal(field_key(node), "PATH") && !g_strcmp0(g_getenv(field_key(node)), field_value(node)))
                guard(manifest, field_value(node));
    }
}
