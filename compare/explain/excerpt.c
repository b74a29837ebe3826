#include "compare/explain/excerpt.h"

#include "compare/explain/ranking.h"

#include <math.h>
#include <string.h>

#define LINE_LIMIT 12
#define NEIGHBOURS 2
#define SMALLEST_SHARE 0.01 /* of the largest line's change */
#define CALLEE_SHARE 0.25   /* of its line's change */
#define TEXT_LIMIT 240      /* bytes; a minified script is one line */

struct line {
    struct source_file *source;
    uint64_t place;
    const char *callee; /* tells lines apart if they have no source */
    double cost[OLD_AND_NEW];
    const struct charge *most_risen, *most_fallen;
    bool shown;
};

static int by_place(const void *left, const void *right)
{
    const struct line *first = left, *second = right;
    int order = g_strcmp0(first->source ? first->source->name : NULL, second->source ? second->source->name : NULL);
    order = order ? order : g_strcmp0(first->callee, second->callee);
    return order ? order : (first->place > second->place) - (first->place < second->place);
}

static int order_by_place(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return by_place(left, right);
}

static struct line *line_at(GTree *lines, struct line key)
{
    struct line *line = g_tree_lookup(lines, &key);
    if (!line) {
        line = g_memdup2(&key, sizeof key);
        g_tree_insert(lines, line, line);
    }
    return line;
}

static void add_charge(GTree *lines, const struct charge *charge)
{
    const char *callee = charge->callee && !charge->source ? charge->callee->short_name : NULL;
    struct line *line =
        line_at(lines, (struct line){.source = charge->source, .place = charge->place, .callee = callee});
    for (int side = OLD; side <= NEW; side++)
        line->cost[side] += charge->cost[side];
    if (!line->most_risen || rise(charge->cost) > rise(line->most_risen->cost))
        line->most_risen = charge;
    if (!line->most_fallen || rise(charge->cost) < rise(line->most_fallen->cost))
        line->most_fallen = charge;
}

static bool is_touched(const struct line *line)
{
    return line->source && source_pair(line->source, line->place).touched;
}

static int by_change(const void *left, const void *right)
{
    const struct line *first = *(void *const *)left, *second = *(void *const *)right;
    int order = changes_order(first->cost, second->cost);
    return order ? order : by_place(first, second);
}

/* An edit just above or below a function is not to be taken for the cause of its change. */
static bool is_foreign_edit(const struct suspect *suspect, struct source_file *source, uint64_t place)
{
    return source == suspect->source && (place < suspect->first_place || place > suspect->last_place) &&
           source_pair(source, place).touched;
}

static void show_with_neighbours(GTree *lines, const struct suspect *suspect, struct line *line)
{
    line->shown = true;
    if (!line->source || !line->place)
        return;
    for (uint64_t place = MAX(line->place, NEIGHBOURS + 1) - NEIGHBOURS; place <= line->place + NEIGHBOURS; place++)
        if ((source_text(line->source, OLD, place) || source_text(line->source, NEW, place)) &&
            !is_foreign_edit(suspect, line->source, place))
            line_at(lines, (struct line){.source = line->source, .place = place})->shown = true;
}

static void choose(GTree *lines, const struct suspect *suspect)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(lines); node; node = g_tree_node_next(node))
        g_ptr_array_add(ranked, g_tree_node_value(node));
    g_ptr_array_sort(ranked, by_change);
    guint moved = 0, touched = 0;
    array_foreach (struct line *line, ranked) {
        double largest = fabs(rise(((struct line *)ranked->pdata[0])->cost));
        if ((fabs(rise(line->cost)) > SMALLEST_SHARE * largest && moved++ < LINE_LIMIT) ||
            (is_touched(line) && touched++ < LINE_LIMIT))
            show_with_neighbours(lines, suspect, line);
    }
}

static char *clipped_text(const struct line *line, int side)
{
    const char *text = line->source ? source_text(line->source, side, line->place) : NULL;
    return text ? g_utf8_make_valid(text, (gssize)strnlen(text, TEXT_LIMIT)) : NULL;
}

static double share_of_callee(const struct suspect *suspect, const struct line *line, const struct suspect *callee)
{
    double sum = 0;
    array_foreach (const struct charge *charge, suspect->charges)
        if (charge->source == line->source && charge->place == line->place && charge->callee == callee)
            sum += rise(charge->cost);
    return sum / rise(line->cost);
}

static char *callee_text(const struct suspect *suspect, const struct line *line)
{
    const struct charge *charge = rise(line->cost) < 0 ? line->most_fallen : line->most_risen;
    if (!charge || !charge->callee || rise(line->cost) == 0 ||
        share_of_callee(suspect, line, charge->callee) < CALLEE_SHARE)
        return NULL;
    if (charge->waker)
        return g_strconcat(charge->callee->short_name, ", waiting for ", charge->waker->short_name, NULL);
    return g_strjoin(" > ", charge->callee->short_name, charge->end ? charge->end->short_name : NULL, NULL);
}

static struct culprit_line culprit_line_of(const struct suspect *suspect, const struct line *line)
{
    struct line_pair pair = line->source ? source_pair(line->source, line->place) : (struct line_pair){0};
    return (struct culprit_line){
        .file = line->source ? g_strdup(line->source->name) : NULL,
        .number = {pair.number[OLD], pair.number[NEW]},
        .text = clipped_text(line, pair.number[NEW] ? NEW : OLD),
        .old_text = pair.touched && pair.number[NEW] ? clipped_text(line, OLD) : NULL,
        .callee = callee_text(suspect, line),
        .touched = pair.touched,
        .cost = {line->cost[OLD], line->cost[NEW]},
    };
}

void excerpt_add(struct culprit *culprit, const struct suspect *suspect)
{
    g_autoptr(GTree) lines = g_tree_new_full(order_by_place, NULL, NULL, g_free);
    array_foreach (const struct charge *charge, suspect->charges)
        add_charge(lines, charge);
    if (suspect->edit)
        line_at(lines, (struct line){.source = suspect->source, .place = suspect->edit});
    choose(lines, suspect);
    for (GTreeNode *node = g_tree_node_first(lines); node; node = g_tree_node_next(node)) {
        const struct line *line = g_tree_node_value(node);
        if (!line->shown)
            continue;
        struct culprit_line kept = culprit_line_of(suspect, line);
        if (kept.file || kept.callee)
            g_array_append_val(culprit->lines, kept);
    }
}
