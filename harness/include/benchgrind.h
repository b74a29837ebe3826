/*
 * benchgrind.h: marks the parts of a program that benchgrind measures, each as a row of its own.
 * For C and C++, with GCC or Clang on Linux. There is nothing to link, and the file may be copied into a project.
 *
 *     BENCHGRIND_BEGIN("sort");      starts a region in the calling thread; the name is copied
 *     BENCHGRIND_END("sort");        ends it. A region may nest, recur and repeat; its row is the sum
 *     BENCHGRIND_SCOPE("sort");      both: to the end of the enclosing block, which the name must outlive
 *     BENCHGRIND_KEEP(expression);   the compiler must compute this value, and finish all stores
 *     BENCHGRIND_HIDE(variable);     the compiler must forget what it knows of this variable
 *
 * Outside benchgrind, a marker is a jump or two and the test of a flag. -DBENCHGRIND_DISABLE removes even those.
 *
 * SPDX-License-Identifier: MIT
 * Copyright (c) the benchgrind authors
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy of this software and associated
 * documentation files (the "Software"), to deal in the Software without restriction, including without limitation the
 * rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of the Software, and to
 * permit persons to whom the Software is furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in all copies or substantial portions of the
 * Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED TO THE
 * WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR
 * COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR
 * OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.
 */
#ifndef BENCHGRIND_H
#define BENCHGRIND_H

/* One text serves every C and C++ standard, which no set of style warnings allows for. */
#if __INCLUDE_LEVEL__
#pragma GCC system_header
#endif

#define BENCHGRIND_KEEP(...) __asm__ __volatile__("" : : "g"((__VA_ARGS__)) : "memory")
#define BENCHGRIND_HIDE(variable) __asm__ __volatile__("" : "+m"(variable) : : "memory")

#if defined(BENCHGRIND_DISABLE) || !defined(__linux__)

#define BENCHGRIND_BEGIN(name) ((void)sizeof(name))
#define BENCHGRIND_END(name) ((void)sizeof(name))
#define BENCHGRIND_SCOPE(name) ((void)sizeof(name))

#else

#define BENCHGRIND_BEGIN(name) benchgrind_begin_(name)
#define BENCHGRIND_END(name) (benchgrind_stop_(), benchgrind_end_(name))
#define BENCHGRIND_SCOPE(name)                                                                                         \
    const char *const BENCHGRIND_JOIN_(benchgrind_scope_, __COUNTER__)                                                 \
        __attribute__((__cleanup__(benchgrind_leave_), __unused__)) = benchgrind_enter_(name)

/* The rest is private. */

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define BENCHGRIND_PASTE_(left, right) left##right
#define BENCHGRIND_JOIN_(left, right) BENCHGRIND_PASTE_(left, right)
#define BENCHGRIND_INLINE_ static __inline__ __attribute__((__always_inline__))
#define BENCHGRIND_OUTLINE_ static __attribute__((__noinline__, __unused__))
#define BENCHGRIND_SHARED_ __attribute__((__weak__, __visibility__("default")))
#define BENCHGRIND_ADD_(word, amount) __atomic_fetch_add(&(word), (uint64_t)(amount), __ATOMIC_RELAXED)

/* tally knows a marker by a jump over a signature, and finds the name in the register of a first argument. */
#if defined(__x86_64__)
#define BENCHGRIND_JUMP_(kind) ".byte 0xeb, 7, 0x0f, 0x1f, 0x80\n\t.long 0x62677200 + " #kind
#define BENCHGRIND_MARK_(kind, name) __asm__ __volatile__(BENCHGRIND_JUMP_(kind) : : "D"(name) : "memory")
#elif defined(__aarch64__)
#define BENCHGRIND_JUMP_(kind) "b .+8\n\t.inst 0x62677200 + " #kind
#define BENCHGRIND_MARK_(kind, name)                                                                                   \
    register const char *benchgrind_name_ __asm__("x0") = (name);                                                      \
    __asm__ __volatile__(BENCHGRIND_JUMP_(kind) : : "r"(benchgrind_name_) : "memory")
