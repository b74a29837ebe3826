#include "parsers/shell.h"

#include "parsers/shell_conditions.h"

#include <string.h>

#define DEPTH_LIMIT 200
#define WORD_ENDS " \t\n;&|()<>"

struct here_document {
    char *delimiter;
    bool indented;
};

struct reader {
    const char *script, *at, *end;
    const char *token_end; /* of the last word or bracket */
    const char *final;     /* the name of the last command, if nothing runs after it or beside it */
    GPtrArray *lists;
    guint settled;          /* lists before this one are no longer what $? tells of */
    GQueue here_documents;  /* struct here_document: their bodies follow the next newline */
    GHashTable *predicates; /* names of functions that end in a condition */
    int depth;
    bool failed;
};

static bool read_lists(struct reader *reader);
static void read_expansion(struct reader *reader);

static char peek(const struct reader *reader)
{
    return reader->failed || reader->at >= reader->end ? 0 : *reader->at;
}

static bool sees(const struct reader *reader, const char *text)
{
    return peek(reader) && strlen(text) <= (size_t)(reader->end - reader->at) &&
           !strncmp(reader->at, text, strlen(text));
}

static bool take(struct reader *reader, const char *text)
{
    if (!sees(reader, text))
        return false;
    reader->at += strlen(text);
    return true;
}

static void expect(struct reader *reader, const char *text)
{
    reader->failed |= !take(reader, text);
    reader->token_end = reader->at;
}

static void skip_line(struct reader *reader)
{
    while (peek(reader) && peek(reader) != '\n')
        reader->at++;
}

static void skip_blanks(struct reader *reader)
{
    while (take(reader, " ") || take(reader, "\t") || take(reader, "\\\n"))
        continue;
    if (peek(reader) == '#')
        skip_line(reader);
}

static void here_document_free(void *data)
{
    struct here_document *document = data;
    g_free(document->delimiter);
    g_free(document);
}

static void skip_here_document(struct reader *reader, const struct here_document *document)
{
    for (bool ended = false; !ended && peek(reader); take(reader, "\n")) {
        while (document->indented && take(reader, "\t"))
            continue;
        ended = take(reader, document->delimiter) || !*document->delimiter;
        ended &= !peek(reader) || peek(reader) == '\n';
        skip_line(reader);
    }
}

static void skip_newlines(struct reader *reader)
{
    for (skip_blanks(reader); take(reader, "\n"); skip_blanks(reader)) {
        for (struct here_document *document; (document = g_queue_pop_head(&reader->here_documents));) {
            skip_here_document(reader, document);
            here_document_free(document);
        }
    }
}

static bool sees_keyword(struct reader *reader, const char *keyword)
{
    skip_blanks(reader);
    if (!sees(reader, keyword))
        return false;
    const char *after = reader->at + strlen(keyword);
    return after == reader->end || strchr(WORD_ENDS, *after);
}

static bool take_keyword(struct reader *reader, const char *keyword)
{
    if (!sees_keyword(reader, keyword))
        return false;
    expect(reader, keyword);
    return true;
}

static void forget_status(struct reader *reader)
{
    reader->settled = reader->lists->len;
}

static void mark_status_read(struct reader *reader)
{
    bool status = sees(reader, "$?") || sees(reader, "${?");
    bool parts = sees(reader, "${PIPESTATUS") || sees(reader, "$PIPESTATUS");
    for (guint i = reader->settled; (status || parts) && i < reader->lists->len; i++) {
        struct shell_list *list = reader->lists->pdata[i];
        list->status_read |= status;
        list->parts_read |= parts;
    }
}

/* Up to and past @closer. In double quotes a single quote is an ordinary character. */
static void read_enclosed(struct reader *reader, const char *closer, bool in_quotes)
{
    reader->failed |= ++reader->depth > DEPTH_LIMIT;
    while (peek(reader) && !sees(reader, closer)) {
        if (*closer == ')' && take(reader, "("))
            read_enclosed(reader, ")", false);
        else if (in_quotes && (take(reader, "'") || take(reader, "$'")))
            continue;
        else if (in_quotes && sees(reader, "${") && !sees(reader, "${?") && !sees(reader, "${PIPESTATUS"))
            expect(reader, "${"), read_enclosed(reader, "}", true);
        else
            read_expansion(reader);
    }
    reader->depth--;
    expect(reader, closer);
}

