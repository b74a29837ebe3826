/* hyperfine's --export-json, in the schemas of its versions 1 and 2. */
#include "parsers/import/formats.h"

#include <string.h>

#define SECOND 1e9

static const char *const our_names[][2] = {
    {"time_wall_clock", "wall_ns"},
    {"time_cpu", "cpu_ns"},
    {"time_user", "user_ns"},
    {"time_system", "sys_ns"},
    {"memory_peak_resident", "max_rss_bytes"},
    {"cpu_cycles", "cycles"},
    {"cache_references", "cache-references"},
    {"cache_misses", "cache-misses"},
    {"branch_misses", "branch-misses"},
};

static const char *our_name(const char *theirs)
{
    for (size_t i = 0; i < G_N_ELEMENTS(our_names); i++)
        if (!strcmp(our_names[i][0], theirs))
            return our_names[i][1];
    return theirs;
}

static bool add_value(struct result *row, const char *metric, json_t *value, double unit, GError **error)
{
    if (!json_is_number(value) || !row_add_sample(row, metric, json_number_value(value) * unit))
        return fail(error, ERROR_INPUT, "a value of %s for '%s' is not a number of 0 or more", metric, row->name);
    return row_check_size(row, error);
}

/* Under --ignore-failure, failed runs stay among the times. */
static void check_exit(struct result *row, json_t *code)
{
    if (json_is_null(code))
        row_mark_failed(row, "a run was killed by a signal");
    else if (json_number_value(code) != 0)
        row_mark_failed(row, "a run exited with status %g", json_number_value(code));
}

static bool read_version_1(json_t *entry, struct result *row, bool is_first, GError **error)
{
    size_t i;
    json_t *times = json_object_get(entry, "times"), *value;
    if (!json_array_size(times))
        return fail(error, ERROR_INPUT, "'%s' has no \"times\"", row->name);
    json_array_foreach (times, i, value)
        if (!add_value(row, "wall_ns", value, SECOND, error))
            return false;
    json_array_foreach (json_object_get(entry, "exit_codes"), i, value)
        check_exit(row, value);

    /* These are means, so each becomes one sample. */
    json_t *user = json_object_get(entry, "user"), *system = json_object_get(entry, "system");
    if (user && system) {
        if (!add_value(row, "user_ns", user, SECOND, error) || !add_value(row, "sys_ns", system, SECOND, error))
            return false;
        row_add_sample(row, "cpu_ns", (json_number_value(user) + json_number_value(system)) * SECOND);
    }

    json_t *memory = json_object_get(entry, "memory_usage_byte");
    if (memory && !is_first)
        fields_set(row->absent, "max_rss_bytes", "hyperfine 1 mixes in the peak memory of earlier commands");
    json_array_foreach (is_first ? memory : NULL, i, value)
        if (!add_value(row, "max_rss_bytes", value, 1, error))
            return false;
    return true;
}

static bool read_version_2(json_t *entry, struct result *row, GError **error)
{
    size_t i;
    json_t *run, *quantity;
    const char *key;
    json_array_foreach (json_object_get(entry, "measurements"), i, run) {
        check_exit(row, json_object_get(run, "exit_code"));
        json_object_foreach (run, key, quantity) {
            const char *metric = our_name(key), *unit = text_of(quantity, "unit");
            bool is_time = g_str_has_suffix(metric, "_ns");
            if (json_is_object(quantity) && is_time && g_strcmp0(unit, "second"))
                return fail(error, ERROR_INPUT, "%s of '%s' is not in seconds", key, row->name);
            if (json_is_object(quantity) &&
                !add_value(row, metric, json_object_get(quantity, "value"), is_time ? SECOND : 1, error))
                return false;
        }
    }
    return row->samples->len || fail(error, ERROR_INPUT, "'%s' has no \"measurements\"", row->name);
}

static void read_parameter(struct result *row, const char *name, json_t *value)
{
    if (json_is_object(value))
        value = json_object_get(value, "value");
    g_autofree char *number = json_is_number(value) ? g_strdup_printf("%.15g", json_number_value(value)) : NULL;
    fields_set(row->params, name, number ? number : json_string_value(value));
}

static const char *name_of(json_t *entry)
{
    const char *name = text_of(entry, "name");
    return name ? name : text_of(entry, "command");
}

/* Names can repeat. Parameters then tell the rows apart, or else their positions do. */
static struct result *add_row(json_t *entry, size_t position, bool repeated, struct rows *rows)
{
    struct result *row = result_new(name_of(entry));
    row->command = g_strdup(text_of(entry, "command"));
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(entry, "parameters"), key, value)
        read_parameter(row, key, value);
    read_parameter(row, "parameter", json_object_get(entry, "parameter"));

    g_autofree char *params = fields_join(row->params, ":"), *name = g_steal_pointer(&row->name);
    row->name = repeated && *params ? g_strconcat(name, ":", params, NULL) : g_strdup(name);
    g_autofree char *identity = result_key(row);
    if (g_hash_table_contains(rows->by_key, identity)) {
        g_free(row->name);
        row->name = g_strdup_printf("%s #%zu", name, position + 1);
    }
    return rows_add(rows, row);
}

bool hyperfine_recognise(json_t *root)
{
    return json_object_get(root, "results");
}

bool hyperfine_read(json_t *root, struct rows *rows, GError **error)
{
    json_t *entries = json_object_get(root, "results"), *schema = json_object_get(root, "schema_version"), *entry;
    if (schema && json_number_value(schema) != 2)
        return fail(error, ERROR_INPUT, "hyperfine's schema %g is unknown to this benchgrind",
                    json_number_value(schema));

    size_t i;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal),
                          repeats = g_hash_table_new(g_str_hash, g_str_equal);
    json_array_foreach (entries, i, entry) {
        if (!name_of(entry))
            return fail(error, ERROR_INPUT, "result %zu has no \"command\"", i + 1);
        if (!g_hash_table_add(names, (char *)name_of(entry)))
            g_hash_table_add(repeats, (char *)name_of(entry));
    }
    json_array_foreach (entries, i, entry) {
        struct result *row = add_row(entry, i, g_hash_table_contains(repeats, name_of(entry)), rows);
        if (!(schema ? read_version_2(entry, row, error) : read_version_1(entry, row, i == 0, error)))
            return false;
    }
    return json_array_size(entries) || fail(error, ERROR_INPUT, "there are no \"results\"");
}
