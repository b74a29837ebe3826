#include "parsers/notes/glance.h"

#include <stdlib.h>
#include <string.h>

/* What follows @mark in @text, which may be NULL. Quotes inside strings are escaped, so a key cannot be faked. */
static const char *after(const char *text, const char *mark)
{
    const char *found = text ? strstr(text, mark) : NULL;
    return found ? found + strlen(mark) : NULL;
}

/* What follows the key @metric and @opening, from the start of @section on. */
static const char *after_metric(const struct note_row *row, const char *section, const char *metric,
                                const char *opening)
{
    char mark[2 * GLANCE_ID_SIZE] = "\"";
    g_strlcat(mark, metric, sizeof mark);
    g_strlcat(mark, opening, sizeof mark);
    return after(after(row->details, section), mark);
}

static bool skip(const char **text, const char *word)
{
    size_t length = strlen(word);
    bool found = !strncmp(*text, word, length);
    *text += found ? length : 0;
    return found;
}

static double take_number(const char **text, const char *key)
{
    double number = 0;
    if (skip(text, key))
        *text = note_read_number(*text, &number);
    return number;
}

static void take_id(const char **text, const char *key, char *id)
{
    *id = 0;
    if (!skip(text, key))
        return;
    size_t length = strcspn(*text, "\"");
    g_strlcpy(id, *text, MIN(length + 1, GLANCE_ID_SIZE));
    *text += length;
    skip(text, "\",");
}

static unsigned as_unsigned(double number)
{
    return number > 0 && number <= G_MAXINT ? number : 0;
}

unsigned glance_count_runs(const struct note_row *row)
{
    const char *text = after(row->details, "\"count_runs\"");
    return text ? as_unsigned(take_number(&text, ":")) : 0;
}

double glance_range(const struct note_row *row, const char *metric)
{
    const char *text = after_metric(row, "\"spread\":{", metric, "\":{");
    if (!text)
        return 0;
    double least = take_number(&text, "\"min\":");
    return take_number(&text, ",\"max\":") - least;
}

struct batch_cursor glance_batches(const struct note_row *row, const char *metric)
{
    return (struct batch_cursor){after_metric(row, "\"origins\":{", metric, "\":{\"batches\":["),
                                 after_metric(row, "\"samples\":{", metric, "\":[")};
}

bool glance_next_batch(struct batch_cursor *cursor, struct glanced_batch *batch)
{
    if (!cursor->batches || !cursor->samples || !skip(&cursor->batches, "{"))
        return false;
    take_id(&cursor->batches, "\"machine\":\"", batch->machine);
    take_id(&cursor->batches, "\"pair\":\"", batch->pair);
    batch->pass = as_unsigned(take_number(&cursor->batches, "\"pass\":"));
    batch->size = as_unsigned(take_number(&cursor->batches, ",\"size\":"));
    skip(&cursor->batches, "},");

    batch->samples = cursor->samples;
    unsigned found = 0;
    const char *text = cursor->samples;
    for (; found < batch->size && *text && text[-1] != ']'; text++)
        found += *text == ',' || *text == ']';
    cursor->samples = text;
    return found && found == batch->size;
}

void glance_samples(const struct glanced_batch *batch, double *values)
{
    const char *text = batch->samples;
    for (unsigned i = 0; i < batch->size; i++) {
        text = note_read_number(text, &values[i]);
        text += *text == ',';
    }
}
