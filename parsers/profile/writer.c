#include "parsers/profile/writer.h"

#include <inttypes.h>

/* The format has no escapes, and a line break would start a record. */
static void append_field(GString *out, const char *key, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
    g_string_append_printf(out, "%s%s\n", key, line);
}

static void append_costs(GString *out, const struct profile *profile, const int64_t *costs)
{
    for (guint event = 0; event < profile->events->len; event++)
        g_string_append_printf(out, " %" PRId64, MAX(costs[event], 0));
    g_string_append_c(out, '\n');
}

static void append_function(GString *out, const struct profile_function *function, bool calls)
{
    if (calls)
        append_field(out, "ob=", function->object);
    append_field(out,
                 "fl=", !calls && g_str_equal(function->file, PROFILE_UNKNOWN) ? function->object : function->file);
    append_field(out, "fn=", function->name);
}

static void append_call(GString *out, const struct profile *profile, const struct profile_call *call)
{
    append_function(out, call->caller, true);
    append_field(out, "cob=", call->callee->object);
    append_field(out, "cfl=", call->callee->file);
    append_field(out, "cfn=", call->callee->name);
    g_string_append_printf(out, "calls=%" PRId64 " 0\n%" PRIu64, call->count, call->line);
    append_costs(out, profile, call->inclusive);
}

GString *contexts_to_text(const struct contexts *contexts, const char *command, bool calls)
{
    const struct profile *profile = contexts->profile;
    GString *out = g_string_new(calls ? "# callgrind format\nversion: 1\ncreator: benchgrind\n" : "");
    append_field(out, "cmd: ", command);
    g_string_append(out, "events:");
    array_foreach (const char *event, profile->events)
        g_string_append_printf(out, " %s", event);
    g_string_append_c(out, '\n');

    g_autofree int64_t *totals = g_new0(int64_t, profile->events->len);
    const struct profile_function *previous = NULL;
    array_foreach (const struct profile_line *line, profile->lines) {
        if (line->function != previous)
            append_function(out, line->function, calls);
        previous = line->function;
        g_string_append_printf(out, "%" PRIu64, line->number);
        append_costs(out, profile, line->self);
        for (guint event = 0; event < profile->events->len; event++)
            totals[event] += MAX(line->self[event], 0);
    }
    for (guint i = 0; calls && i < profile->calls->len; i++)
        append_call(out, profile, profile->calls->pdata[i]);
    append_costs(g_string_append(out, calls ? "totals:" : "summary:"), profile, totals);
    return out;
}