static void read_single_quoted(struct reader *reader, bool escapes)
{
    while (peek(reader) && peek(reader) != '\'')
        reader->at += escapes && (sees(reader, "\\'") || sees(reader, "\\\\")) ? 2 : 1;
    expect(reader, "'");
}

static void read_backquoted(struct reader *reader)
{
    const char *start = reader->at, *outer_end = reader->end;
    while (peek(reader) && peek(reader) != '`')
        reader->at += peek(reader) == '\\' ? 2 : 1;
    /* Backslashes change their meaning in here, so text that has them is left whole. */
    g_autofree char *body = peek(reader) ? g_strndup(start, reader->at - start) : NULL;
    if (body && !strstr(body, "\\`") && !strstr(body, "\\\\") && !strstr(body, "\\$") && !strstr(body, "\\\"")) {
        reader->end = reader->at;
        reader->at = start;
        read_lists(reader);
        reader->end = outer_end;
    }
    expect(reader, "`");
}

/* One character of a word, or a whole quotation or expansion. */
static void read_expansion(struct reader *reader)
{
    mark_status_read(reader);
    if (take(reader, "\\")) {
        reader->at += peek(reader) != 0;
    } else if (take(reader, "'")) {
        read_single_quoted(reader, false);
    } else if (take(reader, "$'")) {
        read_single_quoted(reader, true);
    } else if (take(reader, "\"")) {
        read_enclosed(reader, "\"", true);
    } else if (take(reader, "`")) {
        read_backquoted(reader);
        forget_status(reader);
    } else if (take(reader, "${")) {
        read_enclosed(reader, "}", false);
    } else if (sees(reader, "$((")) {
        expect(reader, "$(");
        read_enclosed(reader, ")", false);
    } else if (take(reader, "$(")) {
        read_lists(reader);
        expect(reader, ")");
        forget_status(reader);
    } else if (!take(reader, "$$")) {
        reader->at++;
    }
}

/* Returns false if there is no word here. */
static bool read_word(struct reader *reader)
{
    skip_blanks(reader);
    const char *start = reader->at;
    while (peek(reader)) {
        if (take(reader, "<(") || take(reader, ">(")) {
            read_lists(reader);
            expect(reader, ")");
        } else if (reader->at > start && strchr("=?*+@!", reader->at[-1]) && take(reader, "(")) {
            read_enclosed(reader, ")", false); /* an array, or an extended pattern */
        } else if (strchr(WORD_ENDS, peek(reader))) {
            break;
        } else {
            read_expansion(reader);
        }
    }
    if (reader->at > start)
        reader->token_end = reader->at;
    return reader->at > start;
}

static void read_delimiter(struct reader *reader)
{
    struct here_document *document = g_new0(struct here_document, 1);
    document->indented = take(reader, "-");
    skip_blanks(reader);
    const char *start = reader->at;
    reader->failed |= !read_word(reader);
    g_autofree char *word = g_strndup(start, reader->at - start);
    char *unquoted = g_shell_unquote(word, NULL);
    document->delimiter = unquoted ? unquoted : g_steal_pointer(&word);
    g_queue_push_tail(&reader->here_documents, document);
}

static bool read_redirection(struct reader *reader)
{
    static const char *const operators[] = {"&>>", "&>", "<<<", "<&", "<>", ">>", ">&", ">|", "<", ">"};
    skip_blanks(reader);
    const char *start = reader->at;
    while (g_ascii_isdigit(peek(reader)))
        reader->at++;
    if (!sees(reader, "<<<") && take(reader, "<<")) {
        read_delimiter(reader);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(operators) && !sees(reader, "<(") && !sees(reader, ">("); i++) {
        if (take(reader, operators[i])) {
            reader->failed |= !read_word(reader);
            return true;
        }
    }
    reader->at = start;
    return false;
}

