#include "parsers/perf_record.h"

#include <string.h>

#define WORD sizeof(uint64_t)

/* A sample starts with this, and every other record ends with it. */
struct origin {
    uint32_t process, thread;
    uint64_t time;
};

struct cursor {
    const char *next;
    size_t left;
    bool overrun;
};

static const void *take(struct cursor *cursor, uint64_t size)
{
    cursor->overrun |= size > cursor->left;
    if (cursor->overrun)
        return NULL;
    cursor->left -= size;
    cursor->next += size;
    return cursor->next - size;
}

static uint64_t take_word(struct cursor *cursor)
{
    const void *bytes = take(cursor, WORD);
    uint64_t word = 0;
    if (bytes)
        memcpy(&word, bytes, WORD);
    return word;
}

static void decode_sample(struct cursor *body, const struct perf_event_attr *event, struct perf_record *record)
{
    record->kind = RECORD_SAMPLE;
    uint64_t abi = take_word(body);
    record->sample.is_64_bit = abi == PERF_SAMPLE_REGS_ABI_64;
    if (abi != PERF_SAMPLE_REGS_ABI_NONE)
        record->sample.registers = take(body, __builtin_popcountll(event->sample_regs_user) * WORD);

    uint64_t reserved = event->sample_type & PERF_SAMPLE_STACK_USER ? take_word(body) : 0;
    if (reserved) {
        record->sample.stack = take(body, reserved);
        record->sample.stack_size = take_word(body);
        body->overrun |= record->sample.stack_size > reserved;
    }
}

static void decode_mapping(struct cursor *body, struct perf_record *record)
{
    record->kind = RECORD_MAPPING;
    take(body, 2 * sizeof(uint32_t));
    record->mapping.start = take_word(body);
    record->mapping.length = take_word(body);
    record->mapping.offset = take_word(body);
    record->mapping.path = body->next;
    body->overrun |= !memchr(body->next, '\0', body->left);
}

static void decode_task(struct cursor *body, enum record_kind kind, struct perf_record *record)
{
    const uint32_t *ids = take(body, 4 * sizeof *ids);
    if (!ids)
        return;
    record->kind = kind;
    record->process = ids[0];
    record->parent = ids[1];
    record->thread = ids[2];
}

bool perf_record_decode(const void *bytes, size_t size, const struct perf_event_attr *event, struct perf_record *record)
{
    const struct perf_event_header *header = bytes;
    struct origin origin;
    if (size < sizeof *header + sizeof origin || header->size != size)
        return false;
    const char *start = (const char *)(header + 1);
    size_t body_size = size - sizeof *header - sizeof origin;
    bool is_sample = header->type == PERF_RECORD_SAMPLE;
    struct cursor body = {.next = is_sample ? start + sizeof origin : start, .left = body_size};
    memcpy(&origin, is_sample ? start : start + body_size, sizeof origin);
    memset(record, 0, sizeof *record);
    record->process = origin.process;
    record->thread = origin.thread;
    record->time = origin.time;

    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        record->sample.in_kernel = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
        decode_sample(&body, event, record);
        break;
    case PERF_RECORD_MMAP:
        decode_mapping(&body, record);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        decode_task(&body, header->type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT, record);
        break;
    case PERF_RECORD_COMM:
        record->kind = header->misc & PERF_RECORD_MISC_COMM_EXEC ? RECORD_EXEC : RECORD_OTHER;
        break;
    case PERF_RECORD_LOST:
        record->kind = RECORD_LOST;
        take_word(&body);
        record->lost = take_word(&body);
        break;
    default:
        break;
    }
    return !body.overrun;
}
