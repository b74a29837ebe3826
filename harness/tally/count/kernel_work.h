/* What the kernel does for the program: the price of each system call, and what it does to the program's pages. */
#pragma once

#include "pub_tool_basics.h"

struct system_call {
    UWord number;
    const UWord *arguments;
    Word result; /* minus errno for a failure */
    Bool waited; /* another thread ran meanwhile, or time passed */
};

/* Charges the exec that started this image. */
void kernel_work_start(void);

/* Charges a call that has returned. */
void kernel_work_charge(const struct system_call *call);

/* Natively the kernel is not entered for these. */
Bool kernel_work_reads_clock(UWord number);
