#include "harness/process/stage.h"

#include "harness/process/descendants.h"
#include "harness/process/ending.h"
#include "harness/process/environment.h"
#include "harness/process/interrupt.h"
#include "harness/process/output_digest.h"
#include "harness/process/script.h"
#include "harness/process/secrets.h"

#include <signal.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_SECONDS 600
#define LINGER_SECONDS 5

static bool make_folders(struct stage *stage, bool afresh, GError **error)
{
    static const char *const names[] = {"home", "tmp"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(stage->private, names[i], NULL);
        if (afresh)
            folder_remove(path);
        if (g_mkdir_with_parents(path, 0700))
            return fail_errno(error, ERROR_MEASUREMENT, "cannot make %s", path);
    }
    return true;
}

bool stage_reset(struct stage *stage, GError **error)
{
    return stage->is_prepared || make_folders(stage, !stage->benchmark->setup, error);
}

static struct launcher *start_launcher(const struct stage *stage, GError **error)
{
    const struct checkout *checkout = stage->conditions->checkout;
    struct mounts mounts = {
        .checkout = checkout->root, .private = stage->private, .valgrind = stage->conditions->valgrind};
    return launcher_new(checkout->namespaces ? &mounts : NULL, error);
}

struct stage *stage_new(const struct benchmark *benchmark, const struct conditions *conditions, GError **error)
{
    const struct checkout *checkout = conditions->checkout;
    g_autoptr(stage) stage = g_new0(struct stage, 1);
    stage->benchmark = benchmark;
    stage->conditions = conditions;
    stage->bytecode = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    stage->scratch = scratch_new(!checkout->namespaces, error);
    if (!stage->scratch)
        return NULL;

    stage->private = g_build_filename(stage->scratch->path, "private", NULL);
    stage->shown_private = g_strdup(checkout->namespaces ? FIXED_PRIVATE : stage->private);
    stage->output = g_build_filename(stage->shown_private, "stdout", NULL);
    stage->errors = g_build_filename(stage->shown_private, "stderr", NULL);

    g_autofree char *base = g_canonicalize_filename(checkout->folder, checkout->shown);
    g_autofree char *directory =
        checkout_remap(checkout, benchmark->directory ? benchmark->directory : ".", checkout->shown);
    stage->directory = g_canonicalize_filename(directory, base);
    stage->input = benchmark->input ? g_canonicalize_filename(benchmark->input, stage->directory) : NULL;
    stage->arguments = benchmark->arguments ? g_strdupv(benchmark->arguments)
                                            : script_of_command(benchmark->command, benchmark->good_exits);
    g_autoptr(GTree) variables = environment_of_benchmark(checkout, conditions->passed, benchmark->variables,
                                                          stage->shown_private, stage->directory);
    g_autofree char *regions = g_build_filename(stage->shown_private, "regions", NULL);
    fields_set(variables, "BENCHGRIND_REGIONS", regions);
    stage->regions = stage_real_path(stage, regions);
    stage->environment = environment_to_strings(variables);
    stage->usual_environment = g_strdupv(stage->environment);
    stage->run_variables = fields_new();

    if (!make_folders(stage, false, error) || !(stage->launcher = start_launcher(stage, error)))
        return NULL;
    return g_steal_pointer(&stage);
}

void stage_free(struct stage *stage)
{
    if (!stage)
        return;
    g_clear_pointer(&stage->launcher, launcher_free);
    g_clear_pointer(&stage->hook_launcher, launcher_free);
    scratch_free(stage->scratch);
    g_hash_table_unref(stage->bytecode);
    manifest_unref(stage->manifest);
    g_free(stage->private);
    g_free(stage->shown_private);
    g_free(stage->directory);
    g_strfreev(stage->arguments);
    g_strfreev(stage->environment);
    g_strfreev(stage->usual_environment);
    g_clear_pointer(&stage->run_variables, g_tree_unref);
    g_free(stage->run_directory);
    g_free(stage->input);
    g_free(stage->output);
    g_free(stage->errors);
    g_free(stage->regions);
    g_free(stage->program);
    g_free(stage->last_run.stderr_tail);
    g_free(stage->last_run.backtrace);
    g_free(stage);
}

void stage_set_command(struct stage *stage, const GPtrArray *arguments, GTree *variables, const char *directory)
{
    g_strfreev(stage->arguments);
    stage->arguments = g_new0(char *, arguments->len + 1);
    for (guint i = 0; i < arguments->len; i++)
        stage->arguments[i] = g_strdup(arguments->pdata[i]);
    g_clear_pointer(&stage->program, g_free);
    g_free(stage->run_directory);
    stage->run_directory = g_strdup(directory);

    g_tree_unref(stage->run_variables);
    stage->run_variables = fields_copy(variables);
    if (directory)
        fields_set(stage->run_variables, "PWD", directory);
    g_strfreev(stage->environment);
    stage->environment = g_strdupv(stage->usual_environment);
    fields_foreach (node, stage->run_variables)
        stage->environment = g_environ_setenv(stage->environment, field_key(node), field_value(node), TRUE);
}

