#include "parsers/notes/details.h"

#include "parsers/model/json_values.h"

#include <string.h>

/* Each of these takes the start of a JSON value, and gives NULL for what is missing or malformed. */

static const char *after_string(const char *text)
{
    for (text++; *text && *text != '"'; text++)
        text += *text == '\\' && text[1];
    return *text ? text + 1 : NULL;
}

static const char *after_value(const char *text)
{
    for (int depth = 0; text && *text;) {
        if (*text == '"') {
            text = after_string(text);
        } else if (*text == '{' || *text == '[') {
            depth++;
            text++;
        } else if (*text == '}' || *text == ']' || *text == ',') {
            if (!depth)
                return text;
            depth -= *text++ != ',';
        } else {
            text += depth ? strcspn(text, "\"[]{}") : 1;
        }
    }
    return NULL;
}

/* The value of @key among the members that follow the brace or comma at @text. */
static const char *find_from(const char *text, const char *key)
{
    size_t length = strlen(key);
    while (text && (*text == '{' || *text == ',') && text[1] == '"') {
        const char *colon = after_string(text + 1);
        if (!colon || *colon != ':')
            return NULL;
        if ((size_t)(colon - text) == length + strlen(",\"\"") && !memcmp(text + 2, key, length))
            return colon + 1;
        text = after_value(colon + 1);
    }
    return NULL;
}

static const char *member(const char *object, const char *key)
{
    return object && *object == '{' ? find_from(object, key) : NULL;
}

static const char *first_item(const char *array)
{
    return array && *array == '[' ? array + 1 : NULL;
}

static double number_of(const char *value)
{
    double number = 0;
    if (value)
        note_read_number(value, &number);
    return number;
}

static unsigned unsigned_of(const char *value)
{
    double number = number_of(value);
    return number > 0 && number <= G_MAXINT ? number : 0;
}

static void copy_id(const char *value, char *id)
{
    const char *end = value && *value == '"' ? after_string(value) : NULL;
    size_t length = end ? MIN(end - value - 2, BATCH_ID_SIZE - 1) : 0;
    if (length)
        memcpy(id, value + 1, length);
    id[length] = 0;
}

unsigned details_count_runs(const struct note_row *row)
{
    return unsigned_of(member(row->details, "count_runs"));
}

static char *text_of(const char *value)
{
    g_autoptr(json_t) text = value ? json_loads(value, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    return g_strdup(json_string_value(text));
}

char *details_group(const struct note_row *row)
{
    return strstr(row->details, "\"group\":") ? text_of(member(row->details, "group")) : NULL;
}

char *details_hash(const struct note_row *row, const char *key)
{
    return text_of(member(member(row->details, "hashes"), key));
}

unsigned details_per(const struct note_row *row)
{
    return unsigned_of(member(row->details, "per"));
}

double details_scale(const struct note_row *row, const struct result *model, const char *metric)
{
    double per = model->group && model->per && metric_is_total(metric) ? details_per(row) : 0;
    return per >= 1 ? model->per / per : 1;
}

double details_range(const struct note_row *row, const char *metric)
{
    const char *spread = member(member(row->details, "spread"), metric);
    return number_of(member(spread, "max")) - number_of(member(spread, "min"));
}

bool details_mention_draws(const struct note_row *row)
{
    return strstr(row->details, "\"" ALL_DRAWS "\":");
}

GArray *details_draws(const struct note_row *row, const char *metric)
{
    const char *item = first_item(member(member(row->details, ALL_DRAWS), metric));
    GArray *draws = item ? g_array_new(FALSE, FALSE, sizeof(int64_t)) : NULL;
    for (char *end; item && g_ascii_isdigit(*item); item = *end == ',' ? end + 1 : NULL) {
        int64_t value = g_ascii_strtoll(item, &end, 10);
        g_array_append_val(draws, value);
    }
    return draws;
}

const char *details_absences(const struct note_row *row)
{
    /* Searching is far quicker than stepping over the samples, and no other key that holds an object has this name. */
    static const char key[] = "\"absent\":{";
    const char *found = strstr(row->details, key);
    return found ? found + strlen(key) - 1 : NULL;
}

bool details_has(const char *object, const char *key)
{
    return member(object, key);
}

struct sample_index details_index(const struct note_row *row)
{
    const char *samples = member(row->details, "samples");
    const char *origins = samples ? find_from(after_value(samples), "origins") : NULL;
    return (struct sample_index){samples, origins || !samples ? origins : member(row->details, "origins")};
}

struct batch_cursor details_batches(const struct sample_index *index, const char *metric)
{
    return (struct batch_cursor){index, metric, first_item(member(member(index->origins, metric), "batches")), NULL};
}

static const char *after_samples(const char *text, unsigned count)
{
    for (; text && count && *text && text[-1] != ']'; text++)
        count -= *text == ',' || *text == ']';
    return count ? NULL : text;
}

bool details_next_batch(struct batch_cursor *cursor, struct paired_batch *batch)
{
    for (unsigned unpaired = 0; cursor->batch; unpaired += batch->size) {
        const char *object = cursor->batch, *end = after_value(object);
        cursor->batch = end && *end == ',' ? end + 1 : NULL;
        batch->size = unsigned_of(member(object, "size"));
        if (!batch->size)
            return false;
        copy_id(member(object, "pair"), batch->pair);
        if (!*batch->pair)
            continue;
        copy_id(member(object, "machine"), batch->machine);
        batch->pass = unsigned_of(member(object, "pass"));
        if (!cursor->samples)
            cursor->samples = first_item(member(cursor->index->samples, cursor->metric));
        batch->samples = after_samples(cursor->samples, unpaired);
        cursor->samples = after_samples(batch->samples, batch->size);
        return cursor->samples;
    }
    return false;
}

void details_samples(const struct paired_batch *batch, double *values)
{
    const char *text = batch->samples;
    for (unsigned i = 0; i < batch->size; i++) {
        text = note_read_number(text, &values[i]);
        text += *text == ',';
    }
}
