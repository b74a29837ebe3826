#include "harness/tally/stacks/rows.h"

#include "harness/tally/count/estimate.h"
#include "harness/tally/run/run.h"
#include "harness/tally/stacks/contexts.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/table.h"
#include "harness/tally/stacks/units.h"
#include "harness/tally/stacks/writer.h"

#include "pub_tool_mallocfree.h"

static struct row *rows;
static UInt used, room;
static UInt *places; /* for each position, where its row was last */

const HChar *column_name(UInt column)
{
    switch (column) {
    case EVENT_CALLS:
        return "Calls";
    case COLUMN_WORK:
        return estimate_is_whole() ? "est_sixteenths" : NULL;
    case COLUMN_SYSCALLS:
        return "syscalls";
    case COLUMN_ALLOCS:
        return "allocs";
    case COLUMN_ALLOC_BYTES:
        return "alloc_bytes";
    case COLUMN_PEAK_BYTES:
        return run && costs_event_name(EVENT_DR) ? "peak_bytes" : NULL;
    case COLUMN_WAIT_NS:
        return run && pin_options.clock ? "wait_ns" : NULL;
    default:
        return costs_event_name(column);
    }
}

void rows_add(UInt atom, Long amount)
{
    if (!places)
        places = reserve_zeroes(sizeof *places << POSITION_BITS);
    UInt position = atom_position(atom), *place = &places[position];
    if (*place >= used || rows[*place].position != position) {
        if (used == room) {
            room = 2 * room + 64;
            rows = VG_(realloc)("tally.rows", rows, room * sizeof *rows);
        }
        *place = used++;
        rows[*place] = (struct row){.position = position};
    }
    rows[*place].values[atom_column(atom)] += amount;
}

void rows_add_unit(UInt number, Long runs)
{
    const struct unit *unit = unit_get(number);
    for (UInt i = 0; i < unit->count; i++)
        rows_add(unit->parts[i].atom, runs * unit->parts[i].amount);
}

const struct row *rows_take(UInt *count)
{
    *count = used;
    used = 0;
    return rows;
}

void row_add(struct row *sum, const struct row *part, Long times)
{
    for (UInt column = 0; column < COLUMN_COUNT; column++)
        sum->values[column] += part->values[column] * times;
}

void row_write(const struct row *row)
{
    static UInt shown;
    for (UInt column = shown ? COLUMN_COUNT : 0; column < COLUMN_COUNT; column++)
        shown |= (column_name(column) != NULL) << column;

    UInt end = COLUMN_COUNT;
    while (end > 1 && !row->values[end - 1])
        end--;
    for (UInt column = 0; column < end; column++)
        if (shown >> column & 1)
            write_number(row->values[column]);
    write_text("\n");
}

void rows_resolve(UInt *context, UInt *position)
{
    const struct context *inner = context_get(*context);
    if (*position == position_of_caller && inner->parent) {
        *context = inner->parent;
        *position = inner->position;
    }
}
