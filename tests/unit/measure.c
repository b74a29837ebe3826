/* What runs, when and how often, against an executor that starts nothing. */
#include "harness/measure/measure.h"
#include "harness/measure/trial.h"
#include "parsers/suite/reader.h"

#include <criterion/criterion.h>

/* A benchmark's command says how it behaves on each side, as in "steady peer". */
static struct {
    GString *journal; /* a word for each thing done: the side, then b, p, s, r or n, then the benchmark */
    struct last_run last_run;
    unsigned simulations;
} fake;

static bool behaves(const struct trial *trial, const char *behaviour)
{
    return g_str_equal(trial->benchmark->arguments[g_str_equal(trial->side->results->label, "N")], behaviour);
}

static void note(const struct side *side, char deed, const char *name)
{
    g_string_append_printf(fake.journal, "%s%c%s ", side->results->label, deed, name);
}

static bool end_badly(enum ending ending, GError **error)
{
    fake.last_run = (struct last_run){.seconds = 8, .ending = ending, .command_failed = true};
    return fail(error, ERROR_MEASUREMENT, "the command ended badly");
}

static bool build(struct side *side, char **log_tail G_GNUC_UNUSED, GError **error)
{
    note(side, 'b', "");
    return !g_str_equal(side->suite->build, side->results->label) || fail(error, ERROR_MEASUREMENT, "no build");
}

static bool open_trial(struct trial *trial, GError **error G_GNUC_UNUSED)
{
    trial->last_run = &fake.last_run;
    return true;
}

static void close_trial(struct trial *trial G_GNUC_UNUSED)
{
}

static bool simulation_ends(const struct trial *trial, const struct request *request, GError **error)
{
    bool is_slow = behaves(trial, "slow") || behaves(trial, "slow-once");
    if (behaves(trial, "peer") && request->world != WORLD_REAL)
        return fail(error, ERROR_LEAVES_SEAL, "a peer");
    if (behaves(trial, "hangs") || (is_slow && request->hurried))
        return end_badly(ENDED_TIMEOUT, error);
    if (behaves(trial, "broken") || behaves(trial, "native") ||
        (behaves(trial, "dated") && request->world == WORLD_PINNED))
        return end_badly(ENDED_EXIT, error);
    fake.last_run = (struct last_run){.seconds = behaves(trial, "slow") ? 20 : 0.1};
    return true;
}

static struct count_run *simulate(struct trial *trial, const struct request *request, GError **error)
{
    note(trial->side, "psr"[request->world], trial -> benchmark -> name);
    fake.simulations++;
    if (!simulation_ends(trial, request, error))
        return NULL;
    struct count_run *run = g_new0(struct count_run, 1);
    run->profiles = g_ptr_array_new();
    run->certificate = certificate_read(run->profiles);
    run->instructions = behaves(trial, "noisy") ? 2000 + fake.simulations : 1000;
    if (request->world != WORLD_PINNED || behaves(trial, "noisy"))
        g_ptr_array_add(run->certificate.causes, "a cause");
    run->rows = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    for (int part = 0; part <= behaves(trial, "parts"); part++) {
        struct result *row = result_new(NULL);
        row->region = part ? g_strdup("part") : NULL;
        result_set_count(row, "Ir", run->instructions / (1 + part));
        g_ptr_array_add(run->rows, row);
    }
    return run;
}

static bool run_natively(struct trial *trial, char **events G_GNUC_UNUSED, GError **error)
{
    note(trial->side, 'n', trial->benchmark->name);
    fake.last_run = (struct last_run){.seconds = 0.01};
    return behaves(trial, "hangs") ? end_badly(ENDED_TIMEOUT, error)
                                   : !behaves(trial, "broken") || end_badly(ENDED_EXIT, error);
}

static bool add_samples(struct trial *trial G_GNUC_UNUSED, struct result *whole, GPtrArray *regions G_GNUC_UNUSED,
                        const struct batch *origin, GError **error G_GNUC_UNUSED)
{
    return result_add_sample(whole, "wall_ns", 5, origin);
}

static char *output_digest(const struct trial *trial G_GNUC_UNUSED)
{
    return g_strdup("same");
}

