#include "harness/process/secrets.h"

#include "parsers/model/fields.h"

#include <stdbool.h>
#include <string.h>

/* Shorter values turn up in ordinary text by chance. */
#define SHORTEST 8
#define SHORTEST_IF_NAMED_SECRET 6

#define NAMED_SECRET "TOKEN|SECRET|PASS|CREDENTIAL|PRIVATE|JWT|COOKIE|AUTH(?!OR)|KEYS?(_|$)|(^|_)PAT$"
#define WELL_KNOWN                                                                                                     \
    "^(_|HOME|USER|USERNAME|LOGNAME|HOSTNAME|SHELL|SHELLOPTS|(OLD)?PWD|TMPDIR|TZ|LANG|LANGUAGE|(COLOR)?TERM|EDITOR|"   \
    "VISUAL|PAGER|DISPLAY|CC|CXX|CPP|FC|LD|AR|MAKE|LIBS|NODE_ENV|DEBIAN_FRONTEND|.*(PATH|FLAGS|_VERSION)|"             \
    "(LC|XDG|TERM|CMAKE|RUSTUP|RUNNER|SLURM|GIT_AUTHOR|GIT_COMMITTER|GITLAB_USER)_.*|"                                 \
    "GITHUB_(SHA|JOB|(ACTION|ACTOR|EVENT|REF|REPOSITORY|RUN|WORKFLOW).*|.*_(REF|URL))|"                                \
    "CI_(COMMIT|DEFAULT|JOB|MERGE_REQUEST|PIPELINE|PROJECT|RUNNER|SERVER)_.*)$"
#define URL_PASSWORD "://(?:[^/@\\s:]*:)?([^/@\\s]+)@"

struct text {
    const char *bytes;
    size_t size;
    const char **owners; /* for each byte, the variable whose value it is part of, or NULL */
};

static bool matches(const char *pattern, const char *text, GRegexCompileFlags flags)
{
    return g_regex_match_simple(pattern, text, flags | G_REGEX_RAW, 0);
}

/* A key in base64 may begin with a slash too, but not with a folder that exists. */
static bool is_path(const char *value, bool named_secret)
{
    if (strchr(value, '\n') || !matches("^(~|\\.\\.?)?/", value, 0))
        return !named_secret && g_file_test(value, G_FILE_TEST_EXISTS);
    g_autofree char *top = g_strndup(value, 1 + strcspn(value + 1, "/"));
    return *value != '/' || g_file_test(top, G_FILE_TEST_IS_DIR) || (!named_secret && !strpbrk(value, "+="));
}

static void mark(struct text *text, const char *name, const char *value, size_t shortest)
{
    size_t length = strlen(value);
    const char *end = text->bytes + text->size;
    for (const char *at = text->bytes; length >= shortest && (at = memmem(at, end - at, value, length)); at++)
        for (size_t i = 0; i < length; i++)
            text->owners[at - text->bytes + i] = name;
}

static void mark_url_passwords(struct text *text, const char *name, const char *value)
{
    g_autoptr(GRegex) regex = g_regex_new(URL_PASSWORD, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, value, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *password = g_match_info_fetch(match, 1);
        mark(text, name, password, SHORTEST_IF_NAMED_SECRET);
    }
}

static void mark_variable(struct text *text, const char *name, const char *value)
{
    if (!value || strlen(value) < SHORTEST_IF_NAMED_SECRET)
        return;
    mark_url_passwords(text, name, value);
    bool named_secret = matches(NAMED_SECRET, name, G_REGEX_CASELESS);
    if ((!named_secret && matches(WELL_KNOWN, name, 0)) || is_path(value, named_secret))
        return;
    size_t shortest = named_secret ? SHORTEST_IF_NAMED_SECRET : SHORTEST;
    mark(text, name, value, shortest);
    /* A value of several lines is often shown in part, indented, or with its lines joined. */
    g_auto(GStrv) lines = g_strsplit_set(value, "\r\n", -1);
    for (char **line = lines; *line; line++)
        mark(text, name, g_strstrip(*line), shortest);
}

char *secrets_mask_from(const char *bytes, size_t size, size_t start, GTree *passed)
{
    g_autofree const char **owners = g_new0(const char *, size + 1);
    struct text text = {bytes, size, owners};
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        mark_variable(&text, *name, g_getenv(*name));
    if (passed) {
        fields_foreach (node, passed)
            mark_variable(&text, field_key(node), field_value(node));
    }

    g_autoptr(GString) masked = g_string_new(NULL);
    for (size_t i = start; i < size; i++) {
        if (!owners[i])
            g_string_append_c(masked, bytes[i]);
        else if (i == start || !owners[i - 1])
            g_string_append_printf(masked, "[masked %s]", owners[i]);
    }
    return g_utf8_make_valid(masked->str, (gssize)masked->len);
}

char *secrets_mask(const char *text, GTree *passed)
{
    return text ? secrets_mask_from(text, strlen(text), 0, passed) : NULL;
}
