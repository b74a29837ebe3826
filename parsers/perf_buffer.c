#include "parsers/perf_buffer.h"

#include <linux/perf_event.h>
#include <string.h>

#define BOTH_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
#define FORMAT_LOST (1U << 4) /* PERF_FORMAT_LOST, which headers before Linux 6.0 lack */
#define KNOWN_FORMATS (BOTH_TIMES | PERF_FORMAT_ID | PERF_FORMAT_GROUP | FORMAT_LOST)

/* The parts of a hybrid event read their clocks at slightly different moments. */
#define CLOCK_SKEW 0.001

static uint64_t word(const void *buffer, size_t index)
{
    uint64_t value;
    memcpy(&value, (const char *)buffer + index * sizeof value, sizeof value);
    return value;
}

/*
 * One event:  value, enabled, running, [id], [lost]
 * A group:    members, enabled, running, and for each member: value, [id], [lost]
 */
size_t perf_buffer_decode(const void *buffer, size_t size, uint64_t read_format, struct perf_count *counts,
                          size_t capacity)
{
    const size_t head = 3, words = size / sizeof(uint64_t);
    if ((read_format & BOTH_TIMES) != BOTH_TIMES || read_format & ~(uint64_t)KNOWN_FORMATS || size % sizeof(uint64_t) ||
        words < head)
        return 0;

    bool group = read_format & PERF_FORMAT_GROUP;
    size_t stride = group + !!(read_format & PERF_FORMAT_ID) + !!(read_format & FORMAT_LOST);
    uint64_t members = group ? word(buffer, 0) : 1;
    if (members > capacity || words != head + members * stride)
        return 0;
    for (size_t i = 0; i < members; i++)
        counts[i] = (struct perf_count){word(buffer, group ? head + i * stride : 0), word(buffer, 1), word(buffer, 2)};
    return members;
}

/* Each part runs only while the task is on its kind of core, so scaling them one by one would count time twice. */
bool perf_count_estimate(const struct perf_count *parts, size_t count, double *value, double *running)
{
    double sum = 0, enabled = 0, ran = 0;
    for (size_t i = 0; i < count; i++) {
        sum += parts[i].value;
        ran += parts[i].running_ns;
        enabled = parts[i].enabled_ns > enabled ? parts[i].enabled_ns : enabled;
    }
    if (ran == 0)
        return false;
    /* Above 1, the kernel has ignored the kinds of core, and the parts have counted the same time. */
    double share = enabled > 0 ? ran / enabled : 1;
    if (count > 1 && share > 1 - CLOCK_SKEW && share < 1 + CLOCK_SKEW)
        share = 1;
    *running = share < 1 ? share : 1;
    *value = sum / share;
    return true;
}
