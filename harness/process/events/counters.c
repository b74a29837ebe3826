#include "harness/process/events/counters.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define READ_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

static void open_part(struct counters *counters, struct counter *counter, struct perf_event_attr *attributes)
{
    int part = event_open(attributes, 0, -1);
    if (part < 0) {
        counter->opened.error = errno;
        return;
    }
    counter->parts[counter->part_count++] = part;
    counter->opened.user_only = attributes->exclude_kernel;

    /* Anchors also keep the kernel's perf hooks switched on, which takes milliseconds each time. */
    bool *anchored = &counters->anchored[attributes->type == PERF_TYPE_SOFTWARE];
    *anchored = *anchored || event_open_anchor(attributes, 0) >= 0;
}

/* Not as a group, which the kernel schedules whole or not at all. */
static void open_counter(struct counters *counters, struct counter *counter, const char *name)
{
    *counter = (struct counter){0};
    snprintf(counter->name, sizeof counter->name, "%s", name);
    struct perf_event_attr whole = {.read_format = READ_FORMAT, .disabled = 1, .inherit = 1, .enable_on_exec = 1};
    if (!event_find(name, &whole)) {
        counter->opened.state = READING_UNKNOWN;
        return;
    }

    /* The kernel's accounts have the same number for every user, and each counter slows a launch. */
    if (!strcmp(name, "context-switches")) {
        counter->opened.state = READING_REFUSED;
        return;
    }

    struct perf_event_attr parts[CORE_KINDS_LIMIT];
    size_t kinds = event_split(&whole, parts);
    for (size_t i = 0; i < kinds; i++)
        open_part(counters, counter, &parts[i]);
    /* An older kernel cannot be told the kind of core. It counts on one kind, and the value shows as scaled. */
    if (kinds > 1 && !counter->part_count)
        open_part(counters, counter, &whole);
    if (!counter->part_count)
        counter->opened.state = READING_REFUSED;
}

static bool is_selected(const struct counters *counters, char *const *names)
{
    for (size_t i = 0; i < counters->count; i++)
        if (!names[i] || strcmp(names[i], counters->items[i].name) != 0)
            return false;
    return !names[counters->count];
}

bool counters_select(struct counters *counters, char *const *names)
{
    if (is_selected(counters, names))
        return false;
    for (size_t i = 0; i < counters->count; i++)
        for (size_t part = 0; part < counters->items[i].part_count; part++)
            close(counters->items[i].parts[part]);
    for (counters->count = 0; counters->count < COUNTERS_LIMIT && names[counters->count]; counters->count++)
        open_counter(counters, &counters->items[counters->count], names[counters->count]);
    return true;
}

static bool read_change(int part, struct perf_count *total, struct perf_count *change)
{
    uint64_t buffer[3];
    struct perf_count now;
    ssize_t size = read(part, buffer, sizeof buffer);
    if (size < 0 || !perf_buffer_decode(buffer, size, READ_FORMAT, &now, 1))
        return false;
    *change = (struct perf_count){now.value - total->value, now.enabled_ns - total->enabled_ns,
                                  now.running_ns - total->running_ns};
    *total = now;
    return true;
}

/* No run takes no cycles, but some hypervisors offer counters that never move. */
static bool is_stuck(const struct counter *counter, double value)
{
    return value == 0 && (!strcmp(counter->name, "cycles") || !strcmp(counter->name, "instructions"));
}

static struct reading read_counter(struct counter *counter)
{
    struct reading reading = counter->opened;
    struct perf_count changes[CORE_KINDS_LIMIT] = {0};
    bool whole = true;
    for (size_t i = 0; i < counter->part_count; i++)
        whole &= read_change(counter->parts[i], &counter->totals[i], &changes[i]);
    if (whole && perf_count_estimate(changes, counter->part_count, &reading.value, &reading.running) &&
        !is_stuck(counter, reading.value))
        reading.state = READING_COUNTED;
    return reading;
}

void counters_read(struct counters *counters, struct reading *readings)
{
    for (size_t i = 0; i < counters->count; i++)
        readings[i] = read_counter(&counters->items[i]);
}
