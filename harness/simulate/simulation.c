#include "harness/simulate/simulation.h"

#include "harness/process/ending.h"
#include "harness/process/environment.h"
#include "harness/simulate/certificate.h"
#include "harness/simulate/draws.h"
#include "harness/simulate/inputs.h"
#include "harness/simulate/places.h"
#include "harness/simulate/sealed_files.h"
#include "harness/simulate/simulator.h"
#include "harness/simulate/valgrind_log.h"
#include "parsers/model/digest.h"

#include <signal.h>
#include <string.h>

#define OUTPUT_PREFIX "out."
#define LOG "log"
#define START_UP_SECONDS 30
#define LINGER_FACTOR 3
#define HURRIED_START_UP_SECONDS 5
#define NATIVE_MARGIN 4
#define MANY_THREADS 8000
#define USUAL_STACK_BYTES (8 << 20)
#define MOST_STACK_BYTES (2ULL << 30)
#define UNSEALED_PATIENCE_SECONDS 600

static GPtrArray *command_line(const struct stage *stage, const struct request *request, const char *library,
                               const char *private)
{
    GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);
    argument_add(arguments, "%s", request->valgrind->program);
    argument_add(arguments, "--command-line-only=yes");
    request->engine->add_options(arguments, request, stage, library, private);
    argument_add(arguments, "--cache-sim=%s", request->simulated & SIMULATE_CACHE ? "yes" : "no");
    argument_add(arguments, "--branch-sim=%s", request->simulated & SIMULATE_BRANCH ? "yes" : "no");
    argument_add(arguments, "--vgdb=no");
    if (stage->many_threads)
        argument_add(arguments, "--max-threads=%d", MANY_THREADS);
    if (stage->stack_bytes)
        argument_add(arguments, "--main-stacksize=%" G_GUINT64_FORMAT, stage->stack_bytes);
    /* On arm64 an interrupt would otherwise make an atomic operation try again. */
    argument_add(arguments, "--sim-hints=fallback-llsc");
    argument_add(arguments, "--trace-children=yes");
    argument_add(arguments, "--sigill-diagnostics=yes");
    argument_add(arguments, "--log-file=%s/" COUNTS_FOLDER "/" LOG, private);
    argument_add(arguments, "%s=%s/" COUNTS_FOLDER "/" OUTPUT_PREFIX "%%p", request->engine->output_option, private);
    for (int i = 0; i < CACHES; i++)
        argument_add(arguments, "--%s=%s", cache_names[i], request->caches[i]);
    argument_add(arguments, "--");
    char **server = stage->benchmark->server;
    g_auto(GStrv) served = server ? server_script(server, stage->arguments, SIMULATED_PORT) : NULL;
    for (char **argument = served ? served : stage->arguments; *argument; argument++)
        argument_add(arguments, "%s", *argument);
    g_ptr_array_add(arguments, NULL);
    return arguments;
}

static bool is_sealed(const struct request *request)
{
    return request->engine->certifies && request->world != WORLD_REAL;
}

static double time_limit(const struct request *request, double native_limit)
{
    double native =
        request->native_seconds ? MIN(native_limit, request->native_seconds * NATIVE_MARGIN + 1) : native_limit;
    double limit = native * request->engine->slowdown + START_UP_SECONDS;
    /* Only a sealed run can be ended halfway at no risk. */
    double hurried = MAX(native_limit, is_sealed(request) ? 0 : UNSEALED_PATIENCE_SECONDS) + HURRIED_START_UP_SECONDS;
    return request->seconds ? request->seconds : request->hurried ? MIN(limit, hurried) : limit;
}