static bool read_command(struct reader *reader);

static void read_function(struct reader *reader, const char *name)
{
    skip_blanks(reader);
    if (take(reader, "(")) {
        skip_blanks(reader);
        expect(reader, ")");
    }
    skip_newlines(reader);
    forget_status(reader);
    if (read_command(reader))
        g_hash_table_add(reader->predicates, g_strdup(name));
    reader->final = NULL;
}

/* Like each reader of a command below, returns whether it is a condition. */
static bool read_simple_command(struct reader *reader)
{
    bool defines = take_keyword(reader, "function");
    const char *first = reader->at, *arguments = NULL;
    g_autofree char *name = NULL;
    while (peek(reader) && !(defines && name)) {
        if (read_redirection(reader))
            continue;
        const char *start = reader->at;
        if (!read_word(reader))
            break;
        if (!name && !memchr(start, '=', reader->at - start)) {
            name = g_strndup(start, reader->at - start);
            arguments = reader->at;
        }
    }
    reader->failed |= reader->at == first;
    reader->final = name ? arguments - strlen(name) : NULL;
    if (name && (defines || peek(reader) == '('))
        read_function(reader, name);
    forget_status(reader);
    g_autofree char *rest = name ? g_strndup(arguments, reader->at - arguments) : NULL;
    return name && (g_hash_table_contains(reader->predicates, name) || shell_is_condition(name, rest));
}

static bool read_until(struct reader *reader, const char *keyword)
{
    bool asks = read_lists(reader);
    expect(reader, keyword);
    return asks;
}

static void read_if(struct reader *reader)
{
    do {
        read_until(reader, "then");
        read_lists(reader);
        if (!sees(reader, "fi"))
            forget_status(reader);
    } while (take_keyword(reader, "elif"));
    if (take_keyword(reader, "else"))
        read_lists(reader);
    expect(reader, "fi");
}

static void read_for(struct reader *reader)
{
    skip_blanks(reader);
    if (take(reader, "("))
        read_enclosed(reader, ")", false);
    else
        read_word(reader);
    skip_newlines(reader);
    for (bool listed = take_keyword(reader, "in"); listed;)
        listed = read_word(reader);
    take(reader, ";");
    skip_newlines(reader);
    bool braced = take_keyword(reader, "{");
    reader->failed |= !braced && !take_keyword(reader, "do");
    read_until(reader, braced ? "}" : "done");
}

static void read_case(struct reader *reader)
{
    read_word(reader);
    skip_newlines(reader);
    expect(reader, "in");
    for (skip_newlines(reader); !reader->failed && !take_keyword(reader, "esac"); skip_newlines(reader)) {
        forget_status(reader);
        take(reader, "(");
        while (read_word(reader) || take(reader, "|"))
            continue;
        expect(reader, ")");
        read_lists(reader);
        if (!take(reader, ";;&") && !take(reader, ";;"))
            take(reader, ";&");
    }
}

static void read_double_brackets(struct reader *reader)
{
    for (skip_newlines(reader); peek(reader) && !sees_keyword(reader, "]]"); skip_newlines(reader))
        if (!read_word(reader))
            reader->at++;
    expect(reader, "]]");
    forget_status(reader);
}

static bool read_command(struct reader *reader)
{
    bool asks = false, simple = false;
    reader->failed |= ++reader->depth > DEPTH_LIMIT;
    skip_blanks(reader);
    const char *start = reader->at;
    reader->final = NULL;
    if (reader->failed) {
        return false;
    } else if (sees(reader, "((")) {
        expect(reader, "(");
        read_enclosed(reader, ")", false);
        forget_status(reader);
        asks = true;
    } else if (take_keyword(reader, "[[")) {
        read_double_brackets(reader);
        asks = true;
    } else if (take(reader, "(")) {
        asks = read_until(reader, ")");
    } else if (take_keyword(reader, "{")) {
        asks = read_until(reader, "}");
    } else if (take_keyword(reader, "if")) {
        read_if(reader);
    } else if (take_keyword(reader, "while") || take_keyword(reader, "until")) {
        read_until(reader, "do");
        read_until(reader, "done");
    } else if (take_keyword(reader, "for") || take_keyword(reader, "select")) {
        read_for(reader);
    } else if (take_keyword(reader, "case")) {
        read_case(reader);
    } else {
        asks = read_simple_command(reader);
        simple = true;
    }
    if (*start != '(' && *start != '{' && !simple)
        reader->final = NULL;
    while (read_redirection(reader))
        continue;
    reader->depth--;
    return asks;
}