#else
#define BENCHGRIND_JUMP_(kind) ""
#define BENCHGRIND_MARK_(kind, name) __asm__ __volatile__("" : : : "memory")
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Under names of our own, since the C library declares these only with feature macros that the program may lack. */
extern long benchgrind_syscall_(long number, ...) __asm__("syscall");
extern int benchgrind_clock_gettime_(int clock, long *time) __asm__("clock_gettime");
extern unsigned long benchgrind_getauxval_(unsigned long type) __asm__("getauxval");
extern int benchgrind_at_thread_exit_(void (*)(void *), void *, void *) __asm__("__cxa_thread_atexit_impl");

enum { BENCHGRIND_SLOTS_ = 4096, BENCHGRIND_NAME_SIZE_ = 256, BENCHGRIND_DEPTH_ = 32, BENCHGRIND_COUNTERS_ = 5 };
enum { BENCHGRIND_WALL_, BENCHGRIND_CPU_, BENCHGRIND_ENABLED_, BENCHGRIND_RUNNING_, BENCHGRIND_FIRST_COUNTER_ };
enum { BENCHGRIND_VALUES_ = 4 + 5 };
enum { BENCHGRIND_UNBEGUN_ = 1, BENCHGRIND_BAD_NAME_, BENCHGRIND_TOO_DEEP_, BENCHGRIND_TOO_MANY_ };
enum { BENCHGRIND_FREE_, BENCHGRIND_CLAIMED_, BENCHGRIND_READY_ };

struct benchgrind_slot_ {
    uint64_t state, order, open, missing, values[BENCHGRIND_VALUES_];
    char name[BENCHGRIND_NAME_SIZE_];
};

/* The file that BENCHGRIND_REGIONS names. Every process maps it, so nothing is lost to _exit() or exec. */
struct benchgrind_table_ {
    uint64_t version, used, fault;
    char fault_name[BENCHGRIND_NAME_SIZE_];
    struct benchgrind_slot_ slots[BENCHGRIND_SLOTS_];
};

struct benchgrind_reading_ {
    uint64_t missing, values[BENCHGRIND_VALUES_];
};

struct benchgrind_entry_ {
    struct benchgrind_slot_ *slot; /* null if unused */
    long process;                  /* another's after a fork */
    unsigned long depth;
    struct benchgrind_reading_ start;
};

struct benchgrind_thread_ {
    long process;                       /* for which the counters were opened */
    int leader;                         /* of their group */
    int counters[BENCHGRIND_COUNTERS_]; /* -1 where refused */
    struct benchgrind_entry_ entries[BENCHGRIND_DEPTH_];
};

BENCHGRIND_SHARED_ int benchgrind_idle_;
BENCHGRIND_SHARED_ struct benchgrind_table_ *benchgrind_mapped_;
BENCHGRIND_SHARED_ __thread struct benchgrind_thread_ benchgrind_self_;

/* Leaves alone a file that is not such a table, and trusts no variable in a set-user-ID program. */
BENCHGRIND_OUTLINE_ struct benchgrind_table_ *benchgrind_map_(void)
{
    const long size = (long)sizeof(struct benchgrind_table_), secure = 23, from_end = 2;
    const char *path = getenv("BENCHGRIND_REGIONS");
    long file = path && !benchgrind_getauxval_(secure) ? open(path, O_RDWR | O_CREAT, 0666) : -1, found;
    void *memory = MAP_FAILED;
    if (file >= 0) {
        found = benchgrind_syscall_(SYS_lseek, file, 0L, from_end);
        if (found == size || (found == 0 && benchgrind_syscall_(SYS_ftruncate, file, size) == 0))
            memory = mmap(0, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, (int)file, 0);
        benchgrind_syscall_(SYS_close, file);
    }
    if (memory == MAP_FAILED) {
        __atomic_store_n(&benchgrind_idle_, 1, __ATOMIC_RELAXED);
        return 0;
    }
    __atomic_store_n(&((struct benchgrind_table_ *)memory)->version, 1, __ATOMIC_RELAXED);
    return (struct benchgrind_table_ *)memory;
}

