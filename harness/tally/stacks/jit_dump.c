#include "harness/tally/stacks/jit_dump.h"

#include "harness/tally/stacks/positions.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_xarray.h"

enum { CODE_LOAD = 0, DEBUG_INFO = 2, FILE_MAGIC = 0x4a695444, MAX_RECORD = 1 << 26 };

/* Writers add the size of the header of the ELF file that perf would make of the code. */
enum { ADDRESS_EXCESS = 0x40 };

/* The file's own header has its size where a record has its time. */
struct header {
    UInt kind, size;
    ULong time;
};

struct code_load {
    struct header header;
    UInt process, thread;
    Addr mapped, start, size;
};

/* Entries follow, and each is followed by the name of its file. It comes just before its code's load. */
struct debug_info {
    struct header header;
    Addr start, count;
};

struct entry {
    Addr address;
    UInt line, column;
};

struct late_position {
    ULong key;
    UInt offset, position;
};

static UChar *record;
static SizeT used, room;
static Bool is_broken;

static XArray *latest_entries, *late_positions;
static Addr latest_start;
static struct table loads, entries_by_key;

ULong jit_dump_key(struct table *counts, Addr start, SizeT size)
{
    ULong place[] = {start, size, 0};
    place[2] = ++*table_at(counts, key_of_bytes(place, sizeof place));
    return key_of_bytes(place, sizeof place);
}

static void take_debug_info(void)
{
    const struct debug_info *info = (const void *)record;
    if (latest_entries)
        VG_(deleteXA)(latest_entries);
    latest_entries = VG_(newXA)(VG_(malloc), "tally.lines", VG_(free), sizeof(struct entry));
    latest_start = info->start;
    /* Node 20 writes freed memory for the names, with NULs in it, so an entry is told by its address. */
    for (SizeT next = sizeof *info; next + sizeof(struct entry) < used; next++) {
        struct entry entry;
        __builtin_memcpy(&entry, record + next, sizeof entry);
        entry.address -= info->start + ADDRESS_EXCESS;
        if (entry.address < MAX_RECORD) {
            VG_(addToXA)(latest_entries, &entry);
            next += sizeof entry;
        }
    }
}

static void take_record(void)
{
    const struct code_load *load = (const void *)record;
    if (load->header.kind == DEBUG_INFO && used >= sizeof(struct debug_info))
        take_debug_info();
    if (load->header.kind != CODE_LOAD || used < sizeof *load)
        return;
    ULong key = jit_dump_key(&loads, load->start, load->size);
    if (latest_entries && latest_start == load->start) {
        *table_at(&entries_by_key, key) = (Addr)latest_entries;
        latest_entries = NULL;
    }
}

static SizeT wanted_size(void)
{
    const struct header *header = (const void *)record;
    return used < sizeof *header ? sizeof *header : header->kind == FILE_MAGIC ? (UInt)header->time : header->size;
}

void jit_dump_take(const UChar *bytes, SizeT size)
{
    while (size && !is_broken) {
        SizeT wanted = wanted_size(), part = VG_MIN(wanted - used, size);
        if (wanted > room) {
            room = wanted;
            record = VG_(realloc)("tally.record", record, room);
        }
        VG_(memcpy)(record + used, bytes, part);
        used += part;
        bytes += part;
        size -= part;
        is_broken = wanted_size() < used || wanted_size() > MAX_RECORD;
        if (used == wanted_size()) {
            take_record();
            used = 0;
        }
    }
}

UInt jit_dump_position(ULong key, UInt function, UInt offset)
{
    if (!late_positions)
        late_positions = VG_(newXA)(VG_(malloc), "tally.late", VG_(free), sizeof(struct late_position));
    UInt end = positions_end(), position = position_like(function, key, offset);
    if (position == end)
        VG_(addToXA)(late_positions, &(struct late_position){key, offset, position});
    return position;
}

/* 0 before the first entry. */
static UInt line_at(XArray *array, UInt offset)
{
    const struct entry *entries;
    Word count, low = 0;
    VG_(getContentsXA_UNSAFE)(array, (void **)&entries, &count);
    while (low < count && entries[low].address <= offset)
        low++;
    return low ? entries[low - 1].line : 0;
}

void jit_dump_resolve(void)
{
    for (Word i = 0; late_positions && i < VG_(sizeXA)(late_positions); i++) {
        const struct late_position *late = VG_(indexXA)(late_positions, i);
        XArray *entries = (XArray *)table_get(&entries_by_key, late->key);
        UInt line = entries ? line_at(entries, late->offset) : 0;
        if (line)
            position_set_line(late->position, line);
    }
}
