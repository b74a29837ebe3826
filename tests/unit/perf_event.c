#include "harness/native/samples.h"
#include "harness/process/protocol.h"
#include "parsers/perf_buffer.h"
#include "parsers/perf_record.h"

#include <criterion/criterion.h>

#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

Test(perf_buffer, reads_one_event_and_a_group)
{
    struct perf_count counts[2];
    const uint64_t single[] = {7, 100, 50}, group[] = {2, 100, 50, 7, 901, 8, 902};
    cr_assert_eq(perf_buffer_decode(single, sizeof single, TIMES, counts, 2), 1);
    cr_assert(counts[0].value == 7 && counts[0].enabled_ns == 100 && counts[0].running_ns == 50);
    cr_assert_eq(perf_buffer_decode(group, sizeof group, TIMES | PERF_FORMAT_GROUP | PERF_FORMAT_ID, counts, 2), 2);
    cr_assert(counts[0].value == 7 && counts[1].value == 8 && counts[1].running_ns == 50);
}

Test(perf_buffer, refuses_a_buffer_that_does_not_fit_its_format)
{
    struct perf_count counts[2];
    const uint64_t group[] = {2, 100, 50, 7, 8}, absurd[] = {UINT64_MAX, 100, 50, 7};
    for (size_t size = 0; size < sizeof group; size++)
        cr_assert_eq(perf_buffer_decode(group, size, TIMES | PERF_FORMAT_GROUP, counts, 2), 0);
    cr_assert_eq(perf_buffer_decode(group, sizeof group, TIMES | PERF_FORMAT_GROUP, counts, 1), 0);
    cr_assert_eq(perf_buffer_decode(group, sizeof group, PERF_FORMAT_GROUP, counts, 2), 0);
    cr_assert_eq(perf_buffer_decode(absurd, sizeof absurd, TIMES | PERF_FORMAT_GROUP, counts, 2), 0);
}

Test(perf_buffer, scales_a_multiplexed_count_without_overflow)
{
    double value, running;
    struct perf_count quarter = {UINT64_C(1) << 62, UINT64_C(4) << 40, UINT64_C(1) << 40};
    cr_assert(perf_count_estimate(&quarter, 1, &value, &running));
    cr_assert(value == 0x1p64 && running == 0.25);
    cr_assert_not(perf_count_estimate(&(struct perf_count){0, 100, 0}, 1, &value, &running));
}

Test(perf_buffer, adds_the_parts_of_a_hybrid_cpu_unscaled)
{
    double value, running;
    struct perf_count moved[] = {{900, 100000, 30000}, {500, 100000, 69990}};
    cr_assert(perf_count_estimate(moved, 2, &value, &running));
    cr_assert(value == 1400 && running == 1);
    struct perf_count multiplexed[] = {{900, 1000, 500}, {0, 1000, 0}};
    cr_assert(perf_count_estimate(multiplexed, 2, &value, &running));
    cr_assert(value == 1800 && running == 0.5);
    struct perf_count overlapping[] = {{900, 1000, 1000}, {900, 1000, 1000}};
    cr_assert(perf_count_estimate(overlapping, 2, &value, &running));
    cr_assert(value == 900 && running == 1);
}

static void add_cycles(struct result *result, struct reading reading)
{
    char *names[] = {"cycles", NULL};
    samples_add(result, &(struct reply){.readings = {reading}}, names, &(struct batch){0});
}

Test(native_samples, a_series_keeps_its_smallest_share_and_its_scope)
{
    g_autoptr(result) result = result_new("test");
    add_cycles(result, (struct reading){READING_COUNTED, .user_only = true, .value = 5, .running = 0.18});
    add_cycles(result, (struct reading){READING_COUNTED, .user_only = true, .value = 6, .running = 1});
    const struct series *series = result_series(result, "cycles");
    cr_assert(series->values->len == 2 && series->running == 0.18);
    cr_assert_str_eq(series->scope, "user");
}

Test(native_samples, a_counter_that_misses_one_run_leaves_no_series)
{
    g_autoptr(result) result = result_new("test");
    struct reading counted = {READING_COUNTED, .value = 5, .running = 1};
    add_cycles(result, counted);
    add_cycles(result, (struct reading){.state = READING_NOT_COUNTED});
    add_cycles(result, counted);
    cr_assert_null(result_series(result, "cycles"));
    cr_assert_not_null(strstr(fields_get(result->absent, "cycles"), "not counted"));
    cr_assert_eq(result_series(result, "wall_ns")->values->len, 3);
}

static void assert_inside(const void *start, size_t length, const char *record, size_t size)
{
    cr_assert(!start || ((const char *)start >= record && (const char *)start + length <= record + size));
}

Test(perf_record, never_points_outside_a_random_record)
{
    const struct perf_event_attr event = {.sample_type = PERF_SAMPLE_STACK_USER, .sample_regs_user = 5};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned stacks = 0, mappings = 0;
    for (int round = 0; round < 50000; round++) {
        size_t words = g_rand_int_range(random, 1, 14), size = words * sizeof(uint64_t);
        g_autofree uint64_t *bytes = g_malloc(size);
        for (size_t i = 0; i < words; i++)
            bytes[i] = g_rand_int_range(random, -1, 4) * INT64_C(8);
        memcpy(bytes, &(struct perf_event_header){g_rand_int_range(random, 0, 11), 0, size}, sizeof *bytes);

        struct perf_record record;
        if (!perf_record_decode(bytes, size, &event, &record))
            continue;
        if (record.kind == RECORD_SAMPLE && record.sample.stack) {
            assert_inside(record.sample.registers, 2 * sizeof *bytes, (char *)bytes, size);
            assert_inside(record.sample.stack, record.sample.stack_size, (char *)bytes, size);
            stacks++;
        } else if (record.kind == RECORD_MAPPING) {
            assert_inside(record.mapping.path, strlen(record.mapping.path) + 1, (char *)bytes, size);
            mappings++;
        }
    }
    cr_assert(stacks > 10 && mappings > 10);
}
