/* GHC's performance notes: a line of five fields, with tabs between them, for each measurement. */
#include "parsers/import/formats.h"

#include <math.h>
#include <string.h>

enum { ENVIRONMENT, TEST, WAY, METRIC, VALUE, FIELDS };

#define LARGEST_VALUE 1e18

struct mean {
    double sum;
    unsigned size;
};

static bool is_blank(const char *line)
{
    return !line[strspn(line, " \t")];
}

/* NULL unless the line is a measurement. */
static char **split(const char *line, double *value)
{
    g_auto(GStrv) fields = g_strsplit(line, "\t", FIELDS);
    if (g_strv_length(fields) != FIELDS)
        return NULL;
    char *end;
    *value = g_ascii_strtod(fields[VALUE], &end);
    return end > fields[VALUE] && is_blank(end) && *value >= 0 && *value < LARGEST_VALUE ? g_steal_pointer(&fields)
                                                                                         : NULL;
}

bool ghc_notes_recognise(char **lines)
{
    while (*lines && is_blank(*lines))
        lines++;
    double value;
    g_auto(GStrv) fields = *lines ? split(*lines, &value) : NULL;
    return fields && g_ascii_isalpha(*fields[METRIC]);
}

static bool has_several_environments(char **lines)
{
    const char *first = NULL;
    for (; *lines; lines++) {
        if (is_blank(*lines))
            continue;
        first = first ? first : *lines;
        if (strncmp(first, *lines, strcspn(first, "\t") + 1) != 0)
            return true;
    }
    return false;
}

/* A metric such as "runtime/bytes allocated" is that of one phase, which becomes the row's region. */
static struct result *row_of(char **fields, bool by_environment, struct rows *rows, const char **metric)
{
    const char *slash = strchr(fields[METRIC], '/');
    struct result *row = result_new(fields[TEST]);
    row->variant = by_environment ? g_strconcat(fields[WAY], ", ", fields[ENVIRONMENT], NULL) : g_strdup(fields[WAY]);
    row->region = slash ? g_strndup(fields[METRIC], slash - fields[METRIC]) : NULL;
    *metric = slash ? slash + 1 : fields[METRIC];
    if (!strcmp(*metric, "bytes allocated"))
        *metric = "alloc_bytes";
    return rows_add(rows, row);
}

/* GHC averages repeated measurements. */
static void add_value(struct result *row, const char *metric, double value, GHashTable *means)
{
    struct count *count = result_count(row, metric);
    if (!count) {
        count = result_set_count(row, metric, llround(value));
        g_hash_table_insert(means, count, g_new0(struct mean, 1));
    }
    struct mean *mean = g_hash_table_lookup(means, count);
    mean->sum += value;
    mean->size++;
    count->min = MIN(count->min, llround(value));
    count->max = MAX(count->max, llround(value));
    count->value = CLAMP(llround(mean->sum / mean->size), count->min, count->max);
}

bool ghc_notes_read(char **lines, struct rows *rows, GError **error)
{
    bool by_environment = has_several_environments(lines);
    g_autoptr(GHashTable) means = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; lines[i]; i++) {
        double value;
        g_auto(GStrv) fields = split(lines[i], &value);
        if (!fields && is_blank(lines[i]))
            continue;
        if (!fields)
            return fail(error, ERROR_INPUT,
                        "%zu: expected environment, test, way, metric and a number, with tabs between", i + 1);
        const char *metric;
        struct result *row = row_of(fields, by_environment, rows, &metric);
        add_value(row, metric, value, means);
        if (!row_check_size(row, error)) {
            g_prefix_error(error, "%zu: ", i + 1);
            return false;
        }
    }
    return true;
}
