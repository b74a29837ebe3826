#include "harness/tally/count/amd64/exits.h"

/* The sizes of "mov $SHORT, %r11", "movabs $LONG, %r11", a store to the guest's state, and "jmp *%r11" or its call. */
enum { LOAD_SHORT_SIZE = 7, LOAD_LONG_SIZE = 10, STORE_SIZE = 7, LEAVE_SIZE = 3, OPCODE_SIZE = 3 };

/* Valgrind's table of recent translations. Each set starts with its newest guest address, and the host's for it. */
extern UChar vgPlain_tt_fast[];
enum { FAST_SET_BITS = 13, FAST_SET_SIZE_BITS = 6 };

static Bool leaves_for(const UChar *bytes, UInt size, const void *dispatcher)
{
    return dispatcher && *(const void *const *)(bytes + size - LEAVE_SIZE - sizeof dispatcher) == dispatcher;
}

static Bool asks_for_chaining(const VexTranslateArgs *request, const UChar *bytes, UInt size)
{
    return leaves_for(bytes, size, request->disp_cp_chain_me_to_slowEP) ||
           leaves_for(bytes, size, request->disp_cp_chain_me_to_fastEP);
}

Bool exits_is_side_exit(const VexTranslateArgs *request, const UChar *bytes, UInt size)
{
    return size > LOAD_LONG_SIZE + LEAVE_SIZE && (bytes[0] & 0xf0) == 0x70 && bytes[1] == size - EXITS_GUARD_SIZE &&
           (asks_for_chaining(request, bytes, size) || leaves_for(bytes, size, request->disp_cp_xassisted));
}

/* Returns the constant that @bytes load into r11, or zero. */
static Int loaded_short(const UChar *bytes)
{
    return bytes[0] == 0x49 && bytes[1] == 0xc7 && bytes[2] == 0xc3 ? *(const Int *)(bytes + OPCODE_SIZE) : 0;
}

/* Stores the guest's next address without the way through r11. The rest, which Valgrind patches, stays. */
static void copy_direct(struct code *code, const UChar *bytes)
{
    const UChar *store = bytes + LOAD_SHORT_SIZE;
    code_memory(code, WIDE | STORE_LARGE, 0, memory_at(RBP, *(const Int *)(store + OPCODE_SIZE)));
    code_int(code, loaded_short(bytes));
    code_copy(code, store + STORE_SIZE, LOAD_LONG_SIZE + LEAVE_SIZE);
}

/* Makes the dispatcher's first probe on the spot, so that the host predicts each return and indirect jump on its own.
 */
static void copy_indirect(struct code *code, const UChar *bytes)
{
    enum reg target = code_stored_register(bytes, STORE_SIZE);
    code_copy(code, bytes, STORE_SIZE);
    code_registers(code, LOAD, RAX, target);
    code_registers(code, SHIFT_RIGHT, 0, RAX);
    code_byte(code, FAST_SET_BITS);
    code_registers(code, EXCLUSIVE_OR, RAX, target);
    code_registers(code, AND_LARGE, 0, RAX);
    code_int(code, (1 << FAST_SET_BITS) - 1);
    code_registers(code, SHIFT_LEFT, 0, RAX);
    code_byte(code, FAST_SET_SIZE_BITS);
    code_memory(code, WIDE | COMPARE, target, memory_at(RAX, (Addr)vgPlain_tt_fast));

    code_byte(code, 0x75); /* jne */
    code_byte(code, 0);
    UChar *skipped = code->end;
    code_memory(code, JUMP, 0, memory_at(RAX, (Addr)vgPlain_tt_fast + sizeof(Addr)));
    code_land(code, skipped);
    code_copy(code, bytes + STORE_SIZE, LOAD_SHORT_SIZE + LEAVE_SIZE);
}

void exits_copy(struct code *code, const VexTranslateArgs *request, const UChar *bytes, UInt size)
{
    if (size == LOAD_SHORT_SIZE + STORE_SIZE + LOAD_LONG_SIZE + LEAVE_SIZE && loaded_short(bytes) &&
        code_stored_register(bytes + LOAD_SHORT_SIZE, STORE_SIZE) == R11 && asks_for_chaining(request, bytes, size))
        copy_direct(code, bytes);
    else if (size == STORE_SIZE + LOAD_SHORT_SIZE + LEAVE_SIZE &&
             code_stored_register(bytes, STORE_SIZE) != NO_REGISTER && request->disp_cp_xindir &&
             (Addr)loaded_short(bytes + STORE_SIZE) == (Addr)request->disp_cp_xindir)
        copy_indirect(code, bytes);
    else
        code_copy(code, bytes, size);
}
