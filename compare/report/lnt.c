/* LNT's report, version 2: the new side's values. Its default suite refuses metrics other than its own. */
#include "compare/report/formats.h"

#define LNT_FAILED 1

static const struct {
    const char *metric, *field;
    double divisor;
} lnt_fields[] = {
    {"wall_ns", "execution_time", 1e9},
    {"max_rss_bytes", "mem_bytes", 1},
    {"size_bytes", "code_size", 1},
};

static json_t *test_to_json(const struct line *line)
{
    json_t *test = json_pack("{so}", "name", json_from_text(line->title));
    for (size_t i = 0; i < G_N_ELEMENTS(lnt_fields); i++) {
        const struct change *change = row_change(line->row, lnt_fields[i].metric);
        if (change && !isnan(change->new.value))
            json_object_set_new(
                test, lnt_fields[i].field,
                json_from_number(change_for_export(change, line->row).new.value / lnt_fields[i].divisor));
    }
    if (line->row->new->status != STATUS_OK || fields_get(line->row->new->absent, ALL_SAMPLES))
        json_object_set_new(test, "execution_status", json_integer(LNT_FAILED));
    return test;
}

/* Like machines share a name, so that the runs of a pool of CI runners form one series. */
static const char *machine_name(const struct results *results)
{
    const char *name = NULL;
    GHashTableIter iterator;
    void *id, *fields;
    for (g_hash_table_iter_init(&iterator, results->machines); g_hash_table_iter_next(&iterator, &id, &fields);) {
        const char *class = fields_get(fields, "class") ? fields_get(fields, "class") : id;
        if (!name || g_strcmp0(class, name) < 0)
            name = class;
    }
    return name ? name : "benchgrind";
}

/* LNT orders runs by the numbers in their revision, which a hash alone would shuffle. So the time comes first. */
static json_t *run_to_json(const struct results *results)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) created = results->created ? g_date_time_new_from_iso8601(results->created, utc) : NULL;
    g_autoptr(GDateTime) moment = created ? g_date_time_to_utc(created) : NULL;
    g_autofree char *time = moment ? g_date_time_format(moment, "%Y-%m-%dT%H:%M:%S") : NULL;
    g_autofree char *order = moment ? g_date_time_format(moment, "%Y%m%d%H%M%S") : g_strdup("0");
    g_autofree char *revision = g_strjoin("-", order, results->commit, NULL);
    return json_pack("{soss*ss*}", "llvm_project_revision", json_from_text(revision), "start_time", time, "end_time",
                     time);
}

char *render_lnt(const struct table *table)
{
    json_t *tests = json_array();
    array_foreach (const struct line *line, table->lines)
        if (line->row->new)
            json_array_append_new(tests, test_to_json(line));
    g_autoptr(json_t) root =
        json_pack("{sss{so}soso}", "format_version", "2", "machine", "name",
                  json_from_text(machine_name(table->results)), "run", run_to_json(table->results), "tests", tests);
    return json_to_text(root, true);
}
