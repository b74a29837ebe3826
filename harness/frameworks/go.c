/* Go's benchmarks. Each package's test program is built natively, and each case runs in a process of its own. */
#include "harness/frameworks/framework.h"
#include "harness/frameworks/go_command.h"
#include "harness/process/stage.h"
#include "parsers/import/import.h"

#define PACKAGE_FORMAT                                                                                                 \
    "{{.ImportPath}}\t{{.Dir}}{{range .TestGoFiles}}\t{{.}}{{end}}{{range .XTestGoFiles}}\t{{.}}{{end}}"

/* The runtime reads the clock all the time, so it takes these to tell the reads of the benchmark's timer. */
#define MARKS                                                                                                          \
    "testing.(*B).runN testing.(*B).StartTimer testing.(*B).StopTimer testing.(*B).ResetTimer "                        \
    "testing.BenchmarkResult.String runtime.newproc"
enum { MARK_ROUND = LAP_MARK, MARK_START, MARK_STOP, MARK_RESET, MARK_REPORT, MARK_GOROUTINE };

/*
 * A collector that runs beside the benchmark costs more or less by the luck of the schedule, so counting begins with
 * one processor. A benchmark that starts goroutines may well mean to use more.
 */
enum { MODE_ONE_PROCESSOR, MODE_ALL_PROCESSORS };

static void add_words(GStrvBuilder *builder, const GPtrArray *words)
{
    array_foreach (const char *word, words)
        g_strv_builder_add(builder, word);
}

static char *run_go(struct compilation *compilation, const struct go_command *command, const char *verb,
                    const char *const *flags, const GPtrArray *packages, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_words(builder, command->go);
    g_strv_builder_add(builder, verb);
    if (command->folder)
        g_strv_builder_add_many(builder, "-C", command->folder, NULL);
    add_words(builder, command->building);
    g_strv_builder_addv(builder, (const char **)flags);
    add_words(builder, packages);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return compilation->run(compilation, arguments, error);
}

/* Linking is slow, and most packages have only tests. */
static bool has_benchmarks(const struct compilation *compilation, const char *folder, char **files)
{
    g_autofree char *real = checkout_real_path(compilation->checkout, folder);
    for (; *files; files++) {
        g_autofree char *path = g_build_filename(real, *files, NULL), *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL) ||
            g_regex_match_simple("\\bfunc\\s+Benchmark", text, G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

static void add_program(struct compilation *compilation, const struct go_command *command, const char *name,
                        const char *path, const char *folder)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (path)
        g_strv_builder_add(builder, path);
    add_words(builder, command->running);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    compilation_add(compilation, name, arguments, folder);
}

/* Its rows are named after its folder, so that they stay the same when other packages come and go. */
static bool build_package(struct compilation *compilation, const struct go_command *command, const char *package,
                          const char *folder, GError **error)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, package, -1);
    g_autofree char *path = g_strdup_printf("%s/%.16s.test", compilation->products, digest);
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, (char *)package);
    const char *flags[] = {"-c", "-vet=off", "-o", path, NULL};
    bool is_files = g_str_equal(package, "command-line-arguments");
    g_autofree char *output = run_go(compilation, command, "test", flags, is_files ? command->packages : one, error);
    g_autofree char *base = g_canonicalize_filename(command->folder ? command->folder : ".", compilation->directory);
    const char *below = path_under(folder, base);
    if (output)
        add_program(compilation, command, !below ? package : *below ? below + 1 : NULL, path, folder);
    return output;
}

static bool build(struct compilation *compilation, GError **error)
{
    g_auto(go_command) command = go_command_parse(compilation->command);
    if (!command.go->len) {
        add_program(compilation, &command, NULL, NULL, NULL);
        return true;
    }
    const char *flags[] = {"-f", PACKAGE_FORMAT, NULL};
    g_autofree char *listing = run_go(compilation, &command, "list", flags, command.packages, error);
    g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        if (g_strv_length(fields) > 2 && has_benchmarks(compilation, fields[1], fields + 2) &&
            !build_package(compilation, &command, fields[0], fields[1], error))
            return false;
    }
    return listing;
}

static const char *given_flag(const struct program *program, const char *start)
{
    const char *value = NULL;
    for (char **argument = program->arguments; *argument; argument++)
        if (g_str_has_prefix(*argument, start))
            value = *argument + strlen(start);
    return value;
}

static char *pattern_of_name(const char *name)
{
    g_autofree char *quoted = pattern_quote(name);
    g_autoptr(GString) pattern = g_string_new(quoted);
    g_string_replace(pattern, "/", "$/^", 0);
    return g_strconcat("^", pattern->str, "$", NULL);
}

static void add_run_flags(struct invocation *invocation, const char *pattern, const char *time)
{
    invocation_add(invocation, "-test.run=^$");
    invocation_add(invocation, "-test.v");
    invocation_add(invocation, "-test.bench=%s", pattern);
    invocation_add(invocation, "-test.benchtime=%s", time);
}

