#include "parsers/import/import.h"

#include <criterion/criterion.h>
#include <string.h>

static struct results *imported(const char *text)
{
    g_autoptr(GError) error = NULL;
    struct results *results = import_text("file", text, strlen(text), &error);
    cr_assert(results, "%s in:\n%s", error ? error->message : "", text);
    return results;
}

static void expect_refusal(const char *text, const char *part)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(results) results = import_text("file", text, strlen(text), &error);
    cr_assert(!results, "accepted:\n%s", text);
    cr_expect(strstr(error->message, part), "'%s' lacks '%s' for:\n%s", error->message, part, text);
}

/* @expected has "NAME=1,2;" for each row, with its samples of @metric, or else its status. */
static void expect_samples(const char *text, const char *metric, const char *expected)
{
    g_autoptr(results) results = imported(text);
    g_autoptr(GString) found = g_string_new(NULL);
    array_foreach (const struct result *row, results->rows) {
        const struct series *series = row->status ? NULL : result_series(row, metric);
        g_string_append_printf(found, "%s=%s", row->name, row->status ? status_names[row->status] : "");
        for (guint j = 0; series && j < series->values->len; j++)
            g_string_append_printf(found, "%s%.0f", j ? "," : "", g_array_index(series->values, double, j));
        g_string_append_c(found, ';');
    }
    cr_expect_str_eq(found->str, expected, "%s is '%s', not '%s', in:\n%s", metric, found->str, expected, text);
}

#define GOOGLE(entries) "{\"context\": {}, \"benchmarks\": [" entries "{\"name\": \"z_cv\"}]}"
#define ENTRY(name, time, keys) "{\"name\": \"" name "\", \"real_time\": " #time ", \"cpu_time\": 1" keys "},"
#define OF(family, instance) ", \"family_index\": " #family ", \"per_family_instance_index\": " #instance
#define REPETITION(index) ", \"repetition_index\": " #index
#define SKIPPED ", \"skipped\": true, \"skip_message\": \"no GPU\""

/* clang-format off */
Test(import, namesakes_of_google_benchmark_are_numbered_in_order_of_registration)
{
    expect_samples(GOOGLE(ENTRY("a", 5, OF(2, 0)) ENTRY("a", 3, OF(0, 1)) ENTRY("b", 4, OF(1, 0))
                          ENTRY("a", 1, OF(0, 0)) ENTRY("a", 6, OF(2, 0)) ENTRY("a", 2, OF(0, 0))),
                   "wall_ns", "a=1,2;a #2=3;b=4;a #3=5,6;");
    expect_samples(GOOGLE(ENTRY("a", 1, OF(0, 0)) ENTRY("a", 2, OF(1, 0)) ENTRY("a #2", 3, OF(2, 0))),
                   "wall_ns", "a=1;a #3=2;a #2=3;");
    expect_samples(GOOGLE(ENTRY("a_mean", 1, OF(0, 0)) ENTRY("a_median", 2, OF(0, 0)) ENTRY("a_mean", 3, OF(1, 0))),
                   "wall_ns", "a=2;a #2=3;");
}

Test(import, namesakes_in_old_files_are_told_by_their_order)
{
    expect_samples(GOOGLE(ENTRY("a", 1, REPETITION(0)) ENTRY("a", 2, REPETITION(1)) ENTRY("a", 3, REPETITION(0))),
                   "wall_ns", "a=1,2;a #2=3;");
    expect_samples(GOOGLE(ENTRY("a", 1, "") ENTRY("a", 3, "") ENTRY("a_mean", 2, "") ENTRY("a", 7, "")),
                   "wall_ns", "a=1,3;a #2=7;");
    expect_samples(GOOGLE(ENTRY("a_mean", 1, "") ENTRY("a_median", 2, "") ENTRY("a_mean", 3, "")),
                   "wall_ns", "a=2;a #2=3;");
}