static bool launch_at(struct stage *stage, const struct request *request, struct launch launch, const char *private,
                      GError **error)
{
    const struct conditions *conditions = stage->conditions;
    const char *library = conditions->checkout->namespaces ? FIXED_VALGRIND : request->valgrind->library;
    /* The benchmark sees this path in LD_PRELOAD, where the real one would move its counts or be cut at a space. */
    g_autofree char *link = conditions->checkout->namespaces ? NULL : g_build_filename(private, VALGRIND_LINK, NULL);
    if (link && symlink(library, link) && errno != EEXIST)
        return fail_errno(error, ERROR_MEASUREMENT, "cannot make %s", link);
    g_autoptr(GTree) variables = environment_of_benchmark(conditions->checkout, conditions->passed,
                                                          stage->benchmark->variables, private, stage->directory);
    fields_set_all(variables, stage->run_variables);
    fields_set(variables, "VALGRIND_LIB", link ? link : library);
    /* Valgrind would otherwise add it last, next to random bytes that the loader then reads. */
    if (!fields_get(variables, "LD_PRELOAD"))
        fields_set(variables, "LD_PRELOAD", "");
    draw_vary_environment(variables, request, private);
    stacks_add_variables(request->stacks, variables);
    g_auto(GStrv) environment = environment_to_strings(variables);
    g_auto(GStrv) with_port = stage->benchmark->server ? server_environment(environment, SIMULATED_PORT) : NULL;
    g_autoptr(GPtrArray) arguments = command_line(stage, request, library, private);

    launch.program = request->valgrind->program;
    launch.arguments = (char **)arguments->pdata;
    launch.environment = with_port ? with_port : environment;
    launch.timeout = time_limit(request, launch.timeout);
    launch.linger *= LINGER_FACTOR;
    launch.steady = true;
    launch.cpu = request->cpu;
    if (!stage_run(stage, &launch, error))
        return false;
    if (is_sealed(request)) {
        stage->writes_withheld = sealed_files_exist(stage);
        stage->left_bytecode = stage->writes_withheld && !stage->warm && sealed_files_keep_bytecode(stage);
    }
    return true;
}

/* HOME and TMPDIR need a path that is the same in every run. Naming it after the benchmark lets others run beside it.
 */
static bool launch_in_turn(struct stage *stage, const struct request *request, struct launch launch, GError **error)
{
    struct checkout *checkout = stage->conditions->checkout;
    g_autofree char *name = benchmark_digest(stage->benchmark);
    g_autofree char *private = places_private(stage);
    /* The checkout's turn comes first, or two sides could each hold what the other waits for. */
    if (!checkout_enter(checkout, error))
        return false;
    struct scratch *turn = turn_take(name, stage->private, error);
    bool ran = turn && launch_at(stage, request, launch, private, error);
    if (turn)
        turn_end(turn, stage->private);
    checkout_leave(checkout);
    return ran;
}

static bool keep_copy(const char *path, const struct request *request, unsigned number, GError **error)
{
    g_autofree char *text = NULL, *target = g_strdup_printf("%s.%u", request->keep, number);
    gsize size;
    return g_file_get_contents(path, &text, &size, error) && g_file_set_contents(target, text, (gssize)size, error);
}

