#include "harness/tally/run/draw.h"

#include "harness/tally/run/kernel.h"
#include "harness/tally/run/names.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_options.h"

#define OPTION "--draw"

enum {
    MOST_DRAWS = 1000000,
    CODE_PAGE = 4096,
    FUNCTION_ALIGNMENT = 16,
    SHORT_FUNCTION = 128,
    LINE = 64,
    DATA_ALIGNMENT = 16
};

static Long draw;
static Addr program_start, program_size;

Bool draw_take_option(const HChar *option)
{
    return VG_BINT_CLO(option, OPTION, draw, 0, MOST_DRAWS);
}

void draw_read_early(void)
{
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++)
        if (starts_with(names_at(VG_(args_for_valgrind), i), OPTION "="))
            draw = VG_(strtoll10)(names_at(VG_(args_for_valgrind), i) + sizeof OPTION, NULL);
}

ULong draw_lot(enum lot kind, ULong index)
{
    return draw ? scramble(scramble(draw << 8 | kind) + index) : 0;
}

/* Neighbours stay neighbours, as they would after an edit elsewhere, while each page meets the others in new sets. */
Addr draw_fetched_address(Addr address)
{
    Addr turned = address + draw_lot(LOT_CODE, address / CODE_PAGE) * FUNCTION_ALIGNMENT;
    return address / CODE_PAGE * CODE_PAGE + turned % CODE_PAGE;
}

Addr draw_predicted_address(Addr address)
{
    return address + draw_lot(LOT_CODE, address / SHORT_FUNCTION) % CODE_PAGE;
}

void draw_note_program(Addr start, Addr end)
{
    program_start = start;
    program_size = end - start;
}

/* Which variables share a line is up to the linker. Those that are a line apart stay so, and neighbours mostly do. */
Addr draw_shared_address(Addr address)
{
    return address + (address - program_start < program_size ? draw * DATA_ALIGNMENT % LINE : 0);
}
