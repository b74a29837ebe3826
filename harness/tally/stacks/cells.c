#include "harness/tally/stacks/cells.h"

#include "harness/tally/stacks/contexts.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/table.h"
#include "harness/tally/stacks/units.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

enum { WAITING = 16, ANCHORED_COUNTS = 2 << 20, MERGED_COLUMNS = COLUMN_WORK + 1, MERGED_INSTRUCTIONS = 20000 };

#define ROWS_SIZE (((1 << ROW_BITS) + MAX_UNITS) * sizeof(struct cell))

struct cell *cell_rows;

static struct table counts;
static ULong most;

/* The table is too large for the host's caches, so an addition waits until its entry has been fetched. */
static struct count waiting[WAITING];

/* For each context, the sums that are not told apart by function. */
static Long (*merged)[MERGED_COLUMNS];
static UInt merged_end;

void cells_start(ULong limit)
{
    most = limit;
    cell_rows = reserve_zeroes(ROWS_SIZE);
}

static void settle(struct count *count)
{
    if (!count->amount)
        return;
    if (counts.count >= most && !table_find(&counts, key_of_pair(count->context, count->item)))
        count->context = contexts_rest(count->context, counts.count < most + ANCHORED_COUNTS);
    *table_at(&counts, key_of_pair(count->context, count->item)) += count->amount;
    count->amount = 0;
}

void cells_add(UInt context, UInt item, Long amount)
{
    static UInt next;
    if (!amount)
        return;
    __builtin_prefetch(counts.entries + table_home(&counts, key_of_pair(context, item)));
    struct count *oldest = &waiting[next++ % WAITING];
    settle(oldest);
    *oldest = (struct count){context, item, amount};
}

static Long *merged_in(UInt context)
{
    if (UNLIKELY(context >= merged_end)) {
        UInt end = 2 * context;
        void *larger = VG_(memcpy)(reserve_zeroes(end * sizeof *merged), merged, merged_end * sizeof *merged);
        release_zeroes(merged, merged_end * sizeof *merged);
        merged = larger;
        merged_end = end;
    }
    return merged[context];
}

void cells_add_merged(UInt context, UInt atom, Long amount)
{
    Long *sums = merged_in(context);
    if (sums[EVENT_IR] < MERGED_INSTRUCTIONS || atom_position(atom) == position_of_caller)
        sums[atom_column(atom)] += amount;
    else
        cells_add(context, atom, amount);
}

static void add_merged_unit(UInt context, const struct unit *unit, Long runs)
{
    Long *sums = merged_in(context);
    Bool is_small = sums[EVENT_IR] + runs * unit->parts[0].amount < MERGED_INSTRUCTIONS;
    for (const struct part *part = unit->parts; part < unit->parts + unit->count; part++) {
        /* The caller takes over the runtime's costs, but has not been called for each of its functions. */
        if (!is_small && atom_position(part->atom) != position_of_caller)
            cells_add(context, part->atom, runs * part->amount);
        else if (atom_column(part->atom) != EVENT_CALLS)
            sums[atom_column(part->atom)] += runs * part->amount;
    }
}

static void empty(struct cell *cell)
{
    UInt number = cell - cells_row(cell->context);
    const struct unit *unit = unit_get(number);
    if (unit->kind == CODE_RUNTIME) {
        add_merged_unit(cell->context, unit, cell->runs);
    } else if (unit->kind == CODE_STUB) {
        for (UInt i = 0; i < unit->count; i++)
            cells_add(cell->context, unit->parts[i].atom, cell->runs * unit->parts[i].amount);
    } else {
        cells_add(cell->context, number | ITEM_IS_UNIT, cell->runs);
    }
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
    VG_(memset)(waiting, 0, sizeof waiting);
    release_zeroes(merged, merged_end * sizeof *merged);
    merged = NULL;
    merged_end = 0;
    release_zeroes(cell_rows, ROWS_SIZE);
    cell_rows = reserve_zeroes(ROWS_SIZE);
    cells_enter(recent.context);
}

/* Each context's counts go to where @next says, which moves on. Without @sorted they are only counted. */
static void distribute(UInt *next, struct count *sorted)
{
    for (const struct table_entry *entry = counts.entries; entry < counts.entries + counts.size; entry++) {
        UInt place = entry->value ? next[entry->key >> 32]++ : 0;
        if (entry->value && sorted)
            sorted[place] = (struct count){entry->key >> 32, entry->key, entry->value};
    }
    for (UInt context = 1; context < VG_MIN(merged_end, contexts_end()); context++) {
        for (UInt column = 0; column < MERGED_COLUMNS; column++) {
            UInt place = merged[context][column] ? next[context]++ : 0;
            if (merged[context][column] && sorted)
                sorted[place] = (struct count){context, atom_of(position_of_caller, column), merged[context][column]};
        }
    }
}

struct count *cells_sorted(void)
{
    for (struct cell *cell = cell_rows, *end = cell + (1 << ROW_BITS) + units_end(); cell < end; cell++)
        if (cell->runs)
            empty(cell);
    for (UInt i = 0; i < WAITING; i++)
        settle(&waiting[i]);

    UInt *starts = VG_(calloc)("tally.cells", contexts_end() + 1, sizeof *starts);
    distribute(starts + 1, NULL);
    for (UInt context = 1; context <= contexts_end(); context++)
        starts[context] += starts[context - 1];
    struct count *sorted = VG_(malloc)("tally.cells", (starts[contexts_end()] + 1) * sizeof *sorted);
    sorted[starts[contexts_end()]].context = 0;
    distribute(starts, sorted);
    VG_(free)(starts);
    return sorted;
}
