#include "parsers/model/json_rows.h"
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

static char *read_back(json_t *root)
{
    g_autoptr(results) results = root ? results_from_json(root, NULL) : NULL;
    g_autoptr(json_t) again = results ? results_to_json(results) : NULL;
    json_decref(root);
    return again ? json_to_text(again, false) : g_strdup("refused");
}

Test(results, rows_left_as_text_read_as_in_a_whole_parse_whatever_the_damage)
{
    static const char bytes[] = "[]{}\"\\,: \n0";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned opened = 0;
    for (int round = 0; round < 3000; round++) {
        g_autofree char *text = g_strdelimit(g_strdup(format_1), "'", '"');
        size_t length = strlen(text);
        for (int i = 0; i < round % 3; i++)
            text[g_rand_int_range(random, 0, (int)length)] = bytes[g_rand_int_range(random, 0, sizeof bytes - 1)];
        g_autofree char *whole = read_back(json_parse("f", text, length, JSON_REJECT_DUPLICATES, NULL));
        g_autofree char *spared = read_back(json_parse_sparingly("f", text, length, NULL));
        cr_assert_str_eq(spared, whole, "%s", text);
        opened += round % 3 && *whole == '{';
    }
    cr_expect_gt(opened, 100);
}

Test(results, a_damaged_row_is_named_by_its_line)
{
    static const char text[] = "{\"format\": 1, \"benchmarks\": [\n{\"name\": \"a\"},\n{\"name\":\nb}]}";
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) root = json_parse_sparingly("f", text, strlen(text), &error);
    cr_assert_null(results_from_json(root, &error));
    cr_expect(g_str_has_prefix(error->message, "line 4: not valid JSON"), "%s", error->message);
}
