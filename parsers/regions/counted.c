/*
 * Reads tally's "desc:" lines. NAME and DETAIL are percent-encoded, and COUNTS is a list such as "Ir=9 Dr=2".
 *
 *   allocations: seen COUNTS        allocations: hidden DETAIL
 *   region: NAME FIRST_ENTRY_NS COUNTS        region-fault: NAME KIND
 *   function: NAME STATE DETAIL COUNTS
 *   costs: image COUNTS        run: SERIAL COUNTS
 */
#include "parsers/regions/regions.h"
#include "parsers/regions/wording.h"

#include <string.h>

static const char *const allocation_metrics[] = {"allocs", "alloc_bytes"};

struct line {
    const struct profile *process;
    char **words; /* decoded, without the key */
};

static void line_clear(void *line)
{
    g_strfreev(((struct line *)line)->words);
}

/* A struct line for each description of @process that starts with @key and has at least two words. */
static void add_lines(GArray *lines, const struct profile *process, const char *key)
{
    array_foreach (const char *text, process->descriptions) {
        if (!g_str_has_prefix(text, key) || !strchr(text + strlen(key), ' '))
            continue;
        struct line line = {process, g_strsplit(text + strlen(key), " ", -1)};
        for (char **word = line.words; *word; word++) {
            g_autofree char *decoded = g_uri_unescape_string(*word, NULL);
            if (decoded)
                g_strlcpy(*word, decoded, strlen(*word) + 1);
        }
        g_array_append_val(lines, line);
    }
}

static GArray *lines_of(struct profile *const *processes, guint count, const char *key)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct line));
    g_array_set_clear_func(lines, line_clear);
    for (guint i = 0; i < count; i++)
        add_lines(lines, processes[i], key);
    return lines;
}

static GArray *all_lines(GPtrArray *profiles, const char *key)
{
    return lines_of((struct profile *const *)profiles->pdata, profiles->len, key);
}

static bool add_counts(struct result *sum, char *const *words, GError **error)
{
    for (; *words; words++) {
        g_auto(GStrv) sides = g_strsplit(*words, "=", 2);
        int64_t value;
        if (g_strv_length(sides) != 2 || !g_ascii_string_to_signed(sides[1], 10, 0, INT64_MAX, &value, NULL))
            return fail(error, ERROR_MEASUREMENT, "tally's output has '%s' in place of a count", *words);
        const struct count *earlier = result_count(sum, sides[0]);
        if (earlier && !costs_add(&value, &earlier->value, 1))
            return fail(error, ERROR_MEASUREMENT, "the sum of %s does not fit 64 bits", sides[0]);
        result_set_count(sum, sides[0], value);
    }
    return true;
}

static void hide_allocations(struct result *result, const char *reason)
{
    for (size_t i = 0; i < G_N_ELEMENTS(allocation_metrics); i++) {
        g_ptr_array_remove(result->counts, result_count(result, allocation_metrics[i]));
        fields_set(result->absent, allocation_metrics[i], reason);
    }
}

/* Why the allocations of @process are unknown, or NULL. */
static char *why_hidden(const struct profile *process)
{
    g_autoptr(GArray) lines = lines_of((struct profile *const *)&process, 1, "allocations: ");
    if (!lines->len)
        return g_strdup("only the engine tally counts allocations");
    char **words = g_array_index(lines, struct line, 0).words;
    return g_str_equal(words[0], "seen") ? NULL : g_strdup(words[1]);
}

/* Adds the counts of one process. One process that hides its allocations hides those of the sum. */
static bool add_process(struct result *sum, const struct line *line, guint first_count, GError **error)
{
    if (!add_counts(sum, line->words + first_count, error))
        return false;
    g_autofree char *reason = g_strdup(fields_get(sum->absent, allocation_metrics[0]));
    if (!reason && !g_str_has_prefix(line->words[g_strv_length(line->words) - 1], "alloc_bytes="))
        reason = why_hidden(line->process);
    if (reason)
        hide_allocations(sum, reason);
    return true;
}

bool allocations_of_profiles(GPtrArray *profiles, struct result *totals)
{
    g_autofree char *reason = profiles->len ? NULL : g_strdup("no process was counted");
    for (guint i = 0; !reason && i < profiles->len; i++)
        reason = why_hidden(profiles->pdata[i]);

    hide_allocations(totals, NULL);
    g_autoptr(GArray) lines = all_lines(profiles, "allocations: ");
    g_autoptr(GError) problem = NULL;
    for (guint i = 0; !reason && i < lines->len; i++)
        if (!add_counts(totals, g_array_index(lines, struct line, i).words + 1, &problem))
            reason = g_strdup(problem->message);
    if (reason)
        hide_allocations(totals, reason);
    return !reason;
}

