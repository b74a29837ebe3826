/* HotSpot lists the layout of its own structures for debuggers. This reads them through that list. */
#pragma once

#include "pub_tool_basics.h"

enum hotspot_field {
    JAVA_VERSION,
    CODE_HEAPS,
    ARRAY_LENGTH,
    ARRAY_ITEMS,
    HEAP_MEMORY,
    HEAP_SEGMENT_MAP,
    HEAP_SEGMENT_BITS,
    SPACE_LOW,
    SPACE_HIGH,
    HEAP_BLOCK_SIZE,

    BLOB_NAME,
    BLOB_METHOD,
    BLOB_CODE, /* before Java 23, an address; since then BLOB_CODE_OFFSET */
    BLOB_CODE_OFFSET,
    BLOB_DATA_OFFSET,
    BLOB_MUTABLE_DATA,
    BLOB_RELOCATION_SIZE,
    BLOB_IMMUTABLE_DATA,
    BLOB_METADATA_OFFSET,
    BLOB_SCOPES,
    BLOB_SCOPES_OFFSET,
    BLOB_POINTS_OFFSET,
    BLOB_DEPENDENCIES_OFFSET,
    POINT_SIZE,
    POINT_CODE_OFFSET,
    POINT_SCOPE,

    METHOD_CONSTANT_PART,
    METHOD_SIZE,
    METHOD_POOL,
    METHOD_FLAGS,
    METHOD_CODE_SIZE,
    METHOD_NAME_INDEX,
    POOL_SIZE,
    POOL_CLASS,
    POOL_FILE_INDEX,
    CLASS_FILE_INDEX,
    CLASS_NAME,
    SYMBOL_LENGTH,
    SYMBOL_BYTES,
    HOTSPOT_FIELD_COUNT
};

/* @fields and @types are the addresses of gHotSpotVMStructs and gHotSpotVMTypes. */
void hotspot_layout_read(Addr fields, Addr types);

Bool hotspot_has(enum hotspot_field field);

/* The offset of a field, the address of a static one, or the size of a type. */
Addr hotspot_offset(enum hotspot_field field);

/* The unsigned number of @size bytes at @address; 0 if it cannot be read. */
ULong hotspot_read(Addr address, SizeT size);

/* Likewise for a field of @object, or for a static one if that is 0. */
ULong hotspot_get(Addr object, enum hotspot_field field, SizeT size);

/* Reads a number from one of HotSpot's compressed streams, and moves *@next past it. */
UInt hotspot_unpack(Addr *next);
