/* Under the pinned clock a program's own timings repeat from run to run, and differ as soon as its work does. */
#include "harness/process/output_digest.h"

#include "parsers/model/digest.h"
#include "parsers/model/text_file.h"

#include <sys/stat.h>

#define LARGEST_REPORT (256 << 10)
#define NUMBER "(?<![\\w.,])\\d[\\d.,]*+"
#define DURATION NUMBER " ?(?:[pnuµμm]?s|secs?|seconds?)\\b"

/* In a table, the iterations and rates beside a duration go with it, and so does the padding. */
#define TIMINGS "(?<![ \\t])(?:[ \\t]*+" DURATION "|(?:\\t| {2})[ \\t]*+" NUMBER ")"

static gboolean drop_timings(const GMatchInfo *match, GString *rest, void *timings)
{
    g_autofree char *line = g_match_info_fetch(match, 0);
    g_autofree char *without = g_regex_replace_literal(timings, line, -1, 0, "", 0, NULL);
    g_string_append(rest, without ? without : line);
    return FALSE;
}

char *output_digest(const char *path)
{
    struct stat status;
    size_t length;
    g_autofree char *text =
        !stat(path, &status) && status.st_size ? text_file_read(path, LARGEST_REPORT, &length, NULL) : NULL;
    if (!text || !g_utf8_validate_len(text, length, NULL))
        return digest_of_file(path);
    g_autoptr(GRegex) lines = g_regex_new("^.*?" DURATION ".*", G_REGEX_MULTILINE, 0, NULL);
    if (!g_regex_match(lines, text, 0, NULL))
        return digest_of_file(path);
    g_autoptr(GRegex) timings = g_regex_new(TIMINGS, 0, 0, NULL);
    g_autofree char *rest = g_regex_replace_eval(lines, text, -1, 0, 0, drop_timings, timings, NULL);
    return digest_of_text(rest ? rest : text);
}
