#include "parsers/model/suite.h"

#include "parsers/model/digest.h"
#include "parsers/model/metric.h"
#include "parsers/model/spelling.h"
#include "parsers/model/thresholds.h"

#include <fnmatch.h>
#include <string.h>

const char *const cache_names[CACHES] = {"I1", "D1", "LL"};
const char *const framework_names[] = {"google-benchmark", "catch2", "criterion", "libtest", "go",
                                       "pytest",           "vitest", "tinybench", "jmh",     NULL};

struct benchmark *benchmark_new(void)
{
    struct benchmark *benchmark = g_new(struct benchmark, 1);
    *benchmark = (struct benchmark){
        .params = fields_new(),
        .variables = fields_new(),
        .good_exits = {true},
        .thresholds = fields_new(),
        .limits = fields_new(),
        .gates = true,
    };
    return benchmark;
}

void benchmark_free(struct benchmark *benchmark)
{
    if (!benchmark)
        return;
    g_free(benchmark->name);
    g_tree_unref(benchmark->params);
    g_free(benchmark->command);
    g_strfreev(benchmark->arguments);
    g_strfreev(benchmark->server);
    g_free(benchmark->input);
    g_free(benchmark->directory);
    g_tree_unref(benchmark->variables);
    g_free(benchmark->setup);
    g_free(benchmark->prepare);
    g_free(benchmark->cleanup);
    g_free(benchmark->artifact);
    g_free(benchmark->function);
    g_tree_unref(benchmark->thresholds);
    g_tree_unref(benchmark->limits);
    g_free(benchmark);
}

struct benchmark *benchmark_of_row(const struct benchmark *whole, const char *row)
{
    struct benchmark *part = g_memdup2(whole, sizeof *whole);
    part->name = g_strconcat(whole->name, "/", row, NULL);
    part->whole = whole;
    part->arguments = g_strdupv(whole->arguments);
    char **texts[] = {&part->command, &part->input, &part->directory, &part->setup, &part->prepare, &part->cleanup};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    GTree *maps[] = {part->params, part->variables, part->thresholds, part->limits};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        g_tree_ref(maps[i]);
    return part;
}

bool benchmark_use_framework(struct benchmark *benchmark, const char *name, GError **error)
{
    int index = word_choose("framework", name, framework_names, error);
    if (index < 0)
        return false;
    if (!benchmark->arguments)
        return fail(error, ERROR_INPUT,
                    "a framework's command gets further options, so it cannot run in a shell; use 'dir' and 'env', or "
                    "a script that passes \"$@\" on");
    const char *key = benchmark->server     ? "server"
                      : benchmark->function ? "function"
                      : benchmark->artifact ? "artifact"
                      : benchmark->per      ? "per"
                                            : NULL;
    benchmark->framework = framework_names[index];
    return !key || fail(error, ERROR_INPUT,
                        "'%s' does not go with a framework, whose rows are each one iteration of the timed code", key);
}

static void add_if_set(GChecksum *digest, const char *key, const char *value)
{
    if (value) {
        digest_add(digest, key);
        digest_add(digest, value);
    }
}

/* Unset keys add nothing, so stored hashes stay valid when a later release gains a key. */
char *benchmark_digest(const struct benchmark *benchmark)
{
    g_autoptr(GChecksum) digest = digest_new();
    add_if_set(digest, "shell", benchmark->arguments ? NULL : benchmark->command);
    for (char **argument = benchmark->arguments; argument && *argument; argument++)
        add_if_set(digest, "argument", *argument);
    for (char **argument = benchmark->server; argument && *argument; argument++)
        add_if_set(digest, "server", *argument);
    add_if_set(digest, "framework", benchmark->framework);
    add_if_set(digest, "row", benchmark->whole ? benchmark->name + strlen(benchmark->whole->name) : NULL);
    add_if_set(digest, "stdin", benchmark->input);
    add_if_set(digest, "dir", benchmark->directory);
    add_if_set(digest, "setup", benchmark->setup);
    add_if_set(digest, "prepare", benchmark->prepare);
    add_if_set(digest, "cleanup", benchmark->cleanup);
    add_if_set(digest, "artifact", benchmark->artifact);
    add_if_set(digest, "function", benchmark->function);
    add_if_set(digest, "clock", benchmark->real_clock ? "real" : NULL);
    add_if_set(digest, "entropy", benchmark->real_entropy ? "real" : NULL);
    g_autofree char *cpus = benchmark->cpus ? g_strdup_printf("%u", benchmark->cpus) : NULL;
    add_if_set(digest, "cpus", cpus);
    g_autofree char *per = benchmark->per ? g_strdup_printf("%u", benchmark->per) : NULL;
    add_if_set(digest, "per", per);
    fields_foreach (node, benchmark->variables) {
        add_if_set(digest, "env", field_key(node));
        digest_add(digest, field_value(node));
    }
    return digest_finish(digest);
}

bool benchmarks_run_alike(const struct benchmark *a, const struct benchmark *b)
{
    g_autofree char *first = benchmark_digest(a), *second = benchmark_digest(b);
    return g_str_equal(first, second) && !fields_difference(a->params, b->params) && a->timeout == b->timeout &&
           !memcmp(a->good_exits, b->good_exits, sizeof a->good_exits);
}

bool benchmark_expect_exit(bool *good_exits, const char *text, GError **error)
{
    guint64 status;
    if (!g_ascii_string_to_unsigned(text, 10, 0, EXIT_STATUSES - 1, &status, NULL))
        return fail(error, ERROR_INPUT, "'%s' is not an exit status from 0 to %d", text, EXIT_STATUSES - 1);
    good_exits[status] = true;
    return true;
}