BENCHGRIND_INLINE_ struct benchgrind_table_ *benchgrind_find_table_(void)
{
    struct benchgrind_table_ *table = __atomic_load_n(&benchgrind_mapped_, __ATOMIC_ACQUIRE), *mine;
    if (table)
        return table;
    mine = benchgrind_map_();
    if (!mine || __atomic_compare_exchange_n(&benchgrind_mapped_, &table, mine, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return mine;
    munmap(mine, sizeof *mine);
    return table;
}

/* Keeps the first fault of the run. */
BENCHGRIND_OUTLINE_ void benchgrind_fault_(struct benchgrind_table_ *table, uint64_t fault, const char *name)
{
    uint64_t none = 0;
    size_t i;
    if (__atomic_compare_exchange_n(&table->fault, &none, fault, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        for (i = 0; name && name[i] && i + 1 < BENCHGRIND_NAME_SIZE_; i++)
            table->fault_name[i] = name[i];
}

/* Never waits for a slot that is being filled, whose owner may have been killed. The reader merges equal names. */
BENCHGRIND_OUTLINE_ struct benchgrind_slot_ *benchgrind_find_slot_(struct benchgrind_table_ *table, const char *name)
{
    size_t length, probe;
    uint64_t hash = 0;
    for (length = 0; name && name[length]; length++)
        hash = (hash * 131 + (unsigned char)name[length]) % 2147483647;
    if (length == 0 || length >= BENCHGRIND_NAME_SIZE_) {
        benchgrind_fault_(table, BENCHGRIND_BAD_NAME_, name);
        return 0;
    }
    for (probe = 0; probe < BENCHGRIND_SLOTS_; probe++) {
        struct benchgrind_slot_ *slot = &table->slots[(hash + probe * (probe + 1) / 2) % BENCHGRIND_SLOTS_];
        uint64_t state = __atomic_load_n(&slot->state, __ATOMIC_ACQUIRE);
        if (state == BENCHGRIND_FREE_ && __atomic_compare_exchange_n(&slot->state, &state, BENCHGRIND_CLAIMED_, 0,
                                                                     __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
            memcpy(slot->name, name, length);
            slot->order = BENCHGRIND_ADD_(table->used, 1);
            __atomic_store_n(&slot->state, BENCHGRIND_READY_, __ATOMIC_RELEASE);
            return slot;
        }
        if (state == BENCHGRIND_READY_ && strcmp(slot->name, name) == 0)
            return slot;
    }
    benchgrind_fault_(table, BENCHGRIND_TOO_MANY_, name);
    return 0;
}

/* The program may have closed a counter's descriptor, and be using the number for a file. */
BENCHGRIND_INLINE_ int benchgrind_is_counter_(long descriptor)
{
    const unsigned long get_id = 0x80002407UL | sizeof(void *) << 16; /* PERF_EVENT_IOC_ID */
    uint64_t id;
    return descriptor >= 0 && benchgrind_syscall_(SYS_ioctl, descriptor, get_id, &id) == 0;
}

BENCHGRIND_OUTLINE_ void benchgrind_close_counters_(void *thread)
{
    struct benchgrind_thread_ *self = (struct benchgrind_thread_ *)thread;
    int i;
    for (i = 0; i < BENCHGRIND_COUNTERS_; i++) {
        if (benchgrind_is_counter_(self->counters[i]))
            benchgrind_syscall_(SYS_close, (long)self->counters[i]);
        self->counters[i] = -1;
    }
    self->leader = -1;
}

/* One group for this thread in user mode: cycles, instructions, cache misses, branch misses and page faults. */
BENCHGRIND_OUTLINE_ void benchgrind_open_counters_(struct benchgrind_thread_ *self, long process)
{
    static unsigned char types[] = {0, 0, 0, 0, 1}, configs[] = {0, 1, 3, 5, 2};
    const uint64_t pinned = 1 << 2, user_only = 1 << 5 | 1 << 6, group_with_times = 1 | 2 | 8;
    const long close_on_exec = 8;
    int i, will_close = benchgrind_syscall_(SYS_gettid) == process;
#ifdef __GLIBC__
    /* The last argument is any address in this object, which dlclose() then keeps until the thread ends. */
    if (!will_close)
        will_close = benchgrind_at_thread_exit_(benchgrind_close_counters_, self, types) == 0;
#endif
    if (self->process)
        benchgrind_close_counters_(self);
    self->process = process;
    self->leader = -1;
    for (i = 0; i < BENCHGRIND_COUNTERS_; i++) {
        struct {
            uint32_t type, size;
            uint64_t config, sampling[2], read_format, flags, unused[2];
        } event; /* the first version of struct perf_event_attr */
        memset(&event, 0, sizeof event);
        event.type = types[i];
        event.size = sizeof event;
        event.config = configs[i];
        event.read_format = group_with_times;
        event.flags = user_only | (self->leader < 0 ? pinned : 0);
        self->counters[i] = -1;
        if (will_close && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
            self->counters[i] =
                (int)benchgrind_syscall_(SYS_perf_event_open, &event, 0L, -1L, (long)self->leader, close_on_exec);
        if (self->leader < 0)
            self->leader = self->counters[i];
    }
}

BENCHGRIND_OUTLINE_ void benchgrind_read_counters_(const struct benchgrind_thread_ *self,
                                                   struct benchgrind_reading_ *reading)
{
    uint64_t group[3 + BENCHGRIND_COUNTERS_] = {0}, *next = group + 3;
    int i, counted = benchgrind_is_counter_(self->leader) &&
                     benchgrind_syscall_(SYS_read, (long)self->leader, group, sizeof group) > 0;
    reading->missing = 0;
    reading->values[BENCHGRIND_ENABLED_] = group[1];
    reading->values[BENCHGRIND_RUNNING_] = group[2];
    for (i = 0; i < BENCHGRIND_COUNTERS_; i++) {
        uint64_t missing = !counted || self->counters[i] < 0;
        reading->missing |= missing << (BENCHGRIND_FIRST_COUNTER_ + i);
        reading->values[BENCHGRIND_FIRST_COUNTER_ + i] = missing ? 0 : *next++;
    }
}

BENCHGRIND_INLINE_ void benchgrind_read_clock_(int value, struct benchgrind_reading_ *reading)
{
    const int monotonic = 1, thread_cpu = 3;
    long now[2] = {0, 0};
    benchgrind_clock_gettime_(value == BENCHGRIND_WALL_ ? monotonic : thread_cpu, now);
    reading->values[value] = (uint64_t)now[0] * 1000000000 + (uint64_t)now[1];
}

BENCHGRIND_INLINE_ struct benchgrind_entry_ *benchgrind_find_entry_(const char *name)
{
    struct benchgrind_entry_ *entry, *entries = benchgrind_self_.entries;
    for (entry = entries; entry < entries + BENCHGRIND_DEPTH_; entry++)
        if (name ? entry->slot && strcmp(entry->slot->name, name) == 0 : !entry->slot)
            return entry;
    return 0;
}

/* Returns the entry whose readings are to be taken, if any. */
BENCHGRIND_OUTLINE_ struct benchgrind_entry_ *benchgrind_push_(struct benchgrind_table_ *table, const char *name)
{
    long process = benchgrind_syscall_(SYS_getpid);
    struct benchgrind_slot_ *slot = benchgrind_find_slot_(table, name);
    struct benchgrind_entry_ *entry = slot ? benchgrind_find_entry_(name) : 0;
    if (entry)
        entry->depth++;
    if (entry || !slot)
        return 0;
    entry = benchgrind_find_entry_(0);
    if (!entry) {
        benchgrind_fault_(table, BENCHGRIND_TOO_DEEP_, name);
        return 0;
    }
    if (benchgrind_self_.process != process) {
        benchgrind_open_counters_(&benchgrind_self_, process);
        benchgrind_read_clock_(BENCHGRIND_WALL_, &entry->start); /* the first reading takes page faults */
    }
    BENCHGRIND_ADD_(slot->open, 1);
    entry->slot = slot;
    entry->process = process;
    entry->depth = 1;
    return entry;
}

BENCHGRIND_OUTLINE_ void benchgrind_begin_natively_(const char *name)
{
    int saved_errno = errno;
    struct benchgrind_table_ *table = benchgrind_find_table_();
    struct benchgrind_entry_ *entry = table ? benchgrind_push_(table, name) : 0;
    if (entry) {
        benchgrind_read_counters_(&benchgrind_self_, &entry->start);
        benchgrind_read_clock_(BENCHGRIND_CPU_, &entry->start);
        benchgrind_read_clock_(BENCHGRIND_WALL_, &entry->start);
    }
    errno = saved_errno;
}

BENCHGRIND_OUTLINE_ void benchgrind_pop_(struct benchgrind_table_ *table, const char *name)
{
    struct benchgrind_reading_ end;
    struct benchgrind_entry_ *entry;
    int i;
    benchgrind_read_clock_(BENCHGRIND_WALL_, &end);
    entry = name ? benchgrind_find_entry_(name) : 0;
    if (!entry)
        benchgrind_fault_(table, BENCHGRIND_UNBEGUN_, name);
    if (!entry || --entry->depth)
        return;
    benchgrind_read_clock_(BENCHGRIND_CPU_, &end);
    benchgrind_read_counters_(&benchgrind_self_, &end);
    if (entry->process == benchgrind_syscall_(SYS_getpid)) {
        for (i = 0; i < BENCHGRIND_VALUES_; i++)
            BENCHGRIND_ADD_(entry->slot->values[i], end.values[i] - entry->start.values[i]);
        __atomic_fetch_or(&entry->slot->missing, end.missing | entry->start.missing, __ATOMIC_RELAXED);
        BENCHGRIND_ADD_(entry->slot->open, -1);
    }
    entry->slot = 0;
}

BENCHGRIND_OUTLINE_ void benchgrind_end_natively_(const char *name)
{
    int saved_errno = errno;
    struct benchgrind_table_ *table = benchgrind_find_table_();
    if (table)
        benchgrind_pop_(table, name);
    errno = saved_errno;
}

BENCHGRIND_INLINE_ void benchgrind_begin_(const char *name)
{
    if (__builtin_expect(!__atomic_load_n(&benchgrind_idle_, __ATOMIC_RELAXED), 0))
        benchgrind_begin_natively_(name);
    {
        BENCHGRIND_MARK_(1, name);
    }
}

/* A marker of its own, so that working out the name is no part of the region. */
BENCHGRIND_INLINE_ void benchgrind_stop_(void)
{
    __asm__ __volatile__(BENCHGRIND_JUMP_(2) : : : "memory");
}

BENCHGRIND_INLINE_ void benchgrind_end_(const char *name)
{
    BENCHGRIND_MARK_(3, name);
    if (__builtin_expect(!__atomic_load_n(&benchgrind_idle_, __ATOMIC_RELAXED), 0))
        benchgrind_end_natively_(name);
}

BENCHGRIND_INLINE_ const char *benchgrind_enter_(const char *name)
{
    BENCHGRIND_BEGIN(name);
    return name;
}

BENCHGRIND_INLINE_ void benchgrind_leave_(const char *const *name)
{
    BENCHGRIND_END(*name);
}

#ifdef __cplusplus
}
#endif

#endif
#endif
