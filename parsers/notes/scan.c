#include "parsers/notes/scan.h"

#include "parsers/model/digest.h"
#include "parsers/model/results_json.h"

#include <math.h>
#include <string.h>

#define EXACT_DIGITS 18

char *note_digest(GTree *fields)
{
    g_autoptr(GChecksum) digest = digest_new();
    fields_foreach (node, fields) {
        digest_add(digest, field_key(node));
        digest_add(digest, field_value(node));
    }
    return digest_finish(digest);
}

/* Takes the text up to @separator, or else all of it, off *@text, which is NULL once nothing is left. */
static char *take(char **text, char separator)
{
    char *start = *text, *end = start ? strchr(start, separator) : NULL;
    if (end)
        *end++ = 0;
    *text = end;
    return start;
}

static bool read_heading(char *line, const char *commit, struct note_entry *entry)
{
    take(&line, ' ');
    take(&line, ' ');
    entry->commit = take(&line, ' ');
    entry->fingerprint = take(&line, ' ');
    entry->build = take(&line, ' ');
    guint64 rows = 0;
    bool sound = line && g_ascii_string_to_unsigned(line, 10, 0, G_MAXINT, &rows, NULL);
    entry->rows_left = rows;
    return sound && !strcmp(entry->commit, commit);
}

bool note_next_entry(char **text, const char *commit, struct note_entry *entry)
{
    char *start = *text ? *text + strspn(*text, "\n") : NULL;
    if (!start || !*start)
        return false;
    char *end = strstr(start, "\n" NOTE_MARK);
    if (end && !g_str_has_prefix(start, NOTE_MARK)) {
        start = end + 1;
        end = strstr(start, "\n" NOTE_MARK);
    }
    if (end)
        *end++ = 0;
    *text = end;

    *entry = (struct note_entry){.state = ENTRY_DAMAGED, .rest = start};
    gint64 layout = g_str_has_prefix(start, NOTE_MARK) ? g_ascii_strtoll(start + strlen(NOTE_MARK), NULL, 10) : 0;
    if (layout > NOTE_LAYOUT) {
        entry->state = ENTRY_LATER_LAYOUT;
    } else if (layout == NOTE_LAYOUT && read_heading(take(&entry->rest, '\n'), commit, entry)) {
        entry->header = take(&entry->rest, '\n');
        entry->columns = take(&entry->rest, '\n');
        entry->state = entry->columns ? ENTRY_SOUND : ENTRY_DAMAGED;
    }
    return true;
}

bool note_is_row(const char *line)
{
    return *line == '{' && line[strcspn(line, "\t\n")] == '\t';
}

bool note_next_row(struct note_entry *entry, struct note_row *row)
{
    if (entry->state != ENTRY_SOUND)
        return false;
    if (!entry->rows_left) {
        if (entry->rest && note_is_row(entry->rest))
            entry->state = ENTRY_DAMAGED;
        return false;
    }
    entry->rows_left--;
    while (entry->rest && !note_is_row(entry->rest))
        take(&entry->rest, '\n');
    char *line = take(&entry->rest, '\n');
    char **fields[] = {&row->identity, &row->state, &row->definition, &row->outside, &row->numbers, &row->details};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        *fields[i] = take(&line, '\t');
    if (!row->details || !g_str_has_suffix(row->details, "}"))
        entry->state = ENTRY_DAMAGED;
    return entry->state == ENTRY_SOUND;
}

static void column_clear(void *data)
{
    struct note_column *column = data;
    g_free(column->metric);
    g_free(column->machine);
}

GArray *note_columns(const struct note_entry *entry)
{
    g_autoptr(json_t) list = json_loads(entry->columns, 0, NULL);
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(struct note_column));
    g_array_set_clear_func(columns, column_clear);
    size_t i;
    json_t *item;
    json_array_foreach (list, i, item) {
        const char *metric = json_string_value(item), *machine = NULL;
        if (!metric && json_unpack(item, "[ss!]", &metric, &machine))
            return NULL;
        struct note_column column = {g_strdup(metric), g_strdup(machine)};
        g_array_append_val(columns, column);
    }
    return json_is_array(list) ? g_steal_pointer(&columns) : NULL;
}

