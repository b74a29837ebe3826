/* The "key: value" lines of a profile, and the checks on each part's totals. */
#include "parsers/profile/parser.h"

#include <inttypes.h>
#include <string.h>

static GPtrArray *split_words(const char *text)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    /* One word past the limit is enough to refuse the line. */
    for (text = skip_blanks(text); *text && words->len <= PROFILE_EVENT_LIMIT; text = skip_blanks(text)) {
        size_t length = strcspn(text, " \t");
        g_ptr_array_add(words, g_strndup(text, length));
        text += length;
    }
    return words;
}

static bool close_part(struct profile_parser *parser, GError **error)
{
    guint events = parser->profile->events->len;
    /* With caches simulated, Callgrind's body lacks the last few instructions, and its summary has them. */
    for (guint i = 0; parser->has_summary && i < events; i++)
        parser->part_sums[i] = MAX(parser->part_sums[i], parser->part_summary[i]);
    if (!costs_add(parser->profile->totals, parser->part_sums, events))
        return fail(error, ERROR_INPUT, "the parts add up to more than 64 bits hold");
    memset(parser->part_sums, 0, sizeof parser->part_sums);
    parser->part_announced = parser->part_open = parser->has_summary = false;
    return true;
}

static bool end_part(struct profile_parser *parser, GError **error)
{
    if (!parser->part_open)
        return true;
    if (parser->writer == WRITER_OTHER)
        return close_part(parser, error);
    return fail(error, ERROR_INPUT, "the profile is cut short: its '%s:' line is missing",
                parser->writer == WRITER_CACHEGRIND ? "summary" : "totals");
}

static bool check_sums(struct profile_parser *parser, const char *key, const char *value, GError **error)
{
    int64_t stated[PROFILE_EVENT_LIMIT] = {0};
    if (profile_parse_counts(parser, value, stated, error) < 0)
        return false;
    for (guint i = 0; i < parser->profile->events->len; i++)
        if (stated[i] != parser->part_sums[i])
            return fail(error, ERROR_INPUT, "'%s:' gives %" PRId64 " for %s, but the lines above add up to %" PRId64,
                        key, stated[i], (char *)parser->profile->events->pdata[i], parser->part_sums[i]);
    return close_part(parser, error);
}

static bool parse_totals(struct profile_parser *parser, const char *value, GError **error)
{
    profile_note_callgrind_format(parser);
    return check_sums(parser, "totals", value, error);
}

static bool parse_summary(struct profile_parser *parser, const char *value, GError **error)
{
    /* Only in Callgrind's format does a summary of something come before the body. */
    if (!parser->has_costs && value[strspn(value, "0. \t")])
        profile_note_callgrind_format(parser);
    if (parser->writer == WRITER_CACHEGRIND)
        return check_sums(parser, "summary", value, error);
    memset(parser->part_summary, 0, sizeof parser->part_summary);
    /* After "totals:" it repeats a part that is already counted. */
    parser->has_summary = parser->part_open;
    return profile_parse_counts(parser, value, parser->part_summary, error) >= 0;
}

static bool parse_events(struct profile_parser *parser, const char *value, GError **error)
{
    struct profile *profile = parser->profile;
    g_autoptr(GPtrArray) names = split_words(value);
    if (names->len == 0 || names->len > PROFILE_EVENT_LIMIT)
        return fail(error, ERROR_INPUT, "'events:' must name from 1 to %d events", PROFILE_EVENT_LIMIT);

    bool first = profile->events->len == 0;
    for (guint i = 0; i < names->len; i++) {
        int column = profile_event(profile, names->pdata[i]);
        if (first && column >= 0)
            return fail(error, ERROR_INPUT, "the event '%s' is named twice", (char *)names->pdata[i]);
        if (first)
            profile_add_event(profile, names->pdata[i]);
        else if (column != (int)i || names->len != profile->events->len)
            return fail(error, ERROR_INPUT, "this part counts other events than the first");
    }
    if (!end_part(parser, error))
        return false;
    parser->part_open = true;
    return true;
}

static bool parse_positions(struct profile_parser *parser, const char *value, GError **error)
{
    g_autoptr(GPtrArray) names = split_words(value);
    if (names->len == 0 || names->len > 3)
        return fail(error, ERROR_INPUT, "'positions:' must name one to three of instr, bb and line");
    guint column;
    parser->positions = names->len;
    parser->line_position = g_ptr_array_find_with_equal_func(names, "line", g_str_equal, &column) ? (int)column : -1;
    parser->line_number = 0;
    profile_note_callgrind_format(parser);
    return true;
}

