#include "harness/native/passes.h"

#include "harness/native/event_names.h"
#include "harness/native/samples.h"
#include "harness/process/events/counters.h"

#include <errno.h>
#include <fnmatch.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#define NO_TURN (-1)

/* Returns 0 if one of the event's parts has counted ever since it was opened, and otherwise NO_TURN. */
static int read_parts(const int *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct {
            uint64_t value, enabled, running;
        } reading;
        if (read(parts[i], &reading, sizeof reading) == sizeof reading && reading.running == reading.enabled)
            return 0;
    }
    return NO_TURN;
}

/*
 * Counts @codes in this thread, all at once. Returns 0, NO_TURN or an errno. No table could tell as much: a watchdog
 * or a hypervisor may hold counters, and some events fit only some of them.
 */
static int try_here(char **codes)
{
    if (!*codes)
        return 0;
    struct perf_event_attr whole = {.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING};
    struct perf_event_attr kinds[CORE_KINDS_LIMIT];
    event_find(*codes, &whole);
    int parts[CORE_KINDS_LIMIT], outcome = 0;
    size_t opened = 0;
    for (size_t i = 0, count = event_split(&whole, kinds); i < count; i++) {
        if ((parts[opened] = event_open(&kinds[i], 0, -1)) >= 0)
            opened++;
        else
            outcome = errno;
    }
    if (opened && !(outcome = try_here(codes + 1)))
        outcome = read_parts(parts, opened);
    while (opened)
        close(parts[--opened]);
    return outcome;
}

/* Where cores are of two kinds, the first CPU is of one and the last of the other. */
static int try_events(char **codes, int cpu)
{
    cpu_set_t available, one;
    sched_getaffinity(0, sizeof available, &available);
    int first = cpu, last = cpu, outcome = 0;
    for (int i = 0; cpu < 0 && i < CPU_SETSIZE; i++) {
        if (CPU_ISSET(i, &available)) {
            first = first < 0 ? i : first;
            last = i;
        }
    }
    const int ends[] = {first, last};
    for (size_t i = 0; i < G_N_ELEMENTS(ends) && !outcome; i++) {
        CPU_ZERO(&one);
        CPU_SET(ends[i], &one);
        sched_setaffinity(0, sizeof one, &one);
        outcome = try_here(codes);
    }
    sched_setaffinity(0, sizeof available, &available);
    return outcome;
}

struct packing {
    struct passes *passes;
    unsigned most_per_pass;
    int cpu;
};

static bool add_to_last_pass(const struct packing *packing, const char *code)
{
    GPtrArray *lists = packing->passes->lists;
    guint size = lists->len ? g_strv_length(lists->pdata[lists->len - 1]) : 0;
    if (!size || size >= MIN(packing->most_per_pass, COUNTERS_LIMIT))
        return false;
    char **list = lists->pdata[lists->len - 1] = g_renew(char *, lists->pdata[lists->len - 1], size + 2);
    list[size] = g_strdup(code);
    list[size + 1] = NULL;
    if (try_events(list, packing->cpu))
        g_clear_pointer(&list[size], g_free);
    return list[size];
}

/* An event that only a glob asked for is left out silently if it cannot be counted. */
static bool add_event(const struct packing *packing, const char *name, bool named, GError **error)
{
    struct passes *passes = packing->passes;
    g_autofree char *code = event_find(name, &(struct perf_event_attr){0})
                                ? g_strdup(name)
                                : event_names_encode(name, named ? error : NULL);
    if (!code)
        return !named;
    if (fields_get(passes->names, code))
        return true;

    char *alone[] = {code, NULL};
    int outcome = try_events(alone, packing->cpu);
    if (outcome && named) {
        g_autofree char *reason = outcome == NO_TURN ? g_strdup("no counter is free for it on every core; try --pin")
                                                     : samples_explain_refusal(outcome);
        fields_set(passes->refusals, name, reason);
    }
    if (outcome || g_strv_contains(usual_events, name))
        return true;
    fields_set(passes->names, code, name);
    if (!add_to_last_pass(packing, code))
        g_ptr_array_add(passes->lists, g_strdupv(alone));
    return true;
}

static bool add_matches(const struct packing *packing, const char *glob, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < event_count; i++)
        g_ptr_array_add(names, g_strdup(events[i].name));
    event_names_list(names);
    bool matched = false;
    for (guint i = 0; i < names->len; i++)
        if (!fnmatch(glob, names->pdata[i], FNM_CASEFOLD))
            matched = add_event(packing, names->pdata[i], false, NULL);
    return matched || fail(error, ERROR_INPUT, "no event of this machine matches '%s'", glob);
}

struct passes *passes_plan(char **wanted, unsigned most_per_pass, int cpu, GError **error)
{
    g_autoptr(passes) passes = g_new(struct passes, 1);
    *passes = (struct passes){g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev), fields_new(), fields_new()};
    struct packing packing = {passes, most_per_pass, cpu};
    for (size_t i = 0; !wanted && i < event_count; i++)
        if (events[i].type != PERF_TYPE_SOFTWARE)
            add_event(&packing, events[i].name, false, NULL);
    for (; wanted && *wanted; wanted++)
        if (!(strpbrk(*wanted, "*?[") ? add_matches(&packing, *wanted, error)
                                      : add_event(&packing, *wanted, true, error)))
            return NULL;
    return g_steal_pointer(&passes);
}

void passes_free(struct passes *passes)
{
    if (!passes)
        return;
    g_ptr_array_unref(passes->lists);
    g_tree_unref(passes->names);
    g_tree_unref(passes->refusals);
    g_free(passes);
}

void passes_finish(const struct passes *passes, struct result *result)
{
    fields_foreach (node, passes->names) {
        const char *code = field_key(node), *name = field_value(node);
        struct series *series = result_series(result, code);
        g_autofree char *reason = g_strdup(fields_get(result->absent, code));
        fields_set(result->absent, code, NULL);
        fields_set(result->absent, name, reason);
        if (series) {
            g_free(series->name);
            series->name = g_strdup(name);
        }
    }
    fields_foreach (node, passes->refusals)
        if (!result_series(result, field_key(node)))
            fields_set(result->absent, field_key(node), field_value(node));
    for (guint i = result->samples->len; i-- > 0;) {
        const struct series *series = result->samples->pdata[i];
        if (series->running < 1) {
            fields_set(result->absent, series->name, "its counter ran only part of the time");
            g_ptr_array_remove_index(result->samples, i);
        }
    }
}
