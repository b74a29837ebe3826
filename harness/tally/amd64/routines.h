/* cache_access for translated code, which takes no notice of the calling convention. Each routine is given
 *
 * - rcx: the address;
 * - rax: the size, and above its ROUTINE_SIZE_BITS the distance from `caches` to the miss counters;
 * - rdx: the value of cache_clock, which it advances.
 *
 * It changes only registers that VEX never allocates: those three, r11, the flags, ymm0 to ymm2, ymm13 to ymm15, and the
 * upper halves of the others. */
#pragma once

#define ROUTINE_SIZE_BITS 16

/* The layout of `caches`. */
#define CACHE_LINES 0
#define CACHE_TIMES 8
#define CACHE_HINT_TABLE 16
#define CACHE_SET_MASK 24
#define CACHE_STRUCT_SIZE 40

#ifndef __ASSEMBLER__
#include "harness/tally/cache.h"

_Static_assert(offsetof(struct cache, lines) == CACHE_LINES && offsetof(struct cache, times) == CACHE_TIMES &&
               offsetof(struct cache, hints) == CACHE_HINT_TABLE && offsetof(struct cache, set_mask) == CACHE_SET_MASK &&
                   sizeof(struct cache) == CACHE_STRUCT_SIZE && CACHE_I1 == 0 && CACHE_D1 == 1 && CACHE_LL == 2 && CACHE_HINTS == 65536,
               "routines.S must know where the caches are");

typedef void routine(void);

/* For any geometry and any x86-64. */
routine routine_fetch, routine_data;

/* For lines of 64 bytes, with 8 ways in the first level and 16 in the last. */
routine routine_fetch_avx2, routine_data_avx2;
#endif
