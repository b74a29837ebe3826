/* Counts the native calls of one function and times them from entry to return, with uprobes. Writes no file. */
#pragma once

#include "harness/process/launcher.h"

/* Sums over all runs. Each time includes the callees, and the microseconds that the probes take. */
struct probe_totals {
    unsigned runs;
    uint64_t calls; /* exact, even if events were lost */
    uint64_t timed; /* those whose return was seen: not after longjmp or exit, nor past 64 levels of recursion */
    uint64_t lost;  /* entries and returns that the kernel dropped */
    double sum_ns, sum_of_squares;
    uint64_t min_ns, max_ns;
    bool count_only; /* the program fails under return probes, as C++ exceptions and Go do, so nothing is timed */
};

/* Whether an ELF symbol, mangled as it is, stands for the function that the user named. */
typedef bool symbol_matcher(const char *symbol, const char *function);

typedef struct probe probe;

/*
 * Runs the command once, to find @function in the programs and libraries that it loads. With NULL @matches, symbols
 * are taken as they are. Fails with ERROR_INPUT if there is no such function, and with ERROR_MEASUREMENT, saying
 * what is needed, if we may not set probes.
 */
struct probe *probe_new(const char *function, symbol_matcher *matches, struct launcher *launcher,
                        const struct launch *launch, GError **error);
void probe_free(struct probe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(probe, probe_free)

/* Like launcher_run(), and adds the calls in all the run's processes and threads to the totals. */
bool probe_run(struct probe *probe, struct launcher *launcher, const struct launch *launch, struct outcome *outcome,
               GError **error);

const struct probe_totals *probe_totals(const struct probe *probe);
