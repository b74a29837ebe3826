#include "harness/tally/stacks/go_table.h"

#include "harness/tally/run/kernel.h"
#include "harness/tally/stacks/positions.h"

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1

enum { INLINING_INDEX = 2, INLINING_TREE = 3, MAX_INLINING = 64 };

struct header {
    UInt magic;
    UChar unused[2], instruction_size, pointer_size;
    ULong function_count, file_count, text, names_offset;
};

struct slice {
    Addr start;
    ULong length, room;
};

/* The runtime's moduledata. Counters of coverage came into it with Go 1.20. */
struct go_module {
    const struct header *header;
    struct slice names, unit_files, files, values, functions, index;
    Addr buckets, lowest, highest, text, unused[15];
    Addr function_data_in_1_18, also_unused, function_data;
};

struct index_entry {
    UInt start, function;
};

/* After its first line (since Go 1.20) and four bytes come the offsets of its other values, and then of its data. */
struct function {
    UInt start, name, unused[3], files, lines, value_count, unit;
    UInt rest[];
};

static UInt number_at(Addr address)
{
    const UInt *number = program_memory(address, sizeof *number);
    return number ? *number : ~0U;
}

const struct go_module *go_module_find(Addr data)
{
    for (const struct go_module *module; (module = program_memory(data, sizeof *module)); data += sizeof(Addr)) {
        const struct header *header = module->header;
        if (module->names.start - (Addr)header < 4096 && header && program_memory((Addr)header, sizeof *header) &&
            (header->magic == MAGIC_OF_1_18 || header->magic == MAGIC_OF_1_20) &&
            module->names.start == (Addr)header + header->names_offset &&
            program_memory(module->index.start, module->index.length * sizeof(struct index_entry)))
            return module;
    }
    return NULL;
}

/* The last entry only ends the one before. */
static const struct index_entry *entry_at(const struct go_module *module, Addr address)
{
    const struct index_entry *entries = (const void *)module->index.start;
    ULong low = 0, high = module->index.length;
    while (low < high) {
        ULong middle = (low + high) / 2;
        if (module->text + entries[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && low < module->index.length ? &entries[low - 1] : NULL;
}

Bool go_function_at(const struct go_module *module, Addr address, Addr *start, Addr *end)
{
    const struct index_entry *entry = entry_at(module, address);
    if (!entry || !program_memory(module->functions.start + entry->function, sizeof(struct function)))
        return False;
    *start = module->text + entry[0].start;
    *end = module->text + entry[1].start;
    return True;
}

static UInt unpack(const UChar **next, const UChar *end)
{
    UInt number = 0;
    for (UInt shift = 0; *next < end && shift < 32; shift += 7) {
        number |= (**next & 127U) << shift;
        if (*(*next)++ < 128)
            break;
    }
    return number;
}

/* A value starts at -1. Each step changes it, and says for how many instructions it holds. */
static Int value_at(const struct go_module *module, UInt table, UInt offset)
{
    const UChar *values = program_memory(module->values.start, module->values.length);
    if (!values || !table || table >= module->values.length)
        return -1;
    const UChar *next = values + table, *end = values + module->values.length;
    Int value = -1;
    for (UInt reached = 0; reached <= offset;) {
        UInt change = unpack(&next, end);
        if (!change && (reached || next == end))
            return -1;
        value += (Int)(change >> 1) ^ -(Int)(change & 1);
        reached += unpack(&next, end) * module->header->instruction_size;
    }
    return value;
}

static const HChar *text_in(const struct slice *texts, UInt offset)
{
    const HChar *text = (offset < texts->length ? program_string(texts->start + offset) : NULL) ?: "";
    return positions_text(text, VG_(strlen)(text));
}

static UInt position_in(const struct go_module *module, const struct function *function, UInt offset, UInt depth)
{
    Bool is_old = module->header->magic == MAGIC_OF_1_18;
    Addr values = (Addr)(function->rest + 2 - is_old);
    UInt name = function->name, inlined_at = 0;
    Int inlined = function->value_count > INLINING_INDEX
                      ? value_at(module, number_at(values + INLINING_INDEX * sizeof(UInt)), offset)
                      : -1;
    if (inlined >= 0 && depth < MAX_INLINING) {
        Addr tree = (is_old ? module->function_data_in_1_18 : module->function_data) +
                    number_at(values + (function->value_count + INLINING_TREE) * sizeof(UInt));
        /* The callee's name, and then the offset of an instruction that has the line of the call. */
        Addr call = is_old ? tree + 20UL * inlined + 12 : tree + 16UL * inlined + 4;
        name = number_at(call);
        inlined_at = position_in(module, function, number_at(call + sizeof(UInt)), depth + 1);
    }
    Int file = value_at(module, function->files, offset), line = value_at(module, function->lines, offset);
    UInt path = file < 0 ? ~0U : number_at(module->unit_files.start + (function->unit + (ULong)file) * sizeof(UInt));
    return position_of_source(text_in(&module->files, path), text_in(&module->names, name), VG_MAX(line, 0),
                              inlined_at);
}

UInt go_position(const struct go_module *module, Addr address)
{
    const struct index_entry *entry = entry_at(module, address);
    return position_in(module, (const void *)(module->functions.start + entry->function),
                       address - module->text - entry->start, 0);
}
