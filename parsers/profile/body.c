/* The body of a profile: the names in force, calls, and cost lines. */
#include "parsers/profile/parser.h"

#include <inttypes.h>
#include <string.h>

/* Reads a decimal or hexadecimal number. Returns its end, or NULL if there is none or it passes 64 bits. */
static inline const char *scan_number(const char *text, uint64_t *number)
{
    const char *start = text;
    uint64_t value = 0;
    bool overflow = false;
    if (text[0] == '0' && text[1] == 'x') {
        for (start = text += 2; g_ascii_isxdigit(*text); text++) {
            overflow |= value >> 60;
            value = value << 4 | g_ascii_xdigit_value(*text);
        }
    } else {
        for (unsigned digit; (digit = (unsigned char)*text - '0') < 10; text++) {
            overflow |= __builtin_mul_overflow(value, 10, &value);
            overflow |= __builtin_add_overflow(value, digit, &value);
        }
    }
    *number = value;
    return text == start || overflow ? NULL : text;
}

static inline bool ends_field(const char *text)
{
    return text && (is_blank(*text) || *text == '\0');
}

static bool fail_field(const char *expected, const char *field, GError **error)
{
    g_autofree char *found = g_strndup(field, MIN(strcspn(field, " \t"), 40));
    g_autofree char *printable = g_strescape(found, NULL);
    return fail(error, ERROR_INPUT, "expected %s, found '%s'", expected, printable);
}

static inline const char *scan_count(const char *text, int64_t *count, GError **error)
{
    uint64_t size = 0;
    bool negative = *text == '-';
    const char *end = *text == '.' ? text + 1 : scan_number(text + negative, &size);
    if (!ends_field(end) || size > INT64_MAX) {
        fail_field("a whole number below 2^63", text, error);
        return NULL;
    }
    *count = negative ? -(int64_t)size : (int64_t)size;
    return end;
}

int profile_parse_counts(const struct profile_parser *parser, const char *text, int64_t *counts, GError **error)
{
    int events = parser->profile->events->len, found = 0;
    if (events == 0) {
        fail(error, ERROR_INPUT, "counts come before any 'events:' line; is this a Cachegrind or Callgrind profile?");
        return -1;
    }
    while (*(text = skip_blanks(text))) {
        if (found == events) {
            fail(error, ERROR_INPUT, "more counts than the %d that 'events:' names", events);
            return -1;
        }
        if (!(text = scan_count(text, &counts[found++], error)))
            return -1;
    }
    return found;
}

static const char *scan_positions(struct profile_parser *parser, const char *text, GError **error)
{
    for (int i = 0; i < (int)parser->positions; i++) {
        const char *field = skip_blanks(text);
        bool relative = *field == '+' || *field == '-' || *field == '*';
        uint64_t number = 0;
        text = *field == '*' ? field + 1 : scan_number(field + relative, &number);
        if (!ends_field(text)) {
            fail_field("a line number or an address", field, error);
            return NULL;
        }
        if (i == parser->line_position)
            parser->line_number = (relative ? parser->line_number : 0) + (*field == '-' ? -number : number);
    }
    return text;
}

static struct profile_function *current_function(struct profile_parser *parser)
{
    const char **names = parser->names;
    if (!parser->function)
        parser->function =
            profile_function(parser->profile, names[SLOT_OBJECT], names[SLOT_FUNCTION_FILE], names[SLOT_FUNCTION]);
    return parser->function;
}

static bool add_call(struct profile_parser *parser, const int64_t *costs, int count)
{
    parser->in_call = false;
    if (parser->detail == PROFILE_TOTALS)
        return true;

    /* A callee's object and file hold for one call; without them it lies where the call does. */
    const char *object = g_steal_pointer(&parser->names[SLOT_CALLEE_OBJECT]);
    const char *file = g_steal_pointer(&parser->names[SLOT_CALLEE_FILE]);
    struct profile_function *caller = current_function(parser);
    struct profile_function *callee =
        profile_function(parser->profile, object ? object : caller->object, file ? file : parser->names[SLOT_LINE_FILE],
                         parser->names[SLOT_CALLEE]);
    struct profile_call *call = profile_call(parser->profile, caller, callee);
    return costs_add(&call->count, &parser->call_count, 1) && costs_add(call->inclusive, costs, count);
}

static bool add_self(struct profile_parser *parser, const int64_t *costs, int count)
{
    parser->has_costs = parser->part_open = true;
    if (!costs_add(parser->part_sums, costs, count))
        return false;
    if (parser->detail == PROFILE_TOTALS || count == 0)
        return true;
    struct profile_function *function = current_function(parser);
    if (!costs_add(function->self, costs, count))
        return false;
    if (parser->detail == PROFILE_FUNCTIONS)
        return true;
    struct profile_line *line =
        profile_line(parser->profile, function, parser->names[SLOT_LINE_FILE], parser->line_number);
    return costs_add(line->self, costs, count);
}

