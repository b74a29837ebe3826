/*
 * The pacer is preloaded into a Rust benchmark. Left alone, criterion takes two seconds at least and libtest 301
 * iterations, which is too dear both to count and to repeat in pairs. Both read the clock right where timing starts and
 * stops, so the pacer learns which reads those are, meters the code between them, and ends the benchmark when it has
 * enough. The benchmark's own reads are never changed.
 */
#pragma once

#include "harness/frameworks/pacer/plan.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define SECOND INT64_C(1000000000)

struct plan {
    enum harness harness;
    enum pacer_mode mode;
    int64_t nanoseconds; /* to meter for */
    uint64_t iterations; /* to meter instead, or 0 */
    unsigned place;      /* of the benchmark among those that the filter lets through, from 0 */
    const char *report;
};

extern struct plan plan;

/* sites.c: a site is a place in the code that reads the clock, with the calls that led there. */

enum { SITE_FRAMES = 4 };

struct site {
    const uintptr_t *stack; /* its depth, which all reads by one function through one way share */
    unsigned size;          /* the fewer frames, the more reads match */
    struct {
        const uintptr_t *slot;
        uintptr_t address;
    } returns[SITE_FRAMES];
    bool in_bencher;       /* under a method of criterion's Bencher */
    bool by_elapsed;       /* through Instant::elapsed(), unless that was inlined */
    unsigned timer_frames; /* if it is under criterion's timer, the frames up to that; else 0 */
};

static inline bool site_is_at(const struct site *site, const uintptr_t *stack)
{
    if (site->stack != stack)
        return false;
    for (unsigned i = 0; i < site->size; i++)
        if (*site->returns[i].slot != site->returns[i].address)
            return false;
    return true;
}

/* The site of the current read; the same pointer each time. NULL if there are too many. */
const struct site *site_find(const uintptr_t *stack);

/* symbols.c */

/* Whether @program has @harness in it. */
bool symbols_load(const char *program, enum harness harness);

enum role { ROLE_NONE, ROLE_BENCHER, ROLE_TIMER, ROLE_ELAPSED };
enum role symbols_role_at(uintptr_t address);

/* main.c */

struct meter {
    const struct site *end; /* NULL unless it runs */
    uint64_t iterations, spans;
    int64_t wall, cpu;
};

extern struct meter meter;

/* Has the meter run from the return of the current read until one at @end. */
void meter_start_after_read(const struct site *end);

void meter_report(void);

/* Each is given every read of the main thread but those inside a metered span, and returns the time to tell. */
int64_t criterion_read_clock(const uintptr_t *stack, int64_t now);
int64_t libtest_read_clock(const uintptr_t *stack, int64_t now);

/* Runs the benchmark once to its end, in a child, and exits if that fails. True in that child. */
bool libtest_try_first(char **arguments);
