#include "parsers/import/import.h"

#include "parsers/import/formats.h"
#include "parsers/model/results_json.h"
#include "parsers/model/text_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MAX_LINE_BYTES (64 << 10)
#define HEAD_BYTES (256 << 10)

static bool read_json(const char *name, const char *text, size_t length, struct rows *rows, GError **error)
{
    bool is_google = strstr(text, "\"context\"") && !strstr(text, "\"format\"");
    g_autofree char *mended = is_google ? g_memdup2(text, length + 1) : NULL;
    if (mended)
        google_benchmark_mend(mended);
    g_autoptr(json_t) root = json_parse(name, mended ? mended : text, length,
                                        is_google ? JSON_DECODE_INT_AS_REAL : JSON_REJECT_DUPLICATES, error);
    if (!root)
        return false;

    bool read;
    if (json_object_get(root, "context") && !json_object_get(root, "format")) {
        read = google_benchmark_read(root, rows, error);
    } else if (json_object_get(root, "results")) {
        read = hyperfine_read(root, rows, error);
    } else {
        results_free(rows->results);
        read = (rows->results = results_from_json(root, error));
    }
    if (!read)
        g_prefix_error(error, "%s: ", name);
    return read;
}

static bool read_lines(const char *name, const char *text, size_t length, struct rows *rows, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, length);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (char *at = valid; (at = strchr(at, '\r')); at++)
        if (at[1] != '\n')
            *at = '\n';
    for (char *rest = valid, *line; (line = strsep(&rest, "\n"));) {
        /* No counter's line is this long, but a program's own output may be. */
        if (strlen(line) > MAX_LINE_BYTES)
            line[0] = 0;
        line[strcspn(line, "\r")] = 0;
        g_ptr_array_add(lines, line);
    }
    g_ptr_array_add(lines, NULL);

    char **all = (char **)lines->pdata;
    if (!(ghc_notes_recognise(all) ? ghc_notes_read : perf_stat_read)(all, rows, error)) {
        g_prefix_error(error, "%s:", name);
        return false;
    }
    if (!rows->results->rows->len && strstr(valid, "\nevents:"))
        return fail(error, ERROR_INPUT, "%s: a profile cannot be read from a pipe; save it as a file", name);
    return rows->results->rows->len ||
           fail(error, ERROR_INPUT,
                "%s %s; benchgrind reads its own results and those of Cachegrind, Callgrind, perf stat, hyperfine "
                "(JSON), Google Benchmark (JSON) and GHC",
                name,
                !length                   ? "is empty"
                : memchr(text, 0, length) ? "is not UTF-8 text"
                                          : "has no measurements");
}

struct results *import_text(const char *name, const char *text, size_t length, GError **error)
{
    g_auto(rows) rows = rows_start(name);
    bool is_json = text[strspn(text, " \t\r\n")] == '{' && !strstr(text, "\"counter-value\"");
    return (is_json ? read_json : read_lines)(name, text, length, &rows, error) ? g_steal_pointer(&rows.results) : NULL;
}

/* NULL unless this is a profile. A pipe gives nothing, and is not used up. */
static char *profile_head(const char *path)
{
    int descriptor = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    g_autofree char *head = g_malloc0(HEAD_BYTES + 1);
    bool is_profile = pread(descriptor, head, HEAD_BYTES, 0) > 0 &&
                      g_regex_match_simple("^(\\xEF\\xBB\\xBF)?(events:|desc: I1 cache|# callgrind format)", head,
                                           G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    close(descriptor);
    return is_profile ? g_steal_pointer(&head) : NULL;
}

bool import_is_profile(const char *path)
{
    g_autofree char *head = profile_head(path);
    return head;
}

struct results *import_file(const char *path, GError **error)
{
    g_autofree char *head = profile_head(path);
    if (head) {
        g_auto(rows) rows = rows_start(path);
        return valgrind_profile_read(path, head, &rows, error) ? g_steal_pointer(&rows.results) : NULL;
    }
    size_t length;
    g_autofree char *text = text_file_read(path, MAX_RESULT_BYTES, &length, error);
    return text ? import_text(path, text, length, error) : NULL;
}