bool estimates_of_profiles(GPtrArray *profiles, struct result *totals, GError **error)
{
    g_autoptr(GArray) images = all_lines(profiles, "costs: ");
    items_foreach (const struct line, line, images)
        if (!add_counts(totals, line->words + 1, error))
            return false;

    g_autoptr(GArray) runs = all_lines(profiles, "run: ");
    const struct line *last = NULL;
    items_foreach (const struct line, line, runs)
        if (!last || g_ascii_strtoull(line->words[0], NULL, 10) > g_ascii_strtoull(last->words[0], NULL, 10))
            last = line;
    return !last || add_counts(totals, last->words + 1, error);
}

static int compare_first_entries(const void *a, const void *b)
{
    guint64 x = g_ascii_strtoull(((const struct line *)a)->words[1], NULL, 10);
    guint64 y = g_ascii_strtoull(((const struct line *)b)->words[1], NULL, 10);
    return (x > y) - (x < y);
}

GPtrArray *regions_of_profiles(GPtrArray *profiles, GError **error)
{
    g_autoptr(GArray) faults = all_lines(profiles, "region-fault: ");
    if (faults->len) {
        char **words = g_array_index(faults, struct line, 0).words;
        region_fail(error, words[1], words[0]);
        return NULL;
    }

    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    g_autoptr(GHashTable) by_region = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) lines = all_lines(profiles, "region: ");
    g_array_sort(lines, compare_first_entries);
    items_foreach (const struct line, line, lines) {
        g_autofree char *name = region_name(line->words[0]);
        struct result *row = g_hash_table_lookup(by_region, name);
        if (!row) {
            row = result_new(NULL);
            row->region = g_steal_pointer(&name);
            g_hash_table_insert(by_region, row->region, row);
            g_ptr_array_add(rows, row);
        }
        if (!add_process(row, line, 2, error))
            return NULL;
    }
    return g_steal_pointer(&rows);
}

/* The state of a run is the last in this list that any of its processes has. */
static const struct function_state {
    const char *name;
    const char *problem; /* the state's detail follows it */
} function_states[] = {
    {"missing", "was not found; it must be in a symbol table (not stripped), and not be inlined everywhere"},
    {"scoped", "was not found; give its whole name, such as "},
    {"indirect", "only chooses an implementation as the program loads (IFUNC); name its caller instead"},
    {"unreached", "was never reached; if its callers inline it, mark it noinline"},
    {"reached", NULL},
    {"go", "was not entered on a goroutine that can be followed; build with Go 1.18 or later"},
    {"lost", "was entered on a coroutine's or signal handler's own stack, and did not return"},
};

static const struct function_state *function_state_of(const struct line *line)
{
    for (size_t i = 0; g_strv_length(line->words) >= 3 && i < G_N_ELEMENTS(function_states); i++)
        if (g_str_equal(line->words[1], function_states[i].name))
            return &function_states[i];
    return NULL;
}

struct result *function_of_profiles(GPtrArray *profiles, GError **error)
{
    g_autoptr(GArray) lines = all_lines(profiles, "function: ");
    g_autoptr(result) sum = result_new(NULL);
    const struct line *decisive = NULL;
    const struct function_state *verdict = NULL;
    items_foreach (const struct line, line, lines) {
        const struct function_state *state = function_state_of(line);
        if (!state) {
            fail(error, ERROR_MEASUREMENT, "tally's output has a function in the unknown state '%s'", line->words[1]);
            return NULL;
        }
        if (!state->problem && !add_process(sum, line, 3, error))
            return NULL;
        if (!verdict || state > verdict) {
            verdict = state;
            decisive = line;
        }
    }

    if (!verdict)
        fail(error, ERROR_MEASUREMENT, "only the engine tally can count inside one function");
    else if (verdict->problem)
        fail(error, ERROR_MEASUREMENT, "function '%s' %s%s", decisive->words[0], verdict->problem,
             g_str_equal(decisive->words[2], "-") ? "" : decisive->words[2]);
    else
        return g_steal_pointer(&sum);
    return NULL;
}