static GPtrArray *collect(const char *folder, const struct request *request, const struct valgrind_log *log,
                          GError **error)
{
    static const char lost[] = "a process was killed, or the disk was full, before all its work was counted";
    g_autoptr(GPtrArray) paths = engine_outputs(folder, OUTPUT_PREFIX);
    if (!paths->len || (!request->engine->certifies && paths->len != valgrind_log_processes(log))) {
        fail(error, ERROR_MEASUREMENT, "%s", lost);
        return NULL;
    }
    if (!request->engine->certifies && valgrind_log_miscount(log)) {
        fail(error, ERROR_NOT_COUNTED, "%s", valgrind_log_miscount(log));
        return NULL;
    }

    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) problem = NULL;
        struct profile *profile = profile_read(paths->pdata[i], request->detail, &problem);
        if (!profile) {
            const char *slash = strstr(problem->message, "/" OUTPUT_PREFIX);
            fail(error, ERROR_MEASUREMENT, "%s (%s)", lost, slash ? slash + 1 : problem->message);
            return NULL;
        }
        g_ptr_array_add(profiles, profile);
        if (request->keep && !keep_copy(paths->pdata[i], request, i + 1, error))
            return NULL;
    }

    if (!stacks_collect(request->stacks, folder, error))
        return NULL;

    /* A stock engine says nothing of a run, so the log speaks for it; see certificate.h. */
    GPtrArray *descriptions = ((struct profile *)profiles->pdata[0])->descriptions;
    if (valgrind_log_wrote_files(log))
        g_ptr_array_add(descriptions, g_strdup("wrote-files: yes"));
    if (valgrind_log_wrote_bytecode(log))
        g_ptr_array_add(descriptions, g_strdup("wrote-bytecode: yes"));
    if (valgrind_log_drew_lots(log))
        g_ptr_array_add(descriptions, g_strdup("drew-lots: yes"));
    if (!request->engine->certifies && valgrind_log_was_alone(log))
        g_ptr_array_add(descriptions, g_strdup("alone: yes"));
    if (valgrind_log_clock_polls(log))
        g_ptr_array_add(descriptions, g_strdup_printf("clock-polls: %u", valgrind_log_clock_polls(log)));
    return g_steal_pointer(&profiles);
}

/* A wrapper script may exit with 0 after the real program crashed, which would pass for a speed-up. */
static bool check_children(struct stage *stage, const struct valgrind_log *log, GError **error)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++) {
        int status = 128 + crashes[i];
        if (!valgrind_log_died_of(log, crashes[i]) || stage->benchmark->good_exits[status])
            continue;
        g_autofree char *errors = stage_real_path(stage, stage->errors);
        stage->last_run.stderr_tail = file_tail(errors, stage->conditions->passed);
        return fail(error, ERROR_MEASUREMENT,
                    "a child of the command was killed by SIG%s; if that is meant, expect the exit status %d too",
                    sigabbrev_np(crashes[i]), status);
    }
    return true;
}

/* Room for threads makes every process start later, and a larger stack would hide an overflow, so both wait for need.
 */
static bool make_room(struct stage *stage, const struct valgrind_log *log)
{
    guint64 stack_bytes = MIN(valgrind_log_lacked_stack(log), MOST_STACK_BYTES);
    bool for_threads = valgrind_log_lacked_threads(log) && !stage->many_threads;
    bool for_stack = stack_bytes > MAX(stage->stack_bytes, USUAL_STACK_BYTES);
    stage->many_threads |= for_threads;
    if (for_stack)
        stage->stack_bytes = stack_bytes;
    return for_threads || for_stack;
}

/* The real world is no way out where the work that matters would go uncounted there. */
static void fail_for_leaving(const struct stage *stage, const char *cause, GError **error)
{
    g_autofree char *code = strstr(cause, "outside the run") ? stage_code_left_running(stage) : NULL;
    if (code)
        fail(error, ERROR_NOT_COUNTED,
             "the command talks to a process that a hook left running, and %s would go uncounted there; "
             "start it with 'server:'",
             code);
    else if (stage->benchmark->server)
        fail(error, ERROR_NOT_COUNTED, "a server is counted only in a sealed run, and this one reaches %s", cause);
    else
        fail(error, ERROR_LEAVES_SEAL, "%s", cause);
}

/* Puts the reason why tally ended a run in place of the way in which it did. */
static bool check_schedule(struct stage *stage, const struct valgrind_log *log, GError **error)
{
    struct last_run *last = &stage->last_run;
    if (valgrind_log_overslept(log)) {
        last->ending = ENDED_TIMEOUT;
        last->command_failed = true;
        last->crashed = false;
        return fail(error, ERROR_MEASUREMENT, "the command was still running at its timeout of %g s",
                    native_timeout(stage->benchmark, stage->conditions));
    }
    if (!valgrind_log_deadlock(log))
        return true;
    last->command_failed = last->crashed = false;
    g_free(last->backtrace);
    last->backtrace = g_strchomp(g_strdup(valgrind_log_deadlock(log)));
    return fail(error, ERROR_MEASUREMENT, "the command is deadlocked: every thread waits, and none has a timeout");
}

