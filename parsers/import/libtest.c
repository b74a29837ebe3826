/* The output of Rust's own `#[bench]`, which other harnesses imitate. The median of a run is one sample. */
#include "parsers/import/cargo_output.h"
#include "parsers/import/formats.h"

#include <string.h>

#define LINE "^test (.+?)(?<! ) +\\.\\.\\. ?(.*)"
#define RESULT "^bench: +([0-9][0-9,]*(?:\\.[0-9]+)?) (\\S+)/iter \\(\\+/- [0-9,.]+\\)"
#define EVENT "\"type\":"

bool libtest_recognise(char **lines)
{
    for (; *lines; lines++)
        if (g_str_has_prefix(*lines, "test ") && strstr(*lines, " ... "))
            return true;
    return false;
}

static bool read_result(const GMatchInfo *match, struct result *row, struct rows *rows, GError **error)
{
    g_autofree char *grouped = g_match_info_fetch(match, 1), *unit = g_match_info_fetch(match, 2);
    g_autoptr(GString) number = g_string_new(grouped);
    g_string_replace(number, ",", "", 0);
    double time = g_ascii_strtod(number->str, NULL) * nanoseconds_in(unit);
    return rows_add_timing(rows, (struct timing){row, .nanoseconds = time}, error);
}

struct reader {
    struct cargo_output cargo;
    char *running; /* named, and without an outcome so far */
    bool in_program;
};

/* A crash may leave even the name unprinted. */
static void end_unfinished(struct reader *reader)
{
    if (reader->running)
        row_mark_failed(cargo_row(&reader->cargo, reader->running), "it has no result");
    else if (reader->in_program)
        row_mark_failed(cargo_row(&reader->cargo, "cargo bench"), "a program ended before its summary");
    g_clear_pointer(&reader->running, g_free);
    reader->in_program = false;
}

/* `cargo bench` lists every ordinary test as ignored too, so what is ignored has no row. */
static bool read_outcome(struct reader *reader, const GRegex *result, const char *outcome, GError **error)
{
    g_autoptr(GMatchInfo) timed = NULL;
    if (g_regex_match(result, outcome, 0, &timed)) {
        if (!read_result(timed, cargo_row(&reader->cargo, reader->running), reader->cargo.rows, error))
            return false;
    } else if (g_str_has_prefix(outcome, "bench:")) {
        return fail(error, ERROR_INPUT, "expected a time such as 1,200 ns/iter (+/- 30)");
    } else if (g_str_equal(outcome, "FAILED")) {
        row_mark_failed(cargo_row(&reader->cargo, reader->running), "it failed");
    } else if (!g_str_equal(outcome, "ok") && !g_str_has_prefix(outcome, "ignored")) {
        return true; /* what the benchmark prints */
    }
    g_clear_pointer(&reader->running, g_free);
    return true;
}

static void reader_clear(struct reader *reader)
{
    cargo_output_clear(&reader->cargo);
    g_free(reader->running);
}

DEFINE_AUTO(reader)

bool libtest_read(char **lines, struct rows *rows, GError **error)
{
    g_autoptr(GRegex) line = g_regex_new(LINE, G_REGEX_CASELESS, 0, NULL),
                      result = g_regex_new(RESULT, G_REGEX_CASELESS, 0, NULL),
                      start = g_regex_new("^running [0-9]+ tests?\\s*$", 0, 0, NULL);
    g_auto(reader) reader = {.cargo = cargo_start(rows)};
    for (size_t i = 0; lines[i]; i++) {
        g_autoptr(GMatchInfo) named = NULL;
        bool is_named = g_regex_match(line, lines[i], 0, &named), starts = g_regex_match(start, lines[i], 0, NULL);
        if (starts || (is_named && reader.running))
            end_unfinished(&reader);
        reader.in_program = starts || (reader.in_program && !g_str_has_prefix(lines[i], "test result:"));
        reader.running = is_named ? g_match_info_fetch(named, 1) : reader.running;
        cargo_follow(&reader.cargo, lines[i]);

        g_autofree char *outcome = g_strstrip(is_named ? g_match_info_fetch(named, 2) : g_strdup(lines[i]));
        if (reader.running && !read_outcome(&reader, result, outcome, error)) {
            g_prefix_error(error, "%zu: ", i + 1);
            return false;
        }
    }
    end_unfinished(&reader);
    return true;
}

bool libtest_events_recognise(char **lines)
{
    return lines_hold(lines, "{ \"type\": \"suite\"") || lines_hold(lines, "{ \"type\": \"bench\"");
}

static void fail_unfinished(struct rows *rows, const char *running)
{
    row_mark_failed(rows_add(rows, result_new(running ? running : "cargo bench")),
                    running ? "it has no result" : "a program ended before its summary");
}

bool libtest_events_read(char **lines, struct rows *rows, GError **error)
{
    g_autoptr(json_t) events = json_lines(lines, EVENT, error);
    size_t i;
    json_t *event;
    const char *running = NULL;
    bool in_program = false;
    json_array_foreach (events, i, event) {
        const char *name = text_of(event, "name");
        bool starts = !g_strcmp0(text_of(event, "event"), "started");
        if (!g_strcmp0(text_of(event, "type"), "suite")) {
            if (starts && in_program)
                fail_unfinished(rows, running);
            in_program = starts;
        }
        running = starts ? name : NULL;
        if (name && !g_strcmp0(text_of(event, "event"), "failed"))
            row_mark_failed(rows_add(rows, result_new(name)), "it failed");
        if (name && !g_strcmp0(text_of(event, "type"), "bench") &&
            !rows_add_timing(
                rows, (struct timing){rows_add(rows, result_new(name)), .nanoseconds = number_of(event, "median")},
                error))
            return false;
    }
    if (in_program)
        fail_unfinished(rows, running);
    return events;
}
