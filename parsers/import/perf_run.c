#include "parsers/import/perf_run.h"

#include <math.h>
#include <string.h>

#define MODIFIERS "ukhIGHpPSDWeb"

struct counter {
    char *event;    /* as perf printed it */
    char *name;     /* ours, without the kind of core */
    bool of_a_core; /* one part of a hybrid processor's count */
    bool user_only;
    bool totalled;  /* it has had a line that is no interval's */
    char *interval; /* of the last line with a value */
    char *missing;  /* why there is no value; NULL if there is one */
    double value;
    double running; /* its smallest share of the time */
    double running_ns;
    double enabled_ns; /* 0 if unknown */
};

static const char *const our_names[][2] = {
    {"cpu-cycles", "cycles"},         {"branch-instructions", "branches"},
    {"faults", "page-faults"},        {"cs", "context-switches"},
    {"migrations", "cpu-migrations"}, {"time elapsed", "wall_ns"},
    {"duration_time", "wall_ns"},     {"user", "user_ns"},
    {"user_time", "user_ns"},         {"sys", "sys_ns"},
    {"system_time", "sys_ns"},
};

/* Reads a number of any locale. The last group of thousands has three digits, which perf's decimals never have. */
static double parse_number(const char *text, bool never_grouped, bool *fractional)
{
    const char *end = text + strlen(text), *mark = end;
    while (mark > text && g_ascii_isdigit(mark[-1]))
        mark--;
    *fractional = mark > text && strchr(".,", mark[-1]) && (never_grouped || end - mark != 3);

    g_autoptr(GString) plain = g_string_new(NULL);
    for (; text < end; text++)
        if (g_ascii_isdigit(*text) || (*fractional && text + 1 == mark))
            g_string_append_c(plain, g_ascii_isdigit(*text) ? *text : '.');
    return plain->len ? g_ascii_strtod(plain->str, NULL) : NAN;
}

/* Times come out in nanoseconds. */
static double value_of(const struct perf_line *line, const char *name)
{
    bool seconds = !strcmp(line->unit, "seconds"), fractional;
    double value = parse_number(line->value, seconds, &fractional);
    /* Without a unit, old clocks are milliseconds with a fraction, and new ones whole nanoseconds. */
    bool milliseconds = !g_ascii_strcasecmp(line->unit, "msec") ||
                        (!*line->unit && fractional && value != trunc(value) && g_str_has_suffix(name, "-clock"));
    return seconds ? round(value * 1e9) : milliseconds ? round(value * 1e6) : value;
}

/* Takes apart "cycles", "cycles:u" and "cpu_core/cycles/u". An event with other limits than user mode keeps its name.
 */
static void name_counter(struct counter *counter)
{
    g_auto(GStrv) parts = g_regex_split_simple("^(?|(cpu|cpu_core|cpu_atom|cpu_lowpower)/([^/=,:]+):?([" MODIFIERS
                                               "]*)/([" MODIFIERS "]*)|()([^/]+?)(?::([" MODIFIERS "]+))?)()$",
                                               counter->event, 0, 0);
    g_autofree char *modifiers = g_strv_length(parts) > 5 ? g_strconcat(parts[3], parts[4], NULL) : NULL;
    bool user = modifiers && strchr(modifiers, 'u'), kernel = modifiers && strchr(modifiers, 'k');
    const char *name = modifiers && (user || !kernel) ? parts[2] : counter->event;
    for (size_t i = 0; i < G_N_ELEMENTS(our_names); i++)
        if (!strcmp(our_names[i][0], name))
            name = our_names[i][1];
    counter->name = g_strdup(name);
    counter->user_only = user && !kernel && !g_str_has_suffix(name, "-clock") && !g_str_has_suffix(name, "_ns");
    counter->of_a_core = name != counter->event && g_str_has_prefix(parts[1], "cpu_");
}

static void counter_free(void *data)
{
    struct counter *counter = data;
    g_free(counter->event);
    g_free(counter->name);
    g_free(counter->interval);
    g_free(counter->missing);
    g_free(counter);
}

struct perf_run *perf_run_new(const char *cgroup)
{
    struct perf_run *run = g_new(struct perf_run, 1);
    *run = (struct perf_run){g_strdup(cgroup), g_ptr_array_new_with_free_func(counter_free)};
    return run;
}

void perf_run_free(struct perf_run *run)
{
    g_free(run->cgroup);
    g_ptr_array_unref(run->counters);
    g_free(run);
}

static gboolean has_event(const void *counter, const void *event)
{
    return !strcmp(((const struct counter *)counter)->event, event);
}

bool perf_run_began_with(const struct perf_run *run, const char *event)
{
    const struct counter *first = run->counters->pdata[0];
    return first->totalled && has_event(first, event);
}

bool perf_run_is_summed_up_by(const struct perf_run *run, const struct perf_line *line)
{
    const struct counter *first = run->counters->pdata[0];
    /* Text has no running times. They add up exactly, which scaled values need not. */
    return has_event(first, line->event) &&
           (line->kind == PERF_TEXT || first->running_ns == g_ascii_strtod(line->running_ns, NULL) ||
            first->value == value_of(line, first->name));
}

