#include "compare/verdict/row.h"

#include "compare/verdict/culprit.h"

#include <string.h>

const char *const overall_names[] = {"pass", "regressed", "error", NULL};
const char *const verdict_names[] = {"none",         "skipped",  "unchanged", "improved", "new", "removed",
                                     "inconclusive", "accepted", "regressed", "failed",   NULL};

struct row *row_new(const struct result *old, const struct result *new)
{
    struct row *row = g_new(struct row, 1);
    *row = (struct row){
        .old = old,
        .new = new,
        .functions = culprits_new(),
        .footnotes = g_ptr_array_new_with_free_func(g_free),
        .trailers = g_ptr_array_new_with_free_func(g_free),
    };
    return row;
}

void row_free(struct row *row)
{
    g_free(row->drift_commit);
    g_clear_pointer(&row->flames, flames_free);
    g_free(row->changes);
    g_ptr_array_unref(row->functions);
    g_ptr_array_unref(row->footnotes);
    g_ptr_array_unref(row->trailers);
    g_free(row);
}

const struct result *row_result(const struct row *row)
{
    return row->new ? row->new : row->old;
}

struct change *row_add_change(struct row *row, const char *metric, enum metric_kind kind)
{
    struct change change = {
        .metric = g_intern_string(metric),
        .kind = kind,
        .old = NO_ESTIMATE,
        .new = NO_ESTIMATE,
        .relative = NO_ESTIMATE,
        .difference = NAN,
        .pairs = NAN,
        .p_value = NAN,
        .draws = NAN,
        .luck_low = NAN,
        .luck_high = NAN,
        .threshold = NAN,
        .limit = NAN,
        .drift = NAN,
    };
    /* No room is kept in reserve, since changes are most of a large comparison's memory. */
    row->changes = g_renew(struct change, row->changes, row->change_count + 1);
    row->changes[row->change_count] = change;
    return &row->changes[row->change_count++];
}

struct change *row_next_change(const struct row *row, const struct change *change)
{
    size_t next = change ? (size_t)(change - row->changes) + 1 : 0;
    return next < row->change_count ? &row->changes[next] : NULL;
}

struct change *row_change(const struct row *row, const char *metric)
{
    changes_foreach (change, row)
        if (change->metric[0] == metric[0] && !strcmp(change->metric, metric))
            return change;
    return NULL;
}

static void G_GNUC_PRINTF(2, 0) add_footnote(struct row *row, const char *format, va_list arguments)
{
    g_autofree char *footnote = g_strdup_vprintf(format, arguments);
    if (!g_ptr_array_find_with_equal_func(row->footnotes, footnote, g_str_equal, NULL))
        g_ptr_array_add(row->footnotes, g_steal_pointer(&footnote));
}

void row_footnote(struct row *row, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_footnote(row, format, arguments);
    va_end(arguments);
}

void row_fail(struct row *row, const char *format, ...)
{
    row->verdict = VERDICT_FAILED;
    row->outcome = OVERALL_ERROR;
    va_list arguments;
    va_start(arguments, format);
    add_footnote(row, format, arguments);
    va_end(arguments);
}

double change_fraction(const struct change *change)
{
    return isnan(change->relative.value) ? INFINITY : change->relative.value;
}

double relative_change(double old, double new)
{
    if (old == new)
        return 0;
    return old == 0 && new > 0 ? INFINITY : (new - old) / old;
}

bool count_is_simulated(const char *metric)
{
    return strcmp(metric, "size_bytes") != 0;
}

bool result_was_counted(const struct result *result)
{
    array_foreach (struct count *count, result->counts)
        if (count_is_simulated(count->name))
            return true;
    return false;
}
