#include "harness/tally/stacks/hotspot.h"

#include "harness/tally/run/kernel.h"
#include "harness/tally/stacks/hotspot_layout.h"
#include "harness/tally/stacks/java_method.h"
#include "harness/tally/stacks/positions.h"

enum { MAX_HEAPS = 8, FREE_SEGMENT = 0xff, MAX_INLINING = 64 };

static Addr field_list, type_list;

void hotspot_start(Addr fields, Addr types)
{
    field_list = fields;
    type_list = types;
}

/* For each segment of a heap, its map says how far to go back towards the start of the block. */
static Addr blob_in(Addr heap, Addr address)
{
    Addr memory = heap + hotspot_offset(HEAP_MEMORY), low = hotspot_get(memory, SPACE_LOW, 8);
    if (address < low || address >= hotspot_get(memory, SPACE_HIGH, 8))
        return 0;
    UInt bits = hotspot_get(heap, HEAP_SEGMENT_BITS, 4) % 64;
    UWord segment = (address - low) >> bits;
    const UChar *map = program_memory(hotspot_get(heap + hotspot_offset(HEAP_SEGMENT_MAP), SPACE_LOW, 8), segment + 1);
    while (map && map[segment] && map[segment] != FREE_SEGMENT && map[segment] <= segment)
        segment -= map[segment];
    return map && !map[segment] ? low + (segment << bits) + hotspot_offset(HEAP_BLOCK_SIZE) : 0;
}

static Addr blob_at(Addr address)
{
    if (!field_list)
        return 0;
    /* The library fills in the lists as it is loaded, which is before it generates code. */
    static Bool has_layout;
    if (!has_layout)
        hotspot_layout_read(field_list, type_list);
    has_layout = True;
    Addr heaps = hotspot_get(0, CODE_HEAPS, 8), items = hotspot_get(heaps, ARRAY_ITEMS, 8), blob = 0;
    for (UInt i = VG_MIN(hotspot_get(heaps, ARRAY_LENGTH, 4), MAX_HEAPS); !blob && i-- > 0;)
        blob = blob_in(hotspot_read(items + i * sizeof(Addr), 8), address);
    return blob;
}

static const HChar *name_of(Addr blob)
{
    return program_string(hotspot_get(blob, BLOB_NAME, 8)) ?: "";
}

static enum hotspot_code kind_of(Addr blob)
{
    if (!blob)
        return HOTSPOT_NONE;
    const HChar *name = name_of(blob);
    if (VG_STREQ(name, "nmethod") || VG_STREQ(name, "native nmethod"))
        return HOTSPOT_METHOD;
    return VG_STREQ(name, "Interpreter") ? HOTSPOT_INTERPRETER : HOTSPOT_HELPER;
}

enum hotspot_code hotspot_code_at(Addr address)
{
    return kind_of(blob_at(address));
}

/* The parts of a compiled method. Each point ends a stretch of code and leads to its innermost scope. */
struct compiled {
    Addr code, points, points_end, scopes, methods;
};

static struct compiled parts_of(Addr blob)
{
    if (!hotspot_has(BLOB_IMMUTABLE_DATA))
        return (struct compiled){hotspot_get(blob, BLOB_CODE, 8), blob + hotspot_get(blob, BLOB_POINTS_OFFSET, 4),
                                 blob + hotspot_get(blob, BLOB_DEPENDENCIES_OFFSET, 4),
                                 hotspot_get(blob, BLOB_SCOPES, 8), blob + hotspot_get(blob, BLOB_METADATA_OFFSET, 4)};
    Addr data = hotspot_get(blob, BLOB_IMMUTABLE_DATA, 8), scopes = data + hotspot_get(blob, BLOB_SCOPES_OFFSET, 4);
    Addr methods = hotspot_has(BLOB_MUTABLE_DATA)
                       ? hotspot_get(blob, BLOB_MUTABLE_DATA, 8) + hotspot_get(blob, BLOB_RELOCATION_SIZE, 4)
                       : blob + hotspot_get(blob, BLOB_DATA_OFFSET, 4) + hotspot_get(blob, BLOB_METADATA_OFFSET, 2);
    return (struct compiled){blob + hotspot_get(blob, BLOB_CODE_OFFSET, 4),
                             data + hotspot_get(blob, BLOB_POINTS_OFFSET, 4), scopes, scopes, methods};
}

static UInt scope_at(const struct compiled *compiled, Addr address)
{
    SizeT size = VG_MAX(hotspot_offset(POINT_SIZE), 1), low = 0,
          count = (compiled->points_end - compiled->points) / size;
    for (SizeT high = count; low < high;) {
        SizeT middle = (low + high) / 2;
        if ((Int)hotspot_get(compiled->points + middle * size, POINT_CODE_OFFSET, 4) <=
            (Long)(address - compiled->code))
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? hotspot_get(compiled->points + low * size, POINT_SCOPE, 4) : 0;
}

/* A scope holds its caller's offset, the number of its method, and its place in that, which is 0 at the entry. */
static UInt position_of_scope(const struct compiled *compiled, UInt scope, UInt depth)
{
    Addr next = compiled->scopes + scope;
    UInt caller = hotspot_unpack(&next), number = hotspot_unpack(&next), place = hotspot_unpack(&next);
    UInt inlined_at = caller && depth < MAX_INLINING ? position_of_scope(compiled, caller, depth + 1) : 0;
    const struct java_method *method =
        java_method_at(hotspot_read(compiled->methods + (number - 1UL) * sizeof(Addr), 8));
    if (!method)
        return inlined_at;
    UInt position = place - 1 < method->count ? method->positions[place - 1] : method->function;
    const struct position *line = position_get(position);
    return line->kind == POSITION_SOURCE ? position_of_source(line->file, line->name, line->line, inlined_at)
                                         : position;
}

static UInt position_in_method(Addr blob, Addr address)
{
    struct compiled compiled = parts_of(blob);
    UInt scope = scope_at(&compiled, address), position = scope ? position_of_scope(&compiled, scope, 0) : 0;
    const struct java_method *method = position ? NULL : java_method_at(hotspot_get(blob, BLOB_METHOD, 8));
    return method ? method->function : position;
}

UInt hotspot_position(Addr address)
{
    Addr blob = blob_at(address);
    switch (kind_of(blob)) {
    case HOTSPOT_METHOD:
        return position_in_method(blob, address);
    case HOTSPOT_INTERPRETER:
        return position_of_caller;
    case HOTSPOT_HELPER:
        return position_of_source(positions_text("", 0), positions_text(name_of(blob), VG_(strlen)(name_of(blob))), 0,
                                  0);
    default:
        return 0;
    }
}