static bool parse_part(struct profile_parser *parser, const char *value, GError **error)
{
    profile_note_callgrind_format(parser);
    if (!end_part(parser, error))
        return false;
    /* So that a file cut in the header of a later part does not pass for the parts before it. */
    parser->part_announced = true;
    struct profile_dump dump = {.path = parser->path, .part = g_ascii_strtoull(value, NULL, 10)};
    g_array_append_val(parser->profile->dumps, dump);
    return true;
}

static struct profile_dump *current_dump(const struct profile_parser *parser)
{
    GArray *dumps = parser->profile->dumps;
    return dumps->len ? &g_array_index(dumps, struct profile_dump, dumps->len - 1) : NULL;
}

static bool parse_process(struct profile_parser *parser, const char *value, G_GNUC_UNUSED GError **error)
{
    parser->profile->process = g_ascii_strtoull(value, NULL, 10);
    return true;
}

static bool parse_thread(struct profile_parser *parser, const char *value, G_GNUC_UNUSED GError **error)
{
    struct profile_dump *dump = current_dump(parser);
    if (dump)
        dump->thread = g_ascii_strtoull(value, NULL, 10);
    return true;
}

static bool parse_creator(struct profile_parser *parser, const char *value, G_GNUC_UNUSED GError **error)
{
    parser->writer = g_str_has_prefix(value, "callgrind-") ? WRITER_CALLGRIND : WRITER_OTHER;
    return true;
}

static bool parse_version(struct profile_parser *parser, const char *value, GError **error)
{
    profile_note_callgrind_format(parser);
    if (g_ascii_strtoull(value, NULL, 10) > 1)
        return fail(error, ERROR_INPUT, "only version 1 of the Callgrind format is known");
    return true;
}

static bool parse_command(struct profile_parser *parser, const char *value, G_GNUC_UNUSED GError **error)
{
    g_free(parser->profile->command);
    parser->profile->command = g_strdup(value);
    /* After "events:" nothing would tell the rest of a command from the body. */
    if (!parser->part_open)
        parser->command = g_string_new(value);
    return true;
}

static bool parse_description(struct profile_parser *parser, const char *value, G_GNUC_UNUSED GError **error)
{
    g_ptr_array_add(parser->profile->descriptions, g_strdup(value));
    struct profile_dump *dump = current_dump(parser);
    if (dump && g_str_has_prefix(value, "Trigger:"))
        dump->trigger = g_str_equal(value, "Trigger: Program termination")    ? TRIGGER_END
                        : g_str_has_prefix(value, "Trigger: --dump-every-bb") ? TRIGGER_PERIOD
                                                                              : TRIGGER_REQUEST;
    return true;
}

static const struct header {
    const char *key;
    bool (*parse)(struct profile_parser *parser, const char *value, GError **error);
    bool ends_command;
} headers[] = {
    {"cmd:", parse_command, false},     {"creator:", parse_creator, true}, {"desc:", parse_description, true},
    {"events:", parse_events, true},    {"part:", parse_part, true},       {"positions:", parse_positions, true},
    {"summary:", parse_summary, false}, {"totals:", parse_totals, false},  {"version:", parse_version, true},
    {"pid:", parse_process, false},     {"thread:", parse_thread, false},
};

static const struct header *header_find(const char *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (g_str_has_prefix(line, headers[i].key))
            return &headers[i];
    return NULL;
}

bool profile_parse_header(struct profile_parser *parser, char *line, GError **error)
{
    /* The format lets writers add keys of their own. */
    const struct header *header = header_find(line);
    return !header || header->parse(parser, g_strstrip(line + strlen(header->key)), error);
}

bool profile_continue_command(struct profile_parser *parser, const char *line)
{
    const struct header *header = header_find(line);
    if (!(header && header->ends_command) && parser->command->len <= PROFILE_LINE_LIMIT) {
        g_string_append_printf(parser->command, "\n%s", line);
        return true;
    }
    g_free(parser->profile->command);
    parser->profile->command = g_strchomp(g_string_free(g_steal_pointer(&parser->command), false));
    return false;
}

bool profile_parse_end(struct profile_parser *parser, GError **error)
{
    if (parser->profile->events->len == 0)
        return fail(error, ERROR_INPUT, "no 'events:' line: the file is cut short, or is not a profile");
    if (parser->in_call)
        return fail(error, ERROR_INPUT, "the profile is cut short: a call has no cost");
    parser->part_open |= parser->part_announced;
    return end_part(parser, error);
}
