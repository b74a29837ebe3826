/* Runs git itself: without a shell or hooks, deaf to the repository that variables name, and never outliving us. */
#pragma once

#include "parsers/model/error.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct git_call {
    const char *directory;
    const char *const *arguments; /* after "git" */
    const char *const *variables; /* NAME=VALUE; may be NULL */
    const GString *input;         /* may be NULL */
    bool unattended; /* it has no terminal to ask for a password on, and is given up after a long silence */

    /* If set, sees the output as it grows and erases what it has used, so that little is held at a time. */
    void (*consume)(GString *output, void *data);
    void *data;
};

/* Returns stdout. Any exit status but 0 is an ERROR_MEASUREMENT in git's own words. */
GString *git_call(const struct git_call *call, GError **error);

/* Takes over @output, which may be NULL, and returns it without its last newline. */
char *output_to_line(GString *output);

/* Takes over @output, which may be NULL, and returns the records (char *) that each end with @terminator. */
GPtrArray *output_to_records(GString *output, char terminator);

/* Takes over @output, and tells whether there was any: whether the call succeeded. */
bool output_discard(GString *output);
