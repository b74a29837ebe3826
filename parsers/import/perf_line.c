#include "parsers/import/perf_line.h"

#include <string.h>

/* clang-format off */
#define STAMP "\\d+\\.\\d{9}"
#define MISSING "<not (?:counted|supported)>"
#define DECIMAL "\\d++(?:[.,]\\d++)?"
#define GROUPED "(?>\\d++(?:[.,'\\x{2019}\\x{a0}\\x{202f}]\\d{2,4}(?!\\d)| \\d{3}(?!\\d))*(?:[.,]\\d++)?)"
#define SPLIT_UP "(?:CPU\\d+|S\\d+(?:-[DCL]\\w+)*|N\\d+)"
#define KEY(name) "\"" name "\" *: *"

/* In text, two words are a unit and an event, or an event and a cgroup. A unit stands right after its value. */
#define TEXT_UNIT "(?|\\s++(?<unit>(?i:msec|ns|joules|mib))\\s++| (?<unit>[A-Za-z]++) {1,8}+|\\s++|\\s++(?<unit>[A-Za-z]++)\\s++)"
#define TEXT_REST \
    TEXT_UNIT "(?<event>[A-Za-z]\\S*+)(?:\\s++\\((?<old_unit>msec)\\))?(?:\\s++(?<cgroup>[^\\s#(\\[]\\S*+))?" \
    "\\s*+(?:[#(\\[].*?){0,1}?(?:[(\\[]\\s*+(?<percent>" DECIMAL ")%[)\\]])?\\s*$"
#define TIME_REST " (?<unit>seconds) (?<event>time elapsed|user|sys)\\b"

/* With -x nothing is quoted, so the separator is whatever stands between all of the fields. */
#define MARK "\\k<mark>"
#define ANY_MARK "(?<mark>\\D.{0,255}?)"
#define RUNNING MARK "(?<running>\\d++)" MARK "(?<percent>(?:100|\\d\\d?)[.,]\\d\\d)(?:" MARK "|\\s*$)"
#define FIELDS_REST "(?<unit>[A-Za-z]*?)" MARK "(?<event>[A-Za-z].*?)(?:" MARK DECIMAL "%)?" RUNNING
#define FIELDS_VALUE "(?<value>" MISSING "|" DECIMAL ")"
#define HAS_PERCENT "(?=.*\\d[.,]\\d\\d)" /* turns most other lines away at once */
#define SEPARATED "^" HAS_PERCENT "\\s*+(?J)(?:(?:(?<interval>" STAMP ")|(?<summary>summary))" ANY_MARK FIELDS_VALUE MARK "|" \
    "(?!" STAMP ")" FIELDS_VALUE ANY_MARK ")" FIELDS_REST

/* No counter's line is longer, and the search for a separator is slow on a program's long lines. */
#define MAX_COUNTER_BYTES 2048

/* Stands for the usual separators and the file's own. */
#define KNOWN_MARK "KNOWN_MARK"

#define TOO_FINE "counts are split by processor or thread; run perf without -A and --per-*"
#define NO_NUMBER "the value '\\g<value>' of perf stat is not a number"
#define CUT_SHORT "this line of perf stat is cut short or has unknown columns"

/* The first that matches decides. */
static const struct form {
    const char *pattern;
    enum perf_line_kind kind;
    bool only_in_table;
    const char *complaint;
} forms[] = {
    {"^\\s*+Performance counter stats for (?|'(?<command>.*)'|(?<command>.*?))(?: \\(\\d+ runs\\))?:?\\s*$",
     .kind = PERF_HEADING},
    {"^# started on ", .kind = PERF_RESTART},

    {"^\\s*+(?:" STAMP "[\\s,;]++)?" SPLIT_UP "[\\s,;]++[\\d<]", .complaint = TOO_FINE},
    {"^\\s*+\\S+-\\d++\\s++(?:" MISSING "|" GROUPED ")\\s++[A-Za-z]", .only_in_table = true, .complaint = TOO_FINE},
    {KEY("(?:cpu|core|die|socket|node|thread)") ".*\"counter-value\"", .complaint = TOO_FINE},

    {SEPARATED, .kind = PERF_RECORD},
    {"^\\s*+\\{(?:" KEY("interval") "(?<interval>" DECIMAL "), *)?" KEY("counter-value") "\"" FIELDS_VALUE "\", *"
     KEY("unit") "\"(?<unit>[^\"]*+)\", *" KEY("event") "\"(?<event>[^\"]++)\""
     "(?:, *" KEY("cgroup") "\"(?<cgroup>[^\"]*+)\")?.*?"
     KEY("event-runtime") "(?<running>\\d++), *" KEY("pcnt-running") "(?<percent>" DECIMAL ").*\\}",
     .kind = PERF_RECORD},
    {"^\\s*+(?<value>" DECIMAL ")(?: \\+- " DECIMAL ")?" TIME_REST, .kind = PERF_TIME},
    {"^\\s*+(?<interval>" STAMP ")\\s++(?<value>" MISSING "|" GROUPED ")" TEXT_REST, .kind = PERF_TEXT},
    {"^\\s*+(?<value>" MISSING "|" GROUPED ")" TEXT_REST, .kind = PERF_TEXT, .only_in_table = true},

    {"^" HAS_PERCENT "\\s*+(?:" STAMP "\\D+?)?(?:" SPLIT_UP "|[A-Za-z].{0,15}?-\\d++)" ANY_MARK "[\\d<].*" RUNNING,
     .complaint = TOO_FINE},
    {"^\\s*+(?<value>\\S++)(?: \\+- \\S++)?" TIME_REST "\\s*+(?:\\(|$)", .complaint = NO_NUMBER},
    {"^\\s*+" STAMP "\\s{2,}+(?<value><[^>]*>|(?!#\\s)\\S++)" TEXT_REST, .complaint = NO_NUMBER},
    {"^(?:\\s++|(?=\\S++(?:  | msec)))(?<value><[^>]*>|(?!#\\s)\\S++)" TEXT_REST, .only_in_table = true, .complaint = NO_NUMBER},
    {"^" HAS_PERCENT " *+(?:(?:" STAMP "|summary)" KNOWN_MARK ")?(?<value>.{0,64}?)(?<mark>" KNOWN_MARK ")" FIELDS_REST,
     .complaint = NO_NUMBER},
    {KEY("counter-value") "\"(?!(?:" MISSING "|" DECIMAL ")\")(?<value>[^\"]*+)\"", .complaint = NO_NUMBER},

    {"\"counter-value\"", .complaint = CUT_SHORT},
    {"^" HAS_PERCENT "\\s*+(?:summary|" MISSING "|" DECIMAL ")(?<mark>" KNOWN_MARK ")\\PL*+\\pL.*" RUNNING, .complaint = CUT_SHORT},
    {"^\\s*+(?:(?:" STAMP "|summary)" KNOWN_MARK ")?" FIELDS_VALUE "(?<mark>" KNOWN_MARK ")(?:msec|ns)?" MARK "[A-Za-z]",
     .complaint = CUT_SHORT},
};
/* clang-format on */

