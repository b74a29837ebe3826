#include "harness/tally/reuse/translations.h"

#include "harness/tally/count/amd64/splice.h"
#include "harness/tally/count/options.h"
#include "harness/tally/reuse/packs.h"
#include "harness/tally/run/draw.h"
#include "harness/tally/run/run.h"
#include "harness/tally/watch/watch.h"

#include "pub_tool_vki.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_options.h"

static const HChar *folder;
static Bool is_repeatable;
static ULong reused;

Bool translations_take_option(const HChar *option)
{
    return VG_STR_CLO(option, "--translations", folder);
}

void translations_print_usage(void)
{
    VG_(printf)
    ("    --translations=<dir>             keep translated code in <dir>, an absolute path, for later runs\n");
}

static void start_child(ThreadId thread)
{
    (void)thread;
    packs_disown();
}

void translations_start(Bool is_spliced)
{
    packs_start();
    if (!is_spliced || options.detail != DETAIL_TOTALS || options_keep_stacks())
        folder = NULL;
    VG_(atfork)(NULL, NULL, start_child);
}

/* Translating these has effects of its own: a message, or a cause of varying counts. */
void translations_note(const IRSB *block)
{
    is_repeatable = block->jumpkind != Ijk_NoDecode;
    for (Int i = 0; folder && i < block->stmts_used; i++)
        if (block->stmts[i]->tag == Ist_Dirty &&
            VG_STREQ(block->stmts[i]->Ist.Dirty.details->cee->name, "amd64g_dirtyhelper_SxDT"))
            is_repeatable = False;
}

void translations_save(void)
{
    if (folder)
        packs_save();
    if (VG_(clo_stats))
        VG_(dmsg)("tally: %llu translations were reused\n", reused);
}

#ifdef TALLY_SPLICES
/* VEX looks ahead for its special instructions, and tally for its markers. */
enum { LOOK_AHEAD = 20 };

/* Followed by the numbers of its shapes, the guest's bytes and the host's. */
struct kept {
    VexTranslateResult result;
    UShort shape_count, guest_size, host_size;
};

static ULong hash_file(ULong seed, const NSegment *segment, Bool with_time)
{
    const HChar *path = VG_(am_get_filename)(segment);
    struct stat file = {0};
    kernel(__NR_newfstatat, AT_FDCWD, path, &file, 0);
    const ULong facts[] = {file.st_size, segment->start, segment->offset, with_time ? file.st_mtime : 0,
                           with_time ? file.st_mtime_nsec : 0};
    const HChar *name = path ? path_last_name(path) : "";
    return packs_hash(packs_hash(seed, facts, sizeof facts), name, VG_(strlen)(name));
}

static ULong hash_settings(const VexTranslateArgs *request)
{
    extern const HChar __etext[];
    const NSegment *tool = VG_(am_find_nsegment)((Addr)hash_settings);
    const ULong settings[] = {
        options.simulate_caches, options.simulate_branches, options.count_calls,     options.vectors,
        options.steps_strings,   pin_options.enabled,       pin_options.clock,       pin_options.entropy,
        draw_lot(LOT_CODE, 0),   watch_is_enabled(),        VG_(clo_px_file_backed), request->archinfo_host.hwcaps,
    };
    ULong hash = packs_hash(hash_file(0, tool, True), (const void *)tool->start, (Addr)__etext - tool->start);
    hash = packs_hash(hash, options.geometries, sizeof options.geometries);
    hash = packs_hash(hash, &VG_(clo_vex_control), sizeof VG_(clo_vex_control));
    return packs_hash(hash, settings, sizeof settings);
}

/* The name only spreads files over packs. It is the bytes that decide, so a file may change or be replaced. */
static struct pack *pack_for(const VexTranslateArgs *request, const NSegment *segment)
{
    static ULong settings;
    static struct {
        Addr start;
        ULong inode;
        struct pack *pack;
    } known[64];
    if (!settings)
        settings = hash_settings(request);
    UInt place = scramble(segment->start) % LENGTH(known);
    if (known[place].start != segment->start || known[place].inode != segment->ino) {
        known[place].start = segment->start;
        known[place].inode = segment->ino;
        known[place].pack = pack_open(folder, hash_file(settings, segment, False));
    }
    return known[place].pack;
}

