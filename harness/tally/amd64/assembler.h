/* Just enough of an x86-64 assembler for steps.c. */
#pragma once

#include "pub_tool_basics.h"

/* VEX keeps no value in these between statements, nor in the flags. */
enum reg { RAX = 0, RCX = 1, RDX = 2, R11 = 11, NO_REGISTER = 16 };

/* An opcode with a ModRM byte. If that byte's register field is part of the opcode, EXTENSION holds it. */
#define WIDE 0x10000
#define EXTENSION(digit) ((digit) << 20)
enum opcode {
    ADD_TO_MEMORY = 0x01,
    SUBTRACT = 0x2b,
    COMPARE = 0x3b,
    STORE_BYTE = 0x88,
    STORE = 0x89,
    LOAD = 0x8b,
    LOAD_ADDRESS = 0x8d,
    LOAD_BYTE = 0x0fb6,
    LOAD_SHORT = 0x0fb7,
    SHIFT_RIGHT = 0xc1 | EXTENSION(5),
    ADD_BYTE = 0x80 | EXTENSION(0),
    ADD_WITH_CARRY_BYTE = 0x80 | EXTENSION(2),
    COMPARE_BYTE = 0x80 | EXTENSION(7),
    AND_LARGE = 0x81 | EXTENSION(4),
    COMPARE_LARGE = 0x81 | EXTENSION(7),
    ADD_WITH_CARRY_SMALL = 0x83 | EXTENSION(2),
    SUBTRACT_WITH_BORROW_SMALL = 0x83 | EXTENSION(3),
    AND_SMALL = 0x83 | EXTENSION(4),
    COMPARE_SMALL = 0x83 | EXTENSION(7),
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

static inline struct memory memory_at(enum reg base, Int offset)
{
    return (struct memory){base, NO_REGISTER, 1, offset};
}

/* An instruction on @reg and memory, or on @reg and @other. Any immediate operand is the caller's to add. */
void code_memory(struct code *code, UInt opcode, enum reg reg, struct memory memory);
void code_registers(struct code *code, UInt opcode, enum reg reg, enum reg other);

/* Sets @reg to @value and leaves the flags alone. */
void code_constant(struct code *code, enum reg reg, ULong value);
