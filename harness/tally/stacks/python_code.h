/* Reads CPython's frames and code objects from the program's memory. */
#pragma once

#include "harness/tally/stacks/code.h"

/* Where a frame has the address of its current instruction, in every version. */
enum { PYTHON_INSTRUCTION_FIELD = 56 };

struct python_code {
    Addr instructions;
    SizeT count;
    UInt function;    /* the position of its first line */
    UInt positions[]; /* for each instruction; 0 where it has no line */
};

/* False if the interpreter in the object with @traits is too old. */
Bool python_code_start(const struct code_traits *traits);

/* The code that @frame runs, or NULL if it is no frame. It lasts until other code takes its place in memory. */
const struct python_code *python_code_of(Addr frame);

/* 0 if there is none. */
Addr python_caller_of(Addr frame);
Addr python_instruction_of(Addr frame);
