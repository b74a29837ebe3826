#include "harness/tally/count/cache.h"

#include "harness/tally/count/pages.h"
#include "harness/tally/count/stalls.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"

enum { HOST_LINE_SIZE = 64, POOL_SIZE = 2 << 20 };

struct cache caches[CACHE_COUNT];
struct recent recent;
void (*cache_watcher)(Addr address, Bool writes);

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
    cache.sets = allocate(2 * (line_count + geometry->ways) * sizeof(Addr));
    cache.origin = (Addr)cache.sets >> 31 ? (Addr)cache.sets : 0;
    cache.sets[2 * line_count] = 1UL << 63;
    cache.nowhere = (Addr)(cache.sets + 2 * line_count) - cache.origin;
    for (UInt i = 0; i < CACHE_HINTS; i++)
        cache.hints[i] = cache.nowhere;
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

/* Makes the next access to a line miss its hint. */
static void drop_hint(const struct cache *cache, Addr address)
{
    *cache_hint(cache, address) = cache->nowhere;
}

void cache_access(const struct cache *first, Addr address, UInt access, ULong *misses)
{
    UInt size = access & ACCESS_SIZE_MASK;
    if (either_misses(first_level_misses, first, address, size)) {
        Bool missed_again = either_misses(last_level_misses, &caches[CACHE_LL], address, size);
        misses[0]++;
        misses[1] += missed_again;
        if (stalls_miss(access, address, missed_again))
            pages_touch(address, 1);
    }
    if (cache_watcher && first == &caches[CACHE_D1]) {
        drop_hint(first, address);
        drop_hint(first, address + size - 1);
        cache_watcher(address, (access & ACCESS_WRITES) != 0);
    }
}

/* The lines of a first level, numbered across its sets. */
static Addr *numbered_line(const struct cache *cache, UWord number)
{
    UWord set = number & cache->set_mask, way = number >> __builtin_ctzl(cache->set_mask + 1);
    return way < cache->ways ? &cache->sets[set * cache->ways * 2 + way] : NULL;
}

void cache_evict(Addr start, SizeT size)
{
    const struct cache *cache = &caches[CACHE_D1];
    Addr *line;
    for (UWord i = 0; (line = numbered_line(cache, i)); i++)
        if (*line - start < size)
            line[0] = line[cache->ways] = 0;
}

void cache_watch(void (*watcher)(Addr address, Bool writes))
{
    const struct cache *cache = &caches[CACHE_D1];
    const Addr *line;
    cache_watcher = watcher;
    for (UWord i = 0; watcher && (line = numbered_line(cache, i)); i++)
        drop_hint(cache, *line);
}
