/* The output of `go test -bench`, with or without -v and -json. Each result line is one sample. */
#include "parsers/import/formats.h"

#include <math.h>
#include <string.h>

#define PREFIX "Benchmark"
#define BLANKS " \t"
#define DIGITS "0123456789"

/* A result, failure or skip. Rows come last, since only the whole file tells what is GOMAXPROCS in a name. */
struct outcome {
    char *name;
    const char *package;
    bool has_suffix; /* its "-8" may be GOMAXPROCS */
    enum status status;
    const char *reason;
    char **fields; /* of a result: the iterations, then pairs of value and unit */
    size_t line;
};

struct reader {
    GArray *outcomes;
    const char *package;
    char *running;         /* named, and without an outcome so far */
    const char *announced; /* by -v, without GOMAXPROCS */
    const char *logged;    /* its latest message under -v */
    bool has_failure;
    bool crashed; /* and no outcome has come since */
};

static void outcome_clear(void *data)
{
    struct outcome *outcome = data;
    g_free(outcome->name);
    g_strfreev(outcome->fields);
}

static const char *after(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

static bool is_name(const char *text)
{
    const char *rest = after(text, PREFIX);
    return rest && !g_unichar_islower(g_utf8_get_char(rest)) && *rest != ':';
}

/* NULL unless @text starts with a whole number, another number and a unit. */
static char **result_fields(const char *text)
{
    text += strspn(text, BLANKS);
    if (!g_ascii_isdigit(*text))
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) words = g_strsplit_set(text, BLANKS, -1);
    for (char **word = words; *word; word++)
        if (**word)
            g_strv_builder_add(builder, *word);
    g_auto(GStrv) fields = g_strv_builder_end(builder);
    double value;
    bool is_result =
        g_strv_length(fields) >= 3 && !fields[0][strspn(fields[0], DIGITS)] && number_in(fields[1], &value);
    return is_result ? g_steal_pointer(&fields) : NULL;
}

bool go_recognise(char **lines)
{
    for (; *lines; lines++) {
        g_auto(GStrv) fields = is_name(*lines) ? result_fields(*lines + strcspn(*lines, BLANKS)) : NULL;
        if (fields || after(*lines, "goarch: ") || after(*lines, "--- FAIL: " PREFIX) ||
            after(*lines, "--- SKIP: " PREFIX))
            return true;
    }
    return false;
}

/* Where "-8" starts, or the end. */
static char *suffix_of(const char *name)
{
    char *dash = strrchr(name, '-');
    return dash && dash[1] && !dash[1 + strspn(dash + 1, DIGITS)] ? dash : strchr(name, 0);
}

/* Takes over @outcome.name and @outcome.fields. */
static void add_outcome(struct reader *reader, struct outcome outcome)
{
    outcome.package = reader->package;
    outcome.has_suffix = *suffix_of(outcome.name) && g_strcmp0(outcome.name, reader->announced);
    g_array_append_val(reader->outcomes, outcome);
    reader->crashed = false;
    reader->has_failure |= outcome.status == STATUS_FAILED;
    g_clear_pointer(&reader->running, g_free);
}

static struct outcome *last_outcome(const struct reader *reader)
{
    guint size = reader->outcomes->len;
    struct outcome *last = size ? &g_array_index(reader->outcomes, struct outcome, size - 1) : NULL;
    return last && last->package == reader->package ? last : NULL;
}

/* Go runs nothing after a crash, so one that cannot be placed still gets a row. */
static void add_crash(struct reader *reader, const char *reason)
{
    struct outcome *last = last_outcome(reader);
    if (!reader->running && reader->crashed)
        return;
    if (!reader->running && last && last->fields && g_str_equal(last->fields[0], "0")) {
        /* While a panic unwinds, Go may still print an empty result. */
        last->status = STATUS_FAILED;
        last->reason = reason;
    } else {
        char *name = g_strdup(reader->running ? reader->running : "go test");
        add_outcome(reader, (struct outcome){name, .status = STATUS_FAILED, .reason = reason});
    }
    reader->crashed = true;
}

