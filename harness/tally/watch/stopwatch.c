#include "harness/tally/watch/stopwatch.h"

#include "harness/tally/schedule/clock.h"
#include "harness/tally/watch/guest.h"
#include "harness/tally/watch/meter.h"
#include "harness/tally/watch/regions.h"

#include "pub_tool_libcfile.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"

#include <linux/resource.h>

/* As in harness/frameworks/framework.h. */
#define TIMED_REGION "timed-0"

/* As in parsers/regions/stopwatch.h. */
enum { LAP_DATE, LAP_UPTIME, LAP_PROCESS_CPU, LAP_THREAD_CPU, LAP_MARK };

/* The latest are kept, since a framework calibrates first. */
enum { MAX_LAPS = 1 << 19 };

struct lap {
    ULong number;
    UInt thread, kind;
    Long time;
    Addr stack;
    struct reading reading;
};

static Bool enabled;
static const HChar *marks = "", *timed_path;

static struct lap *laps;
static ULong lap_count;

/* The numbers of the laps at which timed code begins and ends, in turn. */
static ULong *timed;
static SizeT timed_count, next_timed;

Bool stopwatch_take_option(const HChar *option)
{
    return VG_BOOL_CLO(option, "--stopwatch", enabled) || VG_STR_CLO(option, "--stopwatch-marks", marks) ||
           VG_STR_CLO(option, "--stopwatch-timed", timed_path);
}

void stopwatch_print_usage(void)
{
    static const HChar usage[] =
        "    --stopwatch=yes|no               give the counts at each read of a clock; needs --pin=yes [no]\n"
        "    --stopwatch-marks=<symbols>      and at each entry of these functions, apart by spaces\n"
        "    --stopwatch-timed=<file>         make a region of the intervals that an earlier run has shown\n";
    VG_(printf)("%s", usage);
}

static void read_timed(void)
{
    struct vg_stat status;
    Int fd = VG_(fd_open)(timed_path, VKI_O_RDONLY, 0);
    Bool is_open = fd >= 0 && VG_(fstat)(fd, &status) == 0;
    timed = is_open ? VG_(malloc)("tally.timed", status.size + 1) : NULL;
    if (!is_open || VG_(read)(fd, timed, status.size) != status.size)
        VG_(fmsg_bad_option)("--stopwatch-timed", "cannot read %s\n", timed_path);
    else
        timed_count = status.size / sizeof *timed;
    VG_(close)(fd);
}

void stopwatch_start(void)
{
    enabled &= pin_options.enabled;
    pin_options.repeats_work = enabled;
    if (enabled && timed_path)
        read_timed();
}

UInt stopwatch_find_mark(const HChar *symbol)
{
    UInt place = 1;
    for (const HChar *word = marks; enabled && *word; place++) {
        SizeT length = VG_(strcspn)(word, " ");
        if (VG_STREQN(length, word, symbol) && !symbol[length])
            return place;
        word += length + (word[length] == ' ');
    }
    return 0;
}

static void pass_timed(ULong number)
{
    while (next_timed < timed_count && timed[next_timed] < number)
        next_timed++;
    for (; next_timed < timed_count && timed[next_timed] == number; next_timed++)
        regions_mark(TIMED_REGION, next_timed % 2 == 0);
}

static void note_lap(UInt kind, Long time)
{
    ULong number = run->laps++;
    /* A reading brings the clock up to date, which moves the schedule. So a run that is to repeat another takes it too.
     */
    struct reading reading;
    meter_read_process(&reading);
    if (timed) {
        pass_timed(number);
        return;
    }
    if (lap_count < MAX_LAPS && !(lap_count & (lap_count - 1)))
        laps = VG_(realloc)("tally.laps", laps, VG_MAX(2 * lap_count, 1) * sizeof *laps);
    struct lap *lap = &laps[lap_count++ % MAX_LAPS];
    *lap = (struct lap){.number = number, .thread = VG_(get_running_tid)(), .kind = kind, .time = time};
    lap->stack = VG_(get_SP)(lap->thread);
    lap->reading = reading;
}

static void pass_mark(UWord mark)
{
    note_lap(LAP_MARK + mark - 1, 0);
}

void stopwatch_instrument(IRSB *block, UInt mark)
{
    ir_call(block, "pass_mark", pass_mark, mkIRExprVec_1(ir_word(mark)));
}

static UInt kind_of_clock(Int clock)
{
    if (clock_counts_work(clock))
        return clock == CLOCK_THREAD_CPUTIME_ID ? LAP_THREAD_CPU : LAP_PROCESS_CPU;
    return clock_origin(clock) == CLOCK_EPOCH ? LAP_DATE : LAP_UPTIME;
}

static Long time_of_value(const struct timeval *value)
{
    return value->tv_sec * SECOND + value->tv_usec * 1000;
}

void stopwatch_after_syscall(UInt number, const UWord *arguments)
{
    if (!enabled)
        return;
    if (number == __NR_clock_gettime) {
        const struct timespec *time = (const struct timespec *)arguments[1];
        note_lap(kind_of_clock(arguments[0]), time->tv_sec * SECOND + time->tv_nsec);
    } else if (number == __NR_gettimeofday && arguments[0]) {
        note_lap(LAP_DATE, time_of_value((const struct timeval *)arguments[0]));
    } else if (number == __NR_getrusage && (Int)arguments[0] != RUSAGE_CHILDREN) {
        const struct rusage *usage = (const struct rusage *)arguments[1];
        note_lap((Int)arguments[0] == RUSAGE_THREAD ? LAP_THREAD_CPU : LAP_PROCESS_CPU,
                 usage->ru_utime.tv_sec * SECOND + usage->ru_utime.tv_usec * 1000);
    }
}

void stopwatch_reset(void)
{
    lap_count = 0;
}

void stopwatch_describe(VgFile *file)
{
    for (ULong i = lap_count - VG_MIN(lap_count, MAX_LAPS); i < lap_count; i++) {
        const struct lap *lap = &laps[i % MAX_LAPS];
        VG_(fprintf)
        (file, "desc: lap: %llu %u %u %lld %lu", lap->number, lap->thread, lap->kind, lap->time, lap->stack);
        reading_write(file, &lap->reading);
    }
}
