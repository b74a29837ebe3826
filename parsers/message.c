#include "parsers/message.h"

#include <string.h>

#define SQUASH_HEADING "commit "
#define BULLET "* "
#define SHORTEST_ID 40

static const struct {
    const char *opener, *closer;
} fences[] = {{"```", "```"}, {"~~~", "~~~"}, {"<!--", "-->"}};

bool message_line_is_fenced(const char *line, const char **closer)
{
    line += strspn(line, " \t");
    for (size_t i = 0; !*closer && i < G_N_ELEMENTS(fences); i++) {
        if (g_str_has_prefix(line, fences[i].opener)) {
            *closer = fences[i].closer;
            line += strspn(line, (char[]){*line, 0});
        }
    }
    bool fenced = *closer;
    if (fenced && strstr(line, *closer))
        *closer = NULL;
    return fenced;
}

static void part_clear(void *data)
{
    struct message_part *part = data;
    g_free(part->commit);
    g_free(part->subject);
}

static char *squashed_commit(const char *text)
{
    if (!g_str_has_prefix(text, SQUASH_HEADING))
        return NULL;
    text += strlen(SQUASH_HEADING);
    size_t length = strspn(text, "0123456789abcdef");
    return length >= SHORTEST_ID && !text[length] ? g_strdup(text) : NULL;
}

static struct message_part *add_part(GArray *parts, guint index, char *commit)
{
    g_array_insert_vals(parts, index, &(struct message_part){.commit = commit}, 1);
    return &g_array_index(parts, struct message_part, index);
}

GArray *message_parts(const char *message)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct message_part));
    g_array_set_clear_func(parts, part_clear);
    struct message_part *part = add_part(parts, 0, NULL);
    const char *closer = NULL;
    bool after_blank = true;
    g_autofree char *copy = g_strdup(message);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        size_t start = line - copy, end = start + strlen(line);
        const char *text = g_strchomp(line) + strspn(line, " \t");
        bool may_start = !message_line_is_fenced(line, &closer) && after_blank;
        char *commit = may_start ? squashed_commit(text) : NULL;
        bool bulleted = may_start && part->subject && g_str_has_prefix(line, BULLET);
        /* git lists the newest first, and GitHub the oldest. */
        if (commit || bulleted)
            part = add_part(parts, commit ? 1 : parts->len, commit);
        if (!part->subject && !commit && after_blank && *text) {
            part->subject = g_strdup(text + (bulleted ? strlen(BULLET) : 0));
            part->start = start;
        }
        if (part->subject)
            part->length = end - part->start;
        after_blank = !*text;
    }
    return parts;
}
