#include "harness/native/samples.h"

#include "harness/native/machine.h"
#include "harness/process/protocol.h"

#include <errno.h>
#include <math.h>

char *samples_explain_refusal(int cause)
{
    if (cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV || cause == EINVAL)
        return g_strdup("this CPU or virtual machine has no such counter");
    if (cause == ENOSYS)
        return g_strdup("this kernel or sandbox has no perf_event_open");
    if (cause == EBUSY)
        return g_strdup("another program holds the counters");
    if (cause != EACCES && cause != EPERM)
        return g_strdup_printf("perf_event_open failed: %s", g_strerror(cause));

    int level = machine_paranoid_level();
    if (level > 2)
        return g_strdup_printf("not permitted: kernel.perf_event_paranoid is %d, and must be 2 or less", level);
    return g_strdup("not permitted: a container or security policy refuses perf_event_open");
}

static char *explain_absence(const struct reading *reading)
{
    switch (reading->state) {
    case READING_REFUSED:
        return samples_explain_refusal(reading->error);
    case READING_UNKNOWN:
        return g_strdup("no event has this name");
    case READING_COUNTED:
        return g_strdup("it happens in the kernel, so kernel.perf_event_paranoid must be 1 or less");
    default:
        return g_strdup("not counted in every run: the counter got no turn on the hardware");
    }
}

/* The kernel accounts for these without perf_event too, and for every user in full. */
static bool find_in_usage(const char *name, const struct usage *usage, double *value)
{
    const struct {
        const char *name;
        int64_t value;
    } accounts[] = {
        {"task-clock", usage->user_ns + usage->sys_ns},
        {"page-faults", usage->faults},
        {"context-switches", usage->switches},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(accounts); i++) {
        if (!strcmp(accounts[i].name, name)) {
            *value = accounts[i].value;
            return true;
        }
    }
    return false;
}

static void add_event(struct result *result, const char *name, const struct reading *reading, const struct usage *usage,
                      const struct batch *origin)
{
    if (fields_get(result->absent, name))
        return;
    /* The clocks run on in the kernel whatever is excluded. */
    bool partial = reading->user_only && !g_str_has_suffix(name, "-clock");
    bool counted = reading->state == READING_COUNTED && !(partial && !strcmp(name, "cpu-migrations"));
    double value;
    if ((!counted || partial) && find_in_usage(name, usage, &value)) {
        result_add_sample(result, name, counted ? fmax(value, reading->value) : value, origin);
    } else if (counted) {
        struct series *series = result_add_sample(result, name, round(reading->value), origin);
        series->running = MIN(series->running, reading->running);
        if (partial && !series->scope)
            series->scope = g_strdup("user");
    } else {
        g_autofree char *reason = explain_absence(reading);
        fields_set(result->absent, name, reason);
        g_ptr_array_remove(result->samples, result_series(result, name));
    }
}

static double counted_value(const struct reply *reply, char *const *names, const char *name)
{
    for (size_t i = 0; names && names[i]; i++)
        if (!strcmp(names[i], name) && reply->readings[i].state == READING_COUNTED)
            return reply->readings[i].value;
    return 0;
}

/*
 * The accounts leave out time that a hypervisor stole, so they come first. But they miss the children of a process
 * that ignores SIGCHLD, which shows as more faults in the counters than in the accounts.
 */
static double cpu_time(const struct reply *reply, char *const *names)
{
    double accounted = reply->usage.user_ns + reply->usage.sys_ns;
    bool incomplete = counted_value(reply, names, "page-faults") > reply->usage.faults;
    return incomplete ? fmax(accounted, counted_value(reply, names, "task-clock")) : accounted;
}

void samples_add(struct result *result, const struct reply *reply, char *const *names, const struct batch *origin)
{
    const struct usage *usage = &reply->usage;
    result_add_sample(result, "wall_ns", reply->wall_ns, origin);
    result_add_sample(result, "cpu_ns", cpu_time(reply, names), origin);
    result_add_sample(result, "user_ns", usage->user_ns, origin);
    result_add_sample(result, "sys_ns", usage->sys_ns, origin);
    result_add_sample(result, "max_rss_bytes", usage->max_rss_bytes, origin);
    for (size_t i = 0; names && names[i]; i++)
        add_event(result, names[i], &reply->readings[i], usage, origin);
}

void samples_add_last(const struct launcher *launcher, struct result *result, const struct batch *origin)
{
    char *const *names;
    const struct reply *reply = launcher_reply(launcher, &names);
    samples_add(result, reply, names, origin);
}

void samples_add_served(const struct launcher *launcher, struct server_usage server, struct result *result,
                        const struct batch *origin)
{
    char *const *events;
    result_add_sample(result, "wall_ns", launcher_reply(launcher, &events)->wall_ns, origin);
    result_add_sample(result, "cpu_ns", server.cpu_ns, origin);
    result_add_sample(result, "max_rss_bytes", server.max_rss_bytes, origin);
}
