/* Work of a known size. */
#pragma once

#ifdef __x86_64__
#define BURN_LOOP "1: dec %0\n\tjnz 1b"
#else
#define BURN_LOOP "1: subs %0, %0, 1\n\tb.ne 1b"
#endif

/* 2 * @turns instructions, of which @turns are conditional branches. */
static inline __attribute__((always_inline)) void burn(long turns)
{
    __asm__ __volatile__(BURN_LOOP : "+r"(turns) : : "cc", "memory");
}
