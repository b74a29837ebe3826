#include "compare/verdict/flames.h"

#include <math.h>

/* Of the whole; about two pixels. */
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

static void save(json_t *frames, int depth, const char *name, const double self[OLD_AND_NEW])
{
    json_array_append_new(frames, json_pack("[iooo]", depth, json_from_text(name), json_from_number(round(self[OLD])),
                                            json_from_number(round(self[NEW]))));
}

static void save_tree(json_t *frames, const struct frame *frame, int depth, double smallest)
{
    save(frames, depth, frame->name, frame->self);
    double rest[OLD_AND_NEW] = {0};
    array_foreach (const struct frame *child, frame->children) {
        if (fmax(child->total[OLD], child->total[NEW]) >= smallest) {
            save_tree(frames, child, depth + 1, smallest);
        } else {
            rest[OLD] += child->total[OLD];
            rest[NEW] += child->total[NEW];
        }
    }
    if (rest[OLD] || rest[NEW])
        save(frames, depth + 1, "[small calls]", rest);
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
    save_tree(frames, root, 0, SMALLEST_SHARE * fmax(root->total[OLD], root->total[NEW]));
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

struct frame *flames_to_frames(const struct flames *flames)
{
    struct frame *callers[MOST_LEVELS] = {0};
    struct saved_frame saved;
    for (size_t i = 0; load(json_array_get(flames->frames, i), &saved); i++) {
        struct frame *frame = callers[saved.depth] = frame_new(saved.name);
        if (saved.depth)
            g_ptr_array_add(callers[saved.depth - 1]->children, frame);
        for (int side = OLD; side <= NEW; side++) {
            frame->self[side] = saved.self[side];
            for (int depth = 0; depth <= saved.depth; depth++)
                callers[depth]->total[side] += saved.self[side];
        }
    }
    return callers[0];
}
