/* From what the user named to sides with their trials, neither built nor measured yet. */
#pragma once

#include "harness/app/source.h"

enum sides_kind { SIDES_FILES, SIDES_COMMANDS, SIDES_FOLDERS, SIDES_REVISIONS };

struct sides_request {
    enum sides_kind kind;
    char **operands; /* two; a second revision may be missing, and there may be any number of commands */
    bool suite_named;

    /* What a suite would say about commands. Each may be NULL. */
    char **names, **exits;
    const char *input, *prepare, *framework;
    bool shell;
};

struct sides {
    const struct context *context;
    const struct sides_request *request;
    struct settings settings;
    struct side *old, *new;
    char *caveat; /* for the report, or NULL */
};

/* For any kind but files. */
struct sides *sides_open(const struct context *context, const struct sides_request *request, GError **error);

/* Only a new side: the operands as commands or, without any, the suite where it lies. */
struct sides *sides_open_here(const struct context *context, const struct sides_request *request, GError **error);

void sides_free(struct sides *sides);
DEFINE_AUTOPTR(sides)
