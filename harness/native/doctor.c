#include "harness/native/doctor.h"

#include "harness/native/machine.h"
#include "harness/native/samples.h"
#include "harness/process/events/events.h"
#include "harness/process/launcher.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* More runnable tasks than this, on average, share caches and cores with a benchmark. */
#define QUIET_LOAD 0.5

#define CONTAINER_REMEDY "docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined ..."

static void finding_free(void *data)
{
    struct finding *finding = data;
    g_free(finding->text);
    g_free(finding->remedy);
    g_free(finding);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

void findings_add(GPtrArray *findings, const char *topic, enum health health, const char *remedy, const char *format,
                  ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){topic, health, g_strdup_vprintf(format, arguments), g_strdup(remedy)};
    va_end(arguments);
    g_ptr_array_add(findings, finding);
}

static bool setting_is(const char *path, const char *value)
{
    g_autofree char *setting = machine_setting(path);
    return !g_strcmp0(setting, value);
}

static void examine_launcher(GPtrArray *findings)
{
    g_autoptr(GError) error = NULL;
    launcher_free(launcher_new(NULL, &error));
    if (error)
        findings_add(findings, "launcher", HEALTH_BROKEN, "make install", "%s", error->message);
}

static const char *counters_remedy(int cause)
{
    if (cause == EBUSY)
        return "stop the profiler that holds them";
    if (cause != EACCES && cause != EPERM)
        return "turn on the virtual machine's PMU (QEMU: -cpu host,pmu=on), or use a physical machine";
    return machine_paranoid_level() > 2 ? "sudo sysctl kernel.perf_event_paranoid=1"
                                        : "docker run --cap-add PERFMON ...";
}

static void examine_counters(GPtrArray *findings)
{
    struct perf_event_attr cycles = {.disabled = true}, kinds[CORE_KINDS_LIMIT];
    event_find("cycles", &cycles);
    size_t kind_count = event_split(&cycles, kinds);
    int event = event_open(&cycles, 0, -1), cause = errno;
    if (event < 0) {
        g_autofree char *reason = samples_explain_refusal(cause);
        findings_add(findings, "counters", HEALTH_LIMITED, counters_remedy(cause), "no cycles or misses: %s", reason);
        return;
    }
    close(event);
    if (cycles.exclude_kernel)
        findings_add(findings, "counters", HEALTH_LIMITED, "sudo sysctl kernel.perf_event_paranoid=1",
                     "hardware counters work, but leave out the kernel's share");
    else
        findings_add(findings, "counters", HEALTH_GOOD, NULL, "hardware counters work");
    if (kind_count > 1)
        findings_add(findings, "cores", HEALTH_LIMITED, "benchgrind run --pin 0",
                     "%zu kinds of core, so times depend on where a run lands", kind_count);
}

static const char *namespaces_remedy(void)
{
    static const struct {
        const char *path, *forbids, *remedy;
    } switches[] = {
        {"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1",
         "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"},
        {"/proc/sys/kernel/unprivileged_userns_clone", "0", "sudo sysctl kernel.unprivileged_userns_clone=1"},
        {"/proc/sys/user/max_user_namespaces", "0", "sudo sysctl user.max_user_namespaces=10000"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
        if (setting_is(switches[i].path, switches[i].forbids))
            return switches[i].remedy;
    return CONTAINER_REMEDY;
}

static void examine_namespaces(GPtrArray *findings)
{
    const char *refusal = launcher_namespaces_refused();
    if (refusal)
        findings_add(findings, "namespaces", HEALTH_LIMITED, namespaces_remedy(),
                     "counts may depend on the checkout's path: %s", refusal);
    else
        findings_add(findings, "namespaces", HEALTH_GOOD, NULL, "every checkout is counted at the same path");
}

static void examine_backtraces(GPtrArray *findings)
{
    const char *scope = "/proc/sys/kernel/yama/ptrace_scope";
    if (setting_is(scope, "3") || (setting_is(scope, "2") && geteuid() != 0))
        findings_add(findings, "backtraces", HEALTH_LIMITED, "sudo sysctl kernel.yama.ptrace_scope=1",
                     "ptrace is forbidden, so crashes and hangs show no stack");
}

/* Reports a field of the machine's description, which is best at the value @good. */
static void examine_setting(GPtrArray *findings, GTree *machine, const char *topic, const char *good, const char *harm,
                            const char *remedy)
{
    const char *value = fields_get(machine, topic);
    if (!value)
        findings_add(findings, topic, HEALTH_GOOD, NULL, "the kernel offers no such setting here");
    else if (g_str_equal(value, good))
        findings_add(findings, topic, HEALTH_GOOD, NULL, "%s", value);
    else
        findings_add(findings, topic, HEALTH_LIMITED, remedy, "%s: %s", value, harm);
}

static void examine_processor(GPtrArray *findings)
{
    g_autoptr(GTree) machine = machine_describe();
    const struct machine_switch *turbo = machine_turbo_switch();
    g_autofree char *turbo_remedy = turbo ? g_strdup_printf("echo %s | sudo tee %s", turbo->off, turbo->path) : NULL;
    examine_setting(findings, machine, "governor", "performance", "the clock rate follows the load",
                    "echo performance | sudo tee " MACHINE_CPUS "/cpu*/cpufreq/scaling_governor");
    examine_setting(findings, machine, "turbo", "off", "the clock rate follows heat and other cores", turbo_remedy);
    examine_setting(findings, machine, "smt", "off", "a run may share its core with another thread",
                    "echo off | sudo tee " MACHINE_CPUS "/smt/control");
}

static void examine_load(GPtrArray *findings)
{
    double load;
    if (getloadavg(&load, 1) < 1)
        return;
    bool busy = load > QUIET_LOAD;
    findings_add(findings, "load", busy ? HEALTH_LIMITED : HEALTH_GOOD,
                 busy ? "ps -eo pcpu,pid,comm --sort=-pcpu | head    # then stop what you can" : NULL,
                 "%.2f on %d CPUs over the last minute%s", load, get_nprocs(),
                 busy ? ", so verdicts on time take more runs" : "");
}

void doctor_examine(GPtrArray *findings)
{
    examine_launcher(findings);
    examine_counters(findings);
    examine_namespaces(findings);
    examine_backtraces(findings);
    examine_processor(findings);
    examine_load(findings);
}
