#include "parsers/import/formats.h"
#include "parsers/profile/parts.h"

#include <string.h>

/* From "I1 cache:  32768 B, 64 B, 8-way associative". */
static void read_cache(const char *description, GTree *fingerprint)
{
    g_auto(GStrv) parts = g_regex_split_simple("^(I1|D1|LL) cache: +(\\d+) B, (\\d+) B, (?:(\\d+)-way|direct)",
                                               description, G_REGEX_RAW, 0);
    guint count = g_strv_length(parts);
    if (count < 5)
        return;
    g_autofree char *geometry = g_strjoin(",", parts[2], count > 5 ? parts[4] : "1", parts[3], NULL);
    fields_set(fingerprint, parts[1], geometry);
}

bool valgrind_profile_read(struct profile *profile, const char *path, const char *head, struct rows *rows,
                           GError **error)
{
    char *portion;
    if (!profile_complete(profile, PROFILE_TOTALS, &portion, error))
        return false;

    struct result *row = rows_of_command(rows, g_strstrip(profile->command));
    /* So that it compares with the same portion of another run, and with nothing else. */
    row->region = portion;
    bool counted = false;
    for (guint i = 0; i < profile->events->len; i++) {
        if (profile->totals[i] < 0)
            return fail(error, ERROR_INPUT, "%s is a difference of two profiles; give those two instead", path);
        result_set_count(row, profile->events->pdata[i], profile->totals[i]);
        counted |= profile->totals[i] > 0;
    }
    result_estimate_cycles(row);
    if (!counted)
        fields_set(row->absent, ALL_COUNTS, "the profile is empty: what it was to count was never reached");

    bool is_callgrind = strstr(head, "# callgrind format") || strstr(head, "creator:") || strstr(head, "\npositions:");
    row->engine = g_strdup(is_callgrind ? "callgrind" : "cachegrind");
    fields_set(rows->results->fingerprint, "engine", row->engine);
    /* Old versions describe caches even when they simulate none. */
    for (guint i = 0; result_count(row, "I1mr") && i < profile->descriptions->len; i++)
        read_cache(profile->descriptions->pdata[i], rows->results->fingerprint);
    return true;
}
