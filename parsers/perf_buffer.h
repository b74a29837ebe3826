/* What read() gives for a perf_event counter, and what it means. Free of GLib. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct perf_count {
    uint64_t value;
    uint64_t enabled_ns, running_ns; /* the two differ when counters take turns on the hardware */
};

/*
 * Decodes the buffer of an event or group that was opened with @read_format, which must ask for both times.
 * Returns the number of counts; 0 if the buffer does not fit the format, or holds more than @capacity.
 */
size_t perf_buffer_decode(const void *buffer, size_t size, uint64_t read_format, struct perf_count *counts,
                          size_t capacity);

/*
 * Estimates one event's total from its @parts: one for each kind of core on a hybrid CPU, else just one.
 * @running becomes the share of the time that was counted. Returns false if that was none.
 */
bool perf_count_estimate(const struct perf_count *parts, size_t count, double *value, double *running);
