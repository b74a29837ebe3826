#include "harness/tally/stacks/code.h"

#include "harness/tally/run/run.h"
#include "harness/tally/stacks/go_table.h"
#include "harness/tally/stacks/hotspot.h"
#include "harness/tally/stacks/jit_dump.h"
#include "harness/tally/stacks/perf_map.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/watch/symbols.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_xarray.h"

static const HChar *const landmark_names[LANDMARK_COUNT] = {
    [PYTHON_EVALUATOR] = "_PyEval_EvalFrameDefault",
    [PYTHON_VERSION] = "Py_Version",
    [PYTHON_CODE_TYPE] = "PyCode_Type",
    [HOTSPOT_FIELDS] = "gHotSpotVMStructs",
    [HOTSPOT_TYPES] = "gHotSpotVMTypes",
    [V8_START] = "_ZN2v86Object3NewEPNS_7IsolateE",
    [GO_DATA] = ".noptrdata",
    [GO_MODULE] = ".go.module",
};

/* A function, by its address as linked, or a section, by its offset in the file. */
struct range {
    ULong start, size;
    Addr address;
    Bool is_stub, is_cold;
};

struct object {
    ULong device, inode;
    HChar *path;
    enum code_kind kind;
    Bool is_installed, is_in_checkout, has_lines;
    Addr go_bias; /* at which its Go module was last looked for, plus one */
    const struct go_module *go;
    XArray *sections, *functions, *unwound;
    Addr landmarks[LANDMARK_COUNT];
};

static XArray *objects;

static void note_symbol(const struct symbol *symbol, void *data)
{
    struct object *object = data;
    struct range range = {.start = symbol->address, .size = symbol->size, .address = symbol->address};
    if (symbol->kind == SYMBOL_UNWOUND) {
        VG_(addToXA)(object->unwound, &range);
        return;
    }
    if (symbol->kind == SYMBOL_SECTION) {
        range.start = symbol->offset;
        range.is_stub = starts_with(symbol->name, ".plt") || VG_STREQ(symbol->name, ".iplt");
        VG_(addToXA)(object->sections, &range);
        return;
    }
    object->has_lines |= symbol->name[0] == '.' && VG_(strstr)(symbol->name, "debug_line");
    for (enum landmark landmark = 0; landmark < LANDMARK_COUNT; landmark++)
        if (symbol->name[0] == landmark_names[landmark][0] && VG_STREQ(symbol->name, landmark_names[landmark]))
            object->landmarks[landmark] = symbol->address;
    if (symbol->kind == SYMBOL_CODE && symbol->size) {
        const HChar *suffix = VG_(strrchr)(symbol->name, '.');
        range.is_cold = suffix && VG_STREQ(suffix, ".cold");
        VG_(addToXA)(object->functions, &range);
    }
}

static Int compare_ranges(const void *left_range, const void *right_range)
{
    const struct range *left = left_range, *right = right_range;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return (left->size > right->size) - (left->size < right->size);
}

static XArray *new_ranges(void)
{
    XArray *ranges = VG_(newXA)(VG_(malloc), "tally.ranges", VG_(free), sizeof(struct range));
    VG_(setCmpFnXA)(ranges, compare_ranges);
    return ranges;
}

static Bool is_in_checkout(const HChar *path)
{
    return run && !VG_STREQ(run->checkout, "/") && path_is_within(path, run->checkout);
}

/* A runtime that was built in the checkout is itself the code of interest. */
static Bool is_runtime(const struct object *object)
{
    const Addr *landmarks = object->landmarks;
    return (landmarks[PYTHON_VERSION] || landmarks[HOTSPOT_FIELDS] || landmarks[V8_START]) && !object->is_in_checkout;
}

static struct object *read_object(const NSegment *segment)
{
    const HChar *path = VG_(am_get_filename)(segment);
    struct object *object = VG_(malloc)("tally.code", sizeof *object);
    *object = (struct object){segment->dev,
                              segment->ino,
                              VG_(strdup)("tally.code", path ? path : ""),
                              .sections = new_ranges(),
                              .functions = new_ranges(),
                              .unwound = new_ranges()};
    object->is_in_checkout = is_in_checkout(object->path);
    object->is_installed =
        !object->is_in_checkout && (starts_with(object->path, "/usr/lib") || starts_with(object->path, "/lib"));
    Bool is_loader = symbols_read_all(object->path, note_symbol, object).is_loader;
    object->kind = is_loader ? CODE_LOADER : is_runtime(object) ? CODE_RUNTIME : CODE_NATIVE;
    VG_(sortXA)(object->sections);
    VG_(sortXA)(object->functions);
    return object;
}

