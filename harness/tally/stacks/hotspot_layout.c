#include "harness/tally/stacks/hotspot_layout.h"

#include "harness/tally/run/kernel.h"

/* Fields have moved between classes, so some are listed twice. Without a name, it is the size of the type. */
static const struct {
    enum hotspot_field field;
    const HChar *type, *name;
} wanted[] = {
    {JAVA_VERSION, "Abstract_VM_Version", "_vm_major_version"},
    {CODE_HEAPS, "CodeCache", "_heaps"},
    {ARRAY_LENGTH, "GrowableArrayBase", "_len"},
    {ARRAY_LENGTH, "GenericGrowableArray", "_len"},
    {ARRAY_ITEMS, "GrowableArray<int>", "_data"},
    {HEAP_MEMORY, "CodeHeap", "_memory"},
    {HEAP_SEGMENT_MAP, "CodeHeap", "_segmap"},
    {HEAP_SEGMENT_BITS, "CodeHeap", "_log2_segment_size"},
    {SPACE_LOW, "VirtualSpace", "_low"},
    {SPACE_HIGH, "VirtualSpace", "_high"},
    {HEAP_BLOCK_SIZE, "HeapBlock", ""},
    {BLOB_NAME, "CodeBlob", "_name"},
    {BLOB_METHOD, "CompiledMethod", "_method"},
    {BLOB_METHOD, "nmethod", "_method"},
    {BLOB_CODE, "CodeBlob", "_code_begin"},
    {BLOB_CODE_OFFSET, "CodeBlob", "_code_offset"},
    {BLOB_DATA_OFFSET, "CodeBlob", "_data_offset"},
    {BLOB_MUTABLE_DATA, "CodeBlob", "_mutable_data"},
    {BLOB_RELOCATION_SIZE, "CodeBlob", "_relocation_size"},
    {BLOB_IMMUTABLE_DATA, "nmethod", "_immutable_data"},
    {BLOB_METADATA_OFFSET, "nmethod", "_metadata_offset"},
    {BLOB_SCOPES, "CompiledMethod", "_scopes_data_begin"},
    {BLOB_SCOPES_OFFSET, "nmethod", "_scopes_data_offset"},
    {BLOB_POINTS_OFFSET, "nmethod", "_scopes_pcs_offset"},
    {BLOB_DEPENDENCIES_OFFSET, "nmethod", "_dependencies_offset"},
    {POINT_SIZE, "PcDesc", ""},
    {POINT_CODE_OFFSET, "PcDesc", "_pc_offset"},
    {POINT_SCOPE, "PcDesc", "_scope_decode_offset"},
    {METHOD_CONSTANT_PART, "Method", "_constMethod"},
    {METHOD_SIZE, "ConstMethod", ""},
    {METHOD_POOL, "ConstMethod", "_constants"},
    {METHOD_FLAGS, "ConstMethod", "_flags"},
    {METHOD_FLAGS, "ConstMethod", "_flags._flags"},
    {METHOD_CODE_SIZE, "ConstMethod", "_code_size"},
    {METHOD_NAME_INDEX, "ConstMethod", "_name_index"},
    {POOL_SIZE, "ConstantPool", ""},
    {POOL_CLASS, "ConstantPool", "_pool_holder"},
    {POOL_FILE_INDEX, "ConstantPool", "_source_file_name_index"},
    {CLASS_FILE_INDEX, "InstanceKlass", "_source_file_name_index"},
    {CLASS_NAME, "Klass", "_name"},
    {SYMBOL_LENGTH, "Symbol", "_length"},
    {SYMBOL_BYTES, "Symbol", "_body"},
};

/* Each list ends with an entry that names no type. */
struct field_entry {
    Addr type, name, value_type;
    Int is_static;
    Addr offset, address;
};

struct type_entry {
    Addr type, base;
    Int traits[3];
    Addr size;
};

static Addr offsets[HOTSPOT_FIELD_COUNT];
static Bool is_known[HOTSPOT_FIELD_COUNT];

static void note(const HChar *type, const HChar *name, Addr offset)
{
    for (UInt i = 0; type && name && i < LENGTH(wanted); i++) {
        if (VG_STREQ(wanted[i].type, type) && VG_STREQ(wanted[i].name, name)) {
            offsets[wanted[i].field] = offset;
            is_known[wanted[i].field] = True;
        }
    }
}

void hotspot_layout_read(Addr fields, Addr types)
{
    for (const struct field_entry *entry = (void *)hotspot_read(fields, sizeof entry);
         entry && program_memory((Addr)entry, sizeof *entry) && entry->type; entry++)
        note(program_string(entry->type), program_string(entry->name),
             entry->is_static ? entry->address : entry->offset);
    for (const struct type_entry *entry = (void *)hotspot_read(types, sizeof entry);
         entry && program_memory((Addr)entry, sizeof *entry) && entry->type; entry++)
        note(program_string(entry->type), "", entry->size);
}

Bool hotspot_has(enum hotspot_field field)
{
    return is_known[field];
}

Addr hotspot_offset(enum hotspot_field field)
{
    return offsets[field];
}

ULong hotspot_read(Addr address, SizeT size)
{
    ULong value = 0;
    if (program_memory(address, size))
        VG_(memcpy)(&value, (const void *)address, size);
    return value;
}

ULong hotspot_get(Addr object, enum hotspot_field field, SizeT size)
{
    return is_known[field] ? hotspot_read(object + offsets[field], size) : 0;
}

/* Each byte weighs 64 times the one before, and a byte below 192 is the last. Since Java 20, no byte is 0. */
UInt hotspot_unpack(Addr *next)
{
    UInt excluded = hotspot_get(0, JAVA_VERSION, sizeof(Int)) >= 20, value = 0;
    for (UInt shift = 0; shift <= 24; shift += 6) {
        UInt byte = hotspot_read((*next)++, 1);
        value += (byte - excluded) << shift;
        if (byte < 192)
            break;
    }
    return value;
}
