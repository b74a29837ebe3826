/* cache_access for translated code, which takes no notice of the calling convention. Each routine is given
 *
 * - rcx: the address;
 * - rdx: the size, and above its ROUTINE_SIZE_BITS the distance from `caches` to the miss counters.
 *
 * It changes only registers that VEX never allocates: rax, rcx, rdx, r11, the flags, ymm0 to ymm2, ymm13 to ymm15, and
 * the upper halves of the others. */
#pragma once

#define ROUTINE_SIZE_BITS 16

/* The layout of `caches`. */
#define CACHE_SETS 0
#define CACHE_SET_MASK 16
#define CACHE_STRUCT_SIZE 32

#ifndef __ASSEMBLER__
#include "harness/tally/cache.h"

_Static_assert(offsetof(struct cache, sets) == CACHE_SETS && offsetof(struct cache, set_mask) == CACHE_SET_MASK &&
                   sizeof(struct cache) == CACHE_STRUCT_SIZE && CACHE_I1 == 0 && CACHE_D1 == 1 && CACHE_LL == 2,
               "routines.S must know where the caches are");

typedef void routine(void);

/* For any geometry and any x86-64. */
routine routine_fetch, routine_data;

/* For lines of 64 bytes, with 8 ways in the first level and 16 in the last. */
routine routine_fetch_avx2, routine_data_avx2;
#endif
