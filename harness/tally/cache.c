#include "harness/tally/cache.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"

enum { HOST_LINE_SIZE = 64, POOL_SIZE = 2 << 20 };

struct cache caches[CACHE_COUNT];

/* Static memory costs nothing until it is touched, and machine code reaches it with a 32-bit address. */
static void *allocate_sets(SizeT size)
{
    static UChar pool[POOL_SIZE] __attribute__((aligned(HOST_LINE_SIZE)));
    static SizeT used;

    size = VG_ROUNDUP(size, HOST_LINE_SIZE);
    if (size > POOL_SIZE - used)
        return (void *)VG_ROUNDUP(VG_(calloc)("tally.cache", size + HOST_LINE_SIZE, 1), HOST_LINE_SIZE);
    used += size;
    return pool + used - size;
}

static struct cache build(const struct geometry *geometry)
{
    Addr way_size = geometry->size / geometry->ways;
    struct cache cache = {
        .line_mask = -(Addr)geometry->line_size,
        .set_mask = way_size - geometry->line_size,
        .stride = geometry->line_size <= 256 ? 8 : 1,
        .ways = geometry->ways,
    };
    while ((ULong)geometry->line_size / 8 * cache.stride < geometry->ways * sizeof(Addr))
        cache.stride *= 2;
    cache.sets = allocate_sets(way_size / 8 * cache.stride);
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
        caches[level] = build(&geometries[level]);
    }
}

UInt cache_shortest_line(void)
{
    return -(caches[CACHE_I1].line_mask | caches[CACHE_D1].line_mask | caches[CACHE_LL].line_mask);
}

static inline Bool line_misses(const struct cache *cache, Addr line)
{
    Addr *set = cache_set(cache, line);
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

static inline Bool access_misses(const struct cache *cache, Addr address, UInt size)
{
    Addr first = address & cache->line_mask;
    Addr last = (address + size - 1) & cache->line_mask;
    Bool missed = line_misses(cache, first);
    if (last != first)
        missed |= line_misses(cache, last);
    return missed;
}

void cache_access(const struct cache *first, Addr address, UInt size, ULong *misses)
{
    if (!access_misses(first, address, size))
        return;
    misses[0]++;
    misses[1] += access_misses(&caches[CACHE_LL], address, size);
}
