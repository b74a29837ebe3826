#include "harness/tally/count/costs.h"

#include "harness/tally/count/objects.h"
#include "harness/tally/count/options.h"

#include "pub_tool_debuginfo.h"
#include "pub_tool_deduppoolalloc.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_oset.h"

#define UNKNOWN "???"

/* One for each way to share out up to 16 accesses among three kinds, with each kind of branch or none. */
enum { SIDE = SHAPE_MAX_ACCESSES + 1, MAX_SHAPES = SIDE * (SIDE + 1) * (SIDE + 2) / 6 * 3 };

struct piece {
    struct piece *next;
    ULong runs;
    struct shape shape;
};

static struct place whole_program = {.file = UNKNOWN, .function = UNKNOWN};
static OSet *places;
static DedupPoolAlloc *names;

/* Numbered alike in every run, the smallest first, so that the usual counters fill few of the host's cache lines. */
static UShort shape_numbers[3][SIDE][SIDE][SIDE];
static struct shape shapes[MAX_SHAPES];
static ULong shape_runs[MAX_SHAPES];

struct shape_set {
    UShort numbers[MAX_SHAPES];
    Bool has[MAX_SHAPES];
    UInt count;
};
static struct shape_set used, asked_for;

static Word compare_names(const HChar *left, const HChar *right)
{
    return left == right ? 0 : VG_(strcmp)(left, right);
}

static Word compare_places(const void *left_place, const void *right_place)
{
    const struct place *left = left_place, *right = right_place;
    Word order = compare_names(left->file, right->file);
    if (!order)
        order = compare_names(left->function, right->function);
    return order ? order : (Word)left->line - (Word)right->line;
}

static void number_shapes(void)
{
    UInt number = 0;
    for (UInt size = 0; size < SIDE; size++)
        for (UInt writes = 0; writes <= size; writes++)
            for (UInt reads = 0; reads <= size - writes; reads++)
                for (UInt branch = 0; branch < 3; branch++) {
                    shapes[number] = (struct shape){size - writes - reads, reads, writes, branch == 1, branch == 2, 0};
                    shape_numbers[branch][size - writes - reads][reads][writes] = number++;
                }
}

void costs_start(void)
{
    number_shapes();
    places = VG_(OSetGen_Create)(0, compare_places, VG_(malloc), "tally.places", VG_(free));
    names = VG_(newDedupPA)(16384, 1, VG_(malloc), "tally.names", VG_(free));
}

static const HChar *intern(const HChar *name)
{
    return VG_(allocEltDedupPA)(names, VG_(strlen)(name) + 1, name);
}

static const HChar *intern_path(const HChar *folder, const HChar *file)
{
    HChar path[VG_(strlen)(folder) + VG_(strlen)(file) + 2];
    VG_(sprintf)(path, "%s%s%s", folder, *folder ? "/" : "", file);
    return intern(path);
}

static struct place locate(Addr address)
{
    DiEpoch epoch = VG_(current_DiEpoch)();
    const HChar *folder, *file, *function;
    UInt line;
    struct place place = {.file = UNKNOWN, .function = UNKNOWN};
    if (VG_(get_filename_linenum)(epoch, address, &file, &folder, &line)) {
        place.file = intern_path(folder, file);
        place.line = options.detail == DETAIL_LINES ? line : 0;
    }
    if (VG_(get_fnname)(epoch, address, &function))
        place.function = intern(function);
    else if (options.name_objects && (file = objects_path_at(address)))
        place = (struct place){.file = intern(file), .function = UNKNOWN};
    return place;
}

struct place *costs_place(Addr address)
{
    static struct place *latest;

    if (options.detail == DETAIL_TOTALS)
        return &whole_program;

    struct place wanted = locate(address);
    if (!latest || compare_places(&wanted, latest) != 0)
        latest = VG_(OSetGen_Lookup)(places, &wanted);
    if (!latest) {
        latest = VG_(OSetGen_AllocNode)(places, sizeof *latest);
        *latest = wanted;
        VG_(OSetGen_Insert)(places, latest);
    }
    return latest;
}

