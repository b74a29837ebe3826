#include "compare/verdict/causes.h"

#include "compare/wording.h"

/* A cause is named if it is this much of the whole change. */
#define TELLING_SHARE 0.25

/* With less work than this in its time, a row is taken to wait. */
#define BUSY_SHARE 0.9

static const struct part {
    const char *metric, *words;
} parts[] = {
    {"est_chains", "chains of dependent instructions"},
    {"est_costly", "costly instructions (division, atomics)"},
    {"est_branches", "branch misses"},
    {"est_memory", "cache misses"},
    {"est_sharing", "cache lines that threads fight over (false sharing, or a shared lock)"},
    {"est_syscalls", "system calls"},
    {"est_copies", "bytes copied by the kernel"},
    {"est_faults", "page faults"},
    {"est_tasks", "starting processes and threads"},
    {"est_sleep_ns", "sleeping"},
    {"est_disk_ns", "waiting for the disk (fsync)"},
};

struct cause {
    double nanoseconds; /* in the direction of the change */
    char *text;
};

struct span {
    double old, new;
};

static double for_one(double total, const struct result *result)
{
    return result->per ? total / result->per : total;
}

static struct span span_of(const struct row *row, const char *metric)
{
    const struct change *change = row_change(row, metric);
    if (!change || isnan(change->difference))
        return (struct span){0};
    return (struct span){for_one(result_count(row->old, metric)->value, row->old),
                         for_one(result_count(row->new, metric)->value, row->new)};
}

static struct span time_of(const struct row *row, const char *metric)
{
    struct span span = span_of(row, metric);
    double rate = unit_of(metric) == UNIT_NANOSECONDS ? 1 : MODEL_CYCLES_PER_NANOSECOND;
    return (struct span){span.old / rate, span.new / rate};
}

static char *from_to(struct span span, enum metric_unit unit)
{
    g_autofree char *old = number_brief(span.old, unit), *new = number_brief(span.new, unit);
    return g_strdup_printf("from %s to %s", old, new);
}

static int direction_of(const struct row *row, const char *metric)
{
    const struct change *change = row_change(row, metric);
    return change ? change->direction : 0;
}

bool knows_costs(const struct row *row)
{
    const struct change *change = row_change(row, "est_issue");
    return change && !isnan(change->difference);
}

/* More instructions bring more of every cost with them, which is no news. */
static struct cause weigh_part(const struct row *row, const struct part *part, int direction)
{
    struct span time = time_of(row, part->metric), instructions = span_of(row, "Ir");
    double growth = instructions.old > 0 ? instructions.new / instructions.old : 1;
    double expected = time.old * (direction > 0 ? fmax(growth, 1) : fmin(growth, 1));
    g_autofree char *amounts = from_to(time, UNIT_NANOSECONDS);
    g_autofree char *calls = from_to(span_of(row, "syscalls"), UNIT_EVENTS);
    return (struct cause){direction * (time.new - expected),
                          g_str_equal(part->metric, "est_syscalls")
                              ? g_strdup_printf("%s went %s, and their time %s", part->words, calls, amounts)
                              : g_strdup_printf("%s went %s", part->words, amounts)};
}

static struct cause weigh_parallelism(const struct row *row, int direction)
{
    struct span wall = time_of(row, "est_wall_ns"), work = time_of(row, "est_cycles");
    struct span sleep = time_of(row, "est_sleep_ns"), disk = time_of(row, "est_disk_ns");
    struct span busy = {wall.old - sleep.old - disk.old, wall.new - sleep.new - disk.new};
    if (busy.old <= 0 || busy.new <= 0 || work.old <= 0)
        return (struct cause){0};

    double nanoseconds = direction * (busy.new - busy.old *work.new / work.old);
    /* As in a function, whose work leaves out that of the threads that it waits for. */
    if (work.old < BUSY_SHARE * busy.old || work.new < BUSY_SHARE *busy.new) {
        struct span idle = {fmax(busy.old - work.old, 0), fmax(busy.new - work.new, 0)};
        g_autofree char *amounts = from_to(idle, UNIT_NANOSECONDS);
        return (struct cause){nanoseconds, g_strconcat("waiting for other threads or processes went ", amounts, NULL)};
    }
    struct span locks = time_of(row, "est_lock_ns");
    g_autofree char *old = number_format("%.1f", work.old / busy.old),
                    *new = number_format("%.1f", work.new / busy.new);
    if (g_str_equal(old, new))
        return (struct cause){0};
    const char *reason = direction > 0 && locks.new - locks.old > nanoseconds / 2
                             ? ", as threads wait longer for a lock or for each other"
                             : "";
    return (struct cause){nanoseconds, g_strdup_printf("%s of the work is parallel (from %s cores to %s)%s",
                                                       direction > 0 ? "less" : "more", old, new, reason)};
}

static int compare_causes(const void *a, const void *b)
{
    double x = ((const struct cause *)a)->nanoseconds, y = ((const struct cause *)b)->nanoseconds;
    return (x < y) - (x > y);
}

static void note_slowness(struct row *row, int direction)
{
    struct span wall = time_of(row, "est_wall_ns"), work = time_of(row, "est_cycles");
    double whole = fmax(direction * (wall.new - wall.old), direction * (work.new - work.old));
    struct cause causes[G_N_ELEMENTS(parts) + 1] = {weigh_parallelism(row, direction)};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        causes[i + 1] = weigh_part(row, &parts[i], direction);
    qsort(causes, G_N_ELEMENTS(causes), sizeof *causes, compare_causes);

    /* Where the instructions do not explain it, even a lesser cause is the best that there is. */
    bool needs_cause = direction_of(row, "Ir") != direction;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        if (causes[i].nanoseconds > (needs_cause && !i ? 0 : TELLING_SHARE * whole))
            g_string_append_printf(text, "%s%s", text->len ? "; " : "", causes[i].text);
        g_free(causes[i].text);
    }
    if (text->len)
        row_footnote(row, "estimated to be %s: %s", direction > 0 ? "slower" : "faster", text->str);
}

static void note_peak(struct row *row)
{
    const struct change *peak = row_change(row, "peak_bytes"), *allocated = row_change(row, "alloc_bytes");
    g_autofree char *amounts = from_to((struct span){peak->old.value, peak->new.value}, UNIT_BYTES);
    bool is_kept = allocated && allocated->verdict == VERDICT_UNCHANGED;
    row_footnote(row, "the peak of memory rose %s%s", amounts,
                 is_kept ? ", with no more allocated: more of it is in use at once" : "");
}

void note_causes(struct row *row)
{
    int work = direction_of(row, "est_cycles"), wall = direction_of(row, "est_wall_ns");
    if (knows_costs(row) && (work || wall))
        note_slowness(row, work > 0 || wall > 0 ? 1 : -1);
    if (direction_of(row, "peak_bytes") > 0)
        note_peak(row);
}
