/* Cachegrind's cache model: separate first-level caches for instructions and data over one last-level cache.
 *
 * - Reads and writes are alike, and each set drops its least recently used line.
 * - The last level is asked only when the first misses.
 * - An access that straddles two lines touches both, at each level it reaches, and misses once if either does. */
#pragma once

#include "harness/tally/count/recent.h"

enum cache_level { CACHE_I1, CACHE_D1, CACHE_LL, CACHE_COUNT };

struct geometry {
    UInt size, ways, line_size;
};

enum { CACHE_HINTS = 1 << 16 };

/* One word describes an access: its size, and these. */
enum { ACCESS_WRITES = 1 << 10, ACCESS_CHASES = 1 << 11, ACCESS_SIZE_MASK = ACCESS_WRITES - 1, ACCESS_BITS = 12 };

/* In the last level, each set keeps its lines in order, the most recently used first.
 *
 * In the first levels, where nearly every access hits, lines stay where they are and a hit only notes the time.
 * A hint says where to look first. It may be wrong, so a line counts as found only by its full address. */
struct cache {
    Addr *sets; /* each has its lines' addresses and, in a first level, then their times of use */
    Addr set_mask;
    UInt line_bits;
    UInt ways;
    UInt *hints;  /* by the low bits of a line's number: the distance from origin to a line in sets */
    Addr origin;  /* zero if sets lies within 32 bits */
    UInt nowhere; /* a hint that finds no line */
};

extern struct cache caches[CACHE_COUNT];

/* Builds empty caches. Exits with a message if a line is too short for the guest's widest register. */
void cache_start(const struct geometry geometries[CACHE_COUNT]);

/* The shortest line of any cache. No access may be longer. */
UInt cache_shortest_line(void);

static inline UInt cache_line_size(const struct cache *cache)
{
    return 1U << cache->line_bits;
}

static inline Addr cache_line(const struct cache *cache, Addr address)
{
    return address >> cache->line_bits << cache->line_bits;
}

static inline UWord cache_set(const struct cache *cache, Addr address)
{
    return address >> cache->line_bits & cache->set_mask;
}

static inline UInt *cache_hint(const struct cache *cache, Addr address)
{
    return &cache->hints[(address >> cache->line_bits) % CACHE_HINTS];
}

/* Simulates an access and returns True, if all of it lies in the line that its hint points to. */
static inline Bool cache_try_hint(const struct cache *first, Addr address, UInt size)
{
    Addr *line = (Addr *)(first->origin + *cache_hint(first, address));
    if (UNLIKELY(address - *line > cache_line_size(first) - size))
        return False;
    line[first->ways] = ++recent.clock;
    return True;
}

/* Simulates any access through @first and the last level, and adds their misses to @misses[0] and @misses[1]. */
void cache_access(const struct cache *first, Addr address, UInt access, ULong *misses);

/* Empties the first level of data of the lines in a range. */
void cache_evict(Addr start, SizeT size);

/* While it is set, this is shown every access to data, at some cost. */
extern void (*cache_watcher)(Addr address, Bool writes);
void cache_watch(void (*watcher)(Addr address, Bool writes));
