#include "parsers/import/cargo_output.h"

#include <string.h>

struct cargo_output cargo_start(struct rows *rows)
{
    return (struct cargo_output){rows, g_strdup(""), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

void cargo_output_clear(struct cargo_output *output)
{
    g_free(output->program);
    g_hash_table_unref(output->firsts);
}

/* "     Running benches/a.rs (target/release/deps/a-0123456789abcdef)" */
void cargo_follow(struct cargo_output *output, const char *line)
{
    const char *slash = strrchr(line, '/'), *hash = slash ? strrchr(slash, '-') : NULL;
    if (hash && g_str_has_prefix(line + strspn(line, " "), "Running ")) {
        g_free(output->program);
        output->program = g_strndup(slash + 1, hash - slash - 1);
    }
}

struct result *cargo_row(struct cargo_output *output, const char *name)
{
    const char *first = g_hash_table_lookup(output->firsts, name);
    if (!first)
        g_hash_table_insert(output->firsts, g_strdup(name), g_strdup(output->program));
    struct result *row = result_new(name);
    row->variant = first && !g_str_equal(first, output->program) ? g_strdup(output->program) : NULL;
    return rows_add(output->rows, row);
}