bool benchmark_has_hooks(const struct benchmark *benchmark)
{
    return benchmark->setup || benchmark->prepare || benchmark->cleanup;
}

bool benchmark_can_have(const struct benchmark *benchmark, const char *metric)
{
    return benchmark->framework ? metric_is_total(metric) : !benchmark->function || !g_str_equal(metric, "peak_bytes");
}

struct result *benchmark_result(const struct benchmark *benchmark)
{
    struct result *result = result_new(benchmark->name);
    g_autofree char *definition = benchmark_digest(benchmark);
    fields_set(result->hashes, HASH_DEFINITION, definition);
    fields_set_all(result->params, benchmark->params);
    fields_set_all(result->limits, benchmark->limits);
    const char *whole = benchmark->whole ? benchmark->whole->name : NULL;
    thresholds_choose(
        result->thresholds, benchmark->thresholds,
        (const char *[]){benchmark->name, whole, whole ? benchmark->name + strlen(whole) + 1 : NULL, NULL});
    const char *gate = fields_get(result->thresholds, THRESHOLDS_GATE);
    result->gates = benchmark->gates && g_strcmp0(gate, "false") != 0;
    fields_set(result->thresholds, THRESHOLDS_GATE, NULL);
    /* Its samples are those of the whole program, which is not what it is to judge. */
    for (size_t i = 0; benchmark->function && i < metric_count; i++)
        if (metrics[i].is_time)
            thresholds_set(result->thresholds, metrics[i].name, "off", NULL);
    result->command = g_strdup(benchmark->command);
    for (size_t i = 0; i < metric_count; i++) {
        if (!benchmark_can_have(benchmark, metrics[i].name)) {
            fields_set(result->thresholds, metrics[i].name, NULL);
            fields_set(result->limits, metrics[i].name, NULL);
        }
    }
    result->group = benchmark->framework ? g_strdup((benchmark->whole ? benchmark->whole : benchmark)->name) : NULL;
    result->per = benchmark->whole ? 1 : benchmark->per;
    return result;
}

struct variant *suite_add_variant(struct suite *suite)
{
    struct variant *variant = g_new0(struct variant, 1);
    variant->variables = fields_new();
    g_ptr_array_add(suite->variants, variant);
    return variant;
}

static void variant_free(void *data)
{
    struct variant *variant = data;
    g_free(variant->name);
    g_free(variant->build);
    g_tree_unref(variant->variables);
    for (int i = 0; i < CACHES; i++)
        g_free(variant->caches[i]);
    g_free(variant);
}

struct suite *suite_new(void)
{
    struct suite *suite = g_new(struct suite, 1);
    *suite = (struct suite){
        .thresholds = fields_new(),
        .drift = fields_new(),
        .shared = g_ptr_array_new_with_free_func(g_free),
        .variants = g_ptr_array_new_with_free_func(variant_free),
        .benchmarks = g_ptr_array_new_with_free_func((GDestroyNotify)benchmark_free),
    };
    return suite;
}

void suite_free(struct suite *suite)
{
    if (!suite)
        return;
    g_free(suite->build);
    g_tree_unref(suite->thresholds);
    g_tree_unref(suite->drift);
    g_ptr_array_unref(suite->shared);
    g_ptr_array_unref(suite->variants);
    g_ptr_array_unref(suite->benchmarks);
    g_free(suite);
}

GHashTable *suite_index(const struct suite *suite)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    array_foreach (struct benchmark *benchmark, suite->benchmarks)
        g_hash_table_insert(index, benchmark->name, benchmark);
    return index;
}

bool name_selected(const char *name, char **globs)
{
    for (char **glob = globs; glob && *glob; glob++)
        if (!strcmp(*glob, name) || !fnmatch(*glob, name, 0))
            return true;
    return !globs;
}

bool start_selected(const char *start, char **globs)
{
    for (char **glob = globs; glob && *glob; glob++) {
        size_t literal = strcspn(*glob, "*?[\\"), length = strlen(start);
        if (!strncmp(*glob, start, (*glob)[literal] ? MIN(literal, length) : length))
            return true;
    }
    return !globs;
}

bool benchmark_selected(const struct benchmark *benchmark, char **globs)
{
    if (name_selected(benchmark->name, globs))
        return true;
    if (benchmark->whole)
        return name_selected(benchmark->whole->name, globs);
    g_autofree char *start = benchmark->framework ? g_strconcat(benchmark->name, "/", NULL) : NULL;
    return start && start_selected(start, globs);
}

char *selection_digest(const char *group, char **globs)
{
    if (name_selected(group, globs))
        return NULL;
    g_autofree char *all = g_strjoinv("\n", globs);
    return digest_of_text(all);
}

bool result_selected(const struct result *result, char **globs)
{
    if (name_selected(result->name, globs) || name_selected(result_origin(result), globs))
        return true;
    g_autofree char *region = result->region ? g_strconcat(result->name, "/", result->region, NULL) : NULL;
    g_autofree char *title = result_title(result);
    return name_selected(title, globs) || (region && name_selected(region, globs));
}

void results_keep(struct results *results, char **globs)
{
    for (guint i = results->rows->len; globs && i--;)
        if (!result_selected(results->rows->pdata[i], globs))
            g_ptr_array_remove_index(results->rows, i);
}
