/* Catch2's console reporter: a heading for each test case or section, and under it a table with wrapped names. */
#include "parsers/import/formats.h"

#include <string.h>

#define TABLE_HEADING "benchmark name  "
#define RULE_LENGTH 40
#define TIME "(-?[0-9.]+(?:e[-+][0-9]+)?) ([mun]?s|m)\\b"

struct reader {
    struct rows *rows;
    GString *path;        /* of the test case and its sections */
    GString *name;        /* of the next benchmark, so far */
    struct timing timing; /* its row is NULL unless the mean is due */
    bool in_table;
    GRegex *first_line, *times;
};

bool catch2_console_recognise(char **lines)
{
    for (; *lines; lines++)
        if (g_str_has_prefix(*lines, TABLE_HEADING) && strstr(*lines, "iterations"))
            return true;
    return false;
}

static bool is_rule(const char *line, const char *mark)
{
    return strspn(line, mark) >= RULE_LENGTH;
}

/* Catch2 wraps at a space, which it drops, or next to punctuation. */
static void append_wrapped(GString *text, const char *piece)
{
    g_autofree char *stripped = g_strstrip(g_strdup(piece));
    if (text->len && *stripped && !strchr("])}>.,:;*+-=&/\\", text->str[text->len - 1]))
        g_string_append_c(text, ' ');
    g_string_append(text, stripped);
}

/* If @lines start with a heading, reads it and returns how many lines it has before its last. */
static size_t read_heading(struct reader *reader, char **lines)
{
    size_t size = 1;
    while (lines[size] && *lines[size] && !is_rule(lines[size], "-"))
        size++;
    size_t end = size;
    while (lines[end] && *lines[end] && !is_rule(lines[end], ".") && (end == size || !is_rule(lines[end], "-")))
        end++;
    if (size == 1 || !lines[end] || !is_rule(lines[end], "."))
        return 0;

    g_string_truncate(reader->path, 0);
    for (size_t i = 1; i < size; i++) {
        if (i > 1 && strspn(lines[i], " ") == 2)
            g_string_append_c(reader->path, '/');
        append_wrapped(reader->path, lines[i]);
    }
    reader->in_table = false;
    return end;
}

static struct result *add_row(struct reader *reader)
{
    g_autofree char *name = g_strconcat(reader->path->str, reader->name->len ? "/" : "", reader->name->str, NULL);
    g_string_truncate(reader->name, 0);
    return rows_add_numbered(reader->rows, name);
}

static double number_at(const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_ascii_strtod(text, NULL);
}

static bool add_mean(struct reader *reader, const GMatchInfo *match, int group, GError **error)
{
    g_autofree char *unit = g_match_info_fetch(match, group + 1);
    struct timing timing = reader->timing;
    timing.nanoseconds = MAX(number_at(match, group), 0) * nanoseconds_in(unit);
    reader->timing.row = NULL;
    return rows_add_timing(reader->rows, timing, error);
}

static bool read_table_line(struct reader *reader, const char *line, bool analysed, GError **error)
{
    g_autoptr(GMatchInfo) first = NULL, times = NULL;
    const char *failure = strstr(line, "Benchmark failed (");
    bool is_first = g_regex_match(reader->first_line, line, 0, &first);
    if (is_first || (failure && !reader->timing.row)) {
        g_autofree char *piece = is_first ? g_match_info_fetch(first, 1) : g_strndup(line, failure - line);
        append_wrapped(reader->name, piece);
        reader->timing = (struct timing){.row = add_row(reader)};
    }
    if (failure) {
        row_mark_failed(reader->timing.row, "%s", failure);
        reader->timing.row = NULL;
    } else if (is_first) {
        reader->timing.iterations = number_at(first, 3);
        return analysed || add_mean(reader, first, 4, error);
    } else if (g_regex_match(reader->times, line, 0, &times)) {
        return !reader->timing.row || add_mean(reader, times, 1, error);
    } else if (line[strspn(line, " ")] && !is_rule(line, "-") && *line != ' ') {
        append_wrapped(reader->name, line);
    }
    return true;
}

static void read_verdict(struct reader *reader, const char *line)
{
    if (strstr(line, "SKIPPED"))
        row_mark_skipped(add_row(reader), line);
    else
        row_mark_failed(reader->timing.row ? reader->timing.row : add_row(reader), "%s", line);
    reader->timing.row = NULL;
    reader->in_table = false;
}

bool catch2_console_read(char **lines, struct rows *rows, GError **error)
{
    g_autoptr(GString) path = g_string_new(NULL), name = g_string_new(NULL);
    g_autoptr(GRegex) first_line = g_regex_new("^(.{0,200}?)(?<! ) +([0-9]+) +([0-9]+) +" TIME, 0, 0, NULL),
                      times = g_regex_new("^ +" TIME, 0, 0, NULL),
                      verdict = g_regex_new("[0-9]\\)?: (FAILED|SKIPPED):", 0, 0, NULL);
    struct reader reader = {rows, path, name, .first_line = first_line, .times = times};
    bool analysed = true;
    for (size_t i = 0; lines[i]; i++) {
        if (is_rule(lines[i], "-")) {
            i += read_heading(&reader, lines + i);
            g_string_truncate(name, 0);
        } else if (is_rule(lines[i], "=")) {
            reader.in_table = false;
            rows_start_run(rows);
        } else if (g_str_has_prefix(lines[i], TABLE_HEADING)) {
            reader.in_table = true;
            analysed = !strstr(lines[i], "mean");
        } else if (g_regex_match(verdict, lines[i], 0, NULL)) {
            read_verdict(&reader, lines[i]);
        } else if (reader.in_table && !read_table_line(&reader, lines[i], analysed, error)) {
            g_prefix_error(error, "%zu: ", i + 1);
            return false;
        }
    }
    if (reader.timing.row)
        row_mark_failed(reader.timing.row, "the report ends in the midst of it");
    return true;
}