char *stage_real_path(const struct stage *stage, const char *path)
{
    const struct checkout *checkout = stage->conditions->checkout;
    if (g_str_has_prefix(path, stage->shown_private))
        return g_strconcat(stage->private, path + strlen(stage->shown_private), NULL);
    if (g_path_is_absolute(path))
        return checkout_real_path(checkout, path);
    const char *directory = stage->benchmark->directory;
    if (directory && g_path_is_absolute(directory)) {
        g_autofree char *real_directory = checkout_real_path(checkout, stage->directory);
        return g_build_filename(real_directory, path, NULL);
    }
    return g_build_filename(checkout->root, checkout->folder, directory ? directory : ".", path, NULL);
}

char *stage_find_program(const struct stage *stage, const char *name)
{
    const char *path = g_environ_getenv(stage->environment, "PATH");
    bool searched = !strchr(name, '/');
    g_auto(GStrv) folders = g_strsplit(searched && path ? path : ".", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *candidate = searched ? g_build_filename(*folder, name, NULL) : g_strdup(name);
        g_autofree char *real = stage_real_path(stage, candidate);
        /* A file that is named outright and cannot be run gets a better message from the attempt. */
        if (g_file_test(real, G_FILE_TEST_IS_REGULAR) && (!searched || !access(real, X_OK)))
            return g_path_is_absolute(candidate) ? g_steal_pointer(&candidate)
                                                 : g_build_filename(stage->directory, candidate, NULL);
    }
    return NULL;
}

static void forget_failure(struct stage *stage)
{
    stage->last_run.ending = ENDED_EXIT;
    stage->last_run.command_failed = stage->last_run.crashed = false;
    g_clear_pointer(&stage->last_run.stderr_tail, g_free);
    g_clear_pointer(&stage->last_run.backtrace, g_free);
}

static bool run_checked(struct stage *stage, struct launcher *launcher, const struct launch *launch,
                        const char *subject, const char *script, const bool *good_exits, GError **error)
{
    forget_failure(stage);
    if (!checkout_enter(stage->conditions->checkout, error))
        return false;
    g_auto(outcome) outcome = {0};
    gint64 start = g_get_monotonic_time();
    bool ran = launcher_run(launcher, launch, &outcome, error);
    stage->last_run.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    checkout_leave(stage->conditions->checkout);
    stage->last_run.exit_status = outcome.ending == ENDED_SIGNAL ? 128 + outcome.code : outcome.code & UINT8_MAX;
    if (!ran || (outcome.ending == ENDED_EXIT && (!good_exits || good_exits[outcome.code])))
        return ran;

    g_autofree char *errors = stage_real_path(stage, launch->errors);
    g_autofree char *ending = ending_describe(launch, &outcome);
    stage->last_run.ending = outcome.ending;
    stage->last_run.command_failed = launcher == stage->launcher;
    /* Shells and other wrappers pass a child's signal on as 128 more. */
    stage->last_run.crashed = stage->last_run.command_failed &&
                              (outcome.ending == ENDED_SIGNAL ||
                               (outcome.ending == ENDED_EXIT && outcome.code > 128 && outcome.code < 128 + SIGSYS));
    stage->last_run.stderr_tail = file_tail(errors, stage->conditions->passed);
    stage->last_run.backtrace = secrets_mask(outcome.backtrace, stage->conditions->passed);
    g_autofree char *place = script_failure_place(script, stage->last_run.stderr_tail);
    return fail(error, ERROR_MEASUREMENT, "%s %s%s%s", subject, ending, place,
                checkout_advice(stage->conditions->checkout, stage->last_run.stderr_tail));
}

void stage_blame_command(struct stage *stage)
{
    g_autofree char *errors = stage_real_path(stage, stage->errors);
    stage->last_run.command_failed = true;
    if (!stage->last_run.stderr_tail)
        stage->last_run.stderr_tail = file_tail(errors, stage->conditions->passed);
}

double native_timeout(const struct benchmark *benchmark, const struct conditions *conditions)
{
    double chosen = conditions->timeout ? conditions->timeout : benchmark->timeout;
    return chosen ? chosen : DEFAULT_TIMEOUT_SECONDS;
}

