/* Catch2, versions 2 and 3. Its benchmarks are statements in test cases, so a test case is the least that can run. */
#include "harness/frameworks/framework.h"
#include "harness/process/checkout.h"
#include "parsers/import/import.h"

#include <math.h>

#define REPORT "report.xml"
#define TESTS "tests"

/* Just before a sample, Catch2 warms the clock up with thousands of reads from one place. So many are checked. */
#define WARMING_READS 100
#define PRINTED_PRECISION 1e-5

/* How many words from @word on say how to report or measure, which is for us to say. Catch2 takes no option twice. */
static unsigned our_words(const char *word)
{
    static const char *const valued[] = {
        "-r", "--reporter",  "-o", "--out", "--order", "--benchmark-samples", "--benchmark-warmup-time",
        "-v", "--verbosity", NULL};
    static const char *const bare[] = {"--benchmark-no-analysis", "--skip-benchmarks", "-a", "--abort", NULL};
    g_autofree char *name = g_strndup(word, strcspn(word, "=: "));
    if (g_strv_contains(valued, name))
        return word[strlen(name)] ? 1 : 2;
    return g_strv_contains(bare, name);
}

/* A further filter narrows the user's, unless that has alternatives or comes from a file. */
static unsigned widening_words(const char *word)
{
    if (g_str_equal(word, "-f") || g_str_equal(word, "--input-file") || g_str_equal(word, "--shard-count") ||
        g_str_equal(word, "--shard-index"))
        return 2;
    return *word != '-' && strchr(word, ',') && !strchr(word, '=');
}

static void drop_words(GPtrArray *arguments, unsigned (*count)(const char *word))
{
    for (guint i = 1; i < arguments->len;) {
        guint words = MIN(count(arguments->pdata[i]), arguments->len - i);
        g_ptr_array_remove_range(arguments, i, words);
        i += !words;
    }
}

static bool choose_tests(struct invocation *invocation, const GPtrArray *tests, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    array_foreach (const char *test, tests) {
        g_string_append_c(text, '"');
        for (; *test; test++)
            g_string_append_c(strchr("\\\",[]~", *test) ? g_string_append_c(text, '\\') : text, *test);
        g_string_append(text, "\"\n");
    }
    drop_words(invocation->arguments, our_words);
    drop_words(invocation->arguments, widening_words);
    static const char *const words[] = {"--reporter=xml", "--order=decl", "--benchmark-samples=1",
                                        "--benchmark-warmup-time=0", "--benchmark-no-analysis"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        invocation_add(invocation, "%s", words[i]);
    invocation_add(invocation, "--out=%s/" REPORT, invocation->folder);
    invocation_add(invocation, "--input-file=%s/" TESTS, invocation->folder);
    return invocation_write(invocation, TESTS, text->str, error);
}

static bool list_with(struct invocation *invocation, const char *filter, bool is_version_2, GError **error)
{
    drop_words(invocation->arguments, our_words);
    if (filter)
        invocation_add(invocation, "%s", filter);
    invocation_add(invocation, "--order=decl");
    invocation_add(invocation, is_version_2 ? "--list-test-names-only" : "--list-tests");
    if (!is_version_2)
        invocation_add(invocation, "--verbosity=quiet");
    return invocation_run(invocation, error);
}

/* Adds the test cases that the command runs with this further @filter, if any. */
static bool list_tests(struct invocation *invocation, const char *filter, GPtrArray *tests, GError **error)
{
    /* Version 2 exits with the number that it lists. */
    if (!list_with(invocation, filter, true, error) ||
        (strstr(invocation->errors, "--list-test-names-only") &&
         (!list_with(invocation, filter, false, error) || !invocation_check_exit(invocation, error))))
        return false;
    if (!*invocation->output && !invocation_check_exit(invocation, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(invocation->output, "\n", -1);
    for (char **line = lines; *line; line++) {
        bool is_quoted = g_str_has_prefix(*line, "\"#");
        g_autofree char *name = g_strndup(*line + is_quoted, strlen(*line) - (is_quoted ? 2 : 0));
        if (*g_strstrip(name) && invocation_wants(invocation, name))
            texts_add_once(tests, name);
    }
    return true;
}

/* Returns whether there were any. */
static bool drop_begun_tests(GPtrArray *tests, const char *report)
{
    static const char *const entities[][2] = {{"&quot;", "\""}, {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}};
    guint before = tests->len, place;
    g_auto(GStrv) parts = g_strsplit(report, "<TestCase name=\"", -1);
    for (char **part = parts + 1; *part; part++) {
        g_autoptr(GString) name = g_string_new_len(*part, (gssize)strcspn(*part, "\""));
        for (size_t i = 0; i < G_N_ELEMENTS(entities); i++)
            g_string_replace(name, entities[i][0], entities[i][1], 0);
        if (g_ptr_array_find_with_equal_func(tests, name->str, g_str_equal, &place))
            g_ptr_array_remove_index(tests, place);
    }
    return tests->len < before;
}

/* A crash ends the run, so that is repeated for the test cases that it did not reach. */
static bool discover(struct invocation *invocation, GPtrArray *cases, GError **error)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func(g_free);
    if (!list_tests(invocation, NULL, tests, error) || !list_tests(invocation, "[!benchmark]", tests, error))
        return false;
    while (tests->len) {
        if (!choose_tests(invocation, tests, error) || !invocation_try(invocation, error))
            return false;
        g_autofree char *report = invocation_read(invocation, REPORT);
        if (!report || !strstr(report, "<Catch"))
            return fail(error, ERROR_MEASUREMENT, "it wrote no report; is it a program of Catch2's?");
        g_autoptr(GArray) timings = NULL;
        g_autoptr(results) results = import_report(REPORT, report, strlen(report), &timings, NULL);
        const GPtrArray *rows = results ? results->rows : NULL;
        array_foreach (const struct result *row, rows) {
            struct bench_case *added = cases_add(cases, invocation->program, row->name, row->command);
            added->status = row->status;
            added->message = g_strdup(row->error);
        }
        if (strstr(report, "</Catch") && !strstr(report, "<FatalErrorCondition"))
            break;
        if (!drop_begun_tests(tests, report))
            return invocation_check_exit(invocation, error);
    }
    return true;
}

static bool prepare(struct invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func(g_free);
    items_foreach (const struct attempt, attempt, invocation->attempts)
        texts_add_once(tests, attempt->bench_case->selector);
    return choose_tests(invocation, tests, error);
}

/* The places of the reads that a sample can begin or end with: those of one thread, and of its clock. */
static GArray *reads_of_runner(const struct stopwatch *stopwatch)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint place = 0; place < stopwatch->laps->len; place++) {
        const struct lap *lap = stopwatch_lap(stopwatch, place);
        if (lap->thread == 1 && lap->kind <= LAP_UPTIME)
            g_array_append_val(places, place);
    }
    return places;
}

