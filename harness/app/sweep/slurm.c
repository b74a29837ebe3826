/* Runs jobs as a Slurm job array. The nodes see the repository, the journal and this program where we do. */
#include "harness/app/sweep/round.h"
#include "harness/process/secrets.h"
#include "parsers/model/digest.h"

#include <string.h>
#include <unistd.h>

/* The controller is asked less often as a round goes on. */
#define FIRST_POLL_SECONDS 0.5
#define LAST_POLL_SECONDS 10.0
#define POLL_GROWTH 1.05

/* How long the controller may fail to answer, as during a restart. */
#define PATIENCE_SECONDS 600

/* So that a second Ctrl-C does not end the scancel that the first one started. */
static void leave_group(void *unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
}

/* Variables such as SQUEUE_PARTITION would hide our own array from us. Tasks get sbatch's, so that keeps them all. */
static char **environment_for(const char *task_settings)
{
    char **environment = g_get_environ();
    if (task_settings)
        return g_environ_setenv(environment, TASK_VARIABLE, task_settings, TRUE);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_regex_match_simple("^(SQUEUE|SCANCEL|SINFO|SACCT)_", *name, G_REGEX_RAW, 0))
            environment = g_environ_unsetenv(environment, *name);
    return environment;
}

/* @task_settings are for sbatch, and otherwise NULL. */
static char *call(const char *const *arguments, const char *task_settings, GError **error)
{
    g_autofree char *output = NULL, *complaint = NULL;
    g_autoptr(GError) problem = NULL;
    int status;
    g_auto(GStrv) environment = environment_for(task_settings);
    if (!g_spawn_sync(NULL, (char **)arguments, environment, G_SPAWN_SEARCH_PATH, leave_group, NULL, &output,
                      &complaint, &status, &problem)) {
        fail(error, ERROR_MEASUREMENT, "%s; Debian has Slurm's commands in slurm-client", problem->message);
        return NULL;
    }
    if (!status)
        return g_strchomp(g_steal_pointer(&output));
    g_autofree char *masked = secrets_mask(complaint, NULL);
    fail(error, ERROR_MEASUREMENT, "%s failed: %s", arguments[0], g_strchomp(masked));
    return NULL;
}

/* A name that follows from the journal finds an array again even if its driver never learnt its id. */
static char *name_option(const struct journal *journal, const char *option)
{
    g_autofree char *digest = digest_of_text(journal->folder);
    return g_strdup_printf("%s=" PACKAGE "-%.12s", option, digest);
}

static char *user_option(void)
{
    return g_strdup_printf("--user=%u", getuid());
}

static bool cancel_where(const struct journal *journal, const char *filter, GError **error)
{
    g_autofree char *name = name_option(journal, "--name"), *user = user_option();
    g_autofree char *output = call(WORDS("scancel", "--quiet", name, user, filter), NULL, error);
    return output;
}

static bool cancel(const struct journal *journal, GError **error)
{
    return cancel_where(journal, NULL, error);
}

static char *task_script(const struct round *round)
{
    GString *script = g_string_new("exec");
    for (char **word = round->command; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(script, " %s", quoted);
    }
    g_string_append(script, " \"$SLURM_ARRAY_TASK_ID\"");
    return g_string_free(script, FALSE);
}

static bool submit(const struct round *round, GError **error)
{
    bool timed = false;
    array_foreach (struct job *job, round->jobs)
        timed |= job->samples;
    g_autoptr(GString) folder = g_string_new(round->journal->folder);
    g_string_replace(folder, "%", "%%", 0);
    g_autofree char *log = journal_log_path(folder->str, "%a"), *script = task_script(round);
    g_autofree char *tasks = g_strdup_printf("--array=0-%u", round->jobs->len - 1);
    g_autofree char *name = name_option(round->journal, "--job-name");

    /* The user's options come first, so that those which we rely on win. We retry lost tasks ourselves. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "sbatch");
    if (round->submit_options)
        g_strv_builder_addv(builder, (const char **)round->submit_options);
    g_strv_builder_add_many(builder, "--nodes=1", "--export=ALL", "--no-requeue", name, tasks, "--output", log,
                            "--wrap", script, timed ? "--exclusive" : NULL, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *output = call((const char *const *)arguments, round->settings, error);
    return output;
}

/* Slurm waits minutes before it gives up on a node, and its tasks with it. */
static void cancel_on_dead_nodes(const struct journal *journal)
{
    g_autofree char *dead = call(WORDS("sinfo", "--noheader", "--dead", "--format=%N"), NULL, NULL);
    g_autofree char *filter = dead && *dead ? g_strconcat("--nodelist=", g_strdelimit(dead, "\n", ','), NULL) : NULL;
    if (filter)
        cancel_where(journal, filter, NULL);
}

static bool watch(const struct round *round, GError **error)
{
    g_autofree char *name = name_option(round->journal, "--name"), *user = user_option();
    g_autoptr(GTimer) silence = g_timer_new();
    for (double pause = FIRST_POLL_SECONDS; round_goes_on(round); pause = MIN(pause * POLL_GROWTH, LAST_POLL_SECONDS)) {
        if (!round_may_start(round))
            cancel_where(round->journal, "--state=PENDING", NULL);
        bool patient = g_timer_elapsed(silence, NULL) < PATIENCE_SECONDS;
        g_autofree char *alive = call(WORDS("squeue", "--noheader", "--all", name, user, "--format=%i",
                                            "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED"),
                                      NULL, patient ? NULL : error);
        if (alive ? !*alive : !patient)
            return alive;
        if (alive) {
            g_timer_start(silence);
            cancel_on_dead_nodes(round->journal);
        }
        round_wait(round, -1, pause);
    }
    return true;
}

static bool run(struct round *round, GError **error)
{
    bool sound = submit(round, error) && watch(round, error);
    return cancel(round->journal, sound ? error : NULL) && sound;
}

const struct scheduler slurm_executor = {.name = "slurm", .many_machines = true, .recover = cancel, .run = run};
