/* A commit message, as the messages that a squash has put together in it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct message_part {
    char *commit;         /* the one that it came from, if the squash says so */
    char *subject;        /* without its indentation or bullet */
    size_t start, length; /* in the message, from the subject's line on */
};

/* The struct message_part of @message: its own, then those of "git merge --squash" or GitHub, oldest first. */
GArray *message_parts(const char *message);

/* Whether @line belongs to a fenced block or an HTML comment. Call it on each line, with *@closer NULL at first. */
bool message_line_is_fenced(const char *line, const char **closer);