static GPtrArray *run_once(struct stage *stage, const struct request *request, GError **error)
{
    struct launch launch;
    if (!stage_reset(stage, error) || !stage_prepare(stage, &launch, error) || !sealed_files_reset(stage, error))
        return NULL;

    g_autofree char *folder = g_build_filename(stage->private, COUNTS_FOLDER, NULL);
    g_autofree char *pipe = g_build_filename(folder, LOG, NULL);
    folder_remove(folder);
    g_mkdir_with_parents(folder, 0700);
    g_autoptr(valgrind_log) log = valgrind_log_start(pipe, error);
    if (!log)
        return NULL;

    g_autoptr(GError) problem = NULL;
    gint64 start = g_get_real_time();
    bool ran = stage->conditions->checkout->namespaces ? launch_at(stage, request, launch, FIXED_PRIVATE, &problem)
                                                       : launch_in_turn(stage, request, launch, &problem);
    valgrind_log_stop(log);
    g_autofree char *uses = g_build_filename(folder, USES_FILE, NULL);
    if (request->records_inputs && request->engine->certifies && (ran || request->seconds)) {
        inputs_add(stage, uses, start);
        stage->manifest->is_partial |= !is_sealed(request);
    }

    if (valgrind_log_stop_cause(log) && !g_error_matches(problem, BENCHGRIND_ERROR, ERROR_INTERRUPTED)) {
        fail_for_leaving(stage, valgrind_log_stop_cause(log), error);
        return NULL;
    }
    if (!g_error_matches(problem, BENCHGRIND_ERROR, ERROR_INTERRUPTED)) {
        if (make_room(stage, log))
            return run_once(stage, request, error);
        /* Totals are counted without symbols, but the same deadlock comes again. */
        if (valgrind_log_deadlock(log) && request->detail == PROFILE_TOTALS) {
            struct request with_names = *request;
            with_names.detail = PROFILE_FUNCTIONS;
            g_autoptr(GPtrArray) unwanted = run_once(stage, &with_names, error);
            if (!unwanted)
                return NULL;
        }
        if (!check_schedule(stage, log, error))
            return NULL;
    }
    /* Even after a good exit: a child may have died of it, or the program may have taken another path. */
    if (valgrind_log_trouble(log) && !g_error_matches(problem, BENCHGRIND_ERROR, ERROR_INTERRUPTED)) {
        stage->last_run.crashed = false;
        fail(error, ERROR_NOT_COUNTED, "%s", valgrind_log_trouble(log));
        return NULL;
    }
    if (!ran) {
        if (valgrind_log_limit(log))
            g_prefix_error(&problem, "%s; ", valgrind_log_limit(log));
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    return request->reports_crashes || check_children(stage, log, error) ? collect(folder, request, log, error) : NULL;
}

/* Else every edit to a module would count as the work of compiling it. */
GPtrArray *simulation_run(struct stage *stage, const struct request *request, GError **error)
{
    if (stage->benchmark->server && !request->engine->certifies) {
        fail(error, ERROR_NOT_COUNTED, "only the engine tally can count a server");
        return NULL;
    }
    stage->left_bytecode = false;
    g_autoptr(GPtrArray) profiles = run_once(stage, request, error);
    if (!profiles || stage->warm)
        return g_steal_pointer(&profiles);
    g_auto(certificate) certificate = certificate_read(profiles);
    stage->warm = stage->left_bytecode || certificate.wrote_bytecode;
    return stage->warm ? run_once(stage, request, error) : g_steal_pointer(&profiles);
}

struct profile *simulation_sum(GPtrArray *profiles, GError **error)
{
    g_autoptr(profile) sum = profile_new();
    for (guint i = 0; i < profiles->len; i++)
        if (!profile_add(sum, profiles->pdata[i], error))
            return NULL;
    return g_steal_pointer(&sum);
}