static struct counter *add_counter(struct perf_run *run, const struct perf_line *line)
{
    struct counter *counter = g_new(struct counter, 1);
    *counter = (struct counter){.event = g_strdup(line->event), .running = 1};
    counter->missing = g_strconcat("perf says ", line->value, NULL);
    name_counter(counter);
    g_ptr_array_add(run->counters, counter);
    return counter;
}

bool perf_run_add(struct perf_run *run, const struct perf_line *line, GError **error)
{
    guint index;
    bool known = g_ptr_array_find_with_equal_func(run->counters, line->event, has_event, &index);
    if (!known && run->counters->len >= MAX_METRICS)
        return fail(error, ERROR_INPUT, "more events than the limit of %d", MAX_METRICS);
    struct counter *counter = known ? run->counters->pdata[index] : add_counter(run, line);
    counter->totalled |= !*line->interval;
    if (*line->value == '<' || !g_strcmp0(counter->interval, line->interval))
        return true;

    if (!*line->interval) {
        counter->value = 0;
        counter->running = 1;
    }
    bool fractional;
    double running = *line->running_percent ? parse_number(line->running_percent, true, &fractional) / 100 : 1;
    counter->value += value_of(line, counter->name);
    counter->running = MIN(counter->running, running);
    counter->running_ns += g_ascii_strtod(line->running_ns, NULL);
    counter->enabled_ns = running > 0 ? g_ascii_strtod(line->running_ns, NULL) / running : 0;
    g_clear_pointer(&counter->missing, g_free);
    g_free(counter->interval);
    counter->interval = g_strdup(line->interval);
    return isfinite(counter->value) || fail(error, ERROR_INPUT, "'%s' is not a number", line->value);
}

static void add_sample(struct result *row, const char *name, const struct counter *counter, GHashTable *added)
{
    if (counter->missing && !result_series(row, name))
        fields_set(row->absent, name, counter->missing);
    struct series *series =
        counter->missing || g_hash_table_contains(added, name) ? NULL : row_add_sample(row, name, counter->value);
    if (!series)
        return;
    g_hash_table_add(added, series->name);
    series->running = MIN(series->running, counter->running);
    if (counter->user_only && !series->scope)
        series->scope = g_strdup("user");
}

/*
 * For one task, each kind of core's count is already scaled to the whole run, so a plain sum would count the run
 * twice. Counters of the whole system, whose times differ or overlap, do add up.
 */
static struct counter combine_cores(GPtrArray *counters, const struct counter *first)
{
    struct counter whole = {.user_only = first->user_only, .missing = first->missing, .running = 1};
    double seen = 0, running = 0, enabled_ns = 0;
    bool whole_system = false;
    array_foreach (const struct counter *part, counters) {
        if (!part->of_a_core || part->missing || part->user_only != first->user_only ||
            strcmp(part->name, first->name) != 0)
            continue;
        whole_system |= enabled_ns > 0 && fabs(part->enabled_ns / enabled_ns - 1) > 0.1;
        enabled_ns = part->enabled_ns;
        seen += part->value * part->running;
        running += part->running;
        whole.value += part->value;
        whole.running = MIN(whole.running, part->running);
        whole.missing = NULL;
    }
    if (!whole_system && running > 0 && running < 1.02) {
        whole.value = round(seen / running);
        whole.running = MIN(running, 1);
    }
    return whole;
}

static double last_sample(const struct result *row, const char *name, GHashTable *added)
{
    GArray *values = g_hash_table_contains(added, name) ? result_series(row, name)->values : NULL;
    return values ? g_array_index(values, double, values->len - 1) : NAN;
}

static struct result *row_of(const struct perf_run *run, const char *command, struct rows *rows)
{
    if (!*run->cgroup)
        return rows_of_command(rows, command);
    g_autofree char *name = g_strconcat(command && *command ? command : rows->file, ":cgroup=", run->cgroup, NULL);
    struct result *row = result_new(name);
    fields_set(row->params, "cgroup", run->cgroup);
    return rows_add(rows, row);
}

bool perf_run_finish(const struct perf_run *run, const char *command, struct rows *rows, GError **error)
{
    struct result *row = row_of(run, command, rows);
    g_autoptr(GHashTable) added = g_hash_table_new(g_str_hash, g_str_equal);

    /* Where an event was counted both ways, the count with the kernel's share gets our name. */
    for (int user_only = 0; user_only <= 1; user_only++) {
        array_foreach (const struct counter *counter, run->counters) {
            if (counter->user_only != user_only)
                continue;
            if (counter->of_a_core || (user_only && g_hash_table_contains(added, counter->name)))
                add_sample(row, counter->event, counter, added);
            struct counter whole = counter->of_a_core ? combine_cores(run->counters, counter) : *counter;
            add_sample(row, counter->name, &whole, added);
        }
    }
    double cpu = last_sample(row, "user_ns", added) + last_sample(row, "sys_ns", added);
    row_add_sample(row, "cpu_ns", isnan(cpu) ? last_sample(row, "task-clock", added) : cpu);
    return row_check_size(row, error);
}
