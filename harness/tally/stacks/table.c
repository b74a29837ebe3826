#include "harness/tally/stacks/table.h"

#include "harness/tally/run/kernel.h"

#include "harness/tally/run/core.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcassert.h"

enum { FIRST_BITS = 10 };

void *reserve_zeroes(SizeT size)
{
    SysRes memory = VG_(am_mmap_anon_float_valgrind)(size);
    if (sr_isError(memory)) {
        VG_(fmsg)("tally has no memory left for call stacks\n");
        VG_(exit)(1);
    }
    return (void *)sr_Res(memory);
}

void release_zeroes(void *memory, SizeT size)
{
    if (memory)
        VG_(am_munmap_valgrind)((Addr)memory, size);
}

static struct table_entry *first_free(const struct table *table, ULong key)
{
    ULong i = table_home(table, key);
    while (table->entries[i].key)
        i = (i + 1) & (table->size - 1);
    return &table->entries[i];
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->shift = old.size ? old.shift - 1 : 64 - FIRST_BITS;
    table->size = 1ULL << (64 - table->shift);
    table->entries = reserve_zeroes(table->size * sizeof *table->entries);
    for (ULong i = 0; i < old.size; i++)
        if (old.entries[i].key)
            *first_free(table, old.entries[i].key) = old.entries[i];
    table_clear(&old);
}

ULong *table_at(struct table *table, ULong key)
{
    ULong *value = table_find(table, key);
    if (value)
        return value;
    if (table->count >= table->size / 4 * 3)
        grow(table);
    table->count++;
    struct table_entry *entry = first_free(table, key);
    entry->key = key;
    return &entry->value;
}

void table_clear(struct table *table)
{
    release_zeroes(table->entries, table->size * sizeof *table->entries);
    *table = (struct table){0};
}

ULong key_of_bytes(const void *bytes, SizeT size)
{
    const UChar *next = bytes;
    ULong key = size, word;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        __builtin_memcpy(&word, next, sizeof word);
        key = scramble(key ^ word);
    }
    for (word = 0; size; size--)
        word = word << 8 | *next++;
    key = scramble(key ^ word);
    return key ? key : 1;
}
