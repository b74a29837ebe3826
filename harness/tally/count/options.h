/* The command line. */
#pragma once

#include "harness/tally/count/cache.h"

enum detail { DETAIL_TOTALS, DETAIL_FUNCTIONS, DETAIL_LINES };

struct options {
    struct geometry geometries[CACHE_COUNT];
    const HChar *out_file;
    const HChar *stacks_file, *callgrind_file; /* or NULL */
    enum detail detail;
    Bool simulate_caches;
    Bool simulate_branches;
    Bool count_calls;
    Bool name_objects; /* code without a symbol has its object for a file */
    Bool splice;
    Bool vectors;
    Bool check_ir;
    Bool steps_strings; /* a string instruction counts once for 32 bytes, as pinning asks */
    Bool after_exec;    /* an earlier image of this run started this one */
};

extern struct options options;

static inline Bool options_keep_stacks(void)
{
    return options.stacks_file || options.callgrind_file;
}

/* Returns False if @argument is not one of ours. Exits if its value is bad. */
Bool options_take(const HChar *argument);

/* Exits if the options contradict each other. */
void options_check(void);

void options_print_usage(void);
void options_print_debug_usage(void);

/* Arranges for after_exec to be set in every image that this one starts. */
void options_mark_descendants(void);
