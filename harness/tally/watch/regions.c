#include "harness/tally/watch/regions.h"

#include "harness/tally/run/markers.h"
#include "harness/tally/watch/family.h"
#include "harness/tally/watch/guest.h"
#include "harness/tally/watch/observer.h"

#include "pub_tool_vki.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_oset.h"
#include "pub_tool_threadstate.h"

/* As in benchgrind.h. */
enum { NAME_SIZE = 256, MAX_OPEN = 32, MAX_REGIONS = 4096 };
enum { MARKER_BEGIN = 0x62677201, MARKER_STOP, MARKER_END };

struct region {
    HChar name[NAME_SIZE];
    ULong first_entry; /* a real time, which orders the regions of several processes; 0 if not entered */
    struct reading sum;
};

struct span {
    struct region *region;
    ULong depth;
    Bool inherited;
    struct reading start;
};

/* Valgrind numbers threads from 1, which leaves 0 for the regions of the whole process. */
enum { WHOLE_PROCESS };

struct thread {
    struct reading stop; /* where the region that this thread is about to end has stopped */
    UInt open_count;
    struct span open[MAX_OPEN];
};

static OSet *regions;
static struct thread **threads;
static struct {
    const HChar *kind;
    HChar name[NAME_SIZE];
} first_fault;

static Word compare_names(const void *name, const void *region)
{
    return VG_(strcmp)(name, region);
}

void regions_start(void)
{
    regions = VG_(OSetGen_Create)(0, compare_names, VG_(malloc), "tally.regions", VG_(free));
    threads = VG_(calloc)("tally.regions", VG_N_THREADS, sizeof *threads);
}

static void note_fault(const HChar *kind, const HChar *name)
{
    if (first_fault.kind)
        return;
    first_fault.kind = kind;
    VG_(strcpy)(first_fault.name, name);
}

/* Returns False, with as much as fits or can be read, unless @address holds a good name. */
static Bool read_name(Addr address, HChar name[NAME_SIZE])
{
    UInt length = 0;
    for (; length < NAME_SIZE; length++, address++) {
        if ((!length || VG_IS_PAGE_ALIGNED(address)) && !VG_(am_is_valid_for_client)(address, 1, VKI_PROT_READ))
            break;
        name[length] = *(const HChar *)address;
        if (!name[length])
            return length > 0;
    }
    name[VG_MIN(length, NAME_SIZE - 1)] = '\0';
    return False;
}

static struct thread *record_of(ThreadId owner)
{
    struct thread **thread = &threads[owner];
    if (!*thread)
        *thread = VG_(calloc)("tally.regions", 1, sizeof **thread);
    return *thread;
}

static struct span *find_span(struct thread *thread, const HChar *name)
{
    for (UInt i = thread->open_count; i-- > 0;)
        if (VG_STREQ(thread->open[i].region->name, name))
            return &thread->open[i];
    return NULL;
}

static struct region *enter_region(const HChar *name)
{
    struct region *region = VG_(OSetGen_Lookup)(regions, name);
    if (!region && VG_(OSetGen_Size)(regions) == MAX_REGIONS)
        return NULL;
    if (!region) {
        region = VG_(OSetGen_AllocNode)(regions, sizeof *region);
        *region = (struct region){0};
        VG_(strcpy)(region->name, name);
        VG_(OSetGen_Insert)(regions, region);
    }
    if (!region->first_entry) {
        struct vki_timespec now;
        VG_(clock_gettime)(&now, VKI_CLOCK_MONOTONIC);
        region->first_entry = now.tv_sec * 1000000000ULL + now.tv_nsec;
    }
    return region;
}

/* Returns the kind of fault, or NULL. */
static const HChar *open_span(ThreadId owner, const HChar *name)
{
    struct thread *thread = record_of(owner);
    struct span *span = find_span(thread, name);
    if (span) {
        span->depth++;
        return NULL;
    }
    if (thread->open_count == MAX_OPEN)
        return "depth";
    struct region *region = enter_region(name);
    if (!region)
        return "number";
    if (owner == WHOLE_PROCESS && !family_hold())
        return "processes";
    span = &thread->open[thread->open_count++];
    *span = (struct span){.region = region, .depth = 1};
    if (owner == WHOLE_PROCESS) {
        family_read(&span->start);
    } else {
        meter_hold();
        meter_read(owner, &span->start);
    }
    if (watch_observer.opened)
        watch_observer.opened(owner, name);
    return NULL;
}

static void announce_end(ThreadId owner, const HChar *name, const struct reading *stop)
{
    struct reading now, excess = {0};
    if (owner == WHOLE_PROCESS)
        family_read(&now);
    else
        meter_read(owner, &now);
    reading_add_span(&excess, stop, &now);
    watch_observer.closed(owner, name, &excess);
}

static const HChar *close_span(ThreadId owner, const HChar *name, const struct reading *stop)
{
    struct thread *thread = record_of(owner);
    struct span *span = find_span(thread, name);
    if (!span)
        return "unbegun";
    if (--span->depth)
        return NULL;
    if (!span->inherited)
        reading_add_span(&span->region->sum, &span->start, stop);
    if (!span->inherited && watch_observer.closed)
        announce_end(owner, name, stop);
    if (owner != WHOLE_PROCESS)
        meter_release(owner);
    else if (!span->inherited)
        family_release();
    *span = thread->open[--thread->open_count];
    return NULL;
}