/* Pages after the last that a block has may lie past the end of the file. */
static Bool can_keep(const NSegment *segment, Addr start, UInt length)
{
    Addr last = start + length - 1;
    return last <= segment->end && VG_PGROUNDDN(last) == VG_PGROUNDDN(last + LOOK_AHEAD);
}

static const struct kept *find(const struct pack *pack, const NSegment *segment, const VexTranslateArgs *request)
{
    Addr start = request->guest_bytes_addr;
    UInt size;
    const struct kept *kept = pack_find(pack, start - segment->start, &size);
    if (!kept || !can_keep(segment, start, kept->guest_size - LOOK_AHEAD))
        return NULL;
    const UChar *guest = (const UChar *)((const UShort *)(kept + 1) + kept->shape_count);
    VexGuestExtents extents = {.base = {start}, .len = {kept->guest_size - LOOK_AHEAD}, .n_used = 1};
    VexRegisterUpdates updates = VG_(clo_vex_control).iropt_register_updates_default;
    if (VG_(memcmp)(guest, request->guest_bytes, kept->guest_size) != 0 ||
        request->needs_self_check(request->callback_opaque, &updates, &extents) || watch_adds_to(&extents))
        return NULL;
    *request->guest_extents = extents;
    return kept;
}

static const UChar *host_bytes(const struct kept *kept)
{
    return (const UChar *)((const UShort *)(kept + 1) + kept->shape_count) + kept->guest_size;
}

static void keep(struct pack *pack, const NSegment *segment, const VexTranslateArgs *request, VexTranslateResult result)
{
    const VexGuestExtents *extents = request->guest_extents;
    struct shape_numbers shapes = costs_take_shapes();
    if (result.status != VexTransOK || result.n_sc_extents || !is_repeatable || extents->n_used != 1 ||
        !extents->len[0] || !can_keep(segment, extents->base[0], extents->len[0]) || watch_adds_to(extents))
        return;
    struct kept head = {result, shapes.count, extents->len[0] + LOOK_AHEAD, *request->host_bytes_used};
    SizeT shapes_size = shapes.count * sizeof *shapes.numbers;
    struct kept *kept =
        pack_add(pack, extents->base[0] - segment->start, sizeof head + shapes_size + head.guest_size + head.host_size);
    if (!kept)
        return;
    *kept = head;
    VG_(memcpy)(kept + 1, shapes.numbers, shapes_size);
    VG_(memcpy)((UChar *)(kept + 1) + shapes_size, request->guest_bytes, head.guest_size);
    VG_(memcpy)((UChar *)host_bytes(kept), request->host_bytes, head.host_size);
}

VexTranslateResult __wrap_LibVEX_Translate(VexTranslateArgs *request)
{
    const NSegment *segment = folder ? VG_(am_find_nsegment)(request->guest_bytes_addr) : NULL;
    Bool is_plain = segment && segment->kind == SkFileC && !segment->hasW && !request->preamble_function &&
                    !request->addProfInc && !request->traceflags;
    struct pack *pack = is_plain ? pack_for(request, segment) : NULL;
    const struct kept *kept = pack ? find(pack, segment, request) : NULL;
    if (kept && !options.check_ir) {
        costs_use_shapes((struct shape_numbers){(const UShort *)(kept + 1), kept->shape_count});
        VG_(memcpy)(request->host_bytes, host_bytes(kept), kept->host_size);
        *request->host_bytes_used = kept->host_size;
        reused++;
        return kept->result;
    }

    costs_take_shapes();
    VexTranslateResult result = splice_translate(request);
    if (kept)
        tl_assert(kept->host_size == *request->host_bytes_used &&
                  VG_(memcmp)(host_bytes(kept), request->host_bytes, kept->host_size) == 0);
    else if (pack)
        keep(pack, segment, request, result);
    return result;
}
#endif
