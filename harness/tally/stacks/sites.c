#include "harness/tally/stacks/sites.h"

#include "harness/tally/run/kernel.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/table.h"

#include "pub_tool_mallocfree.h"

#define NOT_WALKABLE (~0U)

static struct table sites;

static enum site_kind kind_of_call(const struct code_traits *traits)
{
    return traits->kind == CODE_RUNTIME ? SITE_SILENT : traits->kind == CODE_GENERATED ? SITE_GENERATED : SITE_CALL;
}

struct site *sites_add(const struct code_traits *traits, Addr address, Addr end, Bool is_jump)
{
    struct site wanted = {.return_address = end,
                          .position = code_position(traits, address),
                          .kind = is_jump ? SITE_JUMP : kind_of_call(traits)};
    if (traits->start)
        wanted.function = code_position(traits, traits->start);
    else if (traits->kind == CODE_GENERATED)
        wanted.function = wanted.position;

    ULong *slot = table_at(&sites, end << 1 | is_jump);
    if (!*slot)
        *slot = (Addr)VG_(memset)(VG_(perm_malloc)(sizeof wanted, _Alignof(struct site)), 0, sizeof wanted);
    struct site *site = (struct site *)*slot;
    if (site->position != wanted.position)
        *site = wanted;
    return site;
}

struct site *sites_find(Addr address)
{
    return (struct site *)table_get(&sites, address << 1);
}

void site_learn(struct site *site, Addr stack, Addr caller_stack, Addr return_address)
{
    SizeT size = caller_stack - stack;
    const Addr *frame = site->kind == SITE_CALL && size <= MAX_FRAME_SIZE ? program_memory(stack, size) : NULL;
    site->frame_size = NOT_WALKABLE;
    for (SizeT i = size / sizeof *frame; frame && i-- > 0;) {
        if (frame[i] == return_address) {
            site->frame_size = size;
            site->return_slot = i * sizeof *frame;
            return;
        }
    }
}

struct site *site_caller(const struct site *site, Addr *stack)
{
    if (!site->frame_size || site->frame_size == NOT_WALKABLE)
        return NULL;
    const Addr *return_address = program_memory(*stack + site->return_slot, sizeof *return_address);
    *stack += site->frame_size;
    struct site *caller = return_address ? sites_find(*return_address) : NULL;
    return caller && caller->kind == SITE_CALL ? caller : NULL;
}