/* @stop is NULL to begin the region. */
static void pass_marker(ThreadId owner, Addr name_address, const struct reading *stop)
{
    HChar name[NAME_SIZE];
    const HChar *fault = "name";
    if (read_name(name_address, name))
        fault = stop ? close_span(owner, name, stop) : open_span(owner, name);
    if (fault)
        note_fault(fault, name);
}

static void pass_named_marker(Addr address, UWord marker)
{
    ThreadId thread = VG_(get_running_tid)();
    pass_marker(thread, address, marker == MARKER_END ? &record_of(thread)->stop : NULL);
}

/* The marker's own jump has been counted by now, and is no part of the region. */
static void pass_stop_marker(void)
{
    struct reading *stop = &record_of(VG_(get_running_tid)())->stop;
    meter_read(VG_(get_running_tid)(), stop);
    stop->values[EVENT_IR]--;
}

void regions_mark(const HChar *name, Bool begins)
{
    struct reading now;
    family_read(&now);
    const HChar *fault = begins ? open_span(WHOLE_PROCESS, name) : close_span(WHOLE_PROCESS, name, &now);
    if (fault)
        note_fault(fault, name);
}

/* The name after @folder, if the call asks about a path in it; else 0. */
static Addr name_looked_up(UInt number, const UWord *arguments, const HChar *folder)
{
    const HChar *path = NULL;
    if (number == __NR_faccessat || number == __NR_faccessat2 || number == __NR_newfstatat || number == __NR_statx)
        path = program_string(arguments[1]);
#ifdef VGA_amd64
    if (number == __NR_access || number == __NR_stat || number == __NR_lstat)
        path = program_string(arguments[0]);
#endif
    return path && starts_with(path, folder) ? (Addr)path + VG_(strlen)(folder) : 0;
}

/* Only notes the counts, since a signal can make Valgrind start a call twice. */
void regions_before_syscall(ThreadId thread, UInt number, const UWord *arguments)
{
    if (name_looked_up(number, arguments, END_FOLDER))
        family_read(&record_of(thread)->stop);
}

void regions_after_syscall(ThreadId thread, UInt number, const UWord *arguments)
{
    Addr begun = name_looked_up(number, arguments, BEGIN_FOLDER), ended = name_looked_up(number, arguments, END_FOLDER);
    if (begun || ended)
        pass_marker(WHOLE_PROCESS, begun ? begun : ended, begun ? NULL : &record_of(thread)->stop);
}

void regions_instrument(IRSB *block, Addr end)
{
    if (block->jumpkind != Ijk_Boring || block->next->tag != Iex_Const ||
        block->next->Iex.Const.con->Ico.U64 != end + MARKER_GAP ||
        !VG_(am_is_valid_for_client)(end, MARKER_GAP, VKI_PROT_READ))
        return;
    UInt marker;
    VG_(memcpy)(&marker, (const void *)(end + MARKER_GAP - sizeof marker), sizeof marker);
    if (marker == MARKER_STOP)
        ir_call(block, "pass_stop_marker", pass_stop_marker, mkIRExprVec_0());
    if (marker == MARKER_BEGIN || marker == MARKER_END)
        ir_call(block, "pass_named_marker", pass_named_marker,
                mkIRExprVec_2(guest_register(block, FIRST_ARGUMENT), ir_word(marker)));
}

static UInt open_count(ThreadId thread)
{
    return threads[thread] ? threads[thread]->open_count : 0;
}

void regions_disown(void)
{
    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++)
        for (UInt i = 0; i < open_count(thread); i++)
            threads[thread]->open[i].inherited = True;
}

static const HChar *unended_name(ThreadId thread)
{
    for (UInt i = 0; i < open_count(thread); i++)
        if (!threads[thread]->open[i].inherited)
            return threads[thread]->open[i].region->name;
    return NULL;
}

void regions_end_thread(ThreadId thread)
{
    if (unended_name(thread))
        note_fault("unended", unended_name(thread));
    for (; open_count(thread); threads[thread]->open_count--)
        meter_release(thread);
}

void regions_reset(void)
{
    VG_(OSetGen_ResetIter)(regions);
    for (struct region *region; (region = VG_(OSetGen_Next)(regions));) {
        region->first_entry = 0;
        region->sum = (struct reading){0};
    }
}

static void write_fault(VgFile *file, const HChar *kind, const HChar *name)
{
    VG_(fprintf)(file, "desc: region-fault:");
    word_write(file, name);
    VG_(fprintf)(file, " %s\n", kind);
}

void regions_describe(VgFile *file)
{
    if (first_fault.kind)
        write_fault(file, first_fault.kind, first_fault.name);
    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++)
        if (unended_name(thread))
            write_fault(file, "unended", unended_name(thread));

    VG_(OSetGen_ResetIter)(regions);
    for (const struct region *region; (region = VG_(OSetGen_Next)(regions));) {
        if (!region->first_entry)
            continue;
        VG_(fprintf)(file, "desc: region:");
        word_write(file, region->name);
        VG_(fprintf)(file, " %llu", region->first_entry);
        reading_write(file, &region->sum);
    }
}
