#include "parsers/suite/reader.h"

#include "parsers/model/metric.h"
#include "parsers/model/text_file.h"
#include "parsers/suite/values.h"

#include <string.h>

#define MAX_FILE_BYTES (8 << 20)
#define MAX_CPUS 64
#define MAX_BENCHMARKS 100000

enum {
    SUITE_BUILD,
    SUITE_THRESHOLDS,
    SUITE_LIMITS,
    SUITE_DRIFT,
    SUITE_ENV,
    SUITE_TIMEOUT,
    SUITE_SHARED,
    SUITE_VARIANTS,
    SUITE_BENCHMARKS,
    SUITE_KEYS
};
static const char *const suite_keys[SUITE_KEYS + 1] = {
    [SUITE_BUILD] = "build",           [SUITE_THRESHOLDS] = "thresholds",
    [SUITE_DRIFT] = "drift",           [SUITE_ENV] = "env",
    [SUITE_TIMEOUT] = "timeout",       [SUITE_VARIANTS] = "variants",
    [SUITE_BENCHMARKS] = "benchmarks", [SUITE_SHARED] = "shared",
    [SUITE_LIMITS] = "limits",
};

enum {
    NAME,
    COMMAND,
    PARAMS,
    SHELL,
    STDIN,
    ENV,
    DIRECTORY,
    SETUP,
    PREPARE,
    CLEANUP,
    TIMEOUT,
    EXIT,
    THRESHOLDS,
    LIMITS,
    ARTIFACT,
    FUNCTION,
    GATE,
    CLOCK,
    ENTROPY,
    CPUS,
    SERVER,
    PER,
    FRAMEWORK,
    BENCHMARK_KEYS
};
static const char *const benchmark_keys[BENCHMARK_KEYS + 1] = {
    [NAME] = "name",
    [COMMAND] = "command",
    [PARAMS] = "params",
    [SHELL] = "shell",
    [STDIN] = "stdin",
    [ENV] = "env",
    [DIRECTORY] = "dir",
    [SETUP] = "setup",
    [PREPARE] = "prepare",
    [CLEANUP] = "cleanup",
    [TIMEOUT] = "timeout",
    [EXIT] = "exit",
    [THRESHOLDS] = "thresholds",
    [LIMITS] = "limits",
    [ARTIFACT] = "artifact",
    [FUNCTION] = "function",
    [GATE] = "gate",
    [CLOCK] = "clock",
    [ENTROPY] = "entropy",
    [CPUS] = "cpus",
    [SERVER] = "server",
    [PER] = "per",
    [FRAMEWORK] = "framework",
};

struct reader {
    struct document *document;
    struct suite *suite;
    yaml_node_t *top[SUITE_KEYS];
    GHashTable *names;
    bool stored;
};

static bool read_argument_list(const struct scope *scope, yaml_node_t *node, struct benchmark *benchmark,
                               GError **error)
{
    g_autoptr(GPtrArray) items = document_items(scope->document, node, error);
    if (!items)
        return false;
    if (!items->len)
        return document_fail(scope->document, node, error, "the command is empty");
    benchmark->arguments = g_new0(char *, items->len + 1);
    for (guint i = 0; i < items->len; i++)
        if (!read_text(scope, items->pdata[i], "an argument", EXPAND_TEXT, &benchmark->arguments[i], error))
            return false;
    benchmark->command = command_join(benchmark->arguments);
    return true;
}

static bool read_command(const struct scope *scope, yaml_node_t **values, struct benchmark *benchmark, GError **error)
{
    yaml_node_t *node = values[COMMAND];
    bool shell = false;
    if (!read_flag(scope, values[SHELL], "shell", &shell, error))
        return false;
    if (node->type == YAML_SEQUENCE_NODE && shell)
        return document_fail(scope->document, node, error, "with 'shell: true' the command is one string, not a list");
    if (node->type == YAML_SEQUENCE_NODE)
        return read_argument_list(scope, node, benchmark, error);

    if (!read_text(scope, node, "command", shell ? EXPAND_SCRIPT : EXPAND_COMMAND, &benchmark->command, error))
        return false;
    if (*g_strstrip(benchmark->command) && shell)
        return true;
    benchmark->arguments = command_split(benchmark->command, "'shell: true'", error);
    return benchmark->arguments || document_place(scope->document, node, error);
}

static bool read_server(const struct scope *scope, yaml_node_t *node, struct benchmark *benchmark, GError **error)
{
    g_autofree char *text = NULL;
    if (!node || !read_text(scope, node, "server", EXPAND_COMMAND, &text, error))
        return !node;
    benchmark->server = command_split(text, "sh -c", error);
    return benchmark->server || document_place(scope->document, node, error);
}

static bool read_framework(const struct scope *scope, yaml_node_t *node, struct benchmark *benchmark, GError **error)
{
    g_autofree char *name = NULL;
    if (!node || !read_text(scope, node, "framework", EXPAND_TEXT, &name, error))
        return !node;
    return benchmark_use_framework(benchmark, name, error) || document_place(scope->document, node, error);
}