static struct object *object_get(UInt number)
{
    return objects && number <= VG_(sizeXA)(objects) ? *(struct object **)VG_(indexXA)(objects, number - 1) : NULL;
}

static UInt object_of(const NSegment *segment)
{
    UInt number = 1;
    for (const struct object *object; (object = object_get(number)); number++)
        if (object->inode == segment->ino && object->device == segment->dev)
            return number;
    if (!objects)
        objects = VG_(newXA)(VG_(malloc), "tally.code", VG_(free), sizeof(struct object *));
    struct object *object = read_object(segment);
    VG_(addToXA)(objects, &object);
    return number;
}

static const struct range *range_at(XArray *array, ULong place)
{
    const struct range *ranges;
    Word count, low = 0;
    VG_(getContentsXA_UNSAFE)(array, (void **)&ranges, &count);
    while (low < count) {
        Word middle = (low + count) / 2;
        if (ranges[middle].start <= place)
            low = middle + 1;
        else
            count = middle;
    }
    return low && place - ranges[low - 1].start < ranges[low - 1].size ? &ranges[low - 1] : NULL;
}

static struct code_traits generated_code_at(Addr address)
{
    static const Addr none[LANDMARK_COUNT];
    struct code_traits traits = {CODE_GENERATED, .landmarks = none};
    struct mapped_code mapped;
    enum hotspot_code java = hotspot_code_at(address);
    if (java != HOTSPOT_NONE) {
        traits.kind = java == HOTSPOT_METHOD ? CODE_GENERATED : CODE_RUNTIME;
    } else if (perf_map_find(address, &mapped)) {
        traits.kind = mapped.is_runtime ? CODE_RUNTIME : CODE_GENERATED;
        traits.start = mapped.start;
        traits.end = mapped.end;
    }
    return traits;
}

static const struct go_module *go_module_of(struct object *object, Addr bias)
{
    Addr data = object->landmarks[GO_MODULE] ?: object->landmarks[GO_DATA];
    if (data && !object->has_lines && object->go_bias != bias + 1) {
        object->go = go_module_find(data + bias);
        object->go_bias = bias + 1;
    }
    return object->go;
}

struct code_traits code_at(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || segment->kind != SkFileC)
        return generated_code_at(address);
    ULong offset = address - segment->start + segment->offset;
    UInt number = object_of(segment);
    struct object *object = object_get(number);
    const struct range *section = range_at(object->sections, offset);

    struct code_traits traits = {object->kind, number, address - offset, .is_installed = object->is_installed,
                                 .landmarks = object->landmarks};
    if (!section)
        return traits;
    traits.bias -= section->address - section->start;
    if (section->is_stub) {
        traits.kind = object->kind == CODE_RUNTIME ? CODE_RUNTIME : CODE_STUB;
        return traits;
    }
    const struct go_module *go = go_module_of(object, traits.bias);
    if (go && go_function_at(go, address, &traits.start, &traits.end)) {
        traits.go = go;
        traits.is_named = True;
        return traits;
    }
    const struct range *function = range_at(object->functions, address - traits.bias);
    traits.is_named = function != NULL;
    if (!function && object->kind != CODE_RUNTIME)
        function = range_at(object->unwound, address - traits.bias);
    if (function) {
        traits.start = function->start + traits.bias;
        traits.end = traits.start + function->size;
        traits.is_cold = function->is_cold;
    }
    return traits;
}

static UInt generated_position(Addr address)
{
    struct mapped_code mapped;
    UInt position = hotspot_position(address);
    if (position)
        return position;
    if (!perf_map_find(address, &mapped))
        return position_of_code(0, address, address);
    return mapped.lines ? jit_dump_position(mapped.lines, mapped.position, address - mapped.start) : mapped.position;
}

UInt code_position(const struct code_traits *traits, Addr address)
{
    if (!traits->object)
        return generated_position(address);
    if (traits->go)
        return go_position(traits->go, address);
    if (traits->kind == CODE_STUB)
        return position_of_caller;
    if (traits->kind == CODE_RUNTIME) {
        address = traits->start;
        if (!address || traits->is_cold || address - traits->bias == traits->landmarks[PYTHON_EVALUATOR])
            return position_of_caller;
    }
    return position_of_code(traits->object, address - traits->bias, address);
}

UInt code_interest(UInt number)
{
    const struct position *position = position_get(number);
    if (position->kind == POSITION_SOURCE)
        return 1 + is_in_checkout(position->file);
    const struct object *object =
        position->kind == POSITION_CODE && position->object ? object_get(position->object) : NULL;
    return object ? !object->is_installed + object->is_in_checkout : 0;
}

const HChar *code_object_path(UInt object)
{
    return object_get(object) ? object_get(object)->path : NULL;
}
