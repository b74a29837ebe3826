/* criterion.rs: its folder of results, what it prints, and cargo-criterion's messages. */
#include "parsers/import/cargo_output.h"
#include "parsers/import/formats.h"

#include <string.h>

#define TIME "([0-9.]+) (\\S+)"
#define ESTIMATE "^(.*?)(?<!\\s)\\s*time: +\\[" TIME " " TIME " " TIME "\\]"
#define STARTED "Benchmarking "
#define MESSAGE "\"benchmark-complete\""
#define MAX_DEPTH 4 /* group, function, value and "new" */

static bool read_samples(const char *name, json_t *iterations, json_t *times, struct rows *rows, GError **error)
{
    if (!json_array_size(times) || json_array_size(times) != json_array_size(iterations))
        return fail(error, ERROR_INPUT, "'%s' needs as many times as numbers of iterations, and one at least", name);
    struct result *row = rows_add(rows, result_new(name));
    size_t i;
    json_t *time;
    json_array_foreach (times, i, time) {
        double count = json_is_number(time) ? json_number_value(json_array_get(iterations, i)) : 0;
        if (!(count > 0))
            return fail(error, ERROR_INPUT, "sample %zu of '%s' has no time or no iterations", i + 1, name);
        if (!rows_add_timing(rows, (struct timing){row, count, json_number_value(time) / count}, error))
            return false;
    }
    return true;
}

bool criterion_sample_recognise(json_t *root)
{
    return json_object_get(root, "iters") && json_object_get(root, "times");
}

bool criterion_sample_read(json_t *root, struct rows *rows, GError **error)
{
    g_autofree char *path = g_build_filename(rows->folder, "benchmark.json", NULL);
    g_autoptr(json_t) identity = json_read_file(path, NULL);
    const char *name = text_of(identity, "full_id");
    return read_samples(name ? name : rows->file, json_object_get(root, "iters"), json_object_get(root, "times"), rows,
                        error);
}

static void find_samples(const char *path, unsigned depth, GPtrArray *found)
{
    g_autofree char *sample = g_build_filename(path, "sample.json", NULL), *name = g_path_get_basename(path);
    if ((!depth || g_str_equal(name, "new")) && g_file_test(sample, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add(found, g_steal_pointer(&sample));
    g_autoptr(GDir) folder = depth < MAX_DEPTH ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, entry, NULL);
        if (!g_file_test(inner, G_FILE_TEST_IS_SYMLINK))
            find_samples(inner, depth + 1, found);
    }
}

GPtrArray *criterion_find_samples(const char *folder)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    find_samples(folder, 0, found);
    g_ptr_array_sort(found, texts_compare);
    return found;
}

bool criterion_messages_recognise(char **lines)
{
    return lines_hold(lines, MESSAGE);
}

bool criterion_messages_read(char **lines, struct rows *rows, GError **error)
{
    g_autoptr(json_t) messages = json_lines(lines, MESSAGE, error);
    size_t i;
    json_t *message;
    json_array_foreach (messages, i, message) {
        const char *name = text_of(message, "id");
        if (!name || g_strcmp0(text_of(message, "unit"), "ns"))
            return fail(error, ERROR_INPUT, " benchmark %zu needs an \"id\" and the \"unit\" ns", i + 1);
        if (!read_samples(name, json_object_get(message, "iteration_count"),
                          json_object_get(message, "measured_values"), rows, error))
            return false;
    }
    return messages;
}

bool criterion_recognise(char **lines)
{
    return lines_hold(lines, "time:   [");
}

/* The middle one of its three estimates is one sample. A long name has a line of its own. */
bool criterion_read(char **lines, struct rows *rows, GError **error)
{
    g_autoptr(GRegex) estimate = g_regex_new(ESTIMATE, G_REGEX_CASELESS, 0, NULL);
    g_auto(cargo_output) cargo = cargo_start(rows);
    g_autofree char *running = NULL;
    for (size_t i = 0; lines[i]; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        const char *stage = strstr(lines[i], ": Warming up for ");
        cargo_follow(&cargo, lines[i]);
        if (stage && g_str_has_prefix(lines[i], STARTED) && stage >= lines[i] + strlen(STARTED)) {
            g_free(running);
            running = g_strndup(lines[i] + strlen(STARTED), stage - lines[i] - strlen(STARTED));
        } else if (g_str_has_prefix(lines[i], "error: bench failed")) {
            row_mark_failed(cargo_row(&cargo, running ? running : "cargo bench"), "%s", lines[i]);
            g_clear_pointer(&running, g_free);
        } else if (strstr(lines[i], "time: ") && g_regex_match(estimate, lines[i], 0, &match)) {
            g_autofree char *name = g_strstrip(g_match_info_fetch(match, 1)), *value = g_match_info_fetch(match, 4),
                            *unit = g_match_info_fetch(match, 5), *above = g_strstrip(g_strdup(i ? lines[i - 1] : ""));
            struct timing timing = {cargo_row(&cargo, *name ? name : above),
                                    .nanoseconds = g_ascii_strtod(value, NULL) * nanoseconds_in(unit)};
            g_clear_pointer(&running, g_free);
            if (!rows_add_timing(rows, timing, error)) {
                g_prefix_error(error, "%zu: ", i + 1);
                return false;
            }
        }
    }
    if (running)
        row_mark_failed(cargo_row(&cargo, running), "it has no result");
    return true;
}
