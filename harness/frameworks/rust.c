/* criterion and libtest. Each case runs in a process of its own, under the pacer, which meters it. */
#include "harness/frameworks/cargo.h"
#include "harness/frameworks/pacer/plan.h"

#include <inttypes.h>
#include <string.h>

#define REPORT "report"
#define SECOND 1e9

/* criterion lists no more of a name than this, and then "...". */
#define LISTED_BYTES 100

static bool add_pacer(struct invocation *invocation, enum harness harness, unsigned place, GError **error)
{
    static const enum pacer_mode modes[] = {
        [PURPOSE_DISCOVER] = PACER_LIST, [PURPOSE_COUNT] = PACER_COUNT, [PURPOSE_TIME] = PACER_TIME};
    const struct attempt *attempt =
        invocation->attempts->len ? (void *)invocation->attempts->data : &(struct attempt){0};
    /* Of one length, so that the stack is the same. */
    g_autofree char *plan =
        g_strdup_printf("%d %d %019.0f %020" PRIu64 " %u %s/" REPORT, harness, modes[invocation->purpose],
                        attempt->seconds * SECOND, attempt->wanted, place, invocation->folder);
    const char *others = invocation_getenv(invocation, "LD_PRELOAD");
    g_autofree char *preloads = g_strconcat(invocation->folder, "/" PACER_FILE, others ? ":" : NULL, others, NULL);
    fields_set(invocation->variables, PACER_VARIABLE, plan);
    fields_set(invocation->variables, PACED_VARIABLE, invocation->arguments->pdata[0]);
    fields_set(invocation->variables, "LD_PRELOAD", preloads);
    return invocation_install(invocation, PACER_FILE, error);
}

/* Rust prints "thread 'main' panicked at a.rs:1:2:" and the message on the next line, or before 1.73 all on one. */
static char *panic_in(const char *text)
{
    const char *start = strstr(text, "panicked at ");
    if (!start)
        return NULL;
    size_t length = strcspn(start, "\n");
    if (start[length] && start[length - 1] == ':')
        length += 1 + strcspn(start + length + 1, "\n");
    return g_strdelimit(g_strndup(start, length), "\n", ' ');
}

static bool check_panic(const struct invocation *invocation, GError **error)
{
    g_autofree char *both = g_strconcat(invocation->errors, invocation->output, NULL);
    g_autofree char *panic = invocation->exit_status ? panic_in(both) : NULL;
    return !panic || fail(error, ERROR_MEASUREMENT, "it %s", panic);
}

/* The names that the program lists under the user's own filter; none if it has another harness. */
static GPtrArray *list(struct invocation *invocation, enum harness harness, GError **error)
{
    if (!g_strv_contains((const char *const *)invocation->program->arguments, "--bench"))
        invocation_add(invocation, "--bench");
    invocation_add(invocation, "--list");
    if (!add_pacer(invocation, harness, 0, error) || !invocation_run(invocation, error) ||
        !check_panic(invocation, error) || !invocation_check_exit(invocation, error))
        return NULL;
    g_autofree char *report = invocation_read(invocation, REPORT);
    if (!report) {
        fail(error, ERROR_MEASUREMENT,
             "%s is a script or is linked statically; use 'cargo bench', for a target with glibc",
             invocation->program->arguments[0]);
        return NULL;
    }

    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) lines = g_strsplit(invocation->output, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_suffix(*line, ": benchmark") || g_str_has_suffix(*line, ": bench"))
            g_ptr_array_add(names, g_strndup(*line, strrchr(*line, ':') - *line));
    return names;
}

/* A name that an earlier program has too is told apart by its target. */
static void add_case(GPtrArray *cases, const struct program *program, const char *name, const char *selector)
{
    bool is_taken = false;
    array_foreach (const struct bench_case *earlier, cases)
        is_taken |= earlier->program != program && g_str_equal(earlier->name, name);
    g_autofree char *target = cargo_target_of(program), *qualified = g_strconcat(target, "/", name, NULL);
    cases_add(cases, program, is_taken ? qualified : name, selector);
}

