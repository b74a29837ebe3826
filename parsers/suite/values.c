#include "parsers/suite/values.h"

#include "parsers/model/limits.h"
#include "parsers/model/metric.h"
#include "parsers/model/quantity.h"
#include "parsers/model/spelling.h"
#include "parsers/model/thresholds.h"

#include <string.h>

bool read_text(const struct scope *scope, yaml_node_t *node, const char *key, enum expansion expansion, char **text,
               GError **error)
{
    if (!node)
        return true;
    const char *raw = document_text(scope->document, node, key, error);
    if (!raw)
        return false;
    *text = params_expand(raw, scope->params, expansion, error);
    if (!*text)
        return document_place(scope->document, node, error);
    return document_spend(scope->document, node, strlen(*text), error);
}

bool read_switch(const struct scope *scope, yaml_node_t *node, const char *key, const char *const *words, bool *on,
                 GError **error)
{
    g_autofree char *word = NULL;
    if (!node || !read_text(scope, node, key, EXPAND_TEXT, &word, error))
        return !node;
    g_autofree char *noun = g_strconcat(key, " setting", NULL);
    int index = word_choose(noun, word, words, error);
    *on = index % 2;
    return index >= 0 || document_place(scope->document, node, error);
}

bool read_flag(const struct scope *scope, yaml_node_t *node, const char *key, bool *flag, GError **error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    return read_switch(scope, node, key, words, flag, error);
}

bool read_whole_number(const struct scope *scope, yaml_node_t *node, const char *key, unsigned most, unsigned *number,
                       GError **error)
{
    g_autofree char *text = NULL;
    guint64 value;
    if (!node || !read_text(scope, node, key, EXPAND_TEXT, &text, error))
        return !node;
    if (!g_ascii_string_to_unsigned(text, 10, 1, most, &value, NULL))
        return document_fail(scope->document, node, error, "'%s' is a whole number from 1 to %u, not '%s'", key, most,
                             text);
    *number = (unsigned)value;
    return true;
}

bool read_duration(const struct scope *scope, yaml_node_t *node, const char *key, double *seconds, GError **error)
{
    g_autofree char *text = NULL;
    if (!node || !read_text(scope, node, key, EXPAND_TEXT, &text, error))
        return !node;
    return duration_parse(text, seconds, error) || document_place(scope->document, node, error);
}

static bool read_by_metric(const struct scope *scope, const struct entry *entry, metric_setter *set, GTree *own,
                           GError **error)
{
    /* Between braces, YAML reads "0,5%" as a value and another key. */
    if (g_ascii_isdigit(*entry->key) && node_is_null(entry->value))
        return document_fail(scope->document, entry->key_node, error, "',%s' looks like a decimal comma; write a point",
                             entry->key);
    int before = g_tree_nnodes(own);
    g_autofree char *value = NULL;
    if (!read_text(scope, entry->value, entry->key, EXPAND_TEXT, &value, error))
        return false;
    if (!set(own, entry->key, value, error))
        return document_place(scope->document, entry->key_node, error);
    return g_tree_nnodes(own) > before ||
           document_fail(scope->document, entry->key_node, error, "repeated key '%s'", entry->key);
}

static bool read_threshold(const struct scope *scope, const struct entry *entry, GTree *own, GError **error)
{
    return read_by_metric(scope, entry, scope->stored ? thresholds_restore : thresholds_set, own, error);
}

static bool read_for_rows(const struct scope *scope, const struct entry *glob, GTree *thresholds, GError **error)
{
    g_autoptr(GArray) entries = document_entries(scope->document, glob->value, "thresholds", error);
    if (!entries)
        return false;
    g_autoptr(GTree) own = fields_new();
    items_foreach (const struct entry, entry, entries) {
        bool is_gate = !g_ascii_strcasecmp(entry->key, THRESHOLDS_GATE), gates = true;
        if (is_gate ? !read_flag(scope, entry->value, entry->key, &gates, error)
                    : !read_threshold(scope, entry, own, error))
            return false;
        if (is_gate)
            fields_set(own, THRESHOLDS_GATE, gates ? "true" : "false");
    }
    thresholds_add_for_rows(thresholds, glob->key, own);
    return true;
}

bool read_thresholds(const struct scope *scope, yaml_node_t *node, bool takes_globs, GTree *thresholds, GError **error)
{
    g_autoptr(GArray) entries = node ? document_entries(scope->document, node, "thresholds", error) : NULL;
    if (!entries)
        return !node;
    g_autoptr(GTree) own = fields_new();
    items_foreach (const struct entry, entry, entries) {
        bool is_glob = takes_globs && entry->value->type == YAML_MAPPING_NODE && !metric_find_typed(entry->key);
        if (is_glob ? !read_for_rows(scope, entry, thresholds, error) : !read_threshold(scope, entry, own, error))
            return false;
    }
    thresholds_override(thresholds, own);
    return true;
}

