#include "harness/tally/count/cache.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"

enum { HOST_LINE_SIZE = 64, POOL_SIZE = 2 << 20 };

struct cache caches[CACHE_COUNT];
struct recent recent;

/* Static memory costs nothing until it is touched, and machine code reaches it with a 32-bit address. */
static void *allocate(SizeT size)
{
    static UChar pool[POOL_SIZE] __attribute__((aligned(HOST_LINE_SIZE)));
    static SizeT used;

    size = VG_ROUNDUP(size, HOST_LINE_SIZE);
    if (size > POOL_SIZE - used)
        return (void *)VG_ROUNDUP(VG_(calloc)("tally.cache", size + HOST_LINE_SIZE, 1), HOST_LINE_SIZE);
    used += size;
    return pool + used - size;
}

static struct cache build(const struct geometry *geometry, enum cache_level level)
{
    SizeT line_count = geometry->size / geometry->line_size;
    struct cache cache = {
        .set_mask = line_count / geometry->ways - 1,
        .line_bits = __builtin_ctz(geometry->line_size),
        .ways = geometry->ways,
    };
    if (level == CACHE_LL) {
        cache.sets = allocate(line_count * sizeof(Addr));
        return cache;
    }

    static UInt hints[CACHE_LL][CACHE_HINTS];
    cache.hints = hints[level];
    cache.sets = allocate(2 * line_count * sizeof(Addr));
    cache.origin = (Addr)cache.sets >> 31 ? (Addr)cache.sets : 0;
    for (UInt i = 0; i < CACHE_HINTS; i++)
        cache.hints[i] = (Addr)cache.sets - cache.origin;
    return cache;
}

void cache_start(const struct geometry geometries[CACHE_COUNT])
{
    UInt widest = VG_(machine_get_size_of_largest_guest_register)();
    for (enum cache_level level = 0; level < CACHE_COUNT; level++) {
        if (geometries[level].line_size < widest) {
            VG_(fmsg)("--I1, --D1 and --LL need lines of at least %u bytes, the size of a register here\n", widest);
            VG_(exit)(1);
        }
        caches[level] = build(&geometries[level], level);
    }
}

UInt cache_shortest_line(void)
{
    return 1U << VG_MIN(VG_MIN(caches[CACHE_I1].line_bits, caches[CACHE_D1].line_bits), caches[CACHE_LL].line_bits);
}

static inline Bool first_level_misses(const struct cache *cache, Addr line)
{
    Addr *lines = &cache->sets[cache_set(cache, line) * cache->ways * 2];
    Addr *times = lines + cache->ways;
    UInt way = 0;
    while (way < cache->ways && lines[way] != line)
        way++;

    Bool missed = way == cache->ways;
    if (missed) {
        Addr earliest = ~0UL;
        for (UInt other = 0; other < cache->ways; other++) {
            way = times[other] < earliest ? other : way;
            earliest = VG_MIN(times[other], earliest);
        }
        lines[way] = line;
    }
    times[way] = ++recent.clock;
    *cache_hint(cache, line) = (Addr)&lines[way] - cache->origin;
    return missed;
}

static inline Bool last_level_misses(const struct cache *cache, Addr line)
{
    Addr *set = &cache->sets[cache_set(cache, line) * cache->ways];
    Addr newer = line;
    for (UInt way = 0; way < cache->ways; way++) {
        Addr older = set[way];
        set[way] = newer;
        if (older == line)
            return False;
        newer = older;
    }
    return True;
}

static inline Bool either_misses(Bool (*misses)(const struct cache *, Addr), const struct cache *cache, Addr address,
                                 UInt size)
{
    Addr first = cache_line(cache, address), last = cache_line(cache, address + size - 1);
    Bool missed = misses(cache, first);
    if (last != first)
        missed |= misses(cache, last);
    return missed;
}

void cache_access(const struct cache *first, Addr address, UInt size, ULong *misses)
{
    if (!either_misses(first_level_misses, first, address, size))
        return;
    misses[0]++;
    misses[1] += either_misses(last_level_misses, &caches[CACHE_LL], address, size);
}