static struct shell_pipeline read_pipeline(struct reader *reader)
{
    struct shell_pipeline pipeline = {0};
    if (take_keyword(reader, "time"))
        take_keyword(reader, "-p");
    pipeline.negated = take_keyword(reader, "!");
    skip_blanks(reader);
    pipeline.start = reader->at - reader->script;
    do {
        skip_newlines(reader);
        pipeline.asks = read_command(reader);
        pipeline.parts++;
    } while (!sees(reader, "||") && (take(reader, "|&") || take(reader, "|")));
    pipeline.end = reader->token_end - reader->script;
    pipeline.link = take(reader, "&&") ? LINK_AND : take(reader, "||") ? LINK_OR : LINK_NONE;
    return pipeline;
}

/* ((i++)) has status 1 when i was 0. */
static bool only_counts(const struct reader *reader, const struct shell_list *list)
{
    const char *start = reader->script + list->start;
    if (list->pipelines->len > 1 || !(g_str_has_prefix(start, "((") || g_str_has_prefix(start, "let ")))
        return false;
    g_autofree char *text = g_strndup(start, list->end - list->start);
    return g_regex_match_simple("\\+\\+|--|[^=!<>]=[^=]", text, G_REGEX_RAW, 0);
}

static bool read_list(struct reader *reader)
{
    struct shell_list *list = g_new0(struct shell_list, 1);
    list->start = reader->at - reader->script;
    list->pipelines = g_array_new(false, false, sizeof(struct shell_pipeline));
    struct shell_pipeline pipeline;
    bool asks = true;
    do {
        skip_newlines(reader);
        pipeline = read_pipeline(reader);
        g_array_append_val(list->pipelines, pipeline);
        asks &= pipeline.asks || pipeline.negated;
    } while (pipeline.link != LINK_NONE);
    list->end = pipeline.end;
    if (pipeline.parts > 1 || pipeline.negated)
        reader->final = NULL;
    if (reader->final && (list->pipelines->len > 1 || strchr("({", reader->script[pipeline.start])))
        list->final = reader->final - reader->script;
    list->status_read = !reader->failed && only_counts(reader, list);
    g_ptr_array_add(reader->lists, list);

    if (take(reader, "&"))
        list->ampersand = reader->at - reader->script;
    else if (!sees(reader, ";;") && !sees(reader, ";&"))
        take(reader, ";");
    if (list->ampersand)
        reader->final = NULL;
    return asks;
}

static bool sees_closer(struct reader *reader)
{
    static const char *const keywords[] = {"}", "then", "elif", "else", "fi", "do", "done", "esac"};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (sees_keyword(reader, keywords[i]))
            return true;
    return !peek(reader) || peek(reader) == ')' || peek(reader) == ';';
}

/* They are a condition if each of them is one. */
static bool read_lists(struct reader *reader)
{
    bool asks = true;
    for (skip_newlines(reader); !sees_closer(reader); skip_newlines(reader))
        asks &= read_list(reader);
    return asks;
}

static void list_free(void *data)
{
    struct shell_list *list = data;
    g_array_unref(list->pipelines);
    g_free(list);
}

GPtrArray *shell_outline(const char *script)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(list_free);
    g_autoptr(GHashTable) predicates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct reader reader = {script, script, script + strlen(script), script, .lists = lists, .predicates = predicates};
    read_lists(&reader);
    g_queue_clear_full(&reader.here_documents, here_document_free);
    return reader.failed || peek(&reader) ? NULL : g_steal_pointer(&lists);
}