bool read_limits(const struct scope *scope, yaml_node_t *node, GTree *limits, GError **error)
{
    g_autoptr(GArray) entries = node ? document_entries(scope->document, node, "limits", error) : NULL;
    if (!entries)
        return !node;
    g_autoptr(GTree) own = fields_new();
    items_foreach (const struct entry, entry, entries)
        if (!read_by_metric(scope, entry, limits_set, own, error))
            return false;
    fields_set_all(limits, own);
    return true;
}

static bool read_variable_list(const struct scope *scope, yaml_node_t *node, GTree *variables, GError **error)
{
    g_autoptr(GPtrArray) items = document_items(scope->document, node, error);
    array_foreach (yaml_node_t *element, items) {
        g_autofree char *item = NULL;
        if (!read_text(scope, element, "an item of env", EXPAND_TEXT, &item, error))
            return false;
        g_auto(GStrv) parts = g_strsplit(g_strcmp0(item, "") ? item : "=", "=", 2);
        if (!variables_set(variables, parts[0], parts[1], error))
            return document_place(scope->document, element, error);
    }
    return items;
}

bool read_variables(const struct scope *scope, yaml_node_t *node, GTree *variables, GError **error)
{
    if (!node || node->type != YAML_MAPPING_NODE)
        return !node || read_variable_list(scope, node, variables, error);

    g_autoptr(GArray) entries = document_entries(scope->document, node, "env", error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        g_autofree char *value = NULL;
        if (!node_is_null(entry->value) && !read_text(scope, entry->value, entry->key, EXPAND_TEXT, &value, error))
            return false;
        if (!variables_set(variables, entry->key, value, error))
            return document_place(scope->document, entry->key_node, error);
    }
    return entries;
}

bool read_exits(const struct scope *scope, yaml_node_t *node, bool *good_exits, GError **error)
{
    g_autoptr(GPtrArray) items = node ? document_items(scope->document, node, error) : NULL;
    if (!items)
        return !node;

    good_exits[0] = !items->len;
    array_foreach (yaml_node_t *element, items) {
        g_autofree char *text = NULL;
        if (!read_text(scope, element, "exit", EXPAND_TEXT, &text, error))
            return false;
        if (!benchmark_expect_exit(good_exits, text, error))
            return document_place(scope->document, element, error);
    }
    return true;
}

bool read_shared(const struct scope *scope, yaml_node_t *node, GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) items = node ? document_items(scope->document, node, error) : NULL;
    array_foreach (yaml_node_t *element, items) {
        g_autofree char *path = NULL;
        if (!read_text(scope, element, "shared", EXPAND_TEXT, &path, error))
            return false;
        if (!path || g_path_is_absolute(path) || !path[strspn(path, "./")] || strpbrk(path, "*?"))
            return document_fail(scope->document, element, error,
                                 "'shared' takes ignored files and folders, each by its path from the suite file");
        texts_add_once(paths, path);
    }
    return items || !node;
}

static bool read_variant(const struct scope *scope, yaml_node_t *node, struct variant *variant, GError **error)
{
    enum { NAME = CACHES, BUILD, ENV, KEYS };
    const char *keys[KEYS + 1] = {[NAME] = "name", [BUILD] = "build", [ENV] = "env"};
    yaml_node_t *values[KEYS] = {0};
    memcpy(keys, cache_names, sizeof cache_names);
    if (!document_pick(scope->document, node, "a variant", keys, values, error))
        return false;
    if (!values[NAME])
        return document_fail(scope->document, node, error, "this variant has no 'name'");

    for (int i = 0; i < CACHES; i++) {
        g_autofree char *typed = NULL;
        if (!read_text(scope, values[i], keys[i], EXPAND_TEXT, &typed, error))
            return false;
        variant->caches[i] = typed ? cache_parse(typed, error) : NULL;
        if (typed && !variant->caches[i])
            return document_place(scope->document, values[i], error);
    }
    return read_text(scope, values[NAME], "name", EXPAND_TEXT, &variant->name, error) &&
           read_text(scope, values[BUILD], "build", EXPAND_SCRIPT, &variant->build, error) &&
           read_variables(scope, values[ENV], variant->variables, error);
}

bool read_variants(const struct scope *scope, yaml_node_t *node, struct suite *suite, GError **error)
{
    g_autoptr(GPtrArray) items = node ? document_items(scope->document, node, error) : NULL;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    array_foreach (yaml_node_t *element, items) {
        struct variant *variant = suite_add_variant(suite);
        if (!read_variant(scope, element, variant, error))
            return false;
        if (!g_hash_table_add(names, variant->name))
            return document_fail(scope->document, element, error, "two variants are named '%s'", variant->name);
    }
    return items || !node;
}
