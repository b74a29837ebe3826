#include "compare/verdict/flames.h"

#include <math.h>
#include <string.h>

/* Of the whole cost, or of all changes; about two pixels. */
#define SMALLEST_SHARE 0.002

/* The root, and below the limit a frame for what was gathered. */
#define MOST_LEVELS (STACK_DEPTH_LIMIT + 3)

struct saved_frame {
    int depth;
    const char *name;
    double self[OLD_AND_NEW];
};

struct frame *frame_new(const char *name)
{
    struct frame *frame = g_new0(struct frame, 1);
    frame->name = name;
    frame->children = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);
    return frame;
}

void frame_free(struct frame *frame)
{
    g_ptr_array_unref(frame->children);
    g_free(frame);
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(struct frame *const *)left)->name, (*(struct frame *const *)right)->name);
}

void frame_sort_children(struct frame *frame)
{
    g_ptr_array_sort(frame->children, by_name);
}

/* That of one iteration has a fraction. */
static json_t *cost_to_json(double cost)
{
    return json_from_number(fmax(round(cost * 1000) / 1000, 0));
}

static void save(json_t *frames, int depth, const struct frame *frame)
{
    json_array_append_new(frames,
                          json_pack("[ioooo*]", depth, json_from_text(frame->name), cost_to_json(frame->self[OLD]),
                                    cost_to_json(frame->self[NEW]), frame->own ? json_true() : NULL));
}

static double all_changes(const struct frame *frame)
{
    double sum = fabs(rise(frame->self));
    array_foreach (const struct frame *child, frame->children)
        sum += all_changes(child);
    return sum;
}

static void save_tree(json_t *frames, const struct frame *frame, int depth, double smallest, double smallest_change)
{
    save(frames, depth, frame);
    struct frame rest = {.name = "[small calls]"};
    array_foreach (const struct frame *child, frame->children) {
        if (fmax(child->total[OLD], child->total[NEW]) >= smallest || fabs(rise(child->total)) > smallest_change) {
            save_tree(frames, child, depth + 1, smallest, smallest_change);
        } else {
            rest.self[OLD] += child->total[OLD];
            rest.self[NEW] += child->total[NEW];
        }
    }
    if (rest.self[OLD] || rest.self[NEW])
        save(frames, depth + 1, &rest);
}

static struct flames *flames_of(const char *metric, json_t *frames)
{
    struct flames *flames = g_new(struct flames, 1);
    *flames = (struct flames){g_strdup(metric), json_incref(frames)};
    return flames;
}

struct flames *flames_new(const char *metric, const struct frame *root)
{
    g_autoptr(json_t) frames = json_array();
    save_tree(frames, root, 0, SMALLEST_SHARE * fmax(root->total[OLD], root->total[NEW]),
              SMALLEST_SHARE * all_changes(root));
    return flames_of(metric, frames);
}

void flames_free(struct flames *flames)
{
    g_free(flames->metric);
    json_decref(flames->frames);
    g_free(flames);
}

json_t *flames_to_json(const struct flames *flames)
{
    return json_pack("{sosO}", "metric", json_from_text(flames->metric), "frames", flames->frames);
}

static bool load(json_t *item, struct saved_frame *frame)
{
    return !json_unpack(item, "[isFF]", &frame->depth, &frame->name, &frame->self[OLD], &frame->self[NEW]);
}

static bool is_cost(double number)
{
    return number >= 0 && number <= (double)G_MAXINT64;
}

struct flames *flames_from_json(json_t *object, GError **error)
{
    const char *metric = json_string_value(json_object_get(object, "metric"));
    json_t *frames = json_object_get(object, "frames");
    bool sound = metric && json_array_size(frames);
    struct saved_frame frame = {.depth = -1};
    for (size_t i = 0; sound && i < json_array_size(frames); i++) {
        int deepest = MIN(frame.depth + 1, MOST_LEVELS - 1);
        sound = load(json_array_get(frames, i), &frame) && frame.depth >= (i > 0) && frame.depth <= deepest &&
                is_cost(frame.self[OLD]) && is_cost(frame.self[NEW]);
    }
    if (sound)
        return flames_of(metric, frames);
    fail(error, ERROR_INPUT,
         "\"stacks\" needs a \"metric\", and \"frames\" that form a tree of [depth, name, old, new]");
    return NULL;
}
