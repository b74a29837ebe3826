#include "harness/measure/verify.h"

#include "harness/measure/parallel.h"
#include "harness/simulate/simulation.h"

#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define PADDING_BYTES 4096

struct caller {
    char **environment;
    sighandler_t user_signal;
    mode_t mask;
    struct rlimit files;
};

struct move {
    const char *name;
    int64_t size;
};

static struct caller change_caller(void)
{
    struct caller usual = {g_get_environ(), signal(SIGUSR1, SIG_IGN), umask(077), {0}};
    getrlimit(RLIMIT_NOFILE, &usual.files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){usual.files.rlim_cur * 3 / 4, usual.files.rlim_max});
    g_autofree char *padding = g_strnfill(PADDING_BYTES, 'x');
    g_setenv("BENCHGRIND_PADDING", padding, TRUE);
    g_setenv("LC_ALL", "C", TRUE);
    g_setenv("TZ", "EST5", TRUE);
    return usual;
}

static void restore_caller(struct caller *usual)
{
    static const char *const names[] = {"BENCHGRIND_PADDING", "LC_ALL", "TZ"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = g_environ_getenv(usual->environment, names[i]);
        if (value)
            g_setenv(names[i], value, TRUE);
        else
            g_unsetenv(names[i]);
    }
    g_strfreev(usual->environment);
    signal(SIGUSR1, usual->user_signal);
    umask(usual->mask);
    setrlimit(RLIMIT_NOFILE, &usual->files);
}

static struct profile *profile_on(struct trial *trial, int cpu, GError **error)
{
    struct request request = side_request(trial->side);
    request.detail = PROFILE_FUNCTIONS;
    request.cpu = cpu;
    request.world = trial->world;
    const struct executor *executor = trial->side->executor;
    g_autoptr(count_run) run = executor->open(trial, error) ? executor->simulate(trial, &request, error) : NULL;
    trial_close(trial);
    return run ? simulation_sum(run->profiles, error) : NULL;
}

static int by_size(const void *a, const void *b)
{
    int64_t x = ((const struct move *)a)->size, y = ((const struct move *)b)->size;
    return (x < y) - (x > y);
}

/* Leaves in @usual the difference between the two. */
static GPtrArray *moved_functions(struct profile *usual, const struct profile *changed, GError **error)
{
    guint events = usual->events->len;
    array_foreach (struct profile_function *profile_function, usual->functions)
        for (guint event = 0; event < events; event++)
            profile_function->self[event] *= -1;
    if (!profile_add(usual, changed, error))
        return NULL;

    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(struct move));
    array_foreach (const struct profile_function *function, usual->functions) {
        struct move move = {function->name, 0};
        for (guint event = 0; event < events; event++)
            move.size += llabs(function->self[event]);
        if (move.size)
            g_array_append_val(moves, move);
    }
    g_array_sort(moves, by_size);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < moves->len; i++)
        g_ptr_array_add(names, g_strdup(g_array_index(moves, struct move, i).name));
    return names;
}

GPtrArray *trial_verify(struct trial *trial, GError **error)
{
    int first = sched_getcpu(), other = first;
    for (int cpu = 0; cpu < CPU_SETSIZE && other == first; cpu++)
        if (cpu_is_available(cpu))
            other = cpu;

    g_autoptr(profile) usual = profile_on(trial, first, error);
    if (!usual)
        return NULL;
    struct caller caller = change_caller();
    g_autoptr(profile) changed = profile_on(trial, other, error);
    restore_caller(&caller);
    return changed ? moved_functions(usual, changed, error) : NULL;
}
