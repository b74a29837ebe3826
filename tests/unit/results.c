#include "parsers/model/results_json.h"

#include <criterion/criterion.h>
#include <string.h>

/* Every key of format 1. This text stays as it is for good: files like it are stored, and must open whole. */
static const char format_1[] =
    "{'format':1,'label':'l','created':'2026-01-01T00:00:00Z','commit':'c0ffee','imported':true,'dirty':true,"
    "'fingerprint':{'engine':'tally'},'build':{'command':'b'},'machines':{'m':{'class':'k'}},'benchmarks':["
    "{'name':'a','params':{'p':'1'},'variant':'v','region':'r','command':'x y','status':'ok','engine':'tally',"
    "'stability':'varies','causes':['threads'],'clock_bound':true,'count_runs':5,"
    "'counts':{'Ir':9007199254740993,'other':0},'spread':{'Ir':{'min':1,'max':9007199254740995}},"
    "'samples':{'wall_ns':[1,2.5,3]},'origins':{'wall_ns':{'batches':[{'machine':'m','pair':'p','pass':0,'size':2},"
    "{'machine':'m','pass':1,'size':1}],'scope':'user','running':0.5}},'absent':{'cycles':'no PMU'},"
    "'hashes':{'definition':'d'},'thresholds':{'Ir':'2%'},'gate':false},"
    "{'name':'b','status':'timeout','error':'e','stderr':'s','backtrace':'t','stability':'unchecked'}]}";

static json_t *load(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    json_t *root = json_loads(quoted, 0, NULL);
    cr_assert(root, "%s", text);
    return root;
}

Test(results, format_1_opens_whole)
{
    g_autoptr(json_t) stored = load(format_1);
    g_autoptr(results) results = results_from_json(stored, NULL);
    cr_assert(results);
    g_autoptr(json_t) again = results_to_json(results);
    cr_expect(json_equal(stored, again));
}

Test(results, a_copy_is_whole_and_outlives_the_original)
{
    g_autoptr(json_t) stored = load(format_1);
    struct results *original = results_from_json(stored, NULL);
    g_autoptr(results) copy = results_copy(original);
    results_free(original);
    g_autoptr(json_t) again = results_to_json(copy);
    cr_expect(json_equal(stored, again));
}

Test(results, a_value_that_could_pass_for_a_measurement_is_refused)
{
    static const char *const rows[][2] = {
        {"{'name':'a','counts':{'Ir':-1}}", "\"Ir\""},
        {"{'name':'a','counts':{'Ir':'1'}}", "\"Ir\""},
        {"{'name':'a','counts':[1]}", "\"counts\""},
        {"{'name':'a','counts':{'Ir':5},'spread':{'Ir':{'min':6}}}", "spread"},
        {"{'name':'a','samples':{'wall_ns':[1,null]}}", "\"wall_ns\""},
        {"{'name':'a','samples':{'wall_ns':[1,2]},'origins':{'wall_ns':{'batches':[{'size':1}]}}}", "batches"},
        {"{'name':'a','status':'crashed'}", "status"},
        {"{'name':'a'},{'name':'a'}", "twice"},
        {"{}", "name"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = g_strdup_printf("{'format':1,'benchmarks':[%s]}", rows[i][0]);
        g_autoptr(json_t) root = load(text);
        g_autoptr(GError) error = NULL;
        g_autoptr(results) results = results_from_json(root, &error);
        cr_assert_null(results, "%s", text);
        cr_expect(strstr(error->message, rows[i][1]), "%s", error->message);
    }
}

Test(results, the_estimate_needs_every_count_that_it_weighs)
{
    static const char *const names[] = {"Ir", "Bcm", "Bim", "I1mr", "D1mr", "D1mw", "ILmr", "DLmr", "DLmw"};
    g_autoptr(result) result = result_new("a");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        cr_assert_null(result_count(result, "est_cycles"));
        result_set_count(result, names[i], 1);
        result_estimate_cycles(result);
    }
    cr_expect_eq(result_count(result, "est_cycles")->value, 1 + 5 * 10 + 3 * 100);
}
