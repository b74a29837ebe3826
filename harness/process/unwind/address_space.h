/* The code that one process has mapped, and the walk from a thread's stack to its frames. */
#pragma once

#include "harness/process/unwind/object.h"

struct frame {
    struct object *object; /* NULL if nothing is known to be mapped there */
    uint64_t address;      /* the object's own */
};

/* A thread's state, live or sampled. Each reader returns false for what it lacks. */
struct stack {
    bool (*read_register)(const void *source, int libunwind_number, uint64_t *value);
    bool (*read_word)(const void *source, uint64_t address, uint64_t *value);
    const void *source;
};

/* A copy of @parent, or an empty one for NULL. */
struct address_space *address_space_new(const struct address_space *parent);
void address_space_free(struct address_space *space);

/* @object must outlive the space. */
void address_space_map(struct address_space *space, struct object *object, uint64_t start, uint64_t length,
                       uint64_t offset);

/* Appends at least one frame and at most @limit, innermost first. Returns whether it reached the outermost. */
bool address_space_unwind(struct address_space *space, const struct stack *stack, guint limit, GArray *frames);
