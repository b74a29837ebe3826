#include "compare/verdict/couples.h"

/* In a region of a few hundred nanoseconds, one tick of the clock or one cache line is already many percent. */
#define CLOCK_RESOLUTION_NS 1000

double resolution_of(const char *metric)
{
    return g_str_has_suffix(metric, "_ns") ? CLOCK_RESOLUTION_NS : 0;
}

/* What is left of a batch while it is being matched. */
struct stretch {
    const struct batch *batch;
    const double *next, *end;
};

static int compare_stretches(const void *a, const void *b)
{
    const struct batch *first = ((const struct stretch *)a)->batch, *second = ((const struct stretch *)b)->batch;
    int order = g_strcmp0(first->machine, second->machine);
    if (!order)
        order = g_strcmp0(first->pair, second->pair);
    return order ? order : (first->pass > second->pass) - (first->pass < second->pass);
}

/* The sort is stable, so that batches of one origin stay in the order of their runs. */
static GArray *sorted_stretches(const struct series *series)
{
    GArray *stretches = g_array_sized_new(FALSE, FALSE, sizeof(struct stretch), series->batches->len);
    const double *values = &g_array_index(series->values, double, 0);
    items_foreach (const struct batch, batch, series->batches) {
        struct stretch stretch = {batch, values, values + batch->size};
        g_array_append_val(stretches, stretch);
        values = stretch.end;
    }
    g_array_sort(stretches, compare_stretches);
    return stretches;
}

static GArray *match(const struct series *first, const struct series *second, bool only_pairs)
{
    g_autoptr(GArray) firsts = sorted_stretches(first);
    g_autoptr(GArray) seconds = sorted_stretches(second);
    GArray *couples = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(struct couple)), first->values->len);
    double resolution = resolution_of(first->name);
    guint count = 0;
    for (guint i = 0, j = 0; i < firsts->len && j < seconds->len;) {
        struct stretch *a = &g_array_index(firsts, struct stretch, i), *b = &g_array_index(seconds, struct stretch, j);
        int order = only_pairs && !a->batch->pair ? -1 : compare_stretches(a, b);
        while (!order && a->next < a->end && b->next < b->end)
            g_array_index(couples, struct couple, count++) =
                (struct couple){a->batch->machine, *a->next++, *b->next++, resolution};
        i += order < 0 || a->next == a->end;
        j += order > 0 || b->next == b->end;
    }
    return g_array_set_size(couples, count);
}

GArray *couples_of_pairs(const struct series *old, const struct series *new)
{
    return match(old, new, true);
}

GArray *couples_of_runs(const struct series *first, const struct series *second)
{
    return match(first, second, false);
}

/* The class of the couple's machine if @machines gives one, and otherwise the machine itself. */
static const char *group_of(const GArray *couples, guint index, GHashTable *machines)
{
    const char *machine = g_array_index(couples, struct couple, index).machine;
    if (!machine)
        return "";
    GTree *fields = machines ? g_hash_table_lookup(machines, machine) : NULL;
    const char *class = fields ? fields_get(fields, "class") : NULL;
    return class ? class : machine;
}

static GHashTable *group_sizes(const GArray *couples, GHashTable *machines)
{
    GHashTable *sizes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < couples->len; i++) {
        char *group = (char *)group_of(couples, i, machines);
        g_hash_table_insert(sizes, group, GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(sizes, group)) + 1));
    }
    return sizes;
}

/* Leaves @couples alone, and returns false, if none of them is in @groups. */
static bool keep_groups(GArray *couples, GHashTable *machines, GHashTable *groups)
{
    guint kept = 0;
    for (guint i = 0; i < couples->len; i++)
        if (g_hash_table_contains(groups, group_of(couples, i, machines)))
            g_array_index(couples, struct couple, kept++) = g_array_index(couples, struct couple, i);
    if (kept)
        g_array_set_size(couples, kept);
    return kept;
}

bool couples_keep_one_class(GArray *couples, GHashTable *machines)
{
    guint before = couples->len;
    if (!before || g_str_equal(group_of(couples, 0, NULL), group_of(couples, before - 1, NULL)))
        return false;

    g_autoptr(GHashTable) sizes = group_sizes(couples, machines);
    const char *largest = group_of(couples, 0, machines);
    for (guint i = 1; i < before; i++) {
        const char *group = group_of(couples, i, machines);
        if (GPOINTER_TO_UINT(g_hash_table_lookup(sizes, group)) > GPOINTER_TO_UINT(g_hash_table_lookup(sizes, largest)))
            largest = group;
    }
    g_hash_table_remove_all(sizes);
    g_hash_table_add(sizes, (char *)largest);
    keep_groups(couples, machines, sizes);
    return couples->len < before;
}

bool couples_keep_one_machine(GArray *couples)
{
    return couples_keep_one_class(couples, NULL);
}

bool couples_keep_shared_machines(GArray *couples, const GArray *others)
{
    g_autoptr(GHashTable) shared = group_sizes(others, NULL);
    return keep_groups(couples, NULL, shared);
}

static double *column(const GArray *couples, size_t offset)
{
    double *values = g_new(double, couples->len);
    for (guint i = 0; i < couples->len; i++)
        values[i] = G_STRUCT_MEMBER(double, &g_array_index(couples, struct couple, i), offset);
    return values;
}

double *couples_firsts(const GArray *couples)
{
    return column(couples, offsetof(struct couple, first));
}

double *couples_seconds(const GArray *couples)
{
    return column(couples, offsetof(struct couple, second));
}
