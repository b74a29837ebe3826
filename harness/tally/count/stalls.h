/* What the model machine has beyond Cachegrind's caches and predictors, and what their misses cost it.
 *
 * - A second-level cache of 1 MiB, and a TLB of 2,048 pages. Both are direct-mapped.
 * - A prefetcher, which has a line on its way if the last miss in its page was close by.
 * - A second predictor with a long history, which is asked when Cachegrind's is not sure or is wrong.
 * - A second table of indirect targets, by the path of the last ten. */
#pragma once

#include "harness/tally/count/recent.h"

/* Generated code calls these directly, at points where it has no register to spare. */
#ifdef VGA_amd64
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers))
#else
#define KEEPS_REGISTERS
#endif

enum { TARGET_BITS = 13, PATH_SHIFT = 3 };

extern UInt stalls_targets[1 << TARGET_BITS];

/* What the path is multiplied by, at the indirect branch at @site. */
static inline UInt stalls_path_factor(UInt site)
{
    return site * 0x9e3779b2 + 0x85ebca6b;
}

/* Charges a miss of the first level. @access has the ACCESS_ flags. Returns whether the page is yet to be touched. */
KEEPS_REGISTERS Bool stalls_miss(UWord access, Addr address, UWord missed_last_level);

/* Has both predictors learn the outcome that is now the last in recent.history, unless Cachegrind's was sure of it.
 * The first two arguments only put the others in registers that are free. */
KEEPS_REGISTERS void stalls_conditional(UWord, UWord, UInt site, ULong *misses);

/* Learns the @target of an indirect branch, which Cachegrind's predictor @missed or not. */
void stalls_indirect(UInt path_factor, Addr target, UWord missed);

void stalls_forget_pages(Addr start, SizeT size);