/* "PLACE PATTERN". criterion lists the second benchmark of one title as "TITLE #2", but filters by the whole name. */
static char *criterion_selector(const GPtrArray *names, const char *listed)
{
    const char *mark = strrchr(listed, '#');
    g_autofree char *title = mark && mark > listed ? g_strndup(listed, mark - listed - 1) : NULL;
    guint64 number = 1;
    if (!title || !g_ptr_array_find_with_equal_func((GPtrArray *)names, title, g_str_equal, NULL) ||
        !g_ascii_string_to_unsigned(mark + 1, 10, 2, G_MAXUINT, &number, NULL)) {
        g_free(title);
        title = g_strdup(listed);
    }
    bool is_cut = strlen(title) >= LISTED_BYTES && g_str_has_suffix(title, "...");
    if (is_cut)
        title[strlen(title) - strlen("...")] = 0;
    g_autofree char *pattern = pattern_quote(title);
    return g_strdup_printf("%" PRIu64 " ^%s%s", number - 1, pattern, is_cut ? "." : "$");
}

static bool criterion_discover(struct invocation *invocation, GPtrArray *cases, GError **error)
{
    g_autoptr(GPtrArray) names = list(invocation, HARNESS_CRITERION, error);
    array_foreach (const char *name, names) {
        g_autofree char *selector = criterion_selector(names, name);
        add_case(cases, invocation->program, name, selector);
    }
    return names;
}

static bool libtest_discover(struct invocation *invocation, GPtrArray *cases, GError **error)
{
    g_autoptr(GPtrArray) names = list(invocation, HARNESS_LIBTEST, error);
    array_foreach (const char *name, names)
        add_case(cases, invocation->program, name, name);
    return names;
}

/* The user's arguments have chosen the cases, and what else they say is about statistics and reports. */
static const char *start_command(struct invocation *invocation)
{
    g_ptr_array_set_size(invocation->arguments, 1);
    invocation_add(invocation, "--bench");
    return g_array_index(invocation->attempts, struct attempt, 0).bench_case->selector;
}

static bool criterion_prepare(struct invocation *invocation, GError **error)
{
    char *pattern;
    unsigned place = g_ascii_strtoull(start_command(invocation), &pattern, 10);
    invocation_add(invocation, "--profile-time=1");
    invocation_add(invocation, "%s", pattern + 1);
    return add_pacer(invocation, HARNESS_CRITERION, place, error);
}

static bool libtest_prepare(struct invocation *invocation, GError **error)
{
    const char *name = start_command(invocation);
    const char *const *given = (const char *const *)invocation->program->arguments;
    if (g_strv_contains(given, "--ignored") || g_strv_contains(given, "--include-ignored"))
        invocation_add(invocation, "--include-ignored");
    invocation_add(invocation, "--exact");
    invocation_add(invocation, "%s", name);
    return add_pacer(invocation, HARNESS_LIBTEST, 0, error);
}

static bool read_report(struct invocation *invocation, GError **error)
{
    struct attempt *attempt = &g_array_index(invocation->attempts, struct attempt, 0);
    g_autofree char *report = invocation_read(invocation, REPORT);
    g_autoptr(GError) panic = NULL;
    const char *ignored = strstr(invocation->output, " ... ignored");
    if (!check_panic(invocation, &panic)) {
        attempt_fail(attempt, STATUS_FAILED, "%s", panic->message);
    } else if (report && *report) {
        char *rest;
        attempt->iterations = g_ascii_strtoull(report, &rest, 10);
        attempt->wall_ns = g_ascii_strtod(rest, &rest) / (double)attempt->iterations;
        attempt->cpu_ns = g_ascii_strtod(rest, NULL) / (double)attempt->iterations;
    } else if (ignored && !invocation->exit_status) {
        ignored += strlen(" ... ");
        attempt_fail(attempt, STATUS_SKIPPED, "%.*s", (int)strcspn(ignored, "\n"), ignored);
    } else {
        return fail(error, ERROR_MEASUREMENT, "no call of the Bencher was recognised on its main thread");
    }
    return true;
}

const struct framework criterion_framework = {
    .name = "criterion",
    .counted_seconds = 0.001,
    .timed_seconds = 0.02,
    .build = cargo_build,
    .prebuild = cargo_prebuild,
    .discover = criterion_discover,
    .prepare = criterion_prepare,
    .read = read_report,
};

const struct framework libtest_framework = {
    .name = "libtest",
    .counted_seconds = 0.001,
    .timed_seconds = 0.02,
    .build = cargo_build,
    .prebuild = cargo_prebuild,
    .discover = libtest_discover,
    .prepare = libtest_prepare,
    .read = read_report,
};