static char *hook_directory(const struct stage *stage, const char *script)
{
    const struct checkout *checkout = stage->conditions->checkout;
    g_autofree char *real = stage_real_path(stage, ".");
    /* Setup may be what makes the benchmark's folder. */
    g_autofree char *shown = g_file_test(real, G_FILE_TEST_IS_DIR)
                                 ? g_strdup(stage->directory)
                                 : g_canonicalize_filename(checkout->folder, checkout->shown);
    /* The folders above the fixed path are only mirrors, where no new file can be made. */
    return strstr(script, "..") ? checkout_real_path(checkout, shown) : g_steal_pointer(&shown);
}

static bool run_hook(struct stage *stage, const char *name, char *script, GError **error)
{
    static const bool only_zero[EXIT_STATUSES] = {true};
    if (!script)
        return true;
    if (!stage->hook_launcher && !(stage->hook_launcher = start_launcher(stage, error)))
        return false;

    /* Each hook has a log of its own, since a server that setup started goes on writing to it. */
    g_autofree char *log = g_build_filename(stage->shown_private, name, NULL);
    g_autofree char *directory = hook_directory(stage, script);
    g_auto(GStrv) arguments = script_of_hook(script);
    struct launch launch = {
        .program = SCRIPT_SHELL,
        .arguments = arguments,
        .environment = stage->usual_environment,
        .directory = directory,
        .output = log,
        .errors = log,
        .timeout = MAX(native_timeout(stage->benchmark, stage->conditions), DEFAULT_TIMEOUT_SECONDS),
        .keep_children = true,
        .fixed_limits = true,
        .cpu = -1,
    };
    return run_checked(stage, stage->hook_launcher, &launch, name, script, only_zero, error);
}

bool stage_set_up(struct stage *stage, GError **error)
{
    return run_hook(stage, "setup", stage->benchmark->setup, error);
}

static struct launch native_launch(const struct stage *stage)
{
    return (struct launch){
        .program = stage->program,
        .arguments = stage->arguments,
        .environment = stage->environment,
        .directory = stage->run_directory ? stage->run_directory : stage->directory,
        .input = stage->input,
        .output = stage->output,
        .errors = stage->errors,
        .timeout = native_timeout(stage->benchmark, stage->conditions),
        .linger = LINGER_SECONDS,
        .fixed_limits = true,
        .cpu = -1,
    };
}

/* A hook may check or remove what the command wrote, and a sealed run has left nothing. */
static void write_for_real(struct stage *stage)
{
    struct launch launch = native_launch(stage);
    stage_run(stage, &launch, NULL);
}

bool stage_clean_up(struct stage *stage, GError **error)
{
    if (stage->benchmark->cleanup && stage->writes_withheld)
        write_for_real(stage);
    interrupt_shield(true);
    bool clean = run_hook(stage, "cleanup", stage->benchmark->cleanup, error);
    interrupt_shield(false);
    return clean;
}

bool stage_find_own_program(struct stage *stage, GError **error)
{
    const char *name = stage->arguments[0];
    g_autofree char *directory = stage_real_path(stage, ".");
    if (!g_file_test(directory, G_FILE_TEST_IS_DIR))
        return fail(error, ERROR_MEASUREMENT, "there is no folder '%s' to run in",
                    stage->benchmark->directory ? stage->benchmark->directory : stage->conditions->checkout->folder);
    stage->program = stage_find_program(stage, name);
    if (stage->program)
        return true;
    g_autofree char *beside = stage_real_path(stage, name);
    if (g_file_test(beside, G_FILE_TEST_IS_REGULAR))
        return fail(error, ERROR_MEASUREMENT, "'%s' is not on PATH; write './%s'", name, name);
    return fail(error, ERROR_MEASUREMENT, "program '%s' not found%s", name, strchr(name, '/') ? "" : " on PATH");
}

bool stage_prepare(struct stage *stage, struct launch *launch, GError **error)
{
    bool prepared =
        stage->is_prepared || (stage->writes_withheld && run_hook(stage, "prepare", stage->benchmark->prepare, NULL));
    if (stage->writes_withheld && !prepared)
        write_for_real(stage);
    if ((!prepared && !run_hook(stage, "prepare", stage->benchmark->prepare, error)) ||
        (!stage->program && !stage_find_own_program(stage, error)))
        return false;
    unlink(stage->regions);
    *launch = native_launch(stage);
    return true;
}

/* A program that overlooks failed writes would seem to have become faster. */
static bool check_space(const struct stage *stage, GError **error)
{
    struct statvfs disk;
    if (fstatvfs(stage->scratch->lock, &disk) || !disk.f_blocks || disk.f_bavail || (disk.f_bfree && !geteuid()))
        return true;
    g_autofree char *parent = g_path_get_dirname(stage->scratch->path);
    return fail(error, ERROR_MEASUREMENT, "the disk was full, so the command's output in %s may be cut short", parent);
}