static bool inspect(struct trial *trial G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

static void report_failure(struct trial *trial, const char *message)
{
    result_fail(trial->result, fake.last_run.ending == ENDED_TIMEOUT ? STATUS_TIMEOUT : STATUS_FAILED, message);
}

static const struct executor fake_executor = {build,    open_trial,   open_trial,  close_trial,
                                              simulate, run_natively, add_samples, output_digest,
                                              inspect,  NULL,         NULL,        report_failure};

static bool differ(const struct result *old, const struct result *new, const void *data G_GNUC_UNUSED)
{
    return result_count(old, "Ir")->value != result_count(new, "Ir")->value;
}

static bool settled_at_twelve(const struct result *old G_GNUC_UNUSED, const struct result *new,
                              unsigned rows G_GNUC_UNUSED, bool overtime G_GNUC_UNUSED, const void *data G_GNUC_UNUSED)
{
    return new->count_runs >= 12;
}

static void no_progress(const char *phase G_GNUC_UNUSED, const char *subject G_GNUC_UNUSED, double done G_GNUC_UNUSED,
                        unsigned total G_GNUC_UNUSED)
{
}

static struct valgrind some_valgrind = {.version = "0", .library = "/"};
static struct simulator simulator_of_tally = {.engine = &tally_engine, .valgrind = &some_valgrind};
static struct settings settings = {.simulator = &simulator_of_tally, .jobs = 1, .runs = 2, .progress = no_progress};
static const struct stopping_rule stopping = {.counts_moved = differ, .counts_settled = settled_at_twelve};
static struct side *old, *new;

static struct side *open_side(const char *label, const char *text)
{
    struct suite *suite = suite_parse("suite", text, strlen(text), NULL);
    struct side *side = side_new(label, checkout_open("/", ".", false, NULL), suite, &settings);
    side->executor = &fake_executor;
    cr_assert(side_select(side, NULL, NULL));
    return side;
}

static const char *measure_more(unsigned phases)
{
    g_string_truncate(fake.journal, 0);
    cr_assert(measure(&(struct plan){old, new, phases, &stopping}, NULL));
    return g_strchomp(fake.journal->str);
}

static const char *measure_suite(const char *text, unsigned phases)
{
    fake.journal = g_string_new(NULL);
    settings.variables = fields_new();
    old = open_side("O", text);
    new = open_side("N", text);
    return measure_more(phases);
}

static const struct result *row_of(const struct side *side, guint index)
{
    return side->results->rows->pdata[index];
}

#define ONE(command) "benchmarks: [{name: a, timeout: 3s, command: " command "}]"

Test(measure, an_exact_row_is_counted_once_and_the_new_side_is_built_first)
{
    cr_assert_str_eq(measure_suite("build: x\n" ONE("steady steady"), ALL_PHASES), "Nb Ob Opa Npa");
    cr_assert_eq(row_of(new, 0)->stability, STABILITY_EXACT);
    cr_assert_str_empty(measure_more(ALL_PHASES));
}

Test(measure, nothing_runs_after_the_new_side_fails_to_build)
{
    cr_assert_str_eq(measure_suite("build: N\n" ONE("steady steady"), ALL_PHASES), "Nb");
    cr_assert_eq(row_of(new, 0)->status, STATUS_FAILED);
}

Test(measure, phases_can_be_done_apart_and_samples_are_missing_until_taken)
{
    settings.samples = true;
    cr_assert_str_eq(measure_suite("build: x\n" ONE("steady steady"), PHASE_BUILD), "Nb Ob");
    cr_assert_str_eq(measure_more(PHASE_COUNT), "Opa Npa");
    cr_assert(fields_get(row_of(new, 0)->absent, ALL_SAMPLES));
    cr_assert_eq(strlen(measure_more(PHASE_TIME)), strlen("Ona Nna Ona Nna"));
    cr_assert_eq(result_series(row_of(old, 0), "wall_ns")->values->len, 2);
    cr_assert_null(fields_get(row_of(new, 0)->absent, ALL_SAMPLES));
}

Test(measure, a_run_may_bring_more_rows_than_the_suite_has)
{
    measure_suite(ONE("parts parts"), ALL_PHASES);
    cr_assert_eq(new->results->rows->len, 2);
    cr_assert_eq(result_count(row_of(new, 1), "Ir")->value, 500);
}

Test(measure, counts_that_vary_and_moved_are_repeated_until_they_are_settled)
{
    measure_suite(ONE("steady noisy"), ALL_PHASES);
    cr_assert_eq(row_of(old, 0)->count_runs, 1);
    cr_assert_eq(row_of(new, 0)->count_runs, 12);
}

Test(measure, the_real_world_comes_after_all_sealed_runs_and_for_both_sides)
{
    const char *text = "benchmarks: [{name: a, command: steady peer}, {name: b, command: steady steady}]";
    cr_assert_str_eq(measure_suite(text, ALL_PHASES), "Opa Opb Npa Npb Nra Nra Nra Nra Nra Ora Ora Ora Ora Ora");
    cr_assert_str_eq(row_of(old, 0)->causes->pdata[0], "not pinned (it reaches a peer)");
    cr_assert_eq(row_of(old, 1)->stability, STABILITY_EXACT);
}

Test(measure, what_fails_only_when_pinned_stays_sealed)
{
    cr_assert_str_eq(measure_suite(ONE("dated steady"), ALL_PHASES), "Opa Osa Osa Osa Osa Osa Npa Nsa Nsa Nsa Nsa Nsa");
}

Test(measure, a_native_run_tells_a_broken_program_from_one_that_valgrind_cannot_run)
{
    cr_assert_str_eq(measure_suite(ONE("native broken"), ALL_PHASES), "Opa Osa Npa Nsa Ona Ora Ona Nna");
    cr_assert(strstr(row_of(old, 0)->error, "but not in a native run"));
    cr_assert_str_eq(row_of(new, 0)->error, "the command ended badly");
}

Test(measure, a_native_run_tells_a_hang_from_a_long_simulation)
{
    cr_assert_str_eq(measure_suite(ONE("slow hangs"), ALL_PHASES), "Opa Npa Ona Opa Nna");
    cr_assert_eq(row_of(old, 0)->stability, STABILITY_EXACT);
    cr_assert_eq(row_of(new, 0)->status, STATUS_TIMEOUT);
}

Test(measure, work_that_this_native_run_has_done_is_not_counted_as_none)
{
    measure_suite(ONE("steady slow-once"), ALL_PHASES);
    cr_assert(strstr(row_of(new, 0)->error, "prepare:"));
}