/* Nearly all are whole, and strtod() would take most of the time of a scan. */
const char *note_read_number(const char *text, double *number)
{
    if (*text == *NOTE_NOTHING) {
        *number = NAN;
        return text + 1;
    }
    const char *end = text;
    int64_t whole = 0;
    while (*end >= '0' && *end <= '9' && end - text < EXACT_DIGITS)
        whole = whole * 10 + (*end++ - '0');
    *number = (double)whole;
    if (end > text && (*end == '.' || g_ascii_isalnum(*end)))
        *number = g_ascii_strtod(text, (char **)&end);
    return end;
}

bool note_numbers(const struct note_row *row, double *numbers, unsigned count)
{
    const char *text = row->numbers;
    for (unsigned i = 0; i < count; i++) {
        if (i && *text++ != ' ')
            return false;
        const char *end = note_read_number(text, &numbers[i]);
        if (end == text)
            return false;
        text = end;
    }
    return !*text;
}

static bool decode_counts(const struct note_row *row, const GArray *columns, json_t *counts)
{
    g_auto(GStrv) words = g_strsplit(row->numbers, " ", -1);
    if (g_strv_length(words) != columns->len)
        return false;
    for (guint i = 0; i < columns->len; i++) {
        const struct note_column *column = &g_array_index(columns, struct note_column, i);
        if (column->machine || !strcmp(words[i], NOTE_NOTHING))
            continue;
        gint64 count;
        if (!g_ascii_string_to_signed(words[i], 10, 0, G_MAXINT64, &count, NULL))
            return false;
        json_object_set_new(counts, column->metric, json_integer(count));
    }
    return true;
}

static const char *unless_nothing(const char *field)
{
    return strcmp(field, NOTE_NOTHING) ? field : NULL;
}

struct result *note_decode_row(const struct note_row *row, const GArray *columns, GError **error)
{
    g_autoptr(json_t) object = json_loads(row->details, 0, NULL);
    g_autoptr(json_t) identity = json_loads(row->identity, 0, NULL);
    g_autoptr(json_t) counts = json_object();
    if (json_object_update(object, identity) || !decode_counts(row, columns, counts)) {
        fail(error, ERROR_INPUT, "a row is malformed");
        return NULL;
    }
    json_object_set(object, "counts", counts);
    struct result *result = result_from_json(object, error);
    if (result) {
        fields_set(result->hashes, HASH_DEFINITION, unless_nothing(row->definition));
        fields_set(result->hashes, HASH_OUTSIDE, unless_nothing(row->outside));
    }
    return result;
}

struct results *note_decode_header(const struct note_entry *entry, GError **error)
{
    g_autoptr(json_t) header = entry->state == ENTRY_SOUND ? json_loads(entry->header, 0, NULL) : NULL;
    if (!json_is_object(header)) {
        fail(error, ERROR_INPUT, "an entry is malformed, or is about another commit");
        return NULL;
    }
    json_object_set_new(header, "commit", json_string(entry->commit));
    json_object_set_new(header, "benchmarks", json_array());
    return results_from_json(header, error);
}

struct results *note_decode_entry(struct note_entry *entry, GError **error)
{
    g_autoptr(results) results = note_decode_header(entry, error);
    if (!results)
        return NULL;
    g_autoptr(GArray) columns = note_columns(entry);
    for (struct note_row row; columns && note_next_row(entry, &row);) {
        struct result *result = note_decode_row(&row, columns, error);
        if (!result)
            return NULL;
        g_ptr_array_add(results->rows, result);
    }
    if (columns && entry->state == ENTRY_SOUND)
        return g_steal_pointer(&results);
    fail(error, ERROR_INPUT, "an entry is cut short or malformed");
    return NULL;
}
