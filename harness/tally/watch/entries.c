#include "harness/tally/watch/entries.h"

#include "harness/tally/schedule/idle_reads.h"
#include "harness/tally/watch/function.h"
#include "harness/tally/watch/stopwatch.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_xarray.h"

struct entry {
    ULong offset;
    struct entry_roles roles;
};

struct object {
    struct object *next;
    ULong device, inode;
    XArray *entries;
    Bool has_allocator, is_loader;
};

static void note_symbol(const struct symbol *symbol, void *data)
{
    struct object *object = data;
    struct entry entry = {symbol->offset, {.allocator = allocator_find(symbol)}};
    allocations_note_symbol(symbol);
    if (symbol->is_go)
        entry.roles.go = function_go_role(symbol);
    else
        entry.roles.function = function_claims(symbol);
    entry.roles.untimed_wait = VG_STREQ(symbol->name, "sem_wait") || VG_STREQ(symbol->name, "sem_trywait");
    entry.roles.mark = stopwatch_find_mark(symbol->name);
    if (VG_STREQ(symbol->name, "PyThread_acquire_lock_timed"))
        clock_expect_idle_reads();
    if (entries_has_role(entry.roles))
        VG_(addToXA)(object->entries, &entry);
    object->has_allocator |= entry.roles.allocator != NULL;
}

static struct object *read_object(const NSegment *segment)
{
    struct object *object = VG_(malloc)("tally.watched", sizeof *object);
    *object = (struct object){.device = segment->dev, .inode = segment->ino};
    object->entries = VG_(newXA)(VG_(malloc), "tally.entries", VG_(free), sizeof(struct entry));

    const HChar *path = VG_(am_get_filename)(segment);
    struct object_traits traits = symbols_read(path ? path : "", note_symbol, object);
    object->is_loader = traits.is_loader;
    allocations_note_object(&traits, object->has_allocator && !traits.is_loader);
    return object;
}

static const struct object *object_of(const NSegment *segment)
{
    static struct object *objects;
    for (const struct object *object = objects; object; object = object->next)
        if (object->inode == segment->ino && object->device == segment->dev)
            return object;
    struct object *object = read_object(segment);
    object->next = objects;
    return objects = object;
}

struct entry_roles entries_in(Addr start, SizeT size)
{
    struct entry_roles roles = {0};
    const NSegment *segment = VG_(am_find_nsegment)(start);
    if (!segment || segment->kind != SkFileC)
        return roles;
    ULong offset = start - segment->start + segment->offset;
    const struct object *object = object_of(segment);

    /* Assembly may run on from one function into the next, and the few instructions before it then count too. */
    for (Word i = VG_(sizeXA)(object->entries) - 1; i >= 0; i--) {
        const struct entry *entry = VG_(indexXA)(object->entries, i);
        if (entry->offset == offset && entry->roles.allocator && !object->is_loader)
            roles.allocator = entry->roles.allocator;
        if (entry->offset == offset && entry->roles.go)
            roles.go = entry->roles.go;
        if (entry->offset == offset && entry->roles.mark)
            roles.mark = entry->roles.mark;
        roles.untimed_wait |= entry->roles.untimed_wait && entry->offset == offset;
        roles.function |= entry->roles.function && entry->offset - offset < size;
    }
    return roles;
}
