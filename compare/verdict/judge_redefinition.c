/* A gate judges a row by the base's definition. These are the rules for the one that the change puts in its place. */
#include "compare/verdict/judge.h"
#include "compare/wording.h"

const char *result_flaw(const struct result *result)
{
    if (result->status != STATUS_OK)
        return result->error ? result->error : status_names[result->status];
    if (result->clock_bound && !result->samples->len)
        return "its work follows the clock";
    const char *uncounted = fields_get(result->absent, ALL_COUNTS);
    return uncounted ? uncounted : fields_get(result->absent, ALL_SAMPLES);
}

static bool is_same_part(const struct result *a, const struct result *b)
{
    return g_str_equal(a->name, b->name) && !g_strcmp0(a->region, b->region);
}

static const struct result *find_redefined(const struct rules *rules, const struct result *wanted)
{
    for (guint i = 0; rules->redefined && i < rules->redefined->rows->len; i++)
        if (is_same_part(rules->redefined->rows->pdata[i], wanted))
            return rules->redefined->rows->pdata[i];
    return NULL;
}

/* The whole benchmark that @row is part of, under its new definition. NULL if it has none. */
static const struct result *redefined_whole(const struct row *row, const struct rules *rules)
{
    const struct result *own = find_redefined(rules, &(struct result){.name = row_result(row)->name});
    if (own)
        return own->status == STATUS_SKIPPED && row_result(row)->status == STATUS_SKIPPED ? NULL : own;
    /* A framework that failed before it showed any row. */
    const struct result *group =
        find_redefined(rules, &(struct result){.name = (char *)result_origin(row_result(row))});
    return group && group->status != STATUS_OK ? group : NULL;
}

/* Once the change has landed, nothing would show that its definition lost this row of a framework's. */
static void check_kept(struct row *row, const struct rules *rules)
{
    bool is_redefined = false;
    const GPtrArray *rows = rules->redefined ? rules->redefined->rows : NULL;
    array_foreach (const struct result *other, rows) {
        if (g_str_equal(other->name, row->new->name))
            return;
        is_redefined |= g_str_equal(result_origin(other), result_origin(row->new));
    }
    if (!is_redefined || !row->old)
        return;
    row_footnote(row, "the benchmark's definition changed, and the new one has no such row");
    if (!require_acceptance(row, rules, NULL, INFINITY))
        row->verdict = MAX(row->verdict, VERDICT_REMOVED);
}

/* The first row of that benchmark, regions included, that has a flaw under its new definition. */
static const struct result *flawed_part(const struct result *whole, const struct rules *rules)
{
    array_foreach (const struct result *part, rules->redefined->rows)
        if (g_str_equal(part->name, whole->name) && result_flaw(part))
            return part;
    return NULL;
}

bool judge_superseded(struct row *row, const struct judge *judge)
{
    const struct result *whole = row->old && row->new ? redefined_whole(row, judge->rules) : NULL;
    if (!whole || flawed_part(whole, judge->rules))
        return false;
    const char *on_base = result_flaw(row->old), *on_head = result_flaw(row->new);
    if (!on_base && !on_head)
        return false;
    row_footnote(row, "its new definition runs, but the base's %s: %s",
                 on_base ? "fails on the base" : "no longer does", on_base ? on_base : on_head);
    row->verdict = VERDICT_REMOVED;
    require_acceptance(row, judge->rules, NULL, INFINITY);
    return true;
}

/* A region that the new definition does not reach has fallen to nothing. */
static void check_work(struct row *row, const struct result *redefined, const struct rules *rules)
{
    g_autoptr(result) scaled = redefined && redefined->group ? result_scaled_like(redefined, row->new) : NULL;
    redefined = scaled ? scaled : redefined;
    const struct count *before = result_count(row->new, "Ir"),
                       *after = redefined ? result_count(redefined, "Ir") : NULL;
    if (!before || row->new->clock_bound)
        return;
    double fraction = relative_change(before->value, after ? after->value : 0);
    g_autofree char *amount = isfinite(fraction) ? number_percent(fraction) : g_strdup("up from zero");
    if (!row->new->region || fraction < COLLAPSE)
        row_footnote(row, "Ir under its new definition is %s against the base's", amount);
    if (fraction >= COLLAPSE || !row->new->gates)
        return;
    if (!require_acceptance(row, rules, "Ir", fraction)) {
        row->verdict = MAX(row->verdict, VERDICT_INCONCLUSIVE);
        note_collapse(row);
    }
}

void judge_redefinition(struct row *row, const struct judge *judge)
{
    const struct result *whole = row->new ? redefined_whole(row, judge->rules) : NULL;
    if (!whole && row->new)
        check_kept(row, judge->rules);
    if (!whole)
        return;
    const struct result *flawed = flawed_part(whole, judge->rules);
    if (!row->new->region)
        row_footnote(row, "the benchmark's definition changed, so both sides ran by the base's");
    if (flawed && !row->new->region) {
        g_autofree char *title = result_title(flawed);
        row_fail(row, "under its new definition, '%s' failed: %s", title, result_flaw(flawed));
    }
    if (!flawed && row->old)
        check_work(row, find_redefined(judge->rules, row->new), judge->rules);
}
