/* The records in a perf_event ring buffer. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An event must ask for these and sample_id_all. It may add PERF_SAMPLE_STACK_USER. */
#define PERF_RECORD_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER)

enum record_kind { RECORD_OTHER, RECORD_SAMPLE, RECORD_MAPPING, RECORD_FORK, RECORD_EXEC, RECORD_EXIT, RECORD_LOST };

/* Its pointers lead into the bytes that it was decoded from. */
struct perf_record {
    enum record_kind kind;
    uint32_t process, thread;
    uint64_t time;
    union {
        struct {
            bool in_kernel;
            bool is_64_bit;
            const uint64_t *registers; /* in the order of the event's mask; NULL if the task has no user state */
            const char *stack;         /* from the stack pointer up */
            size_t stack_size;
        } sample;
        struct {
            uint64_t start, length, offset;
            const char *path;
        } mapping;
        uint32_t parent; /* the process that forked; the same one if it made a thread */
        uint64_t lost;
    };
};

/* Decodes the record at @bytes, which is aligned and has @size bytes in all. Returns false if it is cut short. */
bool perf_record_decode(const void *bytes, size_t size, const struct perf_event_attr *event,
                        struct perf_record *record);
