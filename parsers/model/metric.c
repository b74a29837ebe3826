#include "parsers/model/metric.h"

#include "parsers/model/spelling.h"

#include <string.h>

/*
 * The cycle weights, KCachegrind's, serve engines other than tally. The floor of Ir is low, so that a small function is
 * gated. Those of est_cycles and alloc_bytes cover a few misses that the layout moved, and a longer path or version
 * string.
 */
const struct metric metrics[] = {
    {"Ir", "Ir", "instructions", METRIC_COUNT, UNIT_EVENTS, 0.01, 10, false, 1},
    {"I1mr", "I1mr", "first-level instruction misses", METRIC_COUNT, UNIT_EVENTS, 0, 10, false, 10},
    {"ILmr", "ILmr", "last-level instruction misses", METRIC_COUNT, UNIT_EVENTS, 0, 10, false, 100},
    {"Dr", "Dr", "data reads", METRIC_COUNT, UNIT_EVENTS, 0, 4, false, 0},
    {"D1mr", "D1mr", "first-level read misses", METRIC_COUNT, UNIT_EVENTS, 0, 10, false, 10},
    {"DLmr", "DLmr", "last-level read misses", METRIC_COUNT, UNIT_EVENTS, 0, 10, false, 100},
    {"Dw", "Dw", "data writes", METRIC_COUNT, UNIT_EVENTS, 0, 4, false, 0},
    {"D1mw", "D1mw", "first-level write misses", METRIC_COUNT, UNIT_EVENTS, 0, 10, false, 10},
    {"DLmw", "DLmw", "last-level write misses", METRIC_COUNT, UNIT_EVENTS, 0, 10, false, 100},
    {"Bc", "Bc", "conditional branches", METRIC_COUNT, UNIT_EVENTS, 0, 4, false, 0},
    {"Bcm", "Bcm", "conditional branch misses", METRIC_COUNT, UNIT_EVENTS, 0, 10, false, 10},
    {"Bi", "Bi", "indirect branches", METRIC_COUNT, UNIT_EVENTS, 0, 4, false, 0},
    {"Bim", "Bim", "indirect branch misses", METRIC_COUNT, UNIT_EVENTS, 0, 10, false, 10},
    {"est_cycles", "Est.cyc", "estimated cycles", METRIC_COUNT, UNIT_EVENTS, 0.03, 1000, false, 0},
    {"est_wall_ns", "Est.wall", "estimated wall time", METRIC_COUNT, UNIT_NANOSECONDS, 0.05, 1000, false, 0},
    {"peak_bytes", "Peak", "peak of touched memory", METRIC_COUNT, UNIT_BYTES, 0.10, 262144, false, 0},
    {"syscalls", "Syscalls", "system calls", METRIC_COUNT, UNIT_EVENTS, 0, 1, false, 0},
    {"allocs", "Allocs", "allocations", METRIC_COUNT, UNIT_EVENTS, 0, 1, false, 0},
    {"alloc_bytes", "Alloc.B", "bytes allocated", METRIC_COUNT, UNIT_BYTES, 0.05, 256, false, 0},
    {"size_bytes", "Size", "loadable size", METRIC_COUNT, UNIT_BYTES, 0, 64, false, 0},
    {"est_issue", "Est.issue", "cycles to issue", METRIC_COUNT, UNIT_EVENTS, 0, 1000, false, 0},
    {"est_chains", "Est.chains", "cycles in chains", METRIC_COUNT, UNIT_EVENTS, 0, 1000, false, 0},
    {"est_costly", "Est.costly", "cycles in costly ones", METRIC_COUNT, UNIT_EVENTS, 0, 1000, false, 0},
    {"est_branches", "Est.branches", "cycles in mispredictions", METRIC_COUNT, UNIT_EVENTS, 0, 1000, false, 0},
    {"est_memory", "Est.memory", "cycles in cache misses", METRIC_COUNT, UNIT_EVENTS, 0, 1000, false, 0},
    {"est_sharing", "Est.sharing", "cycles in shared lines", METRIC_COUNT, UNIT_EVENTS, 0, 1000, false, 0},
    {"est_syscalls", "Est.calls", "cycles in system calls", METRIC_COUNT, UNIT_EVENTS, 0, 1000, false, 0},
    {"est_copies", "Est.copies", "cycles in kernel copies", METRIC_COUNT, UNIT_EVENTS, 0, 1000, false, 0},
    {"est_faults", "Est.paging", "cycles in page faults", METRIC_COUNT, UNIT_EVENTS, 0, 1000, false, 0},
    {"est_tasks", "Est.tasks", "cycles to start tasks", METRIC_COUNT, UNIT_EVENTS, 0, 1000, false, 0},
    {"est_sleep_ns", "Est.sleep", "wall time asleep", METRIC_COUNT, UNIT_NANOSECONDS, 0, 1000, false, 0},
    {"est_disk_ns", "Est.disk", "wall time for the disk", METRIC_COUNT, UNIT_NANOSECONDS, 0, 1000, false, 0},
    {"est_lock_ns", "Est.lock", "waits for other threads", METRIC_COUNT, UNIT_NANOSECONDS, 0, 1000, false, 0},
    {"cycles", "Cycles", "processor cycles", METRIC_SAMPLE, UNIT_EVENTS, 0.05, 0, true, 0},
    {"cpu_ns", "CPU", "CPU time", METRIC_SAMPLE, UNIT_NANOSECONDS, 0.05, 0, true, 0},
    {"wall_ns", "Wall", "wall time", METRIC_SAMPLE, UNIT_NANOSECONDS, 0.05, 0, true, 0},
    {"user_ns", "User", "user time", METRIC_SAMPLE, UNIT_NANOSECONDS, 0, 0, false, 0},
    {"sys_ns", "Sys", "system time", METRIC_SAMPLE, UNIT_NANOSECONDS, 0, 0, false, 0},
    {"max_rss_bytes", "RSS", "peak memory", METRIC_SAMPLE, UNIT_BYTES, 0, 0, false, 0},
    {"instructions", "Instr", "instructions retired", METRIC_SAMPLE, UNIT_EVENTS, 0, 0, false, 0},
    {"cache-misses", "C.miss", "cache misses", METRIC_SAMPLE, UNIT_EVENTS, 0, 0, false, 0},
    {"branch-misses", "B.miss", "branch misses", METRIC_SAMPLE, UNIT_EVENTS, 0, 0, false, 0},
    {"task-clock", "Task", "task clock", METRIC_SAMPLE, UNIT_NANOSECONDS, 0, 0, false, 0},
    {"page-faults", "Faults", "page faults", METRIC_SAMPLE, UNIT_EVENTS, 0, 0, false, 0},
    {"context-switches", "Switches", "context switches", METRIC_SAMPLE, UNIT_EVENTS, 0, 0, false, 0},
};
const size_t metric_count = G_N_ELEMENTS(metrics);

