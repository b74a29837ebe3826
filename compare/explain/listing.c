#include "compare/explain/listing.h"

#include "parsers/model/text_file.h"

#include <string.h>

/* Pairing fills a table of old lines times new lines. Past this size, lines are paired by number. */
#define PAIRING_LIMIT (1 << 24)

/* One side's lines in one file. */
struct excerpt {
    const char *name;
    char *path;
    GArray *lines;    /* struct explained_line, by number */
    GPtrArray *texts; /* char *, for each of them; empty without the source */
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

/* A temporary checkout's path means nothing to the reader. */
static const char *within_root(const char *file, const struct source_root *root)
{
    bool inside = root->recorded && g_str_has_prefix(file, root->recorded) && file[strlen(root->recorded)] == '/';
    return inside ? file + strlen(root->recorded) + 1 : file;
}

static void read_texts(struct excerpt *excerpt)
{
    size_t length;
    g_autofree char *source = g_file_test(excerpt->path, G_FILE_TEST_IS_REGULAR)
                                  ? text_file_read(excerpt->path, SOURCE_SIZE_LIMIT, &length, NULL)
                                  : NULL;
    const char *text = source;
    uint64_t number = 1;
    for (guint i = 0; source && i < excerpt->lines->len; i++) {
        for (; *text && number < line_at(excerpt->lines, i)->number; number++) {
            text += strcspn(text, "\n");
            text += *text == '\n';
        }
        g_ptr_array_add(excerpt->texts, g_strchomp(g_strndup(text, strcspn(text, "\n"))));
    }
}

/* Takes the lines of the file at @next in @lines, if @wanted, adding up those that several clones share. */
static struct excerpt take_excerpt(const GArray *lines, guint *next, bool wanted, const struct source_root *root)
{
    struct excerpt excerpt = {NULL, NULL, g_array_new(false, false, sizeof(struct explained_line)),
                              g_ptr_array_new_with_free_func(g_free)};
    if (!wanted)
        return excerpt;
    const char *file = line_at(lines, *next)->file;
    for (; *next < lines->len && line_at(lines, *next)->file == file; ++*next) {
        guint count = excerpt.lines->len;
        if (count && line_at(excerpt.lines, count - 1)->number == line_at(lines, *next)->number)
            g_array_index(excerpt.lines, struct explained_line, count - 1).cost += line_at(lines, *next)->cost;
        else
            g_array_append_vals(excerpt.lines, line_at(lines, *next), 1);
    }
    excerpt.name = within_root(file, root);
    excerpt.path = root->real && !g_path_is_absolute(excerpt.name) ? g_build_filename(root->real, excerpt.name, NULL)
                                                                   : g_strdup(excerpt.name);
    read_texts(&excerpt);
    return excerpt;
}

static bool same_text(const struct excerpt *sides, guint old, guint new)
{
    const char *first = sides[OLD].texts->pdata[old], *second = sides[NEW].texts->pdata[new];
    return g_str_equal(first + strspn(first, " \t"), second + strspn(second, " \t"));
}

/* For each pair of tails, how many lines their longest common subsequence has. NULL if texts cannot be paired. */
static guint16 *common_lengths(const struct excerpt *sides)
{
    size_t rows = sides[OLD].texts->len, columns = sides[NEW].texts->len, width = columns + 1;
    if (rows == 0 || columns == 0 || rows * columns > PAIRING_LIMIT || !g_strcmp0(sides[OLD].path, sides[NEW].path))
        return NULL;
    guint16 *lengths = g_new0(guint16, (rows + 1) * width);
    for (size_t old = rows; old-- > 0;)
        for (size_t new = columns; new -- > 0;)
            lengths[old * width + new] = same_text(sides, old, new)
                                             ? lengths[(old + 1) * width + new + 1] + 1
                                             : MAX(lengths[(old + 1) * width + new], lengths[old * width + new + 1]);
    return lengths;
}

/* Negative if the old line at @next comes alone, positive if the new one does, 0 if they are a pair. */
static int next_step(const struct excerpt *sides, const guint16 *lengths, const guint *next)
{
    if (next[OLD] == sides[OLD].lines->len || next[NEW] == sides[NEW].lines->len)
        return next[OLD] == sides[OLD].lines->len ? 1 : -1;
    if (!lengths) {
        uint64_t old = line_at(sides[OLD].lines, next[OLD])->number, new = line_at(sides[NEW].lines, next[NEW])->number;
        return (old > new) - (old < new);
    }
    if (same_text(sides, next[OLD], next[NEW]))
        return 0;
    size_t width = sides[NEW].lines->len + 1, here = next[OLD] * width + next[NEW];
    return lengths[here + width] >= lengths[here + 1] ? -1 : 1;
}

static void list_file(GArray *listing, const struct excerpt *sides)
{
    g_autofree guint16 *lengths = common_lengths(sides);
    const char *file = sides[sides[NEW].name ? NEW : OLD].name;
    bool one_file = g_strcmp0(sides[OLD].path, sides[NEW].path) == 0;
    for (guint next[OLD_AND_NEW] = {0}; next[OLD] < sides[OLD].lines->len || next[NEW] < sides[NEW].lines->len;) {
        int step = next_step(sides, lengths, next);
        struct listed_line line = {.file = file};
        const char *text = NULL;
        for (int side = step > 0 ? NEW : OLD; side <= (step < 0 ? OLD : NEW); side++) {
            line.number[side] = line_at(sides[side].lines, next[side])->number;
            line.cost[side] = line_at(sides[side].lines, next[side])->cost;
            text = sides[side].texts->len ? sides[side].texts->pdata[next[side]] : text;
            next[side]++;
        }
        line.text = g_strdup(text);
        line.doubtful = one_file && text && step < 0;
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
    g_autoptr(GArray) old = sorted_lines(function->lines[OLD]);
    g_autoptr(GArray) new = sorted_lines(function->lines[NEW]);
    for (guint next[OLD_AND_NEW] = {0}; next[OLD] < old->len || next[NEW] < new->len;) {
        int order = next[OLD] == old->len ? 1 : -1;
        if (next[OLD] < old->len && next[NEW] < new->len)
            order = strcmp(base_name(line_at(old, next[OLD])->file), base_name(line_at(new, next[NEW])->file));
        struct excerpt sides[] = {take_excerpt(old, &next[OLD], order <= 0, &roots[OLD]),
                                  take_excerpt(new, &next[NEW], order >= 0, &roots[NEW])};
        list_file(listing, sides);
        for (int side = OLD; side <= NEW; side++) {
            g_free(sides[side].path);
            g_array_unref(sides[side].lines);
            g_ptr_array_unref(sides[side].texts);
        }
    }
    return listing;
}
