/* Splits a profile into lines, and hands each to the header's or the body's parser. */
#include "parsers/profile/parser.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define READ_SIZE (1 << 16)

static bool parse_line(struct profile_parser *parser, char *line, GError **error)
{
    if (parser->command && profile_continue_command(parser, line))
        return true;
    line = (char *)skip_blanks(line);
    if (g_ascii_isdigit(*line) || *line == '+' || *line == '-' || *line == '*')
        return profile_parse_costs(parser, line, error);
    if (*line == '#' && g_str_equal(line, "# callgrind format"))
        profile_note_callgrind_format(parser);
    if (*line == '#' || *line == '\0')
        return true;
    if (parser->in_call)
        return fail(error, ERROR_INPUT, "expected the cost of the call above");

    char *mark = line;
    while (g_ascii_isalnum(*mark))
        mark++;
    if (*mark == ':')
        return profile_parse_header(parser, line, error);
    if (*mark != '=')
        return fail(error, ERROR_INPUT, "this is not a line of a Cachegrind or Callgrind profile");
    *mark = '\0';
    return profile_parse_assignment(parser, line, mark + 1, error);
}

/* Parses the text from @start to @end, the byte at which it overwrites. */
static bool take_line(struct profile_parser *parser, char *start, char *end, uint64_t number, GError **error)
{
    while (end > start && (end[-1] == '\r' || is_blank(end[-1])))
        end--;
    *end = '\0';
    if (number == 1 && g_str_has_prefix(start, "\xef\xbb\xbf"))
        start += 3;
    return parse_line(parser, start, error);
}

/* Leaves in @number the line that an error is about. */
static bool parse_stream(struct profile_parser *parser, int descriptor, uint64_t *number, GError **error)
{
    /* Pages beyond the longest line are never touched. */
    g_autofree char *buffer = g_malloc(PROFILE_LINE_LIMIT + READ_SIZE + 1);
    size_t held = 0;
    for (*number = 1;;) {
        ssize_t got = read(descriptor, buffer + held, READ_SIZE);
        if (got < 0)
            return fail_errno(error, errno == EINTR ? ERROR_INTERRUPTED : ERROR_INPUT, "cannot read");
        if (got == 0)
            break;

        char *start = buffer, *search = buffer + held;
        char *zero = memchr(search, '\0', got);
        char *end = zero ? zero : search + got;
        char *newline = memchr(search, '\n', end - search);
        for (; newline && newline - start <= PROFILE_LINE_LIMIT; newline = memchr(start, '\n', end - start)) {
            if (!take_line(parser, start, newline, *number, error))
                return false;
            ++*number;
            start = newline + 1;
        }
        held = end - start;
        if (held > PROFILE_LINE_LIMIT)
            return fail(error, ERROR_INPUT, "the line is longer than the limit of %d MiB", PROFILE_LINE_LIMIT >> 20);
        if (zero)
            return fail(error, ERROR_INPUT, "a zero byte: a profile is plain text, neither compressed nor UTF-16");
        if (start != buffer)
            memmove(buffer, start, held);
    }

    if (held == 0 && *number == 1)
        return fail(error, ERROR_INPUT, "the file is empty");
    if (held == 0)
        --*number;
    else if (!take_line(parser, buffer, buffer + held, *number, error)) {
        g_prefix_error(error, "the file is cut short in this line: ");
        return false;
    }
    return profile_parse_end(parser, error);
}

struct profile *profile_read(const char *path, enum profile_detail detail, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail_errno(error, ERROR_INPUT, "cannot open %s", path);
        return NULL;
    }

    g_autoptr(profile) result = profile_new();
    struct profile_parser parser = {
        .profile = result, .path = profile_intern(result, path), .detail = detail, .positions = 1};
    for (int slot = SLOT_OBJECT; slot <= SLOT_LINE_FILE; slot++)
        parser.names[slot] = profile_intern(result, PROFILE_UNKNOWN);
    for (int table = 0; table < NAME_TABLES; table++)
        parser.aliases[table] = g_hash_table_new(NULL, NULL);

    uint64_t number;
    bool parsed = parse_stream(&parser, descriptor, &number, error);
    if (!parsed)
        g_prefix_error(error, "%s:%" PRIu64 ": ", path, number);

    close(descriptor);
    for (int table = 0; table < NAME_TABLES; table++)
        g_hash_table_unref(parser.aliases[table]);
    if (parser.command)
        g_string_free(parser.command, true);
    return parsed ? g_steal_pointer(&result) : NULL;
}
