/* The stack that the program starts with. */
#pragma once

#include "pub_tool_basics.h"

struct stack_vectors {
    HChar **arguments, **environment;
    void *auxiliary;
    SizeT auxiliary_size;
};

extern struct stack_vectors stack_vectors;

/* Gives the auxiliary vector the same entries on every kernel, and with them the stack the same address. */
void stack_pin(ThreadId thread);

/* The path of the file that holds the program's entry point, or NULL. */
const HChar *stack_executable(void);

/* The name that the program was started by, on its stack. */
HChar *stack_program_name(void);
