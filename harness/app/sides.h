/* From what the user named to sides with their trials, neither built nor measured yet. */
#ifndef HARNESS_APP_SIDES_H
#define HARNESS_APP_SIDES_H

#include "harness/app/source.h"

enum sides_kind { SIDES_FILES, SIDES_COMMANDS, SIDES_FOLDERS, SIDES_REVISIONS };

struct sides_request {
    enum sides_kind kind;
    char **operands; /* two; a second revision may be missing, and one side alone has any number of commands */
    bool suite_named;

    /* What a suite would say about commands. Each may be NULL. */
    char **names, **exits;
    const char *input, *prepare;
    bool shell;
};

struct sides {
    const struct context *context;
    const struct sides_request *request;
    struct settings settings;
    struct side *old, *new;
    char *caveat; /* for the report, or NULL */
};

typedef struct sides sides;

/* For any kind but files. */
struct sides *sides_open(const struct context *context, const struct sides_request *request, GError **error);

/* Only a new side: the operands as commands or, without any, the suite where it lies. */
struct sides *sides_open_here(const struct context *context, const struct sides_request *request, GError **error);

void sides_free(struct sides *sides);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sides, sides_free)

#endif
