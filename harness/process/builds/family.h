/* The processes of a build, each with its parent. */
#pragma once

#include "parsers/model/error.h"

#include <sys/types.h>

struct member {
    struct member *parent; /* NULL for our own child, the launcher */
    GHashTable *reads;     /* names of files in the checkout */
    bool has_executed;     /* since its program was last looked at */
};

struct family {
    GPtrArray *members; /* struct member */
    GHashTable *threads;
};

struct family *family_new(void);
void family_free(struct family *family);

/* The process of a thread that is alive; NULL if it is not a descendant of ours. */
struct member *family_find(struct family *family, pid_t thread);
