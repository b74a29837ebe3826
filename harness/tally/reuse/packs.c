#include "harness/tally/reuse/packs.h"

#include "harness/tally/run/core.h"
#include "harness/tally/run/kernel.h"

#include <linux/fs.h>
#include <linux/mman.h>
#include <linux/resource.h>

enum { ARENA_SIZE = 768 << 20, LARGEST_PACK = 128 << 20, MOST_PACKS = 512, WRITE_SIZE = 1 << 18 };

/* Translating a record takes as long as writing this many. */
enum { RECORDS_PER_TRANSLATION = 32, FEWEST_ADDED = 16 };

/* A file is a header, the slots of a hash table, and the records. */
struct header {
    UInt slot_count, record_count;
};

struct slot {
    UInt key, offset; /* from the start of the records, plus one; 0 in a free slot */
};

struct record {
    ULong checksum;
    UInt size, key;
};

struct added {
    struct added *next;
    struct record record;
};

struct pack {
    const HChar *folder;
    ULong name;
    struct header header;
    const struct slot *slots;
    const UChar *records;
    SizeT records_size;

    struct added *first, **last;
    UInt added_count;
};

static struct pack packs[MOST_PACKS];
static UInt pack_count;
static UChar *arena;
static SizeT arena_used;

void packs_start(void)
{
    SysRes memory = VG_(am_mmap_anon_float_valgrind)(ARENA_SIZE);
    arena = sr_isError(memory) ? NULL : (UChar *)sr_Res(memory);
}

static void *allocate(SizeT size, SizeT alignment)
{
    SizeT start = VG_ROUNDUP(arena_used, alignment);
    size = VG_ROUNDUP(size, alignment);
    if (!arena || size > ARENA_SIZE - start)
        return NULL;
    arena_used = start + size;
    return arena + start;
}

/* Two lanes, since each step waits for a multiplication. */
ULong packs_hash(ULong seed, const void *bytes, SizeT size)
{
    const ULong *words = bytes;
    ULong even = seed, odd = size;
    for (; size >= 2 * sizeof *words; size -= 2 * sizeof *words, words += 2) {
        even = ((even << 29 | even >> 35) ^ words[0]) * 0x9e3779b97f4a7c15;
        odd = ((odd << 29 | odd >> 35) ^ words[1]) * 0xc2b2ae3d27d4eb4f;
    }
    for (const UChar *byte = (const UChar *)words; size; size--)
        odd = ((odd << 29 | odd >> 35) ^ *byte++) * 0xc2b2ae3d27d4eb4f;
    return scramble(scramble(even) + odd);
}

static void write_path(const struct pack *pack, HChar path[PATH_MAX])
{
    VG_(snprintf)(path, PATH_MAX, "%s/%016llx", pack->folder, pack->name);
}

static void map_file(struct pack *pack, Int file)
{
    Word size = kernel(__NR_lseek, file, 0, SEEK_END);
    UChar *bytes = size > (Word)sizeof pack->header && size <= LARGEST_PACK ? allocate(size, VKI_PAGE_SIZE) : NULL;
    if (!bytes || kernel(__NR_mmap, bytes, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0) < 0)
        return;
    struct header header = *(const struct header *)bytes;
    SizeT start = sizeof header + (SizeT)header.slot_count * sizeof *pack->slots;
    if (start > (SizeT)size || header.record_count > header.slot_count || size % sizeof(ULong))
        return;
    pack->header = header;
    pack->slots = (const struct slot *)(bytes + sizeof header);
    pack->records = bytes + start;
    pack->records_size = size - start;
    /* The least recently used files are the first to go. */
    kernel(__NR_utimensat, file, NULL, NULL, 0);
}

struct pack *pack_open(const HChar *folder, ULong name)
{
    for (UInt i = 0; i < pack_count; i++)
        if (packs[i].name == name)
            return &packs[i];
    if (pack_count == MOST_PACKS)
        return NULL;
    struct pack *pack = &packs[pack_count++];
    *pack = (struct pack){.folder = folder, .name = name, .last = &pack->first};

    HChar path[PATH_MAX];
    write_path(pack, path);
    Word file = kernel(__NR_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK);
    if (file >= 0) {
        map_file(pack, (Int)file);
        kernel(__NR_close, file);
    }
    return pack;
}

/* The slot that has @key or would get it, or NULL if all are taken. */
static const struct slot *slot_for(const struct slot *slots, UInt count, UInt key)
{
    UInt place = (ULong)(key * 0x9e3779b1) * count >> 32;
    for (UInt tried = 0; tried < count; tried++, place = place + 1 < count ? place + 1 : 0)
        if (!slots[place].offset || slots[place].key == key)
            return &slots[place];
    return NULL;
}

