/* A growing map from one word to another. No key is 0, and a value of 0 is as good as none. */
#pragma once

#include "pub_tool_basics.h"

struct table {
    struct table_entry {
        ULong key, value;
    } * entries;
    ULong size, count;
    UInt shift;
};

/* Where the search for @key starts. */
static inline ULong table_home(const struct table *table, ULong key)
{
    return key * 0x9e3779b97f4a7c15 >> table->shift;
}

/* NULL if @key is absent. */
static inline ULong *table_find(const struct table *table, ULong key)
{
    if (!table->size)
        return NULL;
    for (ULong i = table_home(table, key);; i = (i + 1) & (table->size - 1)) {
        if (!table->entries[i].key)
            return NULL;
        if (table->entries[i].key == key)
            return &table->entries[i].value;
    }
}

static inline ULong table_get(const struct table *table, ULong key)
{
    const ULong *value = table_find(table, key);
    return value ? *value : 0;
}

/* Adds @key with a value of 0 if it is absent. The result lasts until the next addition. */
ULong *table_at(struct table *table, ULong key);

void table_clear(struct table *table);

static inline ULong key_of_pair(UInt high, UInt low)
{
    return (ULong)high << 32 | low;
}

/* A key that stands for content. Among a million, two are the same by chance once in forty million runs. */
ULong key_of_bytes(const void *bytes, SizeT size);

/* Zeroed memory that takes no room until it is used. */
void *reserve_zeroes(SizeT size);
void release_zeroes(void *memory, SizeT size);