Test(import, a_benchmark_is_skipped_only_if_none_of_it_ran)
{
    expect_samples(GOOGLE(ENTRY("a", 0, SKIPPED) ENTRY("a", 0, SKIPPED) ENTRY("b", 0, SKIPPED) ENTRY("b", 1, "")
                          ENTRY("c", 0, ", \"error_occurred\": true") ENTRY("c", 0, SKIPPED)),
                   "wall_ns", "a=skipped;b=failed;c=failed;");

    g_autoptr(results) all = imported(GOOGLE(ENTRY("a", 0, SKIPPED) ENTRY("b", 0, SKIPPED)));
    g_autoptr(results) part = imported(GOOGLE(ENTRY("a", 0, SKIPPED) ENTRY("b", 1, "")));
    cr_assert(import_join(all, part, NULL));
    const struct result *both = all->rows->pdata[0], *one = all->rows->pdata[1];
    cr_expect(both->status == STATUS_SKIPPED && g_str_equal(both->error, "no GPU"));
    cr_expect_eq(one->status, STATUS_FAILED);
}

Test(import, what_a_benchmark_of_go_prints_without_a_newline_hides_no_outcome)
{
    expect_samples("goarch: amd64\nBenchmarkA\nloading...BenchmarkA-8 \t 1\t 5 ns/op\n"
                   "BenchmarkB\nBenchmark data\tis readyBenchmarkB-8\t 1\t 6 ns/op\n"
                   "BenchmarkC\n.--- FAIL: BenchmarkC\nBenchmarkD\n.--- SKIP: BenchmarkD\nFAIL\n",
                   "wall_ns", "BenchmarkA=5;BenchmarkB=6;BenchmarkC=failed;BenchmarkD=skipped;");
    expect_samples("goarch: amd64\n.BenchmarkA-8 \t...     100\t 5 ns/op\t 3 B/op\n"
                   ".BenchmarkB-8 \t.\n.10000000\t 6 ns/op\nPASS\nok  \texample.org/BenchmarkGame\t0.1s\n",
                   "wall_ns", "BenchmarkA=5;BenchmarkB=6;");
}

static char *separated_by(const char *mark, const char *text)
{
    g_auto(GStrv) fields = g_strsplit(text, "~", -1);
    return g_strjoinv(mark, fields);
}

Test(import, any_separator_of_perf_is_read)
{
    static const char *const marks[] = {",", ";", "\t", "|", " ", "  ", ":", "::", ", ", "-", ".", "/", "x", "SEP", "\\",
                                        "*", "%", "#", "\"", "\xc2\xa7", "_1_"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_autofree char *plain = separated_by(marks[i], "<not supported>~~cycles~0~100.00~~\n"
                                                        "0.93~msec~task-clock~932436~100.00~0.013~CPUs utilized\n"
                                                        "70~~context-switches:u~0.68%~932436~100.00~75.072~K/sec\n"
                                                        "9~~cpu/event=1,umask=2/~932436~100.00~~\n"
                                                        "~~~~0.50~stalled cycles per insn\n");
        expect_samples(plain, "task-clock", "file=930000;");
        expect_samples(plain, "context-switches", "file=70;");
        expect_samples(plain, "cpu/event=1,umask=2/", "file=9;");
        g_autofree char *intervals = separated_by(marks[i], "     0.100000000~7~~page-faults~/a~10~100.00~~\n"
                                                            "     0.200000000~8~~page-faults~/a~10~100.00~~\n"
                                                            "         summary~16~~page-faults~/a~20~100.00~~\n");
        expect_samples(intervals, "page-faults", "file:cgroup=/a=16;");
        g_autofree char *bad = separated_by(marks[i], "7~~faults~10~100.00~~\nnan~~cycles~10~100.00~~\n");
        expect_refusal(bad, "file:2: the value 'nan'");
        g_autofree char *split = separated_by(marks[i], "CPU0~7~~cycles~10~100.00~~\n");
        expect_refusal(split, "without -A");
        g_autofree char *threads = separated_by(marks[i], "sleep-123~7~~cycles~10~100.00~~\n");
        expect_refusal(threads, "without -A");
    }
}

#define HEADING " Performance counter stats for 'a':\n\n"
#define OBJECT(before, value, after, running) \
    "{" before "\"counter-value\" : \"" value "\", \"unit\" : \"\", \"event\" : \"cycles\", " after \
    "\"event-runtime\" : " #running ", \"pcnt-running\" : 100.00}\n"