static ULong checksum(const struct pack *pack, const struct record *record)
{
    return packs_hash(pack->name, &record->size, sizeof *record - sizeof record->checksum + record->size);
}

const void *pack_find(const struct pack *pack, UInt key, UInt *size)
{
    const struct slot *slot = slot_for(pack->slots, pack->header.slot_count, key);
    if (!slot || !slot->offset || slot->offset - 1 + sizeof(struct record) > pack->records_size)
        return NULL;
    const struct record *record = (const struct record *)(pack->records + slot->offset - 1);
    if (record->size > pack->records_size - (slot->offset - 1) - sizeof *record || record->key != key ||
        record->checksum != checksum(pack, record))
        return NULL;
    *size = record->size;
    return record + 1;
}

static SizeT stored_size(const struct record *record)
{
    return sizeof *record + VG_ROUNDUP(record->size, sizeof(ULong));
}

void *pack_add(struct pack *pack, UInt key, UInt size)
{
    struct added *added = allocate(sizeof *added + size, sizeof(ULong));
    if (!added)
        return NULL;
    *added = (struct added){.record = {.size = size, .key = key}};
    *pack->last = added;
    pack->last = &added->next;
    pack->added_count++;
    return added + 1;
}

static Bool write_all(Int file, const void *bytes, SizeT size)
{
    return kernel(__NR_write, file, bytes, size) == (Word)size;
}

static Bool write_added(const struct pack *pack, Int file)
{
    static UChar buffer[WRITE_SIZE];
    SizeT used = 0;
    for (struct added *added = pack->first; added; added = added->next) {
        SizeT size = stored_size(&added->record);
        if (used + size > WRITE_SIZE) {
            if (size > WRITE_SIZE || !write_all(file, buffer, used))
                return False;
            used = 0;
        }
        added->record.checksum = checksum(pack, &added->record);
        VG_(memcpy)(buffer + used, &added->record, size);
        used += size;
    }
    return write_all(file, buffer, used);
}

static void place(struct header *header, struct slot slot)
{
    struct slot *found = (struct slot *)slot_for((struct slot *)(header + 1), header->slot_count, slot.key);
    if (!found)
        return;
    header->record_count += !found->offset;
    *found = slot;
}

static Bool write_pack(const struct pack *pack, Int file)
{
    /* Replaced records stay in the file, until it is so large that it starts anew. */
    Bool keeps_old = pack->records_size < LARGEST_PACK / 2;
    UInt slot_count = 2 * (keeps_old * pack->header.record_count + pack->added_count);
    SizeT table_size = sizeof(struct header) + slot_count * sizeof(struct slot);
    struct header *header = allocate(table_size, sizeof(ULong));
    if (!header)
        return False;
    header->slot_count = slot_count;
    for (UInt i = 0; keeps_old && i < pack->header.slot_count; i++)
        if (pack->slots[i].offset)
            place(header, pack->slots[i]);
    SizeT old_size = keeps_old * pack->records_size, offset = old_size;
    for (const struct added *added = pack->first; added; added = added->next) {
        place(header, (struct slot){added->record.key, offset + 1});
        offset += stored_size(&added->record);
    }
    return table_size + offset <= LARGEST_PACK && write_all(file, header, table_size) &&
           write_all(file, pack->records, old_size) && write_added(pack, file);
}

static void save(const struct pack *pack)
{
    HChar path[PATH_MAX], temporary[PATH_MAX];
    write_path(pack, path);
    VG_(snprintf)(temporary, PATH_MAX, "%s.%ld", path, kernel(__NR_getpid));
    Word file = kernel(__NR_openat, AT_FDCWD, temporary, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (file < 0)
        return;
    /* The program may have set any umask. */
    Bool is_whole = kernel(__NR_fchmod, file, 0600) == 0 && write_pack(pack, (Int)file);
    if (kernel(__NR_close, file) < 0 || !is_whole || kernel(__NR_renameat, AT_FDCWD, temporary, AT_FDCWD, path) < 0)
        kernel(__NR_unlinkat, AT_FDCWD, temporary, 0);
}

void packs_save(void)
{
    /* A write past the limit would raise a signal. */
    ULong limits[2];
    Bool may_write = kernel(__NR_prlimit64, 0, RLIMIT_FSIZE, NULL, limits) == 0 && limits[0] >= LARGEST_PACK;
    for (const struct pack *pack = packs; may_write && pack < packs + pack_count; pack++)
        if (pack->added_count >= VG_MAX(pack->header.record_count / RECORDS_PER_TRANSLATION, FEWEST_ADDED))
            save(pack);
    packs_disown();
}

void packs_disown(void)
{
    for (struct pack *pack = packs; pack < packs + pack_count; pack++) {
        pack->first = NULL;
        pack->last = &pack->first;
        pack->added_count = 0;
    }
}
