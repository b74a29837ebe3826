#include "parsers/regions/regions.h"
#include "tests/unit/profile_text.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <string.h>

#define SEEN "desc: allocations: seen allocs=2 alloc_bytes=30\n"
#define HIDDEN "desc: allocations: hidden no%20symbols\n"
#define processes(...) profiles_of((const char *[]){__VA_ARGS__, NULL})

static GPtrArray *profiles_of(const char *const *descriptions)
{
    GPtrArray *profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    for (; *descriptions; descriptions++) {
        g_autofree char *text = g_strconcat(*descriptions, "cmd: x\nevents: Ir\nfl=f\nfn=f\n0 9\nsummary: 9\n", NULL);
        g_ptr_array_add(profiles, profile_from_text(text));
    }
    return profiles;
}

static int64_t count_of(const struct result *row, const char *name)
{
    const struct count *count = result_count(row, name);
    return count ? count->value : -1;
}

Test(regions, one_process_that_hides_allocations_hides_the_sum)
{
    g_autoptr(GPtrArray) seen = processes(SEEN, SEEN), mixed = processes(SEEN, HIDDEN, SEEN);
    g_autoptr(result) totals = result_new(NULL);
    cr_assert(allocations_of_profiles(seen, totals));
    cr_expect_eq(count_of(totals, "alloc_bytes"), 60);
    cr_expect_null(fields_get(totals->absent, "allocs"));

    cr_assert_not(allocations_of_profiles(mixed, totals));
    cr_expect_eq(totals->counts->len, 0);
    cr_expect_str_eq(fields_get(totals->absent, "alloc_bytes"), "no symbols");
}

Test(regions, regions_add_up_in_order_of_first_entry)
{
    g_autoptr(GPtrArray) profiles = processes(HIDDEN "desc: region: late 30 Ir=1\n",
                                              SEEN "desc: region: early 40 Ir=2 allocs=1 alloc_bytes=8\n"
                                                   "desc: region: late 50 Ir=4 allocs=1 alloc_bytes=8\n",
                                              SEEN "desc: region: early 9 Ir=8 allocs=1 alloc_bytes=8\n");
    g_autoptr(GPtrArray) rows = regions_of_profiles(profiles, NULL);
    cr_assert_eq(rows->len, 2);
    const struct result *early = rows->pdata[0], *late = rows->pdata[1];
    cr_expect_str_eq(early->region, "early");
    cr_expect(count_of(early, "Ir") == 10 && count_of(early, "alloc_bytes") == 16);
    cr_expect(count_of(late, "Ir") == 5 && count_of(late, "allocs") == -1);
    cr_expect_str_eq(fields_get(late->absent, "allocs"), "no symbols");
}

Test(regions, any_name_becomes_text_that_keeps_its_bytes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int round = 0; round < 100; round++) {
        char name[256] = {0};
        for (int i = g_rand_int_range(random, 1, sizeof name); i-- > 0;)
            name[i] = (char)g_rand_int_range(random, 1, 256);
        g_strdelimit(name, "\\", '/');
        g_autofree char *encoded = g_uri_escape_string(name, "=:/", FALSE);
        g_autofree char *line = g_strdup_printf(SEEN "desc: region: %s 1 Ir=1\n", encoded);
        g_autoptr(GPtrArray) profiles = processes(line), rows = regions_of_profiles(profiles, NULL);
        const char *text = ((struct result *)rows->pdata[0])->region;
        cr_assert(g_utf8_validate(text, -1, NULL));
        g_autoptr(GString) escaped = g_string_new(text);
        g_string_replace(escaped, "%", "%25", 0);
        g_string_replace(escaped, "\\x", "%", 0);
        g_autofree char *bytes = g_uri_unescape_string(escaped->str, NULL);
        cr_assert_str_eq(bytes, name);
    }
}

Test(regions, a_bad_count_is_an_error)
{
    static const char *const lines[] = {"desc: region: a 1 Ir=-1\n", "desc: region: a 1 Ir\n",
                                        "desc: region: a 1 Ir=9223372036854775807\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(GPtrArray) profiles = processes(lines[i], lines[i]);
        g_autoptr(GError) error = NULL;
        cr_expect_null(regions_of_profiles(profiles, &error), "%s", lines[i]);
        cr_expect(error && strstr(error->message, "Ir"));
    }
}

Test(regions, a_function_need_only_be_reached_in_one_process)
{
    g_autoptr(GPtrArray) profiles = processes(HIDDEN "desc: function: f missing - Ir=0\n",
                                              SEEN "desc: function: f reached - Ir=7 allocs=1 alloc_bytes=3\n",
                                              SEEN "desc: function: f unreached - Ir=0 allocs=0 alloc_bytes=0\n");
    g_autoptr(result) inside = function_of_profiles(profiles, NULL);
    cr_expect(count_of(inside, "Ir") == 7 && count_of(inside, "alloc_bytes") == 3);

    g_autoptr(GError) error = NULL;
    g_ptr_array_remove_index(profiles, 1);
    cr_assert_null(function_of_profiles(profiles, &error));
    cr_expect(strstr(error->message, "'f' was never reached"));
}

Test(regions, a_missing_native_file_has_no_regions_and_a_foreign_one_is_an_error)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *path = g_build_filename(folder, "regions", NULL);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    cr_expect(regions_read_native(path, rows, &(struct batch){0}, NULL));
    cr_assert(g_file_set_contents(path, "text", -1, NULL));
    cr_expect_not(regions_read_native(path, rows, &(struct batch){0}, &error));
    cr_expect(error && rows->len == 0);
    g_remove(path);
    g_rmdir(folder);
}