/* A panic goes to stderr, and belongs after the name of the benchmark that ran last. */
static struct results *read_output(const struct invocation *invocation, GArray **timings)
{
    g_autofree char *text = g_strconcat("goarch: any\n", invocation->output, "\n",
                                        invocation->exit_status > 1 ? invocation->errors : "", NULL);
    struct results *results = import_report("go", text, strlen(text), timings, NULL);
    return results ? results : results_new();
}

/* A selector is the value for -cpu, which may be empty, a space and the name. */
static void add_cases(const struct invocation *invocation, const struct result *row, GPtrArray *cases)
{
    const char *list = given_flag(invocation->program, "-test.cpu=");
    g_auto(GStrv) values = g_strsplit(list ? list : " ", ",", -1);
    for (char **value = values; *value; value++) {
        g_autofree char *selector = g_strconcat(g_strstrip(*value), " ", row->name, NULL);
        bool is_known = false;
        array_foreach (const struct bench_case *known, cases)
            is_known |= known->program == invocation->program && g_str_equal(known->selector, selector);
        if (is_known)
            continue;
        bool has_suffix = values[1] && !g_str_equal(*value, "1");
        g_autofree char *name = has_suffix ? g_strconcat(row->name, "-", *value, NULL) : g_strdup(row->name);
        struct bench_case *added = cases_add(cases, invocation->program, name, selector);
        bool is_timed = row->status != STATUS_OK || result_series(row, "wall_ns");
        added->status = is_timed ? row->status : STATUS_SKIPPED;
        added->message = g_strdup(is_timed ? row->error : "it reports no time");
    }
}

/* Sub-benchmarks show only by running. Sets @crashed to the name of one that took the process with it. */
static bool try_pattern(struct invocation *invocation, const char *pattern, GPtrArray *cases, char **crashed,
                        GError **error)
{
    add_run_flags(invocation, pattern, "1x");
    invocation_add(invocation, "-test.cpu=1");
    if (!invocation_try(invocation, error))
        return false;
    g_autoptr(GArray) timings = NULL;
    g_autoptr(results) results = read_output(invocation, &timings);
    const GPtrArray *rows = results->rows;
    array_foreach (const struct result *row, rows)
        if (g_str_has_prefix(row->name, "Benchmark"))
            add_cases(invocation, row, cases);
    const struct result *last = rows->len ? rows->pdata[rows->len - 1] : NULL;
    bool has_ended = g_regex_match_simple("^(PASS|FAIL)$", invocation->output, G_REGEX_MULTILINE, 0);
    *crashed = last && last->status == STATUS_FAILED && !has_ended ? g_strdup(last->name) : NULL;
    return (last && g_str_has_prefix(last->name, "Benchmark")) || invocation_check_exit(invocation, error);
}

/* Finds what a crash in @crashed, which is below @parent, has kept from running. Takes over @crashed. */
static bool look_past_crash(struct invocation *invocation, const char *parent, char *crashed, GPtrArray *cases,
                            GError **error)
{
    g_autoptr(GPtrArray) done = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *start = g_strconcat(parent, "/", NULL), *above = pattern_of_name(parent), *name = crashed;
    while (name && g_str_has_prefix(name, start)) {
        char *child = g_strndup(name + strlen(start), strcspn(name + strlen(start), "/"));
        bool is_repeated = g_ptr_array_find_with_equal_func(done, child, g_str_equal, NULL);
        g_ptr_array_add(done, child);
        if (is_repeated)
            break;
        g_autofree char *path = g_strconcat(start, child, NULL), *others = go_pattern_except(done);
        g_autofree char *pattern = g_strconcat(above, "/", others, NULL);
        if (!look_past_crash(invocation, path, g_steal_pointer(&name), cases, error) ||
            !try_pattern(invocation, pattern, cases, &name, error))
            return false;
    }
    return true;
}

/* @below is the user's pattern for sub-benchmarks, or empty. */
static bool explore(struct invocation *invocation, const char *function, const char *below, GPtrArray *cases,
                    GError **error)
{
    const char *sole =
        *below || given_flag(invocation->program, "-test.cpu=") ? NULL : invocation_sole_name(invocation);
    g_autofree char *own = pattern_of_name(sole && path_under(sole, function) ? sole : function);
    g_autofree char *pattern = g_strconcat(own, below, NULL), *crashed = NULL;
    if (!invocation_wants(invocation, function) || (sole && !path_under(sole, function)))
        return true;
    return try_pattern(invocation, pattern, cases, &crashed, error) &&
           (*below || sole || look_past_crash(invocation, function, g_steal_pointer(&crashed), cases, error));
}

static bool discover(struct invocation *invocation, GPtrArray *cases, GError **error)
{
    const char *given = given_flag(invocation->program, "-test.bench=");
    g_auto(GStrv) alternatives = go_pattern_split(given && *given ? given : ".", '|');
    for (char **alternative = alternatives; *alternative; alternative++) {
        g_auto(GStrv) levels = go_pattern_split(*alternative, '/');
        invocation_add(invocation, "-test.list=%s", *levels[0] ? levels[0] : ".");
        if (!invocation_run(invocation, error) || !invocation_check_exit(invocation, error))
            return false;
        g_auto(GStrv) lines = g_strsplit(invocation->output, "\n", -1);
        for (char **line = lines; *line; line++)
            if (g_regex_match_simple("^Benchmark\\w*$", *line, 0, 0) &&
                !explore(invocation, *line, *alternative + strlen(levels[0]), cases, error))
                return false;
    }
    return true;
}

