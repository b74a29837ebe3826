/* Google Benchmark. Each case runs in a process of its own, and calibrates by the clock that it is shown. */
#include "harness/frameworks/framework.h"
#include "parsers/import/import.h"

#include <math.h>

#define REPORT "report.json"

/* A time in its report is the quotient of sums of doubles, each of which it took from whole nanoseconds. */
#define SLACK_NANOSECONDS 20
#define SLACK_SHARE 1e-6

static bool discover(struct invocation *invocation, GPtrArray *cases, GError **error)
{
    invocation_add(invocation, "--benchmark_list_tests=true");
    invocation_add(invocation, "--benchmark_format=console");
    if (!invocation_run(invocation, error) || !invocation_check_exit(invocation, error))
        return false;
    g_autofree char *listing = g_strdup(invocation->output);
    if (strstr(invocation->errors, "Failed to match any benchmarks against regex: ") &&
        !strstr(invocation->errors, ": .\n"))
        return fail(error, ERROR_MEASUREMENT, "its filter matches nothing");

    /* Whatever else its main() prints, it also prints when nothing is listed. */
    invocation_add(invocation, "--benchmark_list_tests=true");
    invocation_add(invocation, "--benchmark_format=console");
    invocation_add(invocation, "--benchmark_filter=^$");
    if (!invocation_run(invocation, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1), others = g_strsplit(invocation->output, "\n", -1);
    guint count = g_strv_length(lines), extra = g_strv_length(others), before = 0;
    while (before + 1 < MIN(extra, count) && g_str_equal(lines[before], others[before]))
        before++;
    for (guint i = before; i + MAX(extra, 1) - before < count; i++)
        cases_add(cases, invocation->program, lines[i], NULL);
    return true;
}

static bool prepare(struct invocation *invocation, GError **error G_GNUC_UNUSED)
{
    const struct attempt *attempt = (const struct attempt *)invocation->attempts->data;
    g_autofree char *pattern = pattern_quote(attempt->bench_case->selector);
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    invocation_add(invocation, "--benchmark_filter=^%s$", pattern);
    /* Of one length, so that the stack is the same. Version 1.7 takes no unit, and later ones only warn. */
    invocation_add(invocation, "--benchmark_min_time=%s",
                   g_ascii_formatd(seconds, sizeof seconds, "%.9f", attempt->seconds));
    invocation_add(invocation, "--benchmark_repetitions=1");
    invocation_add(invocation, "--benchmark_report_aggregates_only=false");
    invocation_add(invocation, "--benchmark_out_format=json");
    invocation_add(invocation, "--benchmark_out=%s/" REPORT, invocation->folder);
    return true;
}

static bool is_cpu(const struct lap *lap)
{
    return lap->kind == LAP_THREAD_CPU || lap->kind == LAP_PROCESS_CPU;
}

/* A thread's timer, read backwards. It starts and stops by reading first the real time and then the CPU time. */
struct timer {
    guint cpu_read; /* the place of one that awaits its real time, or 0 */
    guint stop_real, stop_cpu;
};

/* Walks back over the intervals of all threads until their CPU times add up to @nanoseconds. */
static bool find_intervals(const struct stopwatch *stopwatch, double nanoseconds, GArray *intervals)
{
    g_autoptr(GArray) timers = g_array_new(FALSE, TRUE, sizeof(struct timer));
    double sum = 0;
    for (guint place = stopwatch->laps->len; place--;) {
        const struct lap *lap = stopwatch_lap(stopwatch, place);
        g_array_set_size(timers, MAX(timers->len, lap->thread + 1));
        struct timer *timer = &g_array_index(timers, struct timer, lap->thread);
        guint cpu_read = timer->cpu_read;
        timer->cpu_read = is_cpu(lap) ? place : 0;
        if (is_cpu(lap) || !cpu_read)
            continue;
        if (!timer->stop_cpu) {
            *timer = (struct timer){.stop_real = place, .stop_cpu = cpu_read};
            continue;
        }
        g_array_append_vals(intervals, &(struct interval){cpu_read, timer->stop_real}, 1);
        sum += (double)(stopwatch_lap(stopwatch, timer->stop_cpu)->time - stopwatch_lap(stopwatch, cpu_read)->time);
        *timer = (struct timer){0};
        if (fabs(sum - nanoseconds) <= SLACK_NANOSECONDS + SLACK_SHARE * nanoseconds)
            return true;
    }
    g_array_set_size(intervals, 0);
    return false;
}

static bool read_report(struct invocation *invocation, GError **error)
{
    g_autoptr(GArray) timings = NULL;
    g_autofree char *report = invocation_read(invocation, REPORT);
    if (!report)
        return fail(error, ERROR_MEASUREMENT, "it wrote no report; is it a program of Google Benchmark's?");
    g_autoptr(results) results = import_report(REPORT, report, strlen(report), &timings, error);
    struct attempt *attempt = (struct attempt *)invocation->attempts->data;
    if (!results)
        return false;
    /* Namesakes cannot be run apart, and the reader numbers them as rows are. */
    array_foreach (const struct result *row, results->rows)
        if (results->rows->len == 1 || g_str_equal(row->name, attempt->bench_case->row))
            attempt_take_row(attempt, row, timings);
    if (invocation->purpose == PURPOSE_COUNT && !attempt->message)
        find_intervals(invocation->stopwatch, attempt->cpu_ns * (double)attempt->iterations, attempt->intervals);
    return true;
}

const struct framework google_benchmark_framework = {
    .name = "google-benchmark",
    .counted_seconds = 0.0003,
    .timed_seconds = 0.02,
    .uses_stopwatch = true,
    .discover = discover,
    .prepare = prepare,
    .read = read_report,
};
