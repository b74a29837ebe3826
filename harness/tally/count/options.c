#include "harness/tally/count/options.h"

#include "pub_tool_xarray.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_machine.h"
#include "pub_tool_options.h"

/* The default geometry is fixed, not the host's, so that counts do not depend on the machine. */
struct options options = {
    .geometries = {[CACHE_I1] = {32768, 8, 64}, [CACHE_D1] = {32768, 8, 64}, [CACHE_LL] = {8388608, 16, 64}},
    .out_file = "cachegrind.out.%p",
    .detail = DETAIL_FUNCTIONS,
    .simulate_caches = True,
    .simulate_branches = True,
    .splice = True,
    .vectors = True,
};

static Bool is_power_of_two(ULong number)
{
    return number && !(number & (number - 1));
}

/* Returns what is wrong with @text, or NULL. */
static const HChar *parse_geometry(const HChar *text, struct geometry *geometry)
{
    UInt *const fields[] = {&geometry->size, &geometry->ways, &geometry->line_size};
    for (UInt i = 0; i < 3; i++) {
        HChar *end;
        Long number = VG_(strtoll10)(text, &end);
        if (*end != (i < 2 ? ',' : '\0') || end - text > 18 || number < 1 || number > 0x7fffffff)
            return "Expected SIZE,WAYS,LINE_SIZE, each from 1 to 2147483647.";
        *fields[i] = number;
        text = end + 1;
    }

    ULong set_size = (ULong)geometry->ways * geometry->line_size;
    if (!is_power_of_two(geometry->line_size))
        return "The line size must be a power of two.";
    if (geometry->size % set_size || !is_power_of_two(geometry->size / set_size))
        return "The number of sets, SIZE / (WAYS * LINE_SIZE), must be a power of two.";
    if (geometry->size == geometry->line_size)
        return "The cache must hold more than one line.";
    return NULL;
}

static Bool take_geometry(const HChar *argument)
{
    const HChar *value;
    enum cache_level level;
    if (VG_STR_CLO(argument, "--I1", value))
        level = CACHE_I1;
    else if (VG_STR_CLO(argument, "--D1", value))
        level = CACHE_D1;
    else if (VG_STR_CLO(argument, "--LL", value))
        level = CACHE_LL;
    else
        return False;

    const HChar *problem = parse_geometry(value, &options.geometries[level]);
    if (problem)
        VG_(fmsg_bad_option)(argument, "%s\n", problem);
    return True;
}

static Bool take_detail(const HChar *argument)
{
    static const HChar *const names[] = {"totals", "functions", "lines"};
    const HChar *value;
    if (!VG_STR_CLO(argument, "--detail", value))
        return False;
    for (enum detail detail = DETAIL_TOTALS; detail <= DETAIL_LINES; detail++) {
        if (VG_(strcmp)(value, names[detail]) == 0) {
            options.detail = detail;
            return True;
        }
    }
    VG_(fmsg_bad_option)(argument, "Expected totals, functions or lines.\n");
    return False;
}

Bool options_take(const HChar *argument)
{
    return take_geometry(argument) || take_detail(argument) ||
           VG_STR_CLO(argument, "--cachegrind-out-file", options.out_file) ||
           VG_BOOL_CLO(argument, "--cache-sim", options.simulate_caches) ||
           VG_BOOL_CLO(argument, "--branch-sim", options.simulate_branches) ||
           VG_BOOL_CLO(argument, "--count-calls", options.count_calls) ||
           VG_BOOL_CLO(argument, "--name-objects", options.name_objects) ||
           VG_BOOL_CLO(argument, "--splice", options.splice) || VG_BOOL_CLO(argument, "--vectors", options.vectors) ||
           VG_BOOL_CLO(argument, "--check-ir", options.check_ir) ||
           VG_BOOL_CLO(argument, "--after-exec", options.after_exec);
}

void options_check(void)
{
    /* The stacks have the detail, and are taken from the totals. */
    if (options_keep_stacks()) {
        options.detail = DETAIL_TOTALS;
        options.count_calls = False;
    }
    if (options.count_calls && options.detail == DETAIL_TOTALS) {
        VG_(fmsg)("--count-calls=yes needs --detail=functions or --detail=lines\n");
        VG_(exit)(1);
    }
}

void options_print_usage(void)
{
    static const HChar usage[] =
        "    --cachegrind-out-file=<file>     where the counts go [cachegrind.out.%p]\n"
        "    --detail=totals|functions|lines  how finely they are broken down [functions]\n"
        "    --cache-sim=yes|no               count data accesses and cache misses [yes]\n"
        "    --branch-sim=yes|no              count branches and mispredictions [yes]\n"
        "    --count-calls=no|yes             count entries into each function, as Calls [no]\n"
        "    --name-objects=no|yes            file code without symbols under its object [no]\n"
        "    --I1=<size>,<ways>,<line size>   the first-level instruction cache [32768,8,64]\n"
        "    --D1=<size>,<ways>,<line size>   the first-level data cache [32768,8,64]\n"
        "    --LL=<size>,<ways>,<line size>   the last-level cache [8388608,16,64]\n";
    VG_(printf)("%s", usage);
}

void options_print_debug_usage(void)
{
    static const HChar usage[] =
        "    --splice=yes|no                  use tally's own machine code, if built in [yes]\n"
        "    --vectors=yes|no                 let that code use AVX2, if the host has it [yes]\n"
        "    --check-ir=no|yes                have VEX check the types in each block [no]\n"
        "    --after-exec=no|yes              set by tally for the programs it follows [no]\n";
    VG_(printf)("%s", usage);
}

void options_mark_descendants(void)
{
    static const HChar *const mark = "--after-exec=yes";
    if (!options.after_exec)
        VG_(addToXA)(VG_(args_for_valgrind), &mark);
}
