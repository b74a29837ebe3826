#include "tests/unit/compare/sides.h"

#include "parsers/model/results_json.h"

struct results *side_of(const char *rows)
{
    g_autofree char *text = g_strdelimit(g_strdup_printf("{'format': 1, 'benchmarks': [%s]}", rows), "'", '"');
    g_autoptr(json_t) root = json_loads(text, 0, NULL);
    g_autoptr(GError) error = NULL;
    struct results *side = results_from_json(root, &error);
    cr_assert(side, "%s in %s", error ? error->message : "", text);
    return side;
}

struct comparison *compare_sides(struct results *old, struct results *new, struct rules rules)
{
    g_autoptr(GError) error = NULL;
    struct comparison *comparison = comparison_new(old, new, &rules, &error);
    cr_assert(comparison, "%s", error ? error->message : "");
    return comparison;
}

struct comparison *compare_rows(const char *old, const char *new, struct rules rules)
{
    return compare_sides(side_of(old), side_of(new), rules);
}

struct row *row_at(const struct comparison *comparison, unsigned index)
{
    return comparison->rows->pdata[index];
}

void add_pair(struct result *old, struct result *new, const char *metric, const char *machine, double before,
              double after)
{
    struct batch origin = {.machine = (char *)machine, .pair = "pair"};
    result_add_sample(old, metric, before, &origin);
    result_add_sample(new, metric, after, &origin);
}

char *render(const struct comparison *comparison, const char *format)
{
    return report_comparison(format_by_name(format, NULL), comparison, &(struct report_options){0});
}
