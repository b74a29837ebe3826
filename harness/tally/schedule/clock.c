#include "harness/tally/schedule/clock.h"

#include "harness/tally/run/call.h"
#include "harness/tally/run/guest.h"
#include "harness/tally/run/model.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

#include <linux/resource.h>
#include <linux/times.h>

/* Nanoseconds. Near native speed, so that a loop that runs for a given time does about its usual work. */
enum { TICK_TIME = 4, CYCLE_READ_TIME = 50, CALL_TIME = 500 };

/* Reads closer together than this only stamp one moment. */
enum { SHORTEST_DURATION = 20000 };

static ThreadId running;
static Int last_counter;
static Long *thread_times;
static struct clock_use use;
static ULong first_read;

static Int read_counter(void)
{
    Int counter;
    VG_(get_shadow_regs_area)(running, (UChar *)&counter, 0, GUEST(host_EvC_COUNTER), sizeof counter);
    return counter < 0 ? 0 : counter;
}

static void charge(Long time)
{
    time *= pin_options.clock_rate;
    thread_times[running] += time;
    process->cpu_time += time;
    __atomic_fetch_add(&run->elapsed, time, __ATOMIC_RELAXED);
}

static void catch_up(void)
{
    if (running == VG_INVALID_THREADID)
        return;
    Int counter = read_counter(), ticks = last_counter - counter;
    last_counter = counter;
    use.ticks += ticks;
    if (run->knows_duration)
        use.steered += ticks;
    charge((Long)ticks * TICK_TIME);
}

void clock_start(void)
{
    thread_times = VG_(calloc)("pin.clock", VG_N_THREADS, sizeof *thread_times);
}

void clock_resume(ThreadId thread)
{
    running = thread;
    last_counter = read_counter();
}

/* The real clock cannot be sped up, so the work is slowed down. */
static void hold_back(void)
{
    static Long worked;
    Long owed = kernel_clock(CLOCK_PROCESS_CPUTIME_ID) - worked;
    if (owed > 0 && owed < MILLISECOND)
        return;
    struct timespec time = timespec_from(owed > 0 ? owed * (pin_options.clock_rate - 1) : 0);
    kernel(__NR_nanosleep, &time, NULL);
    worked += owed;
}

void clock_pause(void)
{
    catch_up();
    if (!pin_options.clock && pin_options.clock_rate > 1)
        hold_back();
    running = VG_INVALID_THREADID;
}

void clock_reset_in_child(void)
{
    use = (struct clock_use){0};
    VG_(memset)(thread_times, 0, VG_N_THREADS * sizeof *thread_times);
}

void clock_charge_call(void)
{
    catch_up();
    charge(CALL_TIME);
}