/* The suite's own thresholds and limits pass over such a benchmark, but one meant for it must not go unheeded. */
static bool check_metrics(const struct scope *scope, yaml_node_t *node, const char *key,
                          const struct benchmark *benchmark, GError **error)
{
    g_autoptr(GArray) entries = node ? document_entries(scope->document, node, key, error) : NULL;
    if (!entries)
        return !node;
    items_foreach (const struct entry, entry, entries) {
        const struct metric *metric = metric_find_typed(entry->key);
        if (!metric || benchmark_can_have(benchmark, metric->name))
            continue;
        g_autofree char *amount = NULL;
        if (!read_text(scope, entry->value, entry->key, EXPAND_TEXT, &amount, error))
            return false;
        if (g_ascii_strcasecmp(amount, "off") != 0)
            return document_fail(scope->document, entry->value, error,
                                 "only a whole program has %s; measure it in a benchmark without '%s'", metric->name,
                                 benchmark->framework ? "framework" : "function");
    }
    return true;
}

/* Parameters that the name does not mention are appended, so that every row has a name of its own. */
static bool read_name(const struct scope *scope, yaml_node_t *node, struct benchmark *benchmark, GError **error)
{
    g_autofree char *expanded = NULL;
    if (!read_text(scope, node, "name", EXPAND_TEXT, &expanded, error))
        return false;
    GString *name = g_string_new(expanded);
    fields_foreach (param, scope->params) {
        g_autofree char *placeholder = g_strdup_printf("${%s}", field_key(param));
        if (!strstr((const char *)node->data.scalar.value, placeholder))
            g_string_append_printf(name, ":%s=%s", field_key(param), field_value(param));
    }
    benchmark->name = g_string_free(name, FALSE);
    return *benchmark->name || document_fail(scope->document, node, error, "the name is empty");
}

static bool read_settings(struct reader *reader, yaml_node_t **values, struct benchmark *benchmark, GError **error)
{
    static const char *const sources[] = {"pinned", "real", NULL};
    const struct scope *scope = &(struct scope){reader->document, benchmark->params, reader->stored};
    fields_set_all(benchmark->thresholds, reader->suite->thresholds);
    return read_name(scope, values[NAME], benchmark, error) && read_command(scope, values, benchmark, error) &&
           read_server(scope, values[SERVER], benchmark, error) &&
           read_text(scope, values[STDIN], "stdin", EXPAND_TEXT, &benchmark->input, error) &&
           read_text(scope, values[DIRECTORY], "dir", EXPAND_TEXT, &benchmark->directory, error) &&
           read_text(scope, values[ARTIFACT], "artifact", EXPAND_TEXT, &benchmark->artifact, error) &&
           read_text(scope, values[FUNCTION], "function", EXPAND_TEXT, &benchmark->function, error) &&
           read_text(scope, values[SETUP], "setup", EXPAND_SCRIPT, &benchmark->setup, error) &&
           read_text(scope, values[PREPARE], "prepare", EXPAND_SCRIPT, &benchmark->prepare, error) &&
           read_text(scope, values[CLEANUP], "cleanup", EXPAND_SCRIPT, &benchmark->cleanup, error) &&
           read_variables(scope, reader->top[SUITE_ENV], benchmark->variables, error) &&
           read_variables(scope, values[ENV], benchmark->variables, error) &&
           read_duration(scope, reader->top[SUITE_TIMEOUT], "timeout", &benchmark->timeout, error) &&
           read_duration(scope, values[TIMEOUT], "timeout", &benchmark->timeout, error) &&
           read_exits(scope, values[EXIT], benchmark->good_exits, error) &&
           read_thresholds(scope, values[THRESHOLDS], true, benchmark->thresholds, error) &&
           read_limits(scope, reader->top[SUITE_LIMITS], benchmark->limits, error) &&
           read_limits(scope, values[LIMITS], benchmark->limits, error) &&
           read_whole_number(scope, values[CPUS], "cpus", MAX_CPUS, &benchmark->cpus, error) &&
           read_whole_number(scope, values[PER], "per", G_MAXINT, &benchmark->per, error) &&
           read_flag(scope, values[GATE], "gate", &benchmark->gates, error) &&
           read_switch(scope, values[CLOCK], "clock", sources, &benchmark->real_clock, error) &&
           read_switch(scope, values[ENTROPY], "entropy", sources, &benchmark->real_entropy, error) &&
           read_framework(scope, values[FRAMEWORK], benchmark, error) &&
           check_metrics(scope, values[THRESHOLDS], "thresholds", benchmark, error) &&
           check_metrics(scope, values[LIMITS], "limits", benchmark, error);
}

