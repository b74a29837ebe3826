#include "harness/tally/stacks/positions.h"

#include "harness/tally/stacks/table.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

enum { MAX_POSITIONS = 1 << POSITION_BITS, MAX_TEXT_BYTES = 64 << 20 };

UInt position_of_caller, position_of_rest;

static struct position *positions;
static UInt end = 1;
static struct table numbers, texts;

void positions_start(void)
{
    positions = reserve_zeroes(MAX_POSITIONS * sizeof *positions);
    position_of_caller = position_of_label("unknown code");
    position_of_rest = position_of_label("other code");
}

static UInt number_of(const ULong identity[4], const struct position *position)
{
    ULong key = key_of_bytes(identity, 4 * sizeof *identity);
    if (end == MAX_POSITIONS && !table_find(&numbers, key))
        return position_of_rest;
    ULong *number = table_at(&numbers, key);
    if (!*number) {
        positions[end] = *position;
        *number = end++;
    }
    return *number;
}

UInt position_of_code(UInt object, Addr address, Addr loaded)
{
    return number_of((ULong[4]){POSITION_CODE, object, address},
                     &(struct position){POSITION_CODE, .object = object, .address = address, .loaded = loaded});
}

UInt position_of_source(const HChar *file, const HChar *function, UInt line, UInt inlined_at)
{
    return number_of((ULong[4]){POSITION_SOURCE, (Addr)file, (Addr)function, key_of_pair(line, inlined_at)},
                     &(struct position){POSITION_SOURCE, inlined_at, .line = line, .file = file, .name = function});
}

UInt position_of_label(const HChar *text)
{
    const HChar *name = positions_text(text, VG_(strlen)(text));
    return number_of((ULong[4]){POSITION_LABEL, (Addr)name}, &(struct position){POSITION_LABEL, .name = name});
}

UInt position_like(UInt source, ULong key, UInt offset)
{
    return number_of((ULong[4]){~0ULL, source, key, offset}, &positions[source]);
}

void position_set_line(UInt copy, UInt line)
{
    positions[copy].line = line;
}

const struct position *position_get(UInt number)
{
    return &positions[number];
}

UInt positions_end(void)
{
    return end;
}

const HChar *positions_text(const HChar *text, SizeT length)
{
    static SizeT used;

    ULong key = key_of_bytes(text, length);
    HChar *copy = (HChar *)table_get(&texts, key);
    if (copy)
        return copy;
    if (used + length > MAX_TEXT_BYTES)
        return "";
    used += length + 1;
    copy = VG_(memcpy)(VG_(malloc)("tally.text", length + 1), text, length);
    copy[length] = '\0';
    *table_at(&texts, key) = (Addr)copy;
    return copy;
}
