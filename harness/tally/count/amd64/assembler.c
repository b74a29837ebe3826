#include "harness/tally/count/amd64/assembler.h"

enum { SIB_FOLLOWS = 4, NO_INDEX = 4, NO_BASE = 5 };

static UInt is_upper(enum reg reg)
{
    return reg >> 3 & 1;
}

static void start_instruction(struct code *code, UInt opcode, enum reg reg, enum reg index, enum reg base)
{
    UInt rex = (opcode & WIDE ? 8 : 0) | is_upper(reg) << 2 | is_upper(index) << 1 | is_upper(base);
    if (rex)
        code_byte(code, 0x40 | rex);
    if (opcode & 0xff00)
        code_byte(code, opcode >> 8);
    code_byte(code, opcode);
}

static void add_fields(struct code *code, UInt top, UInt middle, UInt bottom)
{
    code_byte(code, top << 6 | (middle & 7) << 3 | (bottom & 7));
}

void code_memory(struct code *code, UInt opcode, enum reg reg, struct memory memory)
{
    Bool has_base = memory.base != NO_REGISTER, has_index = memory.index != NO_REGISTER;
    Bool is_short = has_base && memory.offset == (Char)memory.offset;
    Bool is_bare = is_short && !memory.offset && (memory.base & 7) != NO_BASE;
    Bool needs_sib = !has_base || has_index || (memory.base & 7) == SIB_FOLLOWS;
    UInt mode = !has_base || is_bare ? 0 : is_short ? 1 : 2;

    start_instruction(code, opcode, reg, memory.index, memory.base);
    add_fields(code, mode, reg | opcode >> 20, needs_sib ? SIB_FOLLOWS : memory.base);
    if (needs_sib)
        add_fields(code, __builtin_ctz(memory.scale), has_index ? memory.index : NO_INDEX,
                   has_base ? memory.base : NO_BASE);
    if (!is_short)
        code_int(code, memory.offset);
    else if (!is_bare)
        code_byte(code, memory.offset);
}

void code_registers(struct code *code, UInt opcode, enum reg reg, enum reg other)
{
    start_instruction(code, opcode, reg, NO_REGISTER, other);
    add_fields(code, 3, reg | opcode >> 20, other);
}

void code_constant(struct code *code, enum reg reg, ULong value)
{
    Bool is_wide = value >> 32 != 0;
    start_instruction(code, (0xb8 + (reg & 7)) | (is_wide ? WIDE : 0), NO_REGISTER, NO_REGISTER, reg);
    code_int(code, value);
    if (is_wide)
        code_int(code, value >> 32);
}
