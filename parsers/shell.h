/* The outline of a Bash script: where its lists and pipelines lie, and which of them ask a question. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum shell_link { LINK_NONE, LINK_AND, LINK_OR };

/* Positions are offsets into the script. */
struct shell_pipeline {
    size_t start, end; /* after any "!" or "time" */
    guint parts;
    bool negated;
    bool asks;            /* its last part is a condition, such as [ -d x ] or grep -q */
    enum shell_link link; /* to the next one */
};

/* Pipelines joined by && and ||. */
struct shell_list {
    size_t start, end;
    GArray *pipelines; /* struct shell_pipeline */
    size_t final;      /* the name of the command that ends a list of several, or a subshell; else 0 */
    size_t ampersand;  /* just after the & that puts it in the background, or 0 */
    bool status_read;  /* the next command reads $?, or the status only tells the value of a counter */
    bool parts_read;   /* the next command reads PIPESTATUS */
};

/* Every struct shell_list of @script, at any depth, in the order in which they end. NULL after a syntax error. */
GPtrArray *shell_outline(const char *script);
