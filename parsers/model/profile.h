/* Costs by function and by call edge: what Cachegrind, Callgrind and native sampling all come down to. */
#pragma once

#include "parsers/model/error.h"

#include <stdint.h>

/* What Valgrind writes for an object, file or function that it cannot name. */
#define PROFILE_UNKNOWN "???"

/* The column in which tally counts entries to a function. */
#define CALLS_EVENT "Calls"

/* The column in which its stacks have est_cycles, in sixteenths. */
#define SIXTEENTHS_EVENT "est_sixteenths"

/* One object, file and name, as the profiler spelled them. All three come from profile_intern(). */
struct profile_function {
    const char *object;
    const char *file;
    const char *name;
    guint index;    /* in profile.functions */
    bool inlined;   /* somewhere, so that not all of its costs belong to its calls */
    int64_t self[]; /* one for each event */
};

struct profile_call {
    struct profile_function *caller;
    struct profile_function *callee;
    int64_t count;
    uint64_t line; /* in the caller, of one of the calls; 0 if unknown */
    int64_t inclusive[];
};

struct profile_line {
    struct profile_function *function;
    const char *file; /* not the function's own where code was inlined */
    uint64_t number;  /* 0 if unknown */
    int64_t self[];
};

/* Why Callgrind wrote a dump. Those after TRIGGER_END say that the process went on. */
enum profile_trigger { TRIGGER_UNKNOWN, TRIGGER_END, TRIGGER_REQUEST, TRIGGER_PERIOD };

/* The costs of one stretch of a process, or of one thread in it. Dumps of one process never overlap. */
struct profile_dump {
    const char *path; /* from profile_intern() */
    uint64_t part;    /* from 1 */
    uint64_t thread;  /* from 1; 0 for all of them */
    enum profile_trigger trigger;
};

struct profile {
    uint64_t process;        /* its id; 0 if the file names none */
    GArray *dumps;           /* struct profile_dump; none in Cachegrind's format */
    char *command;           /* empty if the file names none */
    GPtrArray *descriptions; /* char *: the text after each "desc: " */
    GPtrArray *events;       /* char *: the names of the cost columns; complete before anything below is added */
    int64_t *totals;         /* one for each event; Callgrind's can exceed the sum over functions */
    GPtrArray *functions;    /* struct profile_function, in order of first mention, like the next two */
    GPtrArray *calls;        /* struct profile_call */
    GPtrArray *lines;        /* struct profile_line */
    struct profile_index *index;
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);
DEFINE_AUTOPTR(profile)

/* Appends a cost column, with a total of 0. */
void profile_add_event(struct profile *profile, const char *name);

/* The column of the event @name, or -1. */
int profile_event(const struct profile *profile, const char *name);

/* The profile's one copy of @text, so that equal strings are equal pointers. */
const char *profile_intern(struct profile *profile, const char *text);

/* These three find an entry, or add it with zero costs. Their strings come from profile_intern(). */
struct profile_function *profile_function(struct profile *profile, const char *object, const char *file,
                                          const char *name);
struct profile_call *profile_call(struct profile *profile, struct profile_function *caller,
                                  struct profile_function *callee);
struct profile_line *profile_line(struct profile *profile, struct profile_function *function, const char *file,
                                  uint64_t number);

/* Gives a fresh @sum the command, descriptions and events of @part. */
void profile_adopt_header(struct profile *sum, const struct profile *part);

/* Adds @part, such as one process, to @sum, which may be fresh from profile_new(). Fails if their events differ. */
bool profile_add(struct profile *sum, const struct profile *part, GError **error);

/* Adds @count costs to @sums. False if a sum leaves 64 bits. */
static inline bool costs_add(int64_t *sums, const int64_t *costs, size_t count)
{
    bool overflow = false;
    for (size_t i = 0; i < count; i++)
        overflow |= __builtin_add_overflow(sums[i], costs[i], &sums[i]);
    return !overflow;
}

static inline guint hash_words(const void *first, const void *second, uint64_t third)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    return (((((uintptr_t)first * odd) ^ (uintptr_t)second) * odd ^ third) * odd) >> 32;
}
