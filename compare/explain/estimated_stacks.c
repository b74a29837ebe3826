#include "compare/explain/estimated_stacks.h"

#include "compare/explain/graph.h"

#include <math.h>

/* A function in the graph that is left when the calls that close a cycle are dropped. */
struct node {
    guint position;               /* callees come first */
    double incoming[OLD_AND_NEW]; /* what all its callers spent in it */
    double self[OLD_AND_NEW], total[OLD_AND_NEW];
};

struct builder {
    struct node *nodes; /* by the function's index */
    double smallest[OLD_AND_NEW];
};

static double edge_weight(const struct node *nodes, const struct explained_edge *edge, int side)
{
    bool closes_cycle = nodes[edge->callee->index].position >= nodes[edge->caller->index].position;
    return closes_cycle ? 0 : fmax(edge->inclusive[side], 0);
}

/* How much of the callee belongs to this caller. */
static double edge_share(const struct node *nodes, const struct explained_edge *edge, int side)
{
    double weight = edge_weight(nodes, edge, side);
    return weight ? weight / nodes[edge->callee->index].incoming[side] : 0;
}

static struct node *weigh_nodes(const struct explanation *explanation)
{
    g_autoptr(GPtrArray) order = graph_callees_first(explanation);
    struct node *nodes = g_new0(struct node, order->len + 1);
    for (guint i = 0; i < order->len; i++)
        nodes[((struct explained_function *)order->pdata[i])->index].position = i;

    array_foreach (const struct explained_function *function, order) {
        struct node *node = &nodes[function->index];
        const double *self = explanation->has_graph ? function->graph_self : function->self[explanation->metric];
        for (int side = OLD; side <= NEW; side++) {
            node->total[side] = node->self[side] = fmax(self[side], 0);
            array_foreach (const struct explained_edge *caller, function->callers)
                node->incoming[side] += edge_weight(nodes, caller, side);
            array_foreach (const struct explained_edge *edge, function->callees)
                node->total[side] += edge_share(nodes, edge, side) * nodes[edge->callee->index].total[side];
        }
    }
    return nodes;
}

static bool stands_alone(const struct builder *builder, const struct explained_function *function, const double *share)
{
    const double *total = builder->nodes[function->index].total;
    return share[OLD] * total[OLD] > builder->smallest[OLD] || share[NEW] * total[NEW] > builder->smallest[NEW];
}

static struct frame *expand(const struct builder *builder, const struct explained_function *function,
                            const double share[OLD_AND_NEW], int depth)
{
    const struct node *node = &builder->nodes[function->index];
    struct frame *frame = frame_new(function->name);
    double rest[OLD_AND_NEW] = {0};
    array_foreach (const struct explained_edge *edge, function->callees) {
        double part[OLD_AND_NEW] = {share[OLD] * edge_share(builder->nodes, edge, OLD),
                                    share[NEW] * edge_share(builder->nodes, edge, NEW)};
        if (depth < STACK_DEPTH_LIMIT && stands_alone(builder, edge->callee, part))
            g_ptr_array_add(frame->children, expand(builder, edge->callee, part, depth + 1));
        else
            for (int side = OLD; side <= NEW; side++)
                rest[side] += part[side] * builder->nodes[edge->callee->index].total[side];
    }

    struct frame *others = rest[OLD] || rest[NEW] ? frame_new("[other calls]") : NULL;
    for (int side = OLD; side <= NEW; side++) {
        frame->self[side] = share[side] * node->self[side];
        frame->total[side] = share[side] * node->total[side];
        if (others)
            others->self[side] = others->total[side] = rest[side];
    }
    if (others)
        g_ptr_array_add(frame->children, others);
    return frame;
}

/* Moves the self cost and children of @source to @target, and frees @source. */
static void absorb(struct frame *target, struct frame *source)
{
    for (int side = OLD; side <= NEW; side++)
        target->self[side] += source->self[side];
    while (source->children->len)
        g_ptr_array_add(target->children, g_ptr_array_steal_index(source->children, source->children->len - 1));
    frame_free(source);
}

/* Unnamed functions share a name: one frame stands for siblings among them, and for a chain of them. */
static void merge_namesakes(struct frame *frame, bool is_root)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *children = frame->children;
    for (guint i = 0; i < children->len;) {
        struct frame *child = children->pdata[i];
        struct frame *sibling = g_hash_table_lookup(seen, child->name);
        if (sibling) {
            for (int side = OLD; side <= NEW; side++)
                sibling->total[side] += child->total[side];
            absorb(sibling, g_ptr_array_steal_index_fast(children, i));
        } else if (!is_root && g_str_equal(child->name, frame->name)) {
            absorb(frame, g_ptr_array_steal_index_fast(children, i));
        } else {
            g_hash_table_insert(seen, (char *)child->name, children->pdata[i++]);
        }
    }
    frame_sort_children(frame);
    array_foreach (struct frame *child, children)
        merge_namesakes(child, false);
}

struct frame *estimated_stacks_new(const struct explanation *explanation)
{
    if (explanation->ungrouped)
        explanation = explanation->ungrouped;
    g_autofree struct node *nodes = weigh_nodes(explanation);
    struct builder builder = {.nodes = nodes};
    struct frame *root = frame_new(explanation->title);
    for (int side = OLD; side <= NEW; side++) {
        for (guint i = 0; i < explanation->functions->len; i++)
            root->total[side] += nodes[i].self[side];
        builder.smallest[side] = root->total[side] * FRAME_SHARE_LIMIT;
    }

    array_foreach (const struct explained_function *function, explanation->functions) {
        const struct node *node = &nodes[function->index];
        double share[OLD_AND_NEW] = {node->incoming[OLD] == 0, node->incoming[NEW] == 0};
        if (share[OLD] * node->total[OLD] + share[NEW] * node->total[NEW] > 0)
            g_ptr_array_add(root->children, expand(&builder, function, share, 1));
    }
    merge_namesakes(root, true);
    return root;
}