Test(import, each_cgroup_has_its_own_row)
{
    const char *text = HEADING "   1,000      cycles        web #  1.0 GHz\n"
                               "   2,000      cycles        db/main        (50.00%)\n"
                               "    3.50 msec task-clock    web\n"
                               "       7      cycles                   #  1.0 GHz\n\n"
                               "   0.000000009 seconds time elapsed\n";
    expect_samples(text, "cycles", "a:cgroup=web=1000;a:cgroup=db/main=2000;a=7;");
    expect_samples(text, "task-clock", "a:cgroup=web=3500000;a:cgroup=db/main=;a=;");
    expect_samples(text, "wall_ns", "a:cgroup=web=9;a:cgroup=db/main=9;a=9;");
    expect_samples("1,,cycles,web,3.39%,10,100.00,,\n2,,cycles,12,0.00%,10,100.00,,\n3,,cycles,,0.00%,10,100.00,,\n"
                   "4,,cycles,web,3.39%,10,100.00,,\n",
                   "cycles", "file:cgroup=web=1,4;file:cgroup=12=2;file=3;");
    expect_samples(OBJECT("", "1", "\"cgroup\" : \"web\", ", 1) OBJECT("", "2", "\"cgroup\" : \"db\", ", 1),
                   "cycles", "file:cgroup=web=1;file:cgroup=db=2;");
}

#define INTERVALS "  0.100000000,7,,cycles,10,50.00,,\n  0.200000000,8,,cycles,20,100.00,,\n"

Test(import, a_summary_replaces_its_intervals_and_another_run_does_not)
{
    expect_samples(INTERVALS "  summary,16,,cycles,30,75.00,,\n", "cycles", "file=16;");
    expect_samples(INTERVALS "16,,cycles,30,75.00,,\n" INTERVALS "17,,cycles,30,75.00,,\n", "cycles", "file=16,17;");
    expect_samples(INTERVALS "16,,cycles,31,100.00,,\n", "cycles", "file=15,16;");
    expect_samples(INTERVALS INTERVALS, "cycles", "file=15,15;");
    expect_samples("  0.100000000    7      cycles\n  0.200000000    8      cycles\n" HEADING "   16      cycles\n"
                   HEADING "   17      cycles\n", "cycles", "a=16,17;");
    expect_samples(OBJECT("\"interval\" : 0.100000000, ", "7", "", 10) OBJECT("\"interval\" : 0.200000000, ", "8", "", 20)
                   OBJECT("", "16", "", 30), "cycles", "file=16;");
    expect_samples("0.100000000,1,,cycles,a,5,100.00\n0.100000000,2,,cycles,b,5,100.00\n"
                   "1,,cycles,a,5,100.00\n2,,cycles,b,5,100.00\n", "cycles", "file:cgroup=a=1;file:cgroup=b=2;");
}

Test(import, a_value_of_perf_that_is_no_number_is_refused)
{
    static const char *const values[] = {"nan", "-5", "1e9", "12x4", "1.2.3", "#VALUE!", "<garbled>"};
    static const char *const files[] = {
        "\n\n7,,faults,10,100.00,,\n~,,cycles,10,100.00,,\n",
        "\n\n\n~;msec;task-clock;10;100.00;;\n",
        "\n\n\n   0.100000000,~,,cycles,10,100.00,,\n",
        "\n\n\n   0.100000000,~,msec,task-clock,10,100.00,,\n",
        "\n\n   0.100000000    7      faults\n   0.100000000    ~      cycles    # 1.0 GHz\n",
        HEADING "   7      faults\n   ~      cycles    # 1.0 GHz\n",
        HEADING "   7      faults\n   ~ msec task-clock\n",
        HEADING "   7      faults\n   ~ seconds time elapsed\n",
        "\n\n\n" OBJECT("", "~", "", 1),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(files); j++) {
            g_autofree char *text = separated_by(values[i], files[j]);
            g_autofree char *message = g_strdup_printf("file:4: the value '%s'", values[i]);
            expect_refusal(text, message);
        }
    }
    expect_refusal("7,,faults,10,100.00,,\n,,cycles,10,100.00,,\n", "file:2: the value ''");
    expect_refusal("7,,faults,10,100.00,,\n1.5,m sec,task-clock,10,100.00,,\n", "file:2: this line");
}

Test(import, the_output_of_a_program_is_not_taken_for_perf_s)
{
    expect_samples("many  apples\n3 red apples\nname,,size,3\n" HEADING "   7      cycles\n"
                   "                 #  0.5  stalled cycles per insn\n         TopdownL1     #  20.1 %  retiring\n"
                   "   1.5 seconds time elapsed\n  some  pears\n", "cycles", "a=7;");
}
/* clang-format on */
