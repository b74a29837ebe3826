#include "harness/tally/stacks/cells.h"

#include "harness/tally/stacks/contexts.h"
#include "harness/tally/stacks/table.h"
#include "harness/tally/stacks/units.h"

#include "pub_tool_mallocfree.h"

#define ROWS_SIZE (((1 << ROW_BITS) + MAX_UNITS) * sizeof(struct cell))

struct cell *cell_rows;

static struct table counts;
static ULong most;

void cells_start(ULong limit)
{
    most = limit;
    cell_rows = reserve_zeroes(ROWS_SIZE);
}

void cells_add(UInt context, UInt item, Long amount)
{
    if (!amount)
        return;
    if (counts.count >= most && !table_find(&counts, key_of_pair(context, item)))
        context = contexts_rest(context);
    *table_at(&counts, key_of_pair(context, item)) += amount;
}

static void empty(struct cell *cell)
{
    UInt number = cell - cells_row(cell->context);
    const struct unit *unit = unit_get(number);
    if (!unit->is_merged)
        cells_add(cell->context, number | ITEM_IS_UNIT, cell->runs);
    for (UInt i = 0; unit->is_merged && i < unit->count; i++)
        cells_add(cell->context, unit->parts[i].atom, cell->runs * unit->parts[i].amount);
    cell->runs = 0;
}

void cells_claim(UWord unit)
{
    struct cell *cell = &recent.row[unit];
    if (cell->runs)
        empty(cell);
    cell->context = recent.context;
}

void cells_reset(void)
{
    table_clear(&counts);
    release_zeroes(cell_rows, ROWS_SIZE);
    cell_rows = reserve_zeroes(ROWS_SIZE);
    cells_enter(recent.context);
}

struct count *cells_sorted(void)
{
    for (struct cell *cell = cell_rows, *end = cell + (1 << ROW_BITS) + units_end(); cell < end; cell++)
        if (cell->runs)
            empty(cell);

    UInt *starts = VG_(calloc)("tally.cells", contexts_end() + 1, sizeof *starts);
    const struct table_entry *entries = counts.entries;
    for (ULong i = 0; i < counts.size; i++)
        starts[(entries[i].key >> 32) + 1] += entries[i].value != 0;
    for (UInt context = 1; context <= contexts_end(); context++)
        starts[context] += starts[context - 1];

    struct count *sorted = VG_(malloc)("tally.cells", (starts[contexts_end()] + 1) * sizeof *sorted);
    sorted[starts[contexts_end()]].context = 0;
    for (ULong i = 0; i < counts.size; i++)
        if (entries[i].value)
            sorted[starts[entries[i].key >> 32]++] =
                (struct count){entries[i].key >> 32, entries[i].key, entries[i].value};
    VG_(free)(starts);
    return sorted;
}
