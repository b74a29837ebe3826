/* Which pages the program has touched and not given back. A first touch always misses the first-level cache, so only
 * misses have to look. */
#pragma once

#include "pub_tool_basics.h"

enum { PAGE_BITS = 12, PAGE_BYTES = 1 << PAGE_BITS, CHUNK_PAGES = 1 << 18, CHUNKS = 1 << 18 };

/* A bit for each page; NULL where none was ever set. */
extern ULong *page_chunks[CHUNKS];

static inline Bool pages_is_touched(Addr address)
{
    const UWord page = address >> PAGE_BITS;
    const ULong *chunk = page_chunks[page / CHUNK_PAGES % CHUNKS];
    return chunk && chunk[page % CHUNK_PAGES / 64] >> page % 64 & 1;
}

/* From now on this process keeps its number of pages in @own, and adds them to the @total of a run and its @peak,
 * unless those are NULL. Pages that are given back then leave the first-level cache, as no real page comes back with
 * its old lines. */
void pages_join(Long *own, Long *total, Long *peak);

/* Takes this process's pages out of the total, as it ends. */
void pages_leave(void);

/* For a forked child, which has to fault its pages in again. */
void pages_forget(void);

Long pages_own(void);

/* Charges a fault for each page that was not touched yet. */
void pages_touch(Addr start, SizeT size);
void pages_return(Addr start, SizeT size);
void pages_move(Addr from, Addr to, SizeT size);
