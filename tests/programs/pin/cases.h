/* Each program here is a table of cases, of which the command line names one. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CASE(function)                                                                                                 \
    {                                                                                                                  \
        .name = #function, .run = (function)                                                                           \
    }
#define CHECK(condition) check(condition, #condition, __LINE__)
#define MILLISECOND 1000000L

struct test_case {
    const char *name;
    void (*run)(void);
};

static inline void check(int holds, const char *condition, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: not true: %s\n", line, condition);
        exit(1);
    }
}

static inline long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static inline void spin(long turns)
{
    for (volatile long i = 0; i < turns; i++)
        continue;
}

/* With no argument, lists the cases. */
static inline int run_case(const struct test_case *cases, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (!name) {
            puts(cases[i].name);
        } else if (strcmp(name, cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return name ? 2 : 0;
}