static const char *message_in(const char *line)
{
    return line && after(line, "    ") && strstr(line, ".go:") ? line + strspn(line, BLANKS) : NULL;
}

/* The message follows, or with -v it came before. */
static void read_verdict(struct reader *reader, const char *text, enum status status, const char *next_line)
{
    g_autofree char *name = g_strndup(text, strcspn(text, BLANKS));
    const char *reason = reader->logged ? reader->logged : message_in(next_line);
    const struct outcome *last = last_outcome(reader);
    const char *below = last ? after(last->name, name) : NULL;
    if (reason || !below || *below != '/') /* else it only repeats the failure of a sub-benchmark */
        add_outcome(reader, (struct outcome){g_steal_pointer(&name), .status = status, .reason = reason});
    reader->logged = NULL;
}

/* After "FAIL", an exit status only sums up the failures that were named. */
static bool is_crash(const struct reader *reader, const char *line, const char *previous)
{
    if (after(line, "exit status ") || after(line, "signal: "))
        return !reader->has_failure || !g_str_equal(previous, "FAIL");
    return after(line, "panic: ") || after(line, "fatal error: ") || (after(line, "FAIL\t") && strchr(line, '['));
}

/* What a benchmark prints without a newline runs into Go's next line. Returns where that starts. */
static const char *past_printed(const char *line)
{
    if (message_in(line))
        return line;
    const char *limit = strstr(line, "/op") ? strstr(line, "/op") : line + strcspn(line, "\t");
    for (const char *at = line; at < limit; at++) {
        if (after(at, "--- FAIL: " PREFIX) || after(at, "--- SKIP: " PREFIX))
            return at;
        if (!is_name(at))
            continue;
        const char *end = at + strcspn(at, BLANKS);
        if (end[strspn(end, " ")] == '\t')
            return at;
        at = end - 1;
    }
    return line;
}

/* Likewise for a result that Go writes after the name: its iterations end at the tab before the time. */
static const char *result_start(const char *text)
{
    const char *unit = strstr(text, " ns/op"), *start = unit ? g_strrstr_len(text, unit - text, "\t") : NULL;
    while (start && start > text && g_ascii_isdigit(start[-1]))
        start--;
    return start ? start : text;
}

static void read_line(struct reader *reader, char **lines, size_t index)
{
    const char *line = past_printed(lines[index]), *start = line, *rest;
    if (is_name(line)) {
        size_t length = strcspn(line, BLANKS);
        g_free(reader->running);
        reader->running = g_strndup(line, length);
        if (!line[length]) {
            reader->announced = line;
            reader->logged = NULL;
        }
        line += length + strspn(line + length, BLANKS);
    }

    /* What a benchmark prints comes between its name and its result. */
    g_auto(GStrv) fields = reader->running && (line != start || strstr(line, "/op")) ? result_fields(line) : NULL;
    if (!fields && reader->running && strstr(line, " ns/op"))
        fields = result_fields(result_start(line));
    if (fields)
        add_outcome(reader, (struct outcome){g_strdup(reader->running), .reason = reader->logged, .line = index + 1,
                                             .fields = g_steal_pointer(&fields)});
    else if ((rest = after(line, "pkg: ")))
        reader->package = rest;
    else if (after(line, "goos: "))
        reader->crashed = reader->has_failure = false;
    else if ((rest = after(line, "--- FAIL: ")))
        read_verdict(reader, rest, STATUS_FAILED, lines[index + 1]);
    else if ((rest = after(line, "--- SKIP: ")) && is_name(rest))
        read_verdict(reader, rest, STATUS_SKIPPED, lines[index + 1]);
    else if (is_crash(reader, line, index ? lines[index - 1] : ""))
        add_crash(reader, line);
    else if (reader->announced && message_in(line))
        reader->logged = message_in(line);
    else if (g_str_equal(line, "PASS") || g_str_equal(line, "FAIL"))
        g_clear_pointer(&reader->running, g_free);
}

