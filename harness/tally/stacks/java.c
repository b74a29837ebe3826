#include "harness/tally/stacks/java.h"

#include "harness/tally/stacks/chains.h"
#include "harness/tally/stacks/hotspot.h"
#include "harness/tally/stacks/hotspot_layout.h"
#include "harness/tally/stacks/java_method.h"
#include "harness/tally/watch/guest.h"

#ifdef VGA_amd64
enum { BYTECODE_POINTER = GUEST_OFFSET(R13) };
#else
enum { BYTECODE_POINTER = GUEST_OFFSET(X22) };
#endif

enum { METHOD_BELOW_FRAME = 3 * sizeof(Addr), RECENT_METHODS = 4096 };

/* NULL unless the method at @address holds @bytecode. */
static const struct java_method *method_running(Addr address, Addr bytecode)
{
    static struct {
        Addr address;
        UInt generation;
        const struct java_method *method;
    } recent_methods[RECENT_METHODS];

    typeof(&recent_methods[0]) entry = &recent_methods[address / sizeof(Addr) % RECENT_METHODS];
    if (entry->address != address || entry->generation != java_method_generation || !entry->method ||
        bytecode - entry->method->bytecodes >= entry->method->count) {
        entry->method = java_method_at(address);
        entry->address = address;
        entry->generation = java_method_generation;
    }
    return entry->method && bytecode - entry->method->bytecodes < entry->method->count ? entry->method : NULL;
}

/* The jumps that call and return come here too, with other things in these registers. */
static void note_bytecode(Addr frame, Addr stack, Addr bytecode)
{
    if (frame - stack > MAX_FRAME_SIZE || frame - stack < METHOD_BELOW_FRAME)
        return;
    Addr end = frame + sizeof(Addr), slot = frame - METHOD_BELOW_FRAME;
    const struct java_method *method = method_running(
        end == chain.top->caller_stack ? *(const Addr *)slot : hotspot_read(slot, sizeof(Addr)), bytecode);
    if (!method)
        return;
    UInt position = method->positions[bytecode - method->bytecodes];

    struct link *top = chain.top;
    while (top->caller_stack < end || (top->caller_stack == end && top->function != method->function))
        top--;
    chains_pop_to(top);
    if (top->caller_stack != end)
        chains_push((struct link){end, .position = position, method->function, .kind = LINK_INTERPRETED});
    else if (top->position != position)
        chains_move_top(position);
}

void java_instrument(IRSB *block, const struct code_traits *traits, Addr address)
{
    if (traits->landmarks[HOTSPOT_FIELDS])
        hotspot_start(traits->landmarks[HOTSPOT_FIELDS] + traits->bias,
                      traits->landmarks[HOTSPOT_TYPES] + traits->bias);
    if (traits->object || block->jumpkind != Ijk_Boring || block->next->tag == Iex_Const ||
        hotspot_code_at(address) != HOTSPOT_INTERPRETER)
        return;
    IRExpr *frame = guest_register(block, FRAME_POINTER), *stack = guest_register(block, STACK_POINTER);
    ir_call(block, "note_bytecode", note_bytecode,
            mkIRExprVec_3(frame, stack, guest_register(block, BYTECODE_POINTER)));
}
