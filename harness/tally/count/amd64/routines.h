/* cache_access for translated code, which takes no notice of the calling convention. Each routine is given
 *
 * - rcx: the address;
 * - rax: the size and flags, and above their ACCESS_BITS the distance from ROUTINE_MISSES_ORIGIN to the miss counters;
 * - rdx: the value of recent.clock, which it advances.
 *
 * It leaves the address of `recent` in r11. Otherwise it changes only registers that VEX never allocates: rax, rcx,
 * the flags, ymm0 to ymm2, ymm13 to ymm15, and the upper halves of the others. */
#pragma once

#define ROUTINE_ACCESS_BITS 12
#define ROUTINE_MISSES_ORIGIN __etext /* the linker's; just before the totals, which keeps their distance short */

/* The layout of `caches`. */
#define CACHE_SETS 0
#define CACHE_SET_MASK 8
#define CACHE_HINT_TABLE 24
#define CACHE_STRUCT_SIZE 48

/* And of `tracer`. */
#define TRACER_CLAIM 8
#define TRACER_NOTE 16
#define TRACER_TRY_NOTE 24

#ifndef __ASSEMBLER__
#include "harness/tally/count/tracer.h"

_Static_assert(__builtin_offsetof(struct tracer, claim) == TRACER_CLAIM &&
                   __builtin_offsetof(struct tracer, note) == TRACER_NOTE &&
                   __builtin_offsetof(struct tracer, try_note) == TRACER_TRY_NOTE,
               "routines.S must know where the tracer's functions are");

_Static_assert(__builtin_offsetof(struct cache, sets) == CACHE_SETS &&
                   __builtin_offsetof(struct cache, hints) == CACHE_HINT_TABLE &&
                   __builtin_offsetof(struct cache, set_mask) == CACHE_SET_MASK &&
                   sizeof(struct cache) == CACHE_STRUCT_SIZE && CACHE_I1 == 0 && CACHE_D1 == 1 && CACHE_LL == 2 &&
                   CACHE_HINTS == 65536 && ACCESS_BITS == ROUTINE_ACCESS_BITS,
               "routines.S must know where the caches are");

extern const HChar ROUTINE_MISSES_ORIGIN[];

typedef void routine(void);

/* For any geometry and any x86-64. */
routine routine_fetch, routine_data;

/* For lines of 64 bytes, with 8 ways in the first level and 16 in the last. */
routine routine_fetch_avx2, routine_data_avx2;

/* These pass rcx to the tracer, and leave rdx as it is, whatever it holds. */
routine routine_claim, routine_note;
#endif