static bool run_command(struct stage *stage, const struct launch *launch, GError **error)
{
    const struct benchmark *benchmark = stage->benchmark;
    const char *script = benchmark->arguments ? NULL : benchmark->command;
    const bool *good_exits = benchmark->framework ? NULL : benchmark->good_exits;
    return run_checked(stage, stage->launcher, launch, "the command", script, good_exits, error) &&
           check_space(stage, error);
}

static bool start_server(struct stage *stage, struct launcher *launcher, const struct launch *client, unsigned port,
                         GError **error)
{
    static const bool only_zero[EXIT_STATUSES] = {true};
    g_autofree char *log = g_build_filename(stage->shown_private, "server", NULL);
    g_auto(GStrv) arguments = server_script(stage->benchmark->server, NULL, port);
    struct launch launch = {
        .program = SERVER_SHELL,
        .arguments = arguments,
        .environment = client->environment,
        .directory = client->directory,
        .errors = log,
        .keep_children = true,
        .fixed_limits = true,
        .cpu = -1,
    };
    if (!run_checked(stage, launcher, &launch, "the server", NULL, only_zero, error))
        return false;
    if (server_await(launcher, client->timeout, error))
        return true;
    g_autofree char *errors = stage_real_path(stage, log);
    stage->last_run.stderr_tail = file_tail(errors, stage->conditions->passed);
    return false;
}

static bool run_with_server(struct stage *stage, struct launch client, GError **error)
{
    g_autoptr(launcher) launcher = start_launcher(stage, error);
    unsigned port = launcher ? server_free_port(error) : 0;
    g_auto(GStrv) arguments = server_fill_port(client.arguments, port);
    g_auto(GStrv) environment = server_environment(client.environment, port);
    client.arguments = arguments;
    client.environment = environment;
    client.count_events = false;
    if (!port || !start_server(stage, launcher, &client, port, error))
        return false;

    int64_t before = server_usage(launcher).cpu_ns;
    if (!run_command(stage, &client, error))
        return false;
    stage->served = server_usage(launcher);
    stage->served.cpu_ns -= before;
    return (stage->served.max_rss_bytes && stage->served.cpu_ns >= 0) ||
           fail(error, ERROR_MEASUREMENT, "the server ended before the command did");
}

/* A simulation, which is steady, starts the server by itself. */
bool stage_run(struct stage *stage, const struct launch *launch, GError **error)
{
    stage->writes_withheld = stage->is_prepared = false;
    if (!stage->benchmark->server || launch->steady)
        return run_command(stage, launch, error);
    if (!checkout_enter(stage->conditions->checkout, error))
        return false;
    bool ran = run_with_server(stage, *launch, error);
    checkout_leave(stage->conditions->checkout);
    return ran;
}

char *stage_code_left_running(const struct stage *stage)
{
    g_autoptr(GArray) processes = stage->hook_launcher ? launcher_kept(stage->hook_launcher) : NULL;
    for (guint i = 0; processes && i < processes->len; i++) {
        g_autoptr(GPtrArray) code = process_code(g_array_index(processes, pid_t, i));
        array_foreach (const char *path, code) {
            const char *rest;
            bool is_installed = strstr(path, "/site-packages/") || strstr(path, "/node_modules/");
            if (!is_installed && checkout_locate(stage->conditions->checkout, path, &rest) == PLACE_OWN)
                return g_strconcat(".", rest, NULL);
        }
    }
    return NULL;
}

void stage_report_failure(struct stage *stage, const char *message, struct result *result)
{
    result_fail(result, stage->last_run.ending == ENDED_TIMEOUT ? STATUS_TIMEOUT : STATUS_FAILED, message);
    g_free(result->stderr_tail);
    g_free(result->backtrace);
    result->stderr_tail = g_steal_pointer(&stage->last_run.stderr_tail);
    result->backtrace = g_steal_pointer(&stage->last_run.backtrace);

    struct launch launch;
    if (stage->last_run.crashed && !stage->benchmark->server && stage_prepare(stage, &launch, NULL) &&
        checkout_enter(stage->conditions->checkout, NULL)) {
        g_autofree char *backtrace = launcher_trace_crash(stage->launcher, &launch);
        result->backtrace = secrets_mask(backtrace, stage->conditions->passed);
        checkout_leave(stage->conditions->checkout);
    }
}

char *stage_output_digest(const struct stage *stage)
{
    g_autofree char *path = stage_real_path(stage, stage->output);
    return output_digest(path);
}
