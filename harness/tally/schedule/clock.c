#include "harness/tally/schedule/clock.h"

#include "harness/tally/count/estimate.h"
#include "harness/tally/count/kernel_work.h"
#include "harness/tally/run/call.h"
#include "harness/tally/run/guest.h"
#include "harness/tally/run/model.h"
#include "harness/tally/schedule/contention.h"
#include "harness/tally/schedule/idle_reads.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/server.h"

#include "pub_tool_threadstate.h"

#include <linux/resource.h>
#include <linux/times.h>

/* Nanoseconds. More than natively, or a loop that polls the clock would take very long to simulate. */
enum { CYCLE_READ_TIME = 50, CLOCK_READ_TIME = 500 };

/* A shorter stretch says little about how long a thread's ticks are. */
enum { TELLING_TICKS = 16 };

/* Reads closer together than this only stamp one moment. */
enum { SHORTEST_DURATION = 20000 };

/* From an idle read to its wait. The first few times, the dynamic loader and Valgrind have to link the way. */
enum { EXCUSE_TICKS = 12, FIRST_EXCUSE_TICKS = 2000, FIRST_EXCUSES = 16 };

struct reading {
    enum clock_family family;
    Long time;
    ULong ticks;
};

static ThreadId running;
static Int last_counter;
static ULong charged_work, charged_block_work, charged_path;
static struct clock_use use;
static ULong first_read;
static Bool has_idle_reads, is_in_doubt;
static struct reading doubted;

static Int read_counter(void)
{
    return VG_MAX(guest_countdown(running), 0);
}

void clock_spend(Long time)
{
    process->cpu_time += time;
    if (queue_is_on()) {
        self->time += time;
        self->cpu_time += time;
    } else {
        __atomic_fetch_add(&run->elapsed, time, __ATOMIC_RELAXED);
    }
}

static void charge(Long time)
{
    clock_spend(time * pin_options.clock_rate);
}

static void count_reading(struct reading reading)
{
    if (use.reads++ == 0)
        first_read = reading.ticks;
    use.span = reading.ticks - first_read;

    if (run->readings[reading.family].count++ == 0)
        run->readings[reading.family].first = reading.time;
    Long duration = reading.time - run->readings[reading.family].first;
    if (!run->knows_duration && (duration > SHORTEST_DURATION || duration < -SHORTEST_DURATION)) {
        run->knows_duration = True;
        /* The reads in between were a loop waiting for a coarse clock to move. */
        use.steered = run->readings[reading.family].count > 2 ? use.span : use.ticks - reading.ticks;
    }
}

static void settle_doubt(void)
{
    if (is_in_doubt)
        count_reading(doubted);
    is_in_doubt = False;
}

static void count_ticks(ULong work)
{
    Int counter = read_counter(), ticks = last_counter - counter;
    last_counter = counter;
    use.ticks += ticks;
    run->ticks += ticks;
    if (run->knows_duration)
        use.steered += ticks;
    if (queue_is_on() && ticks >= TELLING_TICKS)
        self->tick_work = work / ticks;
}

/* Returns the whole nanoseconds by which @total is past @charged, and adds them to that. */
static Long take_time(ULong total, ULong *charged)
{
    Long time = (total - *charged) / NANOSECOND_OF_WORK;
    *charged += time * NANOSECOND_OF_WORK;
    return time;
}

void clock_catch_up(void)
{
    if (running != VG_INVALID_THREADID)
        count_ticks(estimate_plain_work() - charged_work);
    charge(take_time(estimate_plain_work(), &charged_work));
    if (!queue_is_on())
        return;
    ULong loss = contention_loss(recent.work - charged_block_work);
    estimate.work[COST_SHARING] += loss;
    charged_block_work = recent.work;
    if (loss && running != VG_INVALID_THREADID && estimate_observer.contended)
        estimate_observer.contended(running);
    Long length = take_time(estimate_work(), &charged_path);
    self->path.length += server_is_outsider() ? 0 : length;
}

Long clock_ticks_for(Long time)
{
    Long tick_work = self->tick_work ? self->tick_work : NANOSECOND_OF_WORK;
    return VG_MIN(time, SECOND) * NANOSECOND_OF_WORK / (tick_work * pin_options.clock_rate) + 1;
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
    clock_catch_up();
    if (!pin_options.clock && pin_options.clock_rate > 1)
        hold_back();
    running = VG_INVALID_THREADID;
}

void clock_reset_in_child(void)
{
    use = (struct clock_use){0};
}

void clock_begin_call(UWord number)
{
    clock_catch_up();
    settle_doubt();
    if (kernel_work_reads_clock(number) || number == __NR_getrusage || number == __NR_times)
        charge(CLOCK_READ_TIME);
}

/* Threads take turns, so one can be behind a time that it has learnt of from another. */
Long clock_elapsed(void)
{
    if (queue_is_on())
        run->elapsed = VG_MAX(run->elapsed, self->time);
    return run->elapsed;
}

void clock_note_expiry(ULong ticks)
{
    use.timed += run->ticks - VG_MAX(ticks, run->ticks_at_expiry);
    if (ticks < run->ticks)
        run->ticks_at_expiry = run->ticks;
}

Bool clock_counts_work(Int clock)
{
    return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

Long clock_origin(Int clock)
{
    Bool is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM ||
                   clock == CLOCK_TAI;
    return is_date ? CLOCK_EPOCH : CLOCK_UPTIME;
}

static Long note_read(enum clock_family family, Long time)
{
    settle_doubt();
    doubted = (struct reading){family, time, use.ticks};
    is_in_doubt = True;
    if (!has_idle_reads || family != UPTIME_CLOCKS)
        settle_doubt();
    return time;
}

void clock_expect_idle_reads(void)
{
    has_idle_reads = pin_options.enabled;
}

void clock_excuse_read(void)
{
    static UInt excuses;
    if (!is_in_doubt)
        return;
    clock_catch_up();
    is_in_doubt = use.ticks - doubted.ticks > (excuses++ < FIRST_EXCUSES ? FIRST_EXCUSE_TICKS : EXCUSE_TICKS);
}

Long clock_read(enum clock_family family, Long resolution)
{
    Long origin = family == DATE_CLOCKS ? CLOCK_EPOCH : CLOCK_UPTIME;
    /* No two readings are the same, or a thread that is behind would measure its work as taking no time. */
    run->elapsed += queue_is_on();
    Long time = family == CPU_CLOCKS ? process->cpu_time : origin + clock_elapsed();
    return note_read(family, time - time % resolution);
}

ULong clock_count_cycles(void)
{
    clock_catch_up();
    charge(CYCLE_READ_TIME);
    return CLOCK_UPTIME + clock_elapsed();
}

struct clock_use clock_use(void)
{
    settle_doubt();
    return use;
}

static Long read_clock(Int clock)
{
    if (clock == CLOCK_PROCESS_CPUTIME_ID)
        return clock_read(CPU_CLOCKS, 1);
    if (clock == CLOCK_THREAD_CPUTIME_ID)
        return note_read(CPU_CLOCKS, self->cpu_time);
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
        *(struct timespec *)call->arguments[2] = timespec_from(read_clock(call->arguments[1]));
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
        *(struct timeval *)call->arguments[1] = timeval_from(read_clock(CLOCK_REALTIME));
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
    Long own = read_clock(who == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID);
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
    {__NR_timer_create, .before = use_own_cpu_clock},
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
