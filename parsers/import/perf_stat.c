/* The lines of perf stat: its text, -x and -j, with or without -r and -I. Whatever else is between them is passed over.
 */
#include "parsers/import/formats.h"
#include "parsers/import/perf_run.h"

#define STAMP "(?<interval>\\d+\\.\\d{9})"
#define MISSING "<not (?:counted|supported)>"
#define DECIMAL "\\d++(?:[.,]\\d++)?"
#define GROUPED "\\d++(?:[.,'\\x{2019}\\x{a0}\\x{202f}]\\d++| \\d{3}(?!\\d))*+"
#define JSON_KEY(name) "\"" name "\" *: *"
#define SPLIT_UP "(?:CPU\\d+|S\\d+(?:-[DCL]\\w+)*|N\\d+)"

enum kind { HEADING, RESTART, TOO_FINE, TIME, TEXT, SEPARATED, JSON, CUT_SHORT, KINDS };

/* The first that matches decides. In -x lines nothing is quoted, and a decimal comma looks like a separator. */
static const char *const patterns[KINDS] = {
    [HEADING] = "^\\s*+Performance counter stats for (?|'(?<command>.*)'|(?<command>.*?))(?: \\(\\d+ runs\\))?:?\\s*$",
    [RESTART] = "^# started on ",
    [TOO_FINE] = "^\\s*+(?:\\d+\\.\\d{9}[\\s,;]++)?" SPLIT_UP
                 "[\\s,;]++[\\d<]|" JSON_KEY("(?:cpu|core|die|socket|node|thread)") ".*\"counter-value\"",
    [TIME] = "^\\s*+(?<value>" DECIMAL ")(?: \\+- " DECIMAL ")? (?<unit>seconds) (?<event>time elapsed|user|sys)\\b",
    [TEXT] = "^\\s*+(?:" STAMP "\\s++(?=[\\d<]))?(?<value>" MISSING "|" GROUPED
             ")\\s++(?:(?<unit>[A-Za-z]++)\\s++(?=[A-Za-z]))?"
             "(?<event>[A-Za-z]\\S*+)(?:\\s++\\((?<old_unit>msec)\\))?\\s*+(?:[#(\\[].*?){0,1}?(?:[(\\[]\\s*+(?<"
             "percent>" DECIMAL ")%[)\\]])?\\s*$",
    [SEPARATED] = "^\\s*+(?:" STAMP "[,;\\t|])?(?<value>" MISSING
                  "|\\d++(?:[.,]\\d++)?)(?<mark>[,;\\t|])(?<unit>[A-Za-z]*+)\\k<mark>"
                  "(?<event>[A-Za-z].*?)\\k<mark>(?:" DECIMAL
                  "%\\k<mark>)?(?<running>\\d++)\\k<mark>(?<percent>\\d++[.,]\\d\\d)(?:\\k<mark>|\\s*$)",
    [JSON] = "^\\s*+\\{(?:" JSON_KEY("interval") "(?<interval>" DECIMAL "), *)?" JSON_KEY(
        "counter-value") "\"(?<value>" MISSING "|" DECIMAL
                         ")\", *" JSON_KEY("unit") "\"(?<unit>[^\"]*+)\", *" JSON_KEY(
                             "event") "\"(?<event>[^\"]++)\".*?" JSON_KEY("event-runtime") "(?<running>\\d++), "
                                                                                           "*" JSON_KEY("pcnt-"
                                                                                                        "runnin"
                                                                                                        "g") "("
                                                                                                             "?"
                                                                                                             "<"
                                                                                                             "p"
                                                                                                             "e"
                                                                                                             "r"
                                                                                                             "c"
                                                                                                             "e"
                                                                                                             "n"
                                                                                                             "t"
                                                                                                             ">" DECIMAL
                                                                                                             ")"
                                                                                                             "."
                                                                                                             "*"
                                                                                                             "\\}",
    [CUT_SHORT] = "\"counter-value\"|^\\s*+(?:\\d+\\.\\d{9}[,;\\t|])?(?:" MISSING "|" DECIMAL
                  ")([,;\\t|])(?:msec|ns)?\\1[a-zA-Z]",
};

struct reader {
    GRegex *regexes[KINDS];
    struct perf_run run;
    struct rows *rows;
    bool in_text; /* after a heading, where a number and a word are a counter and not a program's output */
};

static const char *group(const GMatchInfo *match, const char *name, GPtrArray *strings)
{
    char *text = g_match_info_fetch_named(match, name);
    g_ptr_array_add(strings, text);
    return text ? text : "";
}

static bool start_run(struct reader *reader, const char *command, bool in_text, GError **error)
{
    bool finished = perf_run_finish(&reader->run, reader->rows, error);
    g_free(reader->run.command);
    reader->run.command = g_strdup(command);
    reader->in_text = in_text;
    return finished;
}

static bool read_counter(struct reader *reader, enum kind kind, const GMatchInfo *match, GError **error)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    const char *old_unit = group(match, "old_unit", strings);
    struct perf_line line = {
        .interval = group(match, "interval", strings),
        .value = group(match, "value", strings),
        .unit = *old_unit ? old_unit : group(match, "unit", strings),
        .event = group(match, "event", strings),
        .running_ns = group(match, "running", strings),
        .running_percent = group(match, "percent", strings),
    };
    /* Only intervals have a program's output among their lines, and the times come after all counters. */
    if (kind == TEXT && !*line.interval && !reader->in_text)
        return true;
    reader->in_text &= kind != TIME && !*line.interval;

    bool another_run = kind >= SEPARATED && !*line.interval && perf_run_began_with(&reader->run, line.event);
    return (!another_run || start_run(reader, NULL, false, error)) && perf_run_add(&reader->run, &line, error);
}

static bool read_line(struct reader *reader, const char *line, GError **error)
{
    for (enum kind kind = 0; kind < KINDS; kind++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(reader->regexes[kind], line, 0, &match))
            continue;
        g_autofree char *command = kind == HEADING ? g_match_info_fetch_named(match, "command") : NULL;
        switch (kind) {
        case HEADING:
        case RESTART:
            return start_run(reader, command, kind == HEADING, error);
        case TOO_FINE:
            return fail(error, ERROR_INPUT, "counts are split by processor or thread; run perf without -A and --per-*");
        case CUT_SHORT:
            return fail(error, ERROR_INPUT, "this line of perf stat is cut short or has unknown columns");
        default:
            return read_counter(reader, kind, match, error);
        }
    }
    return true;
}

bool perf_stat_read(char **lines, struct rows *rows, GError **error)
{
    struct reader reader = {.run = perf_run_start(), .rows = rows};
    for (enum kind kind = 0; kind < KINDS; kind++)
        reader.regexes[kind] = g_regex_new(patterns[kind], 0, 0, NULL);

    size_t number = 0;
    bool read = true;
    while (read && lines[number])
        read = read_line(&reader, lines[number++], error);
    read = read && perf_run_finish(&reader.run, rows, error);
    if (!read)
        g_prefix_error(error, "%zu: ", number);

    perf_run_clear(&reader.run);
    for (enum kind kind = 0; kind < KINDS; kind++)
        g_regex_unref(reader.regexes[kind]);
    return read;
}
