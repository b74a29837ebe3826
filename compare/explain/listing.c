#include "compare/explain/listing.h"

#include <string.h>

/* One side's lines in one file, by number. */
struct excerpt {
    const struct explained_line *next, *end;
};

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int by_place(const void *left, const void *right)
{
    const struct explained_line *first = left, *second = right;
    int order = strcmp(base_name(first->file), base_name(second->file));
    if (!order)
        order = strcmp(first->file, second->file);
    return order ? order : (first->number > second->number) - (first->number < second->number);
}

static GArray *sorted_lines(const GArray *lines)
{
    GArray *sorted = g_array_new(false, false, sizeof(struct explained_line));
    for (guint i = 0; lines && i < lines->len; i++) {
        const struct explained_line *line = &g_array_index(lines, struct explained_line, i);
        if (line->number && line->cost)
            g_array_append_vals(sorted, line, 1);
    }
    g_array_sort(sorted, by_place);
    return sorted;
}

static const struct explained_line *line_at(const GArray *lines, guint index)
{
    return &g_array_index(lines, struct explained_line, index);
}

/* Takes the lines of the file at @next in @lines. */
static struct excerpt take_excerpt(const GArray *lines, guint *next)
{
    const struct explained_line *first = line_at(lines, *next);
    while (*next < lines->len && line_at(lines, *next)->file == first->file)
        ++*next;
    return (struct excerpt){first, line_at(lines, *next)};
}

static uint64_t next_place(struct source_file *source, const struct excerpt *sides, int side)
{
    return sides[side].next == sides[side].end ? UINT64_MAX : source_place(source, side, sides[side].next->number);
}

static void list_file(GArray *listing, struct source_file *source, struct excerpt *sides)
{
    while (sides[OLD].next != sides[OLD].end || sides[NEW].next != sides[NEW].end) {
        uint64_t place = MIN(next_place(source, sides, OLD), next_place(source, sides, NEW));
        struct listed_line line = {.file = g_intern_string(source->name),
                                   .touched = source_pair(source, place).touched};
        /* Several clones of a function may share a line. */
        for (int side = OLD; side <= NEW; side++) {
            for (; sides[side].next != sides[side].end && next_place(source, sides, side) == place;
                 sides[side].next++) {
                line.number[side] = sides[side].next->number;
                line.cost[side] += sides[side].next->cost;
            }
        }
        line.text = g_strdup(source_text(source, line.number[NEW] ? NEW : OLD, place));
        line.doubtful = line.text && !line.number[NEW] && g_str_equal(source->paths[OLD], source->paths[NEW]);
        g_array_append_val(listing, line);
    }
}

static void listed_line_clear(void *line)
{
    g_free(((struct listed_line *)line)->text);
}

GArray *listing_new(const struct explained_function *function, const struct source_root roots[OLD_AND_NEW])
{
    GArray *listing = g_array_new(false, false, sizeof(struct listed_line));
    g_array_set_clear_func(listing, listed_line_clear);
    g_autoptr(sources) sources = sources_new(roots);
    g_autoptr(GArray) old = sorted_lines(function->lines[OLD]);
    g_autoptr(GArray) new = sorted_lines(function->lines[NEW]);
    for (guint next[OLD_AND_NEW] = {0}; next[OLD] < old->len || next[NEW] < new->len;) {
        int order = next[OLD] == old->len ? 1 : -1;
        if (next[OLD] < old->len && next[NEW] < new->len)
            order = strcmp(base_name(line_at(old, next[OLD])->file), base_name(line_at(new, next[NEW])->file));
        /* Files of one base name are taken for versions of one file, wherever they lie. */
        int earlier = order <= 0 ? OLD : NEW, later = order >= 0 ? NEW : OLD;
        struct excerpt sides[OLD_AND_NEW] = {0};
        for (int side = earlier; side <= later; side++)
            sides[side] = take_excerpt(side == OLD ? old : new, &next[side]);
        const struct source_file *from = sources_find(sources, earlier, sides[earlier].next->file);
        const struct source_file *to = sources_find(sources, later, sides[later].next->file);
        g_autoptr(source_file) source = source_file_new(to->name, from->paths[OLD], to->paths[NEW]);
        list_file(listing, source, sides);
    }
    return listing;
}