/* Machines differ in GOMAXPROCS, so it is dropped, unless -cpu made it part of what is compared. */
static void drop_common_suffix(GArray *outcomes)
{
    g_autofree char *common = NULL;
    items_foreach (const struct outcome, outcome, outcomes) {
        if (!outcome->fields)
            continue;
        if (!outcome->has_suffix || (common && !g_str_equal(common, suffix_of(outcome->name))))
            return;
        common = common ? common : g_strdup(suffix_of(outcome->name));
    }
    /* A failure in the first, trial iteration is reported without it. */
    items_foreach (struct outcome, outcome, outcomes)
        if (outcome->has_suffix && (common ? g_str_equal(common, suffix_of(outcome->name)) : true))
            *suffix_of(outcome->name) = 0;
}

static bool read_result(const struct outcome *outcome, struct result *row, struct rows *rows, GError **error)
{
    double iterations = g_ascii_strtod(outcome->fields[0], NULL);
    for (char **field = outcome->fields + 1; *field; field += 2) {
        double value;
        if (!field[1] || !number_in(*field, &value))
            return fail(error, ERROR_INPUT, "expected a number and a unit at '%s'", *field);
        if (g_ascii_strcasecmp(field[1], "ns/op") != 0)
            row_add_sample(row, field[1], value);
        else if (!rows_add_timing(rows, (struct timing){row, iterations, value}, error))
            return false;
        if (!row_check_size(row, error))
            return false;
    }
    return true;
}

static bool add_rows(GArray *outcomes, struct rows *rows, GError **error)
{
    items_foreach (const struct outcome, outcome, outcomes) {
        struct result *row = result_new(outcome->name);
        row->variant = g_strdup(outcome->package);
        row = rows_add(rows, row);
        const char *reason = outcome->reason ? outcome->reason : NO_REASON;
        if (outcome->status == STATUS_FAILED) {
            row_mark_failed(row, "it failed: %s", reason);
        } else if (outcome->status == STATUS_SKIPPED || g_str_equal(outcome->fields[0], "0")) {
            row_mark_skipped(row, reason);
        } else if (!read_result(outcome, row, rows, error)) {
            g_prefix_error(error, "%zu: ", outcome->line);
            return false;
        }
    }
    return true;
}

bool go_read(char **lines, struct rows *rows, GError **error)
{
    g_autoptr(GArray) outcomes = g_array_new(FALSE, FALSE, sizeof(struct outcome));
    g_array_set_clear_func(outcomes, outcome_clear);
    struct reader reader = {.outcomes = outcomes};
    for (char **line = lines; *line; line++)
        g_strchomp(*line);
    for (size_t i = 0; lines[i]; i++)
        read_line(&reader, lines, i);
    if (reader.running)
        add_crash(&reader, "the output ends before its result");
    drop_common_suffix(outcomes);
    return add_rows(outcomes, rows, error);
}

bool go_events_recognise(char **lines)
{
    return lines_hold(lines, "\"Action\":");
}

/* An event holds any piece of a line, and the events of packages may be mixed. */
bool go_events_read(char **lines, struct rows *rows, GError **error)
{
    g_autoptr(json_t) events = json_lines(lines, "\"Action\":", error), packages = json_object();
    if (!events)
        return false;
    size_t i;
    json_t *event, *pieces, *piece;
    json_array_foreach (events, i, event) {
        const char *package = text_of(event, "Package");
        if (!package || !text_of(event, "Output"))
            continue;
        if (!json_object_get(packages, package))
            json_object_set_new(packages, package, json_array());
        json_array_append(json_object_get(packages, package), json_object_get(event, "Output"));
    }

    g_autoptr(GString) text = g_string_new(NULL);
    const char *package;
    json_object_foreach (packages, package, pieces) {
        g_string_append_printf(text, "\npkg: %s\n", package);
        json_array_foreach (pieces, i, piece)
            g_string_append(text, json_string_value(piece));
    }
    g_autofree char **output = lines_split(text->str);
    return go_read(output, rows, error);
}
