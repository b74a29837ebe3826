/* The registers that perf_event is asked for, and libunwind's numbers for them. */
#pragma once

#include <stdint.h>

/* All 0 on an architecture for which stacks and probes have not been written. */
extern const uint64_t registers_for_unwinding;
extern const uint64_t registers_stack_pointer;

/* How far a return moves the stack pointer from where it stood at the function's entry. */
extern const unsigned return_address_size;

/* Where libunwind's register @number lies in a sample of registers_for_unwinding, or -1. */
int register_position(int number);
