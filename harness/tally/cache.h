/* Cachegrind's cache model: separate first-level caches for instructions and data over one last-level cache.
 *
 * - Reads and writes are alike, and each set drops its least recently used line.
 * - The last level is asked only when the first misses.
 * - An access that straddles two lines touches both, at each level it reaches, and misses once if either does. */
#pragma once

#include "pub_tool_basics.h"

enum cache_level { CACHE_I1, CACHE_D1, CACHE_LL, CACHE_COUNT };

struct geometry {
    UInt size, ways, line_size;
};

/* A set is an array of the full addresses of its lines, the most recently used first. */
struct cache {
    UChar *sets;
    Addr line_mask; /* leaves of an address that of its line */
    Addr set_mask;  /* leaves of an address the bits that choose its set */
    UInt stride;    /* what those bits are multiplied by to give the set's offset, in eighths */
    UInt ways;
};

extern struct cache caches[CACHE_COUNT];

/* Builds empty caches. Exits with a message if a line is too short for the guest's widest register. */
void cache_start(const struct geometry geometries[CACHE_COUNT]);

/* The shortest line of any cache. No access may be longer. */
UInt cache_shortest_line(void);

static inline Addr *cache_set(const struct cache *cache, Addr address)
{
    return (Addr *)(cache->sets + (address & cache->set_mask) / 8 * cache->stride);
}

/* True if the access lies within the newest line of its set, where it hits and changes nothing. */
static inline Bool cache_hits_newest(const struct cache *cache, Addr address, UInt size)
{
    return address - *cache_set(cache, address) <= -cache->line_mask - size;
}

/* Simulates an access through @first and the last level, and adds their misses to @misses[0] and @misses[1]. */
void cache_access(const struct cache *first, Addr address, UInt size, ULong *misses);
