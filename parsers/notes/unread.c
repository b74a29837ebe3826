#include "parsers/notes/unread.h"

#include "parsers/model/json_values.h"
#include "parsers/notes/scan.h"
#include "parsers/notes/write.h"

#include <string.h>

enum line { HEADING, HEADER, COLUMNS, FIRST_ROW };
enum field { IDENTITY, STATE, DEFINITION, OUTSIDE, NUMBERS, DETAILS, LATER_FIELDS, FIELDS };

#define EXACT_REAL_DIGITS 17

static char **lines_of(const struct results *results)
{
    g_autoptr(GString) text = g_string_new(NULL);
    note_append_entry(text, results);
    return g_strsplit(g_string_truncate(text, text->len - 1)->str, "\n", -1);
}

static bool same_json(const char *one, const char *other)
{
    g_autoptr(json_t) first = json_loads(one, 0, NULL), second = json_loads(other, 0, NULL);
    return json_equal(first, second);
}

static bool is_known_state(const char *state)
{
    return g_strv_contains(status_names, state) || g_strv_contains(stability_names, state) ||
           g_str_equal(state, NOTE_CLOCK_BOUND);
}

/* Medians are worked out afresh from the samples, so one without any would vanish. */
static bool has_all_samples(const char *numbers, const GArray *columns, const struct result *row)
{
    g_auto(GStrv) words = g_strsplit(numbers, " ", -1);
    for (guint i = 0; i < columns->len; i++) {
        const struct note_column *column = &g_array_index(columns, struct note_column, i);
        if (column->machine && !g_str_equal(words[i], NOTE_NOTHING) && !result_series(row, column->metric))
            return false;
    }
    return true;
}

static bool can_carry(const struct unread *unread, const struct results *results)
{
    g_autoptr(GArray) columns = note_columns(&(struct note_entry){.columns = unread->stored[COLUMNS]});
    g_autoptr(GHashTable) index = results_index(results);
    for (guint i = 0; i < results->rows->len; i++) {
        const char *line = unread->stored[FIRST_ROW + i];
        g_auto(GStrv) stored = g_strsplit(line, "\t", FIELDS);
        g_auto(GStrv) understood = g_strsplit(unread->understood[FIRST_ROW + i], "\t", FIELDS);
        /* A row with more to its identity is another row than the one that we would take it for. */
        if (!same_json(stored[IDENTITY], understood[IDENTITY]) || !is_known_state(stored[STATE]) ||
            !has_all_samples(stored[NUMBERS], columns, results->rows->pdata[i]))
            return false;
    }
    return g_hash_table_size(index) == results->rows->len;
}

struct unread *unread_new(const char *stored, const struct results *results)
{
    struct unread *unread = g_new(struct unread, 1);
    *unread = (struct unread){g_strsplit(stored, "\n", -1), lines_of(results)};
    if (!can_carry(unread, results))
        g_clear_pointer(&unread, unread_free);
    return unread;
}

void unread_free(struct unread *unread)
{
    g_strfreev(unread->stored);
    g_strfreev(unread->understood);
    g_free(unread);
}

/* Gives @target what @stored has and @understood lacks. An object in a list is found again by its known keys. */
static void restore(json_t *target, json_t *stored, json_t *understood)
{
    const char *key;
    json_t *value, *item;
    json_object_foreach (stored, key, value) {
        json_t *known = json_object_get(understood, key), *present = json_object_get(target, key);
        if (!known && !present)
            json_object_set(target, key, value);
        else if (known && present)
            restore(present, value, known);
    }
    size_t i, j;
    json_array_foreach (stored, i, value) {
        json_t *known = json_array_get(understood, i);
        if (!json_is_object(known) || json_equal(known, value))
            continue;
        json_array_foreach (target, j, item)
            if (json_equal(item, known))
                restore(item, value, known);
    }
}

static void restore_text(char **target, const char *stored, const char *understood)
{
    if (g_str_equal(stored, understood))
        return;
    g_autoptr(json_t) whole = json_loads(*target, 0, NULL), original = json_loads(stored, 0, NULL);
    g_autoptr(json_t) known = json_loads(understood, 0, NULL);
    restore(whole, original, known);
    g_free(*target);
    *target = g_strchomp(json_to_text(whole, false));

    g_autoptr(json_t) rounded = json_loads(*target, 0, NULL);
    if (json_equal(rounded, whole))
        return;
    g_free(*target);
    *target = json_dumps(whole, JSON_COMPACT | JSON_REAL_PRECISION(EXACT_REAL_DIGITS));
}

static void restore_row(char **line, const char *stored_line, const char *understood_line)
{
    g_auto(GStrv) fields = g_strsplit(*line, "\t", FIELDS), stored = g_strsplit(stored_line, "\t", FIELDS);
    g_auto(GStrv) understood = g_strsplit(understood_line, "\t", FIELDS);
    restore_text(&fields[DETAILS], stored[DETAILS], understood[DETAILS]);
    g_autofree char *joined = g_strjoinv("\t", fields);
    g_free(*line);
    *line = g_strjoin("\t", joined, fields[LATER_FIELDS] ? NULL : stored[LATER_FIELDS], NULL);
}

void unread_append_entry(GString *note, const struct results *results, const GPtrArray *sources)
{
    g_auto(GStrv) lines = lines_of(results);
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **line = lines + FIRST_ROW; *line; line++)
        g_hash_table_insert(rows, g_strndup(*line, strcspn(*line, "\t")), line);

    for (guint i = sources->len; i-- > 0;) {
        const struct unread *source = sources->pdata[i];
        restore_text(&lines[HEADER], source->stored[HEADER], source->understood[HEADER]);
        for (guint j = FIRST_ROW; source->understood[j]; j++) {
            g_autofree char *identity = g_strndup(source->understood[j], strcspn(source->understood[j], "\t"));
            char **line = g_hash_table_lookup(rows, identity);
            if (line && !g_str_equal(source->stored[j], source->understood[j]))
                restore_row(line, source->stored[j], source->understood[j]);
        }
    }
    for (char **line = lines; *line; line++)
        g_string_append_c(g_string_append(note, *line), '\n');
}
