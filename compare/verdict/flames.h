/* The call stacks of one row on both sides: a tree of frames, and a form of it that is small enough to be saved with a
 * comparison. */
#pragma once

#include "parsers/model/json_values.h"

#define STACK_DEPTH_LIMIT 400

enum { OLD, NEW, OLD_AND_NEW };

static inline double rise(const double values[OLD_AND_NEW])
{
    return values[NEW] - values[OLD];
}

struct frame {
    const char *name; /* borrowed */
    double self[OLD_AND_NEW], total[OLD_AND_NEW];
    bool own;            /* the user's code */
    GPtrArray *children; /* struct frame, by name */
};

/* Without costs or children. */
struct frame *frame_new(const char *name);
void frame_free(struct frame *frame);
DEFINE_AUTOPTR(frame)

void frame_sort_children(struct frame *frame);

struct flames {
    char *metric;
    json_t *frames; /* [depth, name, old self cost, new self cost, own] for each, a caller before its callees */
};

/* Frames that neither cost nor changed much are folded into one for each caller. */
struct flames *flames_new(const char *metric, const struct frame *root);
void flames_free(struct flames *flames);

json_t *flames_to_json(const struct flames *flames);
struct flames *flames_from_json(json_t *object, GError **error);