struct perf_syntax {
    GRegex *regexes[G_N_ELEMENTS(forms)];
    GPtrArray *strings; /* of the last line */
};

static char *known_marks(char **lines)
{
    g_autoptr(GRegex) separated = g_regex_new(SEPARATED, 0, 0, NULL);
    g_autofree char *mark = NULL;
    for (; *lines && !mark; lines++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (strlen(*lines) <= MAX_COUNTER_BYTES && g_regex_match(separated, *lines, 0, &match))
            mark = g_match_info_fetch_named(match, "mark");
    }
    g_autofree char *escaped = g_regex_escape_string(mark ? mark : ",", -1);
    return g_strdup_printf("(?:%s|[,;\\t|])", escaped);
}

struct perf_syntax *perf_syntax_new(char **lines)
{
    struct perf_syntax *syntax = g_new(struct perf_syntax, 1);
    g_autofree char *marks = known_marks(lines);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GString) pattern = g_string_new(forms[i].pattern);
        g_string_replace(pattern, KNOWN_MARK, marks, 0);
        syntax->regexes[i] = g_regex_new(pattern->str, 0, 0, NULL);
    }
    syntax->strings = g_ptr_array_new_with_free_func(g_free);
    return syntax;
}

void perf_syntax_free(struct perf_syntax *syntax)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        g_regex_unref(syntax->regexes[i]);
    g_ptr_array_unref(syntax->strings);
    g_free(syntax);
}

static char *group(struct perf_syntax *syntax, const GMatchInfo *match, const char *name)
{
    char *text = g_match_info_fetch_named(match, name);
    g_ptr_array_add(syntax->strings, text ? text : g_strdup(""));
    return syntax->strings->pdata[syntax->strings->len - 1];
}

/*
 * Cuts the column of -G from @event, and returns it. The terms in "cpu/event=1,umask=2/" may hold the separator, and so
 * may any name if the separator is such as ":" or "-": then only an empty or absolute cgroup can be told.
 */
static const char *cut_cgroup(char *event, const char *mark)
{
    size_t name = strspn(event, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    char *terms_end = event[name] == '/' ? strchr(event + name + 1, '/') : NULL;
    bool fits_in_name = g_regex_match_simple("^[-\\w.:/=]$|^\\w+$", mark, 0, 0);
    for (char *at = terms_end ? terms_end + 1 : event + 1; (at = strstr(at, mark)); at++) {
        const char *cgroup = at + strlen(mark);
        if (!fits_in_name || *cgroup == '/' || (!*cgroup && !g_ascii_isalnum(*mark))) {
            *at = '\0';
            return cgroup;
        }
    }
    return "";
}

static struct perf_line line_of(struct perf_syntax *syntax, enum perf_line_kind kind, const GMatchInfo *match)
{
    const char *old_unit = group(syntax, match, "old_unit"), *mark = group(syntax, match, "mark");
    char *event = group(syntax, match, "event");
    return (struct perf_line){
        .kind = kind,
        .command = group(syntax, match, "command"),
        .interval = group(syntax, match, "interval"),
        .summary = group(syntax, match, "summary"),
        .value = group(syntax, match, "value"),
        .unit = *old_unit ? old_unit : group(syntax, match, "unit"),
        .event = event,
        .cgroup = *mark ? cut_cgroup(event, mark) : group(syntax, match, "cgroup"),
        .running_ns = group(syntax, match, "running"),
        .running_percent = group(syntax, match, "percent"),
    };
}

bool perf_line_parse(struct perf_syntax *syntax, const char *text, bool in_table, struct perf_line *line,
                     GError **error)
{
    g_ptr_array_set_size(syntax->strings, 0);
    *line = (struct perf_line){.kind = PERF_FOREIGN};
    bool is_long = strlen(text) > MAX_COUNTER_BYTES;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        bool applies = (in_table || !forms[i].only_in_table) && (!is_long || forms[i].kind == PERF_HEADING);
        if (!applies || !g_regex_match(syntax->regexes[i], text, 0, &match))
            continue;
        if (forms[i].complaint) {
            g_autofree char *complaint = g_match_info_expand_references(match, forms[i].complaint, NULL);
            return fail(error, ERROR_INPUT, "%s", complaint);
        }
        *line = line_of(syntax, forms[i].kind, match);
        break;
    }
    return true;
}