static void *index_metrics(void *unused G_GNUC_UNUSED)
{
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < metric_count; i++)
        g_hash_table_insert(by_name, (char *)metrics[i].name, (void *)&metrics[i]);
    return by_name;
}

const struct metric *metric_find(const char *name)
{
    static GOnce once = G_ONCE_INIT;
    return g_hash_table_lookup(g_once(&once, index_metrics, NULL), name);
}

double metric_floor(const char *name)
{
    const struct metric *metric = metric_find(name);
    return metric ? metric->floor : 0;
}

const struct metric *metric_find_typed(const char *text)
{
    for (size_t i = 0; i < metric_count; i++)
        if (!g_ascii_strcasecmp(metrics[i].name, text) || !g_ascii_strcasecmp(metrics[i].heading, text))
            return &metrics[i];
    return NULL;
}

const struct metric *metric_choose(const char *text, GError **error)
{
    const char *names[G_N_ELEMENTS(metrics) + 1] = {0};
    for (size_t i = 0; i < metric_count; i++)
        names[i] = metrics[i].name;
    const struct metric *metric = metric_find_typed(text);
    if (!metric)
        fail_unknown(error, "metric", text, names);
    return metric;
}

const char *metric_choose_name(const char *text, GError **error)
{
    bool near_known = !*text;
    for (size_t i = 0; i < metric_count; i++)
        near_known |= within_typos(text, metrics[i].name, 1) || within_typos(text, metrics[i].heading, 1);
    if (!near_known)
        return text;
    const struct metric *metric = metric_choose(text, error);
    return metric ? metric->name : NULL;
}
