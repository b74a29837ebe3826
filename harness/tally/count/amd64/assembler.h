/* Just enough of an x86-64 assembler for splicing. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_libcassert.h"

/* rbp points to the guest's state. VEX keeps no value in the others between statements, nor in the flags. */
enum reg { RAX = 0, RCX = 1, RDX = 2, RBP = 5, R11 = 11, NO_REGISTER = 16 };

/* An opcode with a ModRM byte. If that byte's register field is part of the opcode, EXTENSION holds it. */
#define WIDE 0x10000
#define EXTENSION(digit) ((digit) << 20)
enum opcode {
    SUBTRACT = 0x2b,
    EXCLUSIVE_OR = 0x33,
    COMPARE = 0x3b,
    STORE = 0x89,
    LOAD = 0x8b,
    LOAD_ADDRESS = 0x8d,
    MULTIPLY_LARGE = 0x69,
    LOAD_IF_ZERO = 0x0f44,
    LOAD_SHORT = 0x0fb7,
    COMPARE_BYTE = 0x80 | EXTENSION(7),
    ADD_LARGE = 0x81 | EXTENSION(0),
    AND_LARGE = 0x81 | EXTENSION(4),
    COMPARE_LARGE = 0x81 | EXTENSION(7),
    ADD_SMALL = 0x83 | EXTENSION(0),
    ADD_WITH_CARRY_SMALL = 0x83 | EXTENSION(2),
    AND_SMALL = 0x83 | EXTENSION(4),
    COMPARE_SMALL = 0x83 | EXTENSION(7),
    SHIFT_LEFT = 0xc1 | EXTENSION(4),
    SHIFT_RIGHT = 0xc1 | EXTENSION(5),
    STORE_LARGE = 0xc7 | EXTENSION(0),
    NEGATE = 0xf7 | EXTENSION(3),
    INCREMENT = 0xff | EXTENSION(0),
    CALL = 0xff | EXTENSION(2),
    JUMP = 0xff | EXTENSION(4),
};

/* base + index * scale + offset */
struct memory {
    enum reg base, index;
    UInt scale;
    Int offset;
};

/* The caller sees to it that there is room. */
struct code {
    UChar *start, *end;
};

static inline UInt code_size(const struct code *code)
{
    return code->end - code->start;
}

static inline Bool fits_32_bits(Long number)
{
    return number == (Int)number;
}

static inline void code_byte(struct code *code, UChar byte)
{
    *code->end++ = byte;
}

static inline void code_int(struct code *code, Int number)
{
    __builtin_memcpy(code->end, &number, sizeof number);
    code->end += sizeof number;
}

/* May read and write up to 15 bytes more. */
static inline void code_copy(struct code *code, const UChar *bytes, UInt size)
{
    for (UInt i = 0; i < size; i += 16)
        __builtin_memcpy(code->end + i, bytes + i, 16);
    code->end += size;
}

/* Makes the short jump that ends at @skipped go to the end of @code. */
static inline void code_land(const struct code *code, UChar *skipped)
{
    tl_assert(code->end - skipped < 128);
    skipped[-1] = code->end - skipped;
}

/* If @bytes store a whole register at a 32-bit offset from rbp, returns the register. */
static inline enum reg code_stored_register(const UChar *bytes, UInt size)
{
    if (size != 7 || (bytes[0] & ~4) != 0x48 || bytes[1] != STORE || (bytes[2] & 0xc7) != (0x80 | RBP))
        return NO_REGISTER;
    return (bytes[0] & 4) << 1 | (bytes[2] >> 3 & 7);
}

static inline struct memory memory_at(enum reg base, Int offset)
{
    return (struct memory){base, NO_REGISTER, 1, offset};
}

/* An instruction on @reg and memory, or on @reg and @other. Any immediate operand is the caller's to add. */
void code_memory(struct code *code, UInt opcode, enum reg reg, struct memory memory);
void code_registers(struct code *code, UInt opcode, enum reg reg, enum reg other);

/* Sets @reg to @value and leaves the flags alone. */
void code_constant(struct code *code, enum reg reg, ULong value);