#define READ(index) stopwatch_lap(stopwatch, g_array_index(reads, guint, index))

/* Whether the read before @index is the one that ends the timing of the clock's warming. */
static bool follows_warming(const struct stopwatch *stopwatch, const GArray *reads, guint index)
{
    for (guint back = 3; back <= WARMING_READS; back++)
        if (READ(index - back)->stack != READ(index - 2)->stack)
            return false;
    return true;
}

/* Looks for a sample of @nanoseconds before the read *@end, which it moves there. The report leaves out one read. */
static bool find_sample(const struct stopwatch *stopwatch, const GArray *reads, double nanoseconds, guint *end,
                        struct interval *found)
{
    for (guint start = *end; start-- > WARMING_READS;) {
        if (!follows_warming(stopwatch, reads, start))
            continue;
        guint finish = start + 1;
        while (finish < *end && READ(finish)->stack != READ(start)->stack)
            finish++;
        double cost = (double)(READ(start - 2)->time - READ(start - 3)->time);
        if (finish >= *end || fabs((double)(READ(finish)->time - READ(start)->time) - cost - nanoseconds) >
                                  cost + PRINTED_PRECISION * nanoseconds)
            continue;
        *found = (struct interval){g_array_index(reads, guint, start), g_array_index(reads, guint, finish)};
        *end = start;
        return true;
    }
    return false;
}

static void find_intervals(struct invocation *invocation, const GArray *timings)
{
    g_autoptr(GArray) reads = reads_of_runner(invocation->stopwatch);
    guint end = reads->len;
    for (guint i = timings->len; i--;) {
        const struct timing *timing = &g_array_index(timings, struct timing, i);
        struct interval interval;
        if (!find_sample(invocation->stopwatch, reads, timing->nanoseconds * timing->iterations, &end, &interval))
            continue;
        items_foreach (struct attempt, attempt, invocation->attempts)
            if (g_str_equal(attempt->bench_case->name, timing->row->name))
                g_array_append_val(attempt->intervals, interval);
    }
}

static bool read_report(struct invocation *invocation, GError **error)
{
    g_autoptr(GArray) timings = NULL;
    g_autofree char *report = invocation_read(invocation, REPORT);
    if (!report)
        return fail(error, ERROR_MEASUREMENT, "it wrote no report");
    g_autoptr(results) results = import_report(REPORT, report, strlen(report), &timings, error);
    if (!results)
        return false;
    items_foreach (struct attempt, attempt, invocation->attempts)
        array_foreach (const struct result *row, results->rows)
            if (g_str_equal(row->name, attempt->bench_case->name) ||
                (row->status != STATUS_OK && !attempt->iterations && path_under(attempt->bench_case->name, row->name)))
                attempt_take_row(attempt, row, timings);
    if (invocation->purpose == PURPOSE_COUNT)
        find_intervals(invocation, timings);
    return true;
}

const struct framework catch2_framework = {
    .name = "catch2",
    .sharing = SHARE_SELECTOR,
    .has_own_iterations = true,
    .uses_stopwatch = true,
    /* It would otherwise read the clock millions of times to learn its resolution. */
    .clock_rate = 100,
    .discover = discover,
    .prepare = prepare,
    .read = read_report,
};