static bool has_one_processor(const struct invocation *invocation, const struct attempt *attempt)
{
    return invocation->purpose == PURPOSE_COUNT && attempt->mode == MODE_ONE_PROCESSOR &&
           *attempt->bench_case->selector == ' ' &&
           !g_environ_getenv(invocation->stage->usual_environment, "GOMAXPROCS") && !invocation->stage->benchmark->cpus;
}

static bool prepare(struct invocation *invocation, GError **error G_GNUC_UNUSED)
{
    const struct attempt *attempt = (const struct attempt *)invocation->attempts->data;
    const char *selector = attempt->bench_case->selector, *name = strchr(selector, ' ') + 1;
    g_autofree char *pattern = pattern_of_name(name), *time = g_strdup_printf("%012.0fns", attempt->seconds * 1e9);
    add_run_flags(invocation, pattern, time);
    if (name - selector > 1)
        invocation_add(invocation, "-test.cpu=%.*s", (int)(name - selector - 1), selector);
    /* The first warms up: with b.Loop, or if it is slow, the very first iteration is among the timed ones. */
    if (invocation->purpose == PURPOSE_COUNT)
        invocation_add(invocation, "-test.count=2");
    if (has_one_processor(invocation, attempt))
        fields_set(invocation->variables, "GOMAXPROCS", "1");
    return true;
}

/*
 * Follows the timer through the last round before the report number @wanted. It starts at time.Now(), which reads the
 * date and then the uptime. A function's mark comes twice if its stack had to grow.
 */
static void find_intervals(const struct stopwatch *stopwatch, guint wanted, GArray *intervals)
{
    enum { STOPPED, AWAITS_DATE, AWAITS_UPTIME, RUNNING } state = STOPPED;
    guint open = 0, reports = 0;
    bool has_run = false;
    for (guint place = 0; place < stopwatch->laps->len; place++) {
        const struct lap *lap = stopwatch_lap(stopwatch, place);
        if (lap->kind == MARK_REPORT && has_run && reports++ == wanted)
            return;
        has_run = lap->kind == MARK_ROUND || (has_run && lap->kind != MARK_REPORT);
        if (lap->kind == MARK_ROUND || lap->kind == MARK_RESET)
            g_array_set_size(intervals, 0);
        if (lap->kind == MARK_STOP && state == RUNNING)
            g_array_append_vals(intervals, &(struct interval){open, place}, 1);

        if (lap->kind == MARK_ROUND || lap->kind == MARK_STOP) {
            state = STOPPED;
        } else if (lap->kind == (state == STOPPED ? MARK_START : MARK_RESET)) {
            state = AWAITS_DATE;
        } else if (state == AWAITS_DATE && lap->kind == LAP_DATE) {
            state = AWAITS_UPTIME;
            open = place;
        } else if (state == AWAITS_UPTIME && lap->kind == LAP_UPTIME &&
                   lap->thread == stopwatch_lap(stopwatch, open)->thread) {
            state = RUNNING;
            open = place;
        }
    }
    g_array_set_size(intervals, 0);
}

static bool starts_goroutines(const struct stopwatch *stopwatch, const GArray *intervals)
{
    items_foreach (const struct interval, interval, intervals)
        for (guint place = interval->open; place < interval->close; place++)
            if (stopwatch_lap(stopwatch, place)->kind == MARK_GOROUTINE)
                return true;
    return false;
}

static bool read_report(struct invocation *invocation, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) timings = NULL;
    g_autoptr(results) results = read_output(invocation, &timings);
    struct attempt *attempt = (struct attempt *)invocation->attempts->data;
    const char *name = strchr(attempt->bench_case->selector, ' ') + 1;
    array_foreach (const struct result *row, results->rows)
        if (!attempt->message &&
            (g_str_equal(row->name, name) || row->status == STATUS_FAILED || path_under(name, row->name)))
            attempt_take_row(attempt, row, timings);
    if (!attempt->iterations || attempt->message || invocation->purpose != PURPOSE_COUNT)
        return true;

    guint report = timings->len - 1;
    while (report && !g_str_equal(g_array_index(timings, struct timing, report).row->name, name))
        report--;
    find_intervals(invocation->stopwatch, report, attempt->intervals);
    if (has_one_processor(invocation, attempt) && starts_goroutines(invocation->stopwatch, attempt->intervals))
        attempt->mode = MODE_ALL_PROCESSORS;
    return true;
}

const struct framework go_framework = {
    .name = "go",
    .counted_seconds = 0.004,
    .timed_seconds = 0.03,
    .uses_stopwatch = true,
    .marks = MARKS,
    .build = build,
    .discover = discover,
    .prepare = prepare,
    .read = read_report,
};
