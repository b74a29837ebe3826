/* Google Benchmark. Each case runs in a process of its own, and calibrates by the clock that it is shown. */
#include "harness/frameworks/framework.h"
#include "parsers/import/import.h"

#include <math.h>

#define REPORT "report.json"

/* A time in its report is the quotient of sums of doubles, each of which it took from whole nanoseconds. */
#define SLACK_NANOSECONDS 2
#define SLACK_SHARE 1e-6
#define REPETITION_SPREAD 0.02

/* Else a slow first iteration would be the only one. Versions before 1.7 lack it. */
#define WARM_UP "--benchmark_min_warmup_time=0.000000001"

static bool list(struct invocation *invocation, const char *option, const char *filter, GError **error)
{
    const char *words[] = {"--benchmark_list_tests=true", "--benchmark_format=console", option, filter};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (words[i])
            invocation_add(invocation, "%s", words[i]);
    return invocation_run(invocation, error);
}

/* A selector is a pattern, after a "w" if the program can warm up and else a "c". */
static void add_case(GPtrArray *cases, const struct program *program, const char *name, bool warms)
{
    g_autofree char *quoted = pattern_quote(name), *selector = g_strconcat(warms ? "w^" : "c^", quoted, "$", NULL);
    cases_add(cases, program, name, selector);
}

static bool discover(struct invocation *invocation, GPtrArray *cases, GError **error)
{
    if (!list(invocation, WARM_UP, NULL, error))
        return false;
    bool warms = !invocation->exit_status;
    if ((!warms && !list(invocation, NULL, NULL, error)) || !invocation_check_exit(invocation, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(invocation->output, "\n", -1);
    if (strstr(invocation->errors, "Failed to match any benchmarks") && !strstr(invocation->errors, "regex: .\n"))
        return fail(error, ERROR_MEASUREMENT, "its filter matches nothing");

    /* Whatever else its main() prints, before the list and after, it also prints when nothing is listed. */
    if (!list(invocation, NULL, "--benchmark_filter=^$", error))
        return false;
    g_auto(GStrv) others = g_strsplit(invocation->output, "\n", -1);
    guint count = g_strv_length(lines), extra = MAX(g_strv_length(others), 1), after = 1;
    while (after < extra && after < count && g_str_equal(lines[count - after - 1], others[extra - after - 1]))
        after++;
    for (guint i = extra - after; i + after < count; i++)
        add_case(cases, invocation->program, lines[i], warms);
    return true;
}

static bool prepare(struct invocation *invocation, GError **error G_GNUC_UNUSED)
{
    const struct attempt *attempt = (const struct attempt *)invocation->attempts->data;
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    invocation_add(invocation, "--benchmark_filter=%s", attempt->bench_case->selector + 1);
    if (*attempt->bench_case->selector == 'w')
        invocation_add(invocation, WARM_UP);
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

/* From a start of a thread's timer to its stop. Both read first the real time and then the CPU time. */
struct stretch {
    struct interval interval;
    double cpu_ns;
};

/* Places in the stopwatch, or 0. */
struct timer {
    guint cpu_read; /* that awaits its real time */
    guint stop_real, stop_cpu;
};

/* Those of all threads, the latest first. */
static GArray *find_stretches(const struct stopwatch *stopwatch)
{
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    g_autoptr(GArray) timers = g_array_new(FALSE, TRUE, sizeof(struct timer));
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
        int64_t cpu_ns = stopwatch_lap(stopwatch, timer->stop_cpu)->time - stopwatch_lap(stopwatch, cpu_read)->time;
        g_array_append_vals(stretches, &(struct stretch){{cpu_read, timer->stop_real}, (double)cpu_ns}, 1);
        *timer = (struct timer){0};
    }
    return stretches;
}

/* Takes the latest successive stretches that add up to @nanoseconds. A run for a memory manager may follow them. */
static void take_stretches(const GArray *stretches, double nanoseconds, GArray *intervals)
{
    const struct stretch *all = (const struct stretch *)stretches->data;
    double sum = 0, slack = SLACK_NANOSECONDS + SLACK_SHARE * nanoseconds;
    for (guint first = 0, last = 0; last < stretches->len; last++) {
        for (sum += all[last].cpu_ns; sum > nanoseconds + slack; first++)
            sum -= all[first].cpu_ns;
        if (first > last || sum < nanoseconds - slack)
            continue;
        for (; first <= last; first++)
            g_array_append_val(intervals, all[first].interval);
        return;
    }
}

/* Under ReportAggregatesOnly() the iterations are not told, but they are a whole number in the last stretch. */
static void take_last_stretch(const GArray *stretches, struct attempt *attempt)
{
    const struct stretch *last = stretches->len ? (const struct stretch *)stretches->data : NULL;
    /* The shorter of two is a memory manager's. */
    last += stretches->len > 1 && last[1].cpu_ns > last->cpu_ns * (1 + REPETITION_SPREAD);
    double iterations = last ? last->cpu_ns / attempt->cpu_ns : 0;
    if (iterations < 1 - REPETITION_SPREAD || fabs(iterations - round(iterations)) > REPETITION_SPREAD * iterations)
        return;
    attempt->iterations = llround(iterations);
    g_array_append_val(attempt->intervals, last->interval);
}

static void find_intervals(const struct stopwatch *stopwatch, const char *report, struct attempt *attempt)
{
    g_autoptr(GArray) stretches = find_stretches(stopwatch);
    const char *name = attempt->bench_case->name, *threads = g_strrstr(name, "/threads:");
    double nanoseconds = attempt->cpu_ns * (double)attempt->iterations;
    /* Each thread has seen the time of the whole process, and older versions report the mean of those. */
    if (threads && strstr(name, "/process_time"))
        take_stretches(stretches, nanoseconds * g_ascii_strtod(strchr(threads, ':') + 1, NULL), attempt->intervals);
    if (attempt->intervals->len)
        return;
    if (strstr(report, "\"run_type\": \"iteration\""))
        take_stretches(stretches, nanoseconds, attempt->intervals);
    else if (!threads)
        take_last_stretch(stretches, attempt);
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
        find_intervals(invocation->stopwatch, report, attempt);
    return true;
}

const struct framework google_benchmark_framework = {
    .name = "google-benchmark",
    .counted_seconds = 0.001,
    .timed_seconds = 0.02,
    .uses_stopwatch = true,
    .discover = discover,
    .prepare = prepare,
    .read = read_report,
};
