#include "harness/tally/stacks/units.h"

#include "harness/tally/count/options.h"
#include "harness/tally/stacks/columns.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/table.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

/* The last numbers are kept for units without positions, of which there are few. */
enum { MAX_PLACED_UNITS = MAX_UNITS / 8 * 7, MAX_PARTS = 2 * SHAPE_MAX_ACCESSES + MAX_WEIGHTS + 2 };

struct draft {
    struct part *parts;
    UInt count;
    Bool is_placed;

    Addr instruction; /* the latest that was looked up */
    struct code_traits traits;
    UInt position;
};

static const struct unit **units;
static UInt end = 1;
static struct table numbers;

void units_start(void)
{
    units = reserve_zeroes(MAX_UNITS * sizeof *units);
}

static UInt position_at(struct draft *draft, Addr instruction)
{
    /* No one is sent to a line of the system's libraries, and their instructions would be most of a small file. */
    if (instruction == draft->instruction ||
        (draft->instruction && draft->traits.is_installed && !options.callgrind_file))
        return draft->position;
    if (!draft->instruction || (draft->traits.start && instruction >= draft->traits.end) ||
        instruction < draft->traits.start)
        draft->traits = code_at(instruction);
    draft->instruction = instruction;
    return draft->position = draft->is_placed ? code_position(&draft->traits, instruction) : position_of_rest;
}

static void add_part(struct draft *draft, Addr instruction, UInt column, UInt amount)
{
    UInt atom = atom_of(position_at(draft, instruction), column), i = draft->count;
    while (i && draft->parts[i - 1].atom > atom)
        i--;
    if (i && draft->parts[i - 1].atom == atom) {
        draft->parts[i - 1].amount += amount;
        return;
    }
    for (UInt moved = draft->count++; moved > i; moved--)
        draft->parts[moved] = draft->parts[moved - 1];
    draft->parts[i] = (struct part){atom, amount};
}

static UInt tag_of(const struct draft *draft, enum event event)
{
    return atom_of(draft->position, event + 1) | (draft->traits.kind == CODE_RUNTIME ? TAG_IN_RUNTIME : 0);
}

static void share_work(struct draft *draft, UInt work, const struct block_price *price)
{
    ULong left = 0;
    for (UInt i = 0; i < price->weight_count; i++)
        left += price->weights[i].weight;
    for (UInt i = 0; i < price->weight_count; i++) {
        UInt share = (ULong)work * price->weights[i].weight / left;
        add_part(draft, price->weights[i].instruction, COLUMN_WORK, share);
        work -= share;
        left -= price->weights[i].weight;
    }
    if (work)
        add_part(draft, draft->instruction, COLUMN_WORK, work);
}

static UInt number_of(const struct draft *draft)
{
    SizeT size = draft->count * sizeof *draft->parts;
    ULong *number = table_at(&numbers, key_of_bytes(draft->parts, size) + draft->traits.kind);
    if (!*number) {
        tl_assert(end < MAX_UNITS);
        struct unit *unit = VG_(perm_malloc)(sizeof *unit + size, _Alignof(struct unit));
        *unit = (struct unit){draft->count, draft->traits.kind};
        VG_(memcpy)(unit->parts, draft->parts, size);
        units[end] = unit;
        *number = end++;
    }
    return *number;
}

void units_plan(struct batch *batch, const struct reference *references, UInt count, const struct block_price *price)
{
    struct part parts[MAX_PARTS];
    struct draft draft = {parts, .is_placed = end < MAX_PLACED_UNITS};

    struct access *access = batch->accesses;
    for (const struct reference *reference = references; reference < references + count; reference++) {
        add_part(&draft, reference->instruction, reference->event, 1);
        if (reference->event == EVENT_IR && reference->instruction == draft.traits.start && !draft.traits.is_cold &&
            draft.position != position_of_caller)
            add_part(&draft, reference->instruction, EVENT_CALLS, 1);
        if (access < batch->accesses + batch->access_count && access->reference == reference)
            access++->tag = tag_of(&draft, reference->event);
    }
    if (batch->branch.kind != BRANCH_NONE) {
        enum event event = batch->branch.kind == BRANCH_CONDITIONAL ? EVENT_BC : EVENT_BI;
        add_part(&draft, batch->branch.instruction, event, 1);
        batch->branch.tag = tag_of(&draft, event);
    }
    if (batch->work)
        share_work(&draft, batch->work, price);
    batch->unit = number_of(&draft);
}

const struct unit *unit_get(UInt number)
{
    return units[number];
}

UInt units_end(void)
{
    return end;
}