bool profile_parse_costs(struct profile_parser *parser, const char *line, GError **error)
{
    int64_t costs[PROFILE_EVENT_LIMIT];
    const char *rest = scan_positions(parser, line, error);
    int count = rest ? profile_parse_counts(parser, rest, costs, error) : -1;
    if (count < 0)
        return false;
    bool fits = parser->in_call ? add_call(parser, costs, count) : add_self(parser, costs, count);
    return fits || fail(error, ERROR_INPUT, "the counts add up to more than 64 bits hold");
}

/* "(7) name" defines an alias, "(7)" uses it, and anything else, such as "(below main)", is a plain name. */
static const char *resolve_name(struct profile_parser *parser, enum name_table table, const char *text, GError **error)
{
    uint64_t alias;
    const char *end = *text == '(' ? scan_number(text + 1, &alias) : NULL;
    bool aliased = end && *end == ')';
    if (aliased) {
        profile_note_callgrind_format(parser);
        text = skip_blanks(end + 1);
    }
    if (parser->detail == PROFILE_TOTALS)
        return PROFILE_UNKNOWN;
    if (!aliased)
        return profile_intern(parser->profile, *text ? text : PROFILE_UNKNOWN);

    if (*text) {
        const char *name = profile_intern(parser->profile, text);
        g_hash_table_insert(parser->aliases[table], GSIZE_TO_POINTER(alias), (char *)name);
        return name;
    }
    const char *name = g_hash_table_lookup(parser->aliases[table], GSIZE_TO_POINTER(alias));
    if (!name)
        fail(error, ERROR_INPUT, "the name (%" PRIu64 ") is used before it is defined", alias);
    return name;
}

static bool start_call(struct profile_parser *parser, const char *value, GError **error)
{
    profile_note_callgrind_format(parser);
    if (!parser->names[SLOT_CALLEE])
        return fail(error, ERROR_INPUT, "'calls=' has no 'cfn=' before it");
    parser->in_call = true;
    if (!scan_count(skip_blanks(value), &parser->call_count, error))
        return false;
    return parser->call_count >= 0 || fail_field("a number of calls", value, error);
}

static const struct name_key {
    char key[4];
    enum name_table table;
    enum name_slot slot;
} name_keys[] = {
    {"fn", NAMES_FUNCTIONS, SLOT_FUNCTION},     {"cfn", NAMES_FUNCTIONS, SLOT_CALLEE},
    {"fl", NAMES_FILES, SLOT_FUNCTION_FILE},    {"cfi", NAMES_FILES, SLOT_CALLEE_FILE},
    {"fi", NAMES_FILES, SLOT_LINE_FILE},        {"fe", NAMES_FILES, SLOT_LINE_FILE},
    {"cob", NAMES_OBJECTS, SLOT_CALLEE_OBJECT}, {"ob", NAMES_OBJECTS, SLOT_OBJECT},
    {"cfl", NAMES_FILES, SLOT_CALLEE_FILE},     {"jfi", NAMES_FILES, SLOT_JUMP_TARGET},
    {"jfn", NAMES_FUNCTIONS, SLOT_JUMP_TARGET},
};

static bool set_name(struct profile_parser *parser, const struct name_key *key, const char *value, GError **error)
{
    const char **names = parser->names;
    if (!(names[key->slot] = resolve_name(parser, key->table, skip_blanks(value), error)))
        return false;
    if (key->slot <= SLOT_FUNCTION) {
        parser->function = NULL;
        names[SLOT_LINE_FILE] = names[SLOT_FUNCTION_FILE];
    }
    return true;
}

bool profile_parse_assignment(struct profile_parser *parser, const char *key, const char *value, GError **error)
{
    char padded[sizeof name_keys[0].key] = {0};
    memcpy(padded, key, strnlen(key, sizeof padded));
    for (size_t i = 0; i < G_N_ELEMENTS(name_keys); i++)
        if (memcmp(padded, name_keys[i].key, sizeof padded) == 0)
            return set_name(parser, &name_keys[i], value, error);
    if (g_str_equal(key, "calls"))
        return start_call(parser, value, error);
    /* A jump's position follows as a cost line without counts. */
    if (g_str_equal(key, "jump") || g_str_equal(key, "jcnd"))
        return true;
    return fail(error, ERROR_INPUT, "'%.40s=' is not part of the Cachegrind or Callgrind format", key);
}