/* Returns each parameter's list of value nodes, and in @combinations the size of their product. */
static GPtrArray *read_choices(struct reader *reader, GArray *params, size_t *combinations, GError **error)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    *combinations = 1;
    for (guint i = 0; params && i < params->len; i++) {
        const struct entry *param = &g_array_index(params, struct entry, i);
        GPtrArray *items = document_items(reader->document, param->value, error);
        if (!items)
            return NULL;
        g_ptr_array_add(choices, items);
        if (!items->len || node_is_null(param->value)) {
            document_fail(reader->document, param->key_node, error, "parameter '%s' has no values", param->key);
            return NULL;
        }
        *combinations = MIN(*combinations * items->len, MAX_BENCHMARKS + 1);
    }
    return g_steal_pointer(&choices);
}

/* The last parameter changes fastest. */
static bool choose_params(struct reader *reader, GArray *params, GPtrArray *choices, size_t combination, GTree *chosen,
                          GError **error)
{
    for (guint i = params ? params->len : 0; i--;) {
        const struct entry *param = &g_array_index(params, struct entry, i);
        GPtrArray *items = choices->pdata[i];
        const char *value = document_text(reader->document, items->pdata[combination % items->len], param->key, error);
        if (!value || !document_spend(reader->document, param->key_node, strlen(param->key), error))
            return false;
        fields_set(chosen, param->key, value);
        combination /= items->len;
    }
    return true;
}

static bool read_benchmark(struct reader *reader, yaml_node_t *node, GError **error)
{
    struct document *document = reader->document;
    yaml_node_t *values[BENCHMARK_KEYS] = {0};
    if (!document_pick(document, node, "a benchmark", benchmark_keys, values, error))
        return false;
    if (!values[NAME] || !values[COMMAND])
        return document_fail(document, node, error, "this benchmark has no '%s'", values[NAME] ? "command" : "name");

    g_autoptr(GArray) params = values[PARAMS] ? document_entries(document, values[PARAMS], "params", error) : NULL;
    if (values[PARAMS] && !params)
        return false;
    size_t combinations;
    g_autoptr(GPtrArray) choices = read_choices(reader, params, &combinations, error);
    if (!choices)
        return false;
    if (reader->suite->benchmarks->len + combinations > MAX_BENCHMARKS)
        return document_fail(document, node, error, "more benchmarks than the limit of %d", MAX_BENCHMARKS);

    for (size_t combination = 0; combination < combinations; combination++) {
        struct benchmark *benchmark = benchmark_new();
        g_ptr_array_add(reader->suite->benchmarks, benchmark);
        if (!choose_params(reader, params, choices, combination, benchmark->params, error) ||
            !read_settings(reader, values, benchmark, error))
            return false;
        if (!g_hash_table_add(reader->names, benchmark->name))
            return document_fail(document, values[NAME], error, "two benchmarks are named '%s'", benchmark->name);
    }
    return true;
}

static bool read_suite(struct reader *reader, GError **error)
{
    yaml_node_t *root = document_root(reader->document), **top = reader->top;
    g_autoptr(GTree) no_params = fields_new();
    const struct scope scope = {reader->document, no_params, reader->stored};
    if (!document_pick(reader->document, root, "a suite", suite_keys, top, error) ||
        !read_text(&scope, top[SUITE_BUILD], "build", EXPAND_SCRIPT, &reader->suite->build, error) ||
        !read_thresholds(&scope, top[SUITE_THRESHOLDS], true, reader->suite->thresholds, error) ||
        !read_thresholds(&scope, top[SUITE_DRIFT], false, reader->suite->drift, error) ||
        !read_shared(&scope, top[SUITE_SHARED], reader->suite->shared, error) ||
        !read_variants(&scope, top[SUITE_VARIANTS], reader->suite, error))
        return false;

    yaml_node_t *list = top[SUITE_BENCHMARKS];
    if (!list || list->type != YAML_SEQUENCE_NODE || list->data.sequence.items.start == list->data.sequence.items.top)
        return document_fail(reader->document, list ? list : root, error,
                             "a suite needs a list of 'benchmarks', each starting with '- name:'");
    g_autoptr(GPtrArray) items = document_items(reader->document, list, error);
    array_foreach (yaml_node_t *item, items)
        if (!read_benchmark(reader, item, error))
            return false;
    return items;
}

static struct suite *parse(const char *name, const char *text, size_t length, bool stored, GError **error)
{
    g_autoptr(document) document = document_parse(name, text, length, error);
    if (!document)
        return NULL;
    g_autoptr(suite) suite = suite_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    struct reader reader = {.document = document, .suite = suite, .names = names, .stored = stored};
    return read_suite(&reader, error) ? g_steal_pointer(&suite) : NULL;
}

struct suite *suite_parse(const char *name, const char *text, size_t length, GError **error)
{
    return parse(name, text, length, false, error);
}

struct suite *suite_parse_stored(const char *name, const char *text, size_t length, GError **error)
{
    return parse(name, text, length, true, error);
}

struct suite *suite_read(const char *path, const char *name, GError **error)
{
    size_t length;
    g_autofree char *text = text_file_read(path, MAX_FILE_BYTES, &length, error);
    return text ? suite_parse(name, text, length, error) : NULL;
}
