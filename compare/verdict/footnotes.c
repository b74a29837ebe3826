/* What the numbers of a row do not say by themselves. */
#include "compare/verdict/causes.h"
#include "compare/verdict/judge.h"
#include "compare/wording.h"

/* Misses that cost less than this share of the old instructions explain nothing. */
#define TELLING_SHARE 0.005

/* Layout has been seen to move time by some tens of percent, and no further. */
#define MOST_LAYOUT_FACTOR 1.5

static const struct miss_group {
    const char *name;
    const char *metrics[4];
} miss_groups[] = {
    {"last-level misses", {"ILmr", "DLmr", "DLmw"}},
    {"first-level misses", {"I1mr", "D1mr", "D1mw"}},
    {"branch misses", {"Bcm", "Bim"}},
};

struct misses {
    const char *name;
    double old, new;
    double cycles; /* what their change is estimated to cost */
};

char *describe_difference(const char *field, const char *old, const char *new)
{
    return g_strdup_printf("%s is '%s' on the old side and '%s' on the new", field, old ? old : "", new ? new : "");
}

static void note_variation(struct row *row, const struct result *side)
{
    if (!side || side->status != STATUS_OK)
        return;
    if (side->per && !side->group)
        row_footnote(row, "figures other than sizes are for one in %u", side->per);
    if (side->clock_bound)
        row_footnote(row, "its work follows the clock, so its counts get no verdict: fix the number of iterations");
    if (side->stability != STABILITY_VARIES)
        return;
    g_autoptr(GString) causes = g_string_new(NULL);
    for (guint i = 0; i < side->causes->len; i++)
        g_string_append_printf(causes, "%s%s", i ? ", " : ": ", (char *)side->causes->pdata[i]);
    row_footnote(row, "counts vary from run to run%s", causes->str);
}

static bool both_have(const struct row *row, const char *hash)
{
    return fields_get(row->old->hashes, hash) && fields_get(row->new->hashes, hash);
}

static bool differ_in(const struct row *row, const char *hash)
{
    return both_have(row, hash) && !g_str_equal(fields_get(row->old->hashes, hash), fields_get(row->new->hashes, hash));
}

void note_circumstances(struct row *row)
{
    note_variation(row, row->old);
    note_variation(row, row->new);
    if (!row->old || !row->new || row->old->status != STATUS_OK || row->new->status != STATUS_OK)
        return;

    if (differ_in(row, HASH_DEFINITION))
        row_footnote(row, "the benchmark's definition changed");
    if (differ_in(row, HASH_OUTPUT))
        row_footnote(row, "the outputs differ, so the two sides may not have done the same work");
}

static struct misses add_up(const struct row *row, const struct miss_group *group)
{
    struct misses misses = {.name = group->name};
    for (const char *const *metric = group->metrics; *metric; metric++) {
        const struct change *change = row_change(row, *metric);
        if (!change || isnan(change->difference))
            continue;
        misses.old += change->old.value;
        misses.new += change->new.value;
        misses.cycles += change->difference * metric_find(*metric)->cycle_weight;
    }
    return misses;
}

/* The misses that moved the cost furthest in @direction, as the end of a sentence; NULL if none moved it much. */
static char *blame_misses(const struct row *row, int direction, double instructions)
{
    struct misses most = {.cycles = direction * instructions * TELLING_SHARE};
    for (size_t i = 0; i < G_N_ELEMENTS(miss_groups); i++) {
        struct misses misses = add_up(row, &miss_groups[i]);
        if (misses.cycles * direction > most.cycles * direction)
            most = misses;
    }
    if (!most.name)
        return NULL;

    g_autofree char *old = number_brief(most.old, UNIT_EVENTS), *new = number_brief(most.new, UNIT_EVENTS);
    double fraction = relative_change(most.old, most.new);
    g_autofree char *amount = isinf(fraction) ? NULL
                              : fraction >= 1 ? g_strdup_printf(" %.0fx", fraction + 1)
                                              : g_strdup_printf(" %.0f%%", fabs(fraction) * 100);
    return g_strdup_printf(": %s %s%s, from %s to %s", most.name, direction > 0 ? "rose" : "fell", amount ? amount : "",
                           old, new);
}

/* The time metric with the most to say: one that rose, else one that fell, else one that surely stayed. */
static const struct change *telling_time(const struct row *row)
{
    const struct change *telling = NULL;
    changes_foreach (change, row) {
        const struct metric *metric = metric_find(change->metric);
        if (!metric || !metric->is_time)
            continue;
        if (change->direction > 0)
            return change;
        if (change->direction || (!telling && change->verdict == VERDICT_UNCHANGED))
            telling = change;
    }
    return telling;
}

/* Whether @time stayed put although @instructions moved far enough to show in it. */
static bool time_stood_still(const struct change *time, const struct change *instructions)
{
    return time && instructions->direction && fabs(instructions->relative.value) > 2 * time->threshold &&
           fabs(time->relative.value) < time->threshold;
}

static const char *cause_of_unseen(const struct change *time)
{
    return fabs(log1p(time->relative.value)) < log(MOST_LAYOUT_FACTOR)
               ? "which may be luck of code layout, or time that counts do not see"
               : "so it is time that counts do not see: a device, a peer outside the run, or a trait of this machine";
}

void note_disagreement(struct row *row)
{
    static const char *const amounts[] = {"fewer", "as many", "more"};
    static const char *const effects[] = {"faster", "about the same time", "slower"};
    const struct change *instructions = row_change(row, "Ir"), *estimate = row_change(row, "est_cycles");
    note_causes(row);
    if (!instructions || !instructions->gates || instructions->verdict == VERDICT_INCONCLUSIVE)
        return;

    const struct change *time = telling_time(row);
    bool timed = (time && time->direction) || time_stood_still(time, instructions);
    int counted = instructions->direction, estimated = estimate ? estimate->direction : 0;
    int effect = timed ? time->direction : estimated;
    const struct change *waiting = row_change(row, "est_wall_ns");
    bool is_waiting = timed && !counted && !estimated && waiting && waiting->direction == effect;
    if (effect == counted || is_waiting || (!timed && (!effect || knows_costs(row))))
        return;

    g_autofree char *misses = blame_misses(row, effect ? effect : -counted, instructions->old.value);
    if (timed && !counted && (estimate ? estimated != effect : !misses))
        row_footnote(row, "counts and time disagree: %s with unchanged counts, %s%s", effects[effect + 1],
                     cause_of_unseen(time), isnan(time->pairs) ? ", or noise between separate runs" : "");
    else
        row_footnote(row, "%s%s instructions, but %s%s%s", timed ? "counts and time disagree: " : "",
                     amounts[counted + 1], timed ? "" : "estimated to be ", effects[effect + 1], misses ? misses : "");
}
