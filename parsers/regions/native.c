/* Reads the table that benchgrind.h keeps in a native run. All its processes map the file and add to it in place. */
#include "parsers/regions/regions.h"
#include "parsers/regions/wording.h"

#include <string.h>

#define TABLE_VERSION 1

enum { WALL, CPU, ENABLED, RUNNING, FIRST_COUNTER, VALUE_COUNT = FIRST_COUNTER + 5 };
enum { SLOT_COUNT = 4096, NAME_SIZE = 256, SLOT_READY = 2 };

static const char *const value_names[VALUE_COUNT] = {
    "wall_ns", "cpu_ns", NULL, NULL, "cycles", "instructions", "cache-misses", "branch-misses", "page-faults"};
static const char *const fault_kinds[] = {NULL, "unbegun", "name", "depth", "number"};

struct slot {
    uint64_t state, order;
    uint64_t open;    /* how many threads are inside */
    uint64_t missing; /* a bit for each value that some entry lacked */
    uint64_t values[VALUE_COUNT];
    char name[NAME_SIZE];
};

struct table {
    uint64_t version, used, fault;
    char fault_name[NAME_SIZE];
    struct slot slots[SLOT_COUNT];
};

static int compare_order(const void *a, const void *b)
{
    uint64_t x = ((const struct slot *)a)->order, y = ((const struct slot *)b)->order;
    return (x > y) - (x < y);
}

/* One struct slot for each name, in order of first entry. Threads that race to a new region may each take a slot. */
static GArray *merged_slots(const struct table *table)
{
    GArray *merged = g_array_new(FALSE, FALSE, sizeof(struct slot));
    g_autoptr(GHashTable) positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const struct slot *slot = table->slots; slot < table->slots + SLOT_COUNT; slot++) {
        if (slot->state != SLOT_READY || slot->name[NAME_SIZE - 1])
            continue;
        g_autofree char *name = region_name(slot->name);
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, name));
        if (!position) {
            g_array_append_val(merged, *slot);
            g_hash_table_insert(positions, g_steal_pointer(&name), GUINT_TO_POINTER(merged->len));
            continue;
        }
        struct slot *sum = &g_array_index(merged, struct slot, position - 1);
        sum->order = MIN(sum->order, slot->order);
        sum->open += slot->open;
        sum->missing |= slot->missing;
        for (size_t i = 0; i < VALUE_COUNT; i++)
            sum->values[i] += slot->values[i];
    }
    g_array_sort(merged, compare_order);
    return merged;
}

/* A counter that one run lacks is dropped for good, since a gap would pair the wrong samples. */
static void add_counter(struct result *row, const struct slot *slot, size_t index, const struct batch *origin)
{
    const char *name = value_names[index];
    if (slot->missing >> index & 1 || !slot->values[RUNNING] || fields_get(row->absent, name)) {
        g_ptr_array_remove(row->samples, result_series(row, name));
        fields_set(row->absent, name, "perf_event did not count it in this region");
        return;
    }
    double running = MIN(1, (double)slot->values[RUNNING] / slot->values[ENABLED]);
    struct series *series = result_add_sample(row, name, slot->values[index] / running, origin);
    series->running = MIN(series->running, running);
    if (!series->scope)
        series->scope = g_strdup("user");
}

static void add_samples(GPtrArray *rows, const GArray *slots, const struct batch *origin)
{
    g_autoptr(GHashTable) by_region = g_hash_table_new(g_str_hash, g_str_equal);
    array_foreach (struct result *row, rows)
        if (row->region)
            g_hash_table_insert(by_region, row->region, row);
    items_foreach (const struct slot, slot, slots) {
        g_autofree char *name = region_name(slot->name);
        struct result *row = g_hash_table_lookup(by_region, name);
        if (!row) {
            row = result_new(NULL);
            row->region = g_steal_pointer(&name);
            g_ptr_array_add(rows, row);
        }
        result_add_sample(row, value_names[WALL], slot->values[WALL], origin);
        result_add_sample(row, value_names[CPU], slot->values[CPU], origin);
        for (size_t index = FIRST_COUNTER; index < VALUE_COUNT; index++)
            add_counter(row, slot, index, origin);
    }
}

bool regions_read_native(const char *path, GPtrArray *rows, const struct batch *origin, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return false;
    if (!g_mapped_file_get_length(file))
        return true;
    const struct table *table = (const void *)g_mapped_file_get_contents(file);
    if (g_mapped_file_get_length(file) != sizeof *table || table->version != TABLE_VERSION ||
        table->fault >= G_N_ELEMENTS(fault_kinds) || table->fault_name[NAME_SIZE - 1])
        return fail(error, ERROR_MEASUREMENT,
                    "the record of the regions is damaged or of another version; rebuild with this benchgrind.h");
    if (table->fault)
        return region_fail(error, fault_kinds[table->fault], table->fault_name);

    g_autoptr(GArray) slots = merged_slots(table);
    for (guint i = 0; i < slots->len; i++)
        if (g_array_index(slots, struct slot, i).open)
            return region_fail(error, "unended", g_array_index(slots, struct slot, i).name);
    add_samples(rows, slots, origin);
    return true;
}
