#include "harness/tally/count/objects.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_xarray.h"

static XArray *paths;

const HChar *objects_path(Word index)
{
    return index < VG_(sizeXA)(paths) ? *(const HChar **)VG_(indexXA)(paths, index) : NULL;
}

const HChar *objects_path_at(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    return segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
}

/* Valgrind lends the program a page of the tool's own file, and has the loader add its preload library. */
static Bool is_valgrinds(const NSegment *segment, const HChar *path)
{
    const NSegment *tool = VG_(am_find_nsegment)((Addr)objects_path);
    const HChar *name = VG_(strrchr)(path, '/');
    return (segment->dev == tool->dev && segment->ino == tool->ino) ||
           (name && VG_(strstr)(name, "/vgpreload_core-") == name);
}

static void note_segment(const NSegment *segment)
{
    const HChar *path = objects_path_at(segment->start);
    if (!path || is_valgrinds(segment, path))
        return;
    for (Word i = 0; objects_path(i); i++)
        if (VG_(strcmp)(objects_path(i), path) == 0)
            return;
    path = VG_(strdup)("tally.object", path);
    VG_(addToXA)(paths, &path);
}

static void note_protection(Addr start, SizeT length, Bool readable, Bool writable, Bool executable)
{
    (void)readable, (void)writable;
    for (Addr address = start; executable && address - start < length;) {
        const NSegment *segment = VG_(am_find_nsegment)(address);
        if (!segment)
            return;
        address = segment->end + 1;
        note_segment(segment);
    }
}

static void note_mapping(Addr start, SizeT length, Bool readable, Bool writable, Bool executable, ULong debug_info)
{
    (void)debug_info;
    note_protection(start, length, readable, writable, executable);
}

void objects_register(void)
{
    paths = VG_(newXA)(VG_(malloc), "tally.objects", VG_(free), sizeof(HChar *));
    VG_(track_new_mem_startup)(note_mapping);
    VG_(track_new_mem_mmap)(note_mapping);
    VG_(track_change_mem_mprotect)(note_protection);
}
