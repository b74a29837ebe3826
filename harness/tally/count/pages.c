#include "harness/tally/count/pages.h"

#include "harness/tally/count/cache.h"
#include "harness/tally/count/estimate.h"
#include "harness/tally/count/options.h"
#include "harness/tally/count/stalls.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_xarray.h"

ULong *page_chunks[CHUNKS];

static XArray *used_chunks; /* of UWord */
static Long unshared, *own = &unshared, *total, *peak;

static void add_pages(Long pages)
{
    *own += pages;
    Long now = total ? __atomic_add_fetch(total, pages, __ATOMIC_RELAXED) : 0;
    if (total && now > *peak)
        *peak = now;
}

void pages_join(Long *own_pages, Long *total_pages, Long *peak_pages)
{
    own = own_pages;
    total = total_pages;
    peak = peak_pages;
    pages_leave();
}

void pages_leave(void)
{
    add_pages(-*own);
}

Long pages_own(void)
{
    return *own;
}

static void forget_lines(Addr start, SizeT size)
{
    stalls_forget_pages(start, size);
    if (own != &unshared)
        cache_evict(start, size);
}

void pages_forget(void)
{
    for (Word i = 0; used_chunks && i < VG_(sizeXA)(used_chunks); i++) {
        ULong *chunk = page_chunks[*(UWord *)VG_(indexXA)(used_chunks, i)];
        for (UInt word = 0; word < CHUNK_PAGES / 64; word++)
            if (chunk[word])
                chunk[word] = 0;
    }
    unshared = 0;
    if (options.simulate_caches)
        forget_lines(0, ~0UL);
}

static void mark(UWord page)
{
    UWord number = page / CHUNK_PAGES % CHUNKS;
    if (!used_chunks)
        used_chunks = VG_(newXA)(VG_(malloc), "tally.pages", VG_(free), sizeof number);
    if (!page_chunks[number]) {
        page_chunks[number] = VG_(calloc)("tally.pages", CHUNK_PAGES / 8, 1);
        VG_(addToXA)(used_chunks, &number);
    }
    page_chunks[number][page % CHUNK_PAGES / 64] |= 1ULL << page % 64;
    if (estimate_observer.page_touched)
        estimate_observer.page_touched(page << PAGE_BITS);
    add_pages(1);
}

void pages_touch(Addr start, SizeT size)
{
    if (!options.simulate_caches)
        return;
    for (Addr address = start; address - start < size; address = (address | (PAGE_BYTES - 1)) + 1) {
        if (pages_is_touched(address))
            continue;
        const NSegment *segment = VG_(am_find_nsegment)(address);
        if (!segment || !(segment->hasR || segment->hasW || segment->hasX || segment->kind == SkResvn))
            return;
        estimate_add(COST_FAULTS, segment->kind == SkFileC && !segment->hasW ? CYCLES_OF_FILE_FAULT : CYCLES_OF_FAULT);
        mark(address >> PAGE_BITS);
    }
}

/* Clears the range, and marks what was set again at @to, unless that is 0. */
static void take_out(Addr start, SizeT size, Addr to)
{
    UWord first = start >> PAGE_BITS, end = (start + size + PAGE_BYTES - 1) >> PAGE_BITS;
    Bool had_any = False;
    for (UWord page = first; page < end;) {
        ULong *chunk = page_chunks[page / CHUNK_PAGES % CHUNKS];
        ULong *word = chunk ? &chunk[page % CHUNK_PAGES / 64] : NULL;
        if (!word || !(*word >> page % 64)) {
            page = (page | (word ? 63 : CHUNK_PAGES - 1)) + 1;
            continue;
        }
        if (*word >> page % 64 & 1) {
            *word &= ~(1ULL << page % 64);
            had_any = True;
            add_pages(-1);
            if (estimate_observer.page_returned)
                estimate_observer.page_returned(page << PAGE_BITS);
            if (to)
                mark((to >> PAGE_BITS) + page - first);
        }
        page++;
    }
    if (had_any)
        forget_lines(first << PAGE_BITS, (end - first) << PAGE_BITS);
}

void pages_return(Addr start, SizeT size)
{
    take_out(start, size, 0);
}

void pages_move(Addr from, Addr to, SizeT size)
{
    pages_return(to, size);
    take_out(from, size, to);
}
