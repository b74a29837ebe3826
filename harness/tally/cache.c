#include "harness/tally/cache.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"

enum { HOST_LINE_SIZE = 64, SKEW = 23 * HOST_LINE_SIZE, POOL_SIZE = 2 << 20 };

struct cache caches[CACHE_COUNT];
ULong cache_clock;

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
        .lines = allocate(line_count * sizeof(Addr)),
        .set_mask = line_count / geometry->ways - 1,
        .line_bits = __builtin_ctz(geometry->line_size),
        .ways = geometry->ways,
    };
    if (level != CACHE_LL) {
        /* The host would take a line's address for its time, just stored, if they lay a multiple of 4 KiB apart. */
        allocate(SKEW);
        cache.times = allocate(line_count * sizeof(ULong));
        cache.hints = allocate(CACHE_HINTS * sizeof(UShort));
    }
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
    UWord start = cache_set(cache, line) * cache->ways, end = start + cache->ways;
    UWord index = start;
    while (index < end && cache->lines[index] != line)
        index++;

    Bool missed = index == end;
    if (missed) {
        ULong earliest = ~0ULL;
        for (UWord other = start; other < end; other++) {
            index = cache->times[other] < earliest ? other : index;
            earliest = VG_MIN(cache->times[other], earliest);
        }
        cache->lines[index] = line;
    }
    cache->times[index] = ++cache_clock;
    *cache_hint(cache, line) = index;
    return missed;
}

static inline Bool last_level_misses(const struct cache *cache, Addr line)
{
    Addr *set = &cache->lines[cache_set(cache, line) * cache->ways];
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
