#include "compare/explain/exact_stacks.h"

#include "compare/explain/formula.h"

#include <string.h>

#define DEEPER "[deeper calls]"

struct node {
    const struct node *caller;
    const struct suspect *suspect; /* NULL for the root, and for what lies too deep */
    struct frame *frame;
    int depth;
};

static guint node_hash(const void *key)
{
    const struct node *node = key;
    return hash_words(node->caller, node->suspect, 0);
}

static gboolean node_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct node, frame)) == 0;
}

static const struct node *enter(struct explanation *explanation, GHashTable *nodes, const struct node *caller,
                                const struct suspect *suspect)
{
    if (caller->suspect == suspect || caller->depth > STACK_DEPTH_LIMIT)
        return caller;
    struct node key = {caller, caller->depth < STACK_DEPTH_LIMIT ? suspect : NULL, NULL, caller->depth + 1};
    struct node *node = g_hash_table_lookup(nodes, &key);
    if (node)
        return node;
    key.frame =
        frame_new(key.suspect ? g_string_chunk_insert_const(explanation->strings, suspect->short_name) : DEEPER);
    key.frame->own = key.suspect && suspect->own;
    g_ptr_array_add(caller->frame->children, key.frame);
    node = g_memdup2(&key, sizeof key);
    g_hash_table_add(nodes, node);
    return node;
}

/* Also drops the frames that cost nothing in this metric. */
static void add_up(struct frame *frame)
{
    memcpy(frame->total, frame->self, sizeof frame->total);
    for (guint i = frame->children->len; i-- > 0;) {
        struct frame *child = frame->children->pdata[i];
        add_up(child);
        for (int side = OLD; side <= NEW; side++)
            frame->total[side] += child->total[side];
        if (!child->total[OLD] && !child->total[NEW])
            g_ptr_array_remove_index_fast(frame->children, i);
    }
    frame_sort_children(frame);
}

struct frame *exact_stacks_new(struct explanation *explanation, const struct evidence sides[OLD_AND_NEW],
                               const struct suspects *suspects, const char *metric)
{
    struct node root = {.frame = frame_new(explanation->title)};
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(node_hash, node_equal, g_free, NULL);
    for (int side = OLD; side <= NEW; side++) {
        struct formula formula;
        formula_for(&sides[side], metric, &formula);
        g_autofree const struct node **reached = g_new(const struct node *, sides[side].contexts->all->len);
        array_foreach (const struct call_context *context, sides[side].contexts->all) {
            reached[context->index] =
                enter(explanation, nodes, context->caller ? reached[context->caller->index] : &root,
                      suspects->seats[side][context->site->index].suspect);
            reached[context->index]->frame->self[side] += formula_apply(&formula, context->self);
        }
    }
    add_up(root.frame);
    return root.frame;
}