Bool costs_is_call(Addr address)
{
    const HChar *function;
    return options.count_calls && VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &function);
}

static void add_shape(struct shape_set *set, UShort number)
{
    if (!set->has[number])
        set->numbers[set->count++] = number;
    set->has[number] = True;
}

struct shape_numbers costs_take_shapes(void)
{
    struct shape_numbers taken = {asked_for.numbers, asked_for.count};
    while (asked_for.count)
        asked_for.has[asked_for.numbers[--asked_for.count]] = False;
    return taken;
}

void costs_use_shapes(struct shape_numbers given)
{
    for (UInt i = 0; i < given.count; i++)
        add_shape(&used, given.numbers[i]);
}

static ULong *whole_program_runs(struct shape shape)
{
    tl_assert(shape.fetches + shape.reads + shape.writes <= SHAPE_MAX_ACCESSES);
    UShort number = shape_numbers[shape.conditionals + 2 * shape.indirects][shape.fetches][shape.reads][shape.writes];
    add_shape(&used, number);
    add_shape(&asked_for, number);
    return &shape_runs[number];
}

ULong *costs_runs(struct place *place, struct shape shape)
{
    if (place == &whole_program)
        return whole_program_runs(shape);

    struct piece *piece = place->pieces;
    while (piece && VG_(memcmp)(&piece->shape, &shape, sizeof shape) != 0)
        piece = piece->next;
    if (!piece) {
        piece = VG_(perm_malloc)(sizeof *piece, _Alignof(struct piece));
        *piece = (struct piece){.next = place->pieces, .shape = shape};
        place->pieces = piece;
    }
    return &piece->runs;
}

static void add_references(ULong counts[EVENT_COUNT], struct shape shape, ULong runs)
{
    counts[EVENT_IR] += runs * shape.fetches;
    counts[EVENT_DR] += runs * shape.reads;
    counts[EVENT_DW] += runs * shape.writes;
    counts[EVENT_BC] += runs * shape.conditionals;
    counts[EVENT_BI] += runs * shape.indirects;
    counts[EVENT_CALLS] += runs * shape.calls;
}

void costs_visit(void (*visit)(const struct place *place, const ULong counts[EVENT_COUNT], void *data), void *data)
{
    ULong counts[EVENT_COUNT];
    if (options.detail == DETAIL_TOTALS) {
        VG_(memcpy)(counts, whole_program.counts, sizeof counts);
        for (UInt i = 0; i < used.count; i++)
            add_references(counts, shapes[used.numbers[i]], shape_runs[used.numbers[i]]);
        visit(&whole_program, counts, data);
    }

    VG_(OSetGen_ResetIter)(places);
    for (const struct place *place; (place = VG_(OSetGen_Next)(places));) {
        VG_(memcpy)(counts, place->counts, sizeof counts);
        for (const struct piece *piece = place->pieces; piece; piece = piece->next)
            add_references(counts, piece->shape, piece->runs);
        visit(place, counts, data);
    }
}

void costs_reset(void)
{
    for (UInt i = 0; i < used.count; i++)
        shape_runs[used.numbers[i]] = 0;
    VG_(memset)(whole_program.counts, 0, sizeof whole_program.counts);

    VG_(OSetGen_ResetIter)(places);
    for (struct place *place; (place = VG_(OSetGen_Next)(places));) {
        VG_(memset)(place->counts, 0, sizeof place->counts);
        for (struct piece *piece = place->pieces; piece; piece = piece->next)
            piece->runs = 0;
    }
}

static const HChar *const event_names[EVENT_COUNT] = {"Ir",   "I1mr", "ILmr", "Dr",  "D1mr", "DLmr", "Dw",
                                                      "D1mw", "DLmw", "Bc",   "Bcm", "Bi",   "Bim",  "Calls"};

static Bool is_counted(enum event event)
{
    if (event == EVENT_CALLS)
        return options.count_calls;
    return event == EVENT_IR || (event < EVENT_BC ? options.simulate_caches : options.simulate_branches);
}

const HChar *costs_event_name(enum event event)
{
    return is_counted(event) ? event_names[event] : NULL;
}
