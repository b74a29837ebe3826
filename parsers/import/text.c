/* Tells a text's format by its content. */
#include "parsers/import/formats.h"
#include "parsers/model/json_rows.h"
#include "parsers/model/results_json.h"

#include <string.h>

#define BLANKS " \t\r\n"

static const struct {
    bool (*recognise)(json_t *root);
    bool (*read)(json_t *root, struct rows *rows, GError **error);
} json_formats[] = {
    {google_benchmark_recognise, google_benchmark_read},
    {hyperfine_recognise, hyperfine_read},
    {pytest_benchmark_recognise, pytest_benchmark_read},
    {criterion_sample_recognise, criterion_sample_read},
    {vitest_recognise, vitest_read},
    {vitest_tests_recognise, vitest_tests_read},
    {jmh_recognise, jmh_read},
    {tinybench_recognise, tinybench_read},
};

/* perf's output may have a framework's within it, as that of any program. */
static bool has_perf_heading(char **lines)
{
    return lines_hold(lines, "Performance counter stats") || lines_hold(lines, "\"counter-value\"");
}

/* One `cargo bench` may print for both harnesses. */
static bool cargo_recognise(char **lines)
{
    return criterion_recognise(lines) || libtest_recognise(lines);
}

static bool cargo_read(char **lines, struct rows *rows, GError **error)
{
    return criterion_read(lines, rows, error) && libtest_read(lines, rows, error);
}

static const struct {
    bool (*recognise)(char **lines);
    bool (*read)(char **lines, struct rows *rows, GError **error);
} line_formats[] = {
    {ghc_notes_recognise, ghc_notes_read},           {has_perf_heading, perf_stat_read},
    {go_events_recognise, go_events_read},           {criterion_messages_recognise, criterion_messages_read},
    {libtest_events_recognise, libtest_events_read}, {go_recognise, go_read},
    {catch2_console_recognise, catch2_console_read}, {cargo_recognise, cargo_read},
};

static bool read_root(json_t *root, struct rows *rows, GError **error)
{
    for (size_t i = 0; !json_object_get(root, "format") && i < G_N_ELEMENTS(json_formats); i++)
        if (json_formats[i].recognise(root))
            return json_formats[i].read(root, rows, error);
    if (json_is_array(root))
        return true;
    results_free(rows->results);
    return (rows->results = results_from_json(root, error));
}

static bool read_json(const char *name, const char *text, size_t length, struct rows *rows, GError **error)
{
    bool is_ours = strstr(text, "\"format\"");
    bool has_bare_words = !is_ours && (strstr(text, "\"context\"") || strstr(text, "\"machine_info\""));
    g_autofree char *mended = has_bare_words ? g_memdup2(text, length + 1) : NULL;
    if (mended)
        google_benchmark_mend(mended);
    g_autoptr(json_t) root = is_ours
                                 ? json_parse_sparingly(name, text, length, error)
                                 : json_parse(name, mended ? mended : text, length,
                                              has_bare_words ? JSON_DECODE_INT_AS_REAL : JSON_REJECT_DUPLICATES, error);
    if (root && read_root(root, rows, error))
        return true;
    if (root)
        g_prefix_error(error, "%s: ", name);
    return false;
}

static bool read_lines(char **lines, struct rows *rows, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(line_formats); i++) {
        if (!line_formats[i].recognise(lines))
            continue;
        if (!line_formats[i].read(lines, rows, error))
            return false;
        if (rows->results->rows->len)
            return true;
    }
    return rows->results->rows->len || perf_stat_read(lines, rows, error);
}

static bool read_other(const char *name, const char *text, size_t length, struct rows *rows, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    bool is_xml = catch2_xml_recognise(valid);
    g_autofree char **lines = is_xml ? NULL : lines_split(valid);
    if (is_xml ? catch2_xml_read(valid, rows, error) : read_lines(lines, rows, error))
        return true;
    g_prefix_error(error, error && *error && g_ascii_isdigit(*(*error)->message) ? "%s:" : "%s: ", name);
    return false;
}

/* One document, and not an object on each line or a program's output that starts with a bracket. */
static bool is_json(const char *text)
{
    static const char *const first_keys[] = {"\"Time\"", "\"Action\"", "\"ImportPath\"", "\"reason\"", "\"type\""};
    const char *start = text + strspn(text, BLANKS), *inner = *start ? start + 1 + strspn(start + 1, BLANKS) : start;
    if (*start == '[')
        return *inner == '{' || *inner == ']';
    for (size_t i = 0; i < G_N_ELEMENTS(first_keys); i++)
        if (g_str_has_prefix(inner, first_keys[i]))
            return false;
    return *start == '{' && !strstr(text, "\"counter-value\"");
}

static bool refuse(const char *name, const char *text, size_t length, GError **error)
{
    if (strstr(text, "\nevents:"))
        return fail(error, ERROR_INPUT, "%s: a profile cannot be read from a pipe; save it as a file", name);
    return fail(error, ERROR_INPUT,
                "%s %s; benchgrind reads its own results and those of Cachegrind, Callgrind, perf stat, hyperfine, "
                "Google Benchmark, Catch2, Go, criterion, libtest, pytest-benchmark, vitest, tinybench, JMH and GHC",
                name,
                !length                   ? "is empty"
                : memchr(text, 0, length) ? "is not UTF-8 text"
                                          : "has no measurements");
}

struct results *import_report(const char *name, const char *text, size_t length, GArray **timings, GError **error)
{
    g_auto(rows) rows = rows_start(name);
    if (!(is_json(text) ? read_json : read_other)(name, text, length, &rows, error))
        return NULL;
    if (rows.results->imported && !rows.results->rows->len && !refuse(name, text, length, error))
        return NULL;
    if (timings)
        *timings = g_array_ref(rows.timings);
    return g_steal_pointer(&rows.results);
}

struct results *import_text(const char *name, const char *text, size_t length, GError **error)
{
    return import_report(name, text, length, NULL, error);
}