void clock_advance_to(Long elapsed)
{
    Long seen = run->elapsed;
    while (seen < elapsed &&
           !__atomic_compare_exchange_n(&run->elapsed, &seen, elapsed, False, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

Long clock_elapsed(void)
{
    if (run->real_clock_offset)
        clock_advance_to(kernel_clock(CLOCK_MONOTONIC) - run->real_clock_offset);
    return run->elapsed;
}

void clock_keep_up_with_real_time(void)
{
    Long elapsed = clock_elapsed();
    run->real_clock_offset = kernel_clock(CLOCK_MONOTONIC) - elapsed;
}

Long clock_origin(Int clock)
{
    Bool is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM ||
                   clock == CLOCK_TAI;
    return is_date ? CLOCK_EPOCH : CLOCK_UPTIME;
}

static Long note_read(enum clock_family family, Long time)
{
    if (use.reads++ == 0)
        first_read = use.ticks;
    use.span = use.ticks - first_read;

    if (run->readings[family].count++ == 0)
        run->readings[family].first = time;
    Long duration = time - run->readings[family].first;
    if (!run->knows_duration && (duration > SHORTEST_DURATION || duration < -SHORTEST_DURATION)) {
        run->knows_duration = True;
        /* The reads in between were a loop waiting for a coarse clock to move. */
        if (run->readings[family].count > 2)
            use.steered = use.span;
    }
    return time;
}

Long clock_read(enum clock_family family, Long resolution)
{
    Long origin = family == DATE_CLOCKS ? CLOCK_EPOCH : CLOCK_UPTIME;
    Long time = family == CPU_CLOCKS ? process->cpu_time : origin + clock_elapsed();
    return note_read(family, time - time % resolution);
}

ULong clock_count_cycles(void)
{
    catch_up();
    charge(CYCLE_READ_TIME);
    return CLOCK_UPTIME + clock_elapsed();
}

struct clock_use clock_use(void)
{
    return use;
}

static Long read_clock(const struct call *call, Int clock)
{
    if (clock == CLOCK_PROCESS_CPUTIME_ID)
        return clock_read(CPU_CLOCKS, 1);
    if (clock == CLOCK_THREAD_CPUTIME_ID)
        return note_read(CPU_CLOCKS, thread_times[call->thread]);
    return clock_read(clock_origin(clock) == CLOCK_EPOCH ? DATE_CLOCKS : UPTIME_CLOCKS, 1);
}

/* A read of the real clock is noted too, since that can steer work just the same. */
static Bool is_pinned(const struct call *call)
{
    if (!pin_options.clock && call->original_number != __NR_clock_getres)
        clock_read(UPTIME_CLOCKS, 1);
    return pin_options.clock && call->result >= 0;
}

/* A negative clock holds a process or thread id, which the kernel would not know. */
static void use_own_cpu_clock(struct call *call)
{
    enum { PER_THREAD = 4 };
    if ((Int)call->arguments[1] < 0)
        call->arguments[1] = call->arguments[1] & PER_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID;
}

static void pin_timespec(struct call *call)
{
    if (is_pinned(call))
        *(struct timespec *)call->arguments[2] = timespec_from(read_clock(call, call->arguments[1]));
}

static void pin_resolution(struct call *call)
{
    if (is_pinned(call) && call->arguments[2])
        *(struct timespec *)call->arguments[2] = timespec_from(1);
}

static void pin_time_of_day(struct call *call)
{
    if (!is_pinned(call))
        return;
    if (call->arguments[1])
        *(struct timeval *)call->arguments[1] = timeval_from(read_clock(call, CLOCK_REALTIME));
    if (call->arguments[2])
        *(struct timezone *)call->arguments[2] = (struct timezone){0};
}

#ifdef __NR_time
static void pin_seconds(struct call *call)
{
    if (!is_pinned(call))
        return;
    call->result = clock_read(DATE_CLOCKS, SECOND) / SECOND;
    if (call->arguments[1])
        *(Long *)call->arguments[1] = call->result;
}
#endif

static void pin_times(struct call *call)
{
    if (!is_pinned(call))
        return;
    call->result = clock_read(UPTIME_CLOCKS, USER_TICK) / USER_TICK;
    if (call->arguments[1])
        *(struct tms *)call->arguments[1] = (struct tms){.tms_utime = process->cpu_time / USER_TICK,
                                                         .tms_cutime = process->children_cpu_time / USER_TICK};
}

static void pin_usage(struct call *call)
{
    if (!is_pinned(call))
        return;
    Int who = call->arguments[1];
    Long own = read_clock(call, who == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID);
    clock_fill_usage(call->arguments[2], who == RUSAGE_CHILDREN ? process->children_cpu_time : own);
}

void clock_fill_usage(Addr usage, Long cpu_time)
{
    struct timeval time = timeval_from(cpu_time);
    if (usage && pin_options.clock)
        *(struct rusage *)usage =
            (struct rusage){.ru_utime = {time.tv_sec, time.tv_usec}, .ru_maxrss = RESIDENT_KILOBYTES};
}

const struct rule clock_rules[] = {
    {__NR_clock_gettime, .before = use_own_cpu_clock, .after = pin_timespec},
    {__NR_clock_getres, .before = use_own_cpu_clock, .after = pin_resolution},
    {__NR_gettimeofday, .after = pin_time_of_day},
    {__NR_times, .after = pin_times},
    {__NR_getrusage, .after = pin_usage},
#ifdef __NR_time
    {__NR_time, .after = pin_seconds},
#endif
    END_OF_RULES,
};
