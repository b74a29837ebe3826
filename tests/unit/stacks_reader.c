#include "parsers/profile/stacks.h"
#include "parsers/profile/writer.h"
#include "tests/unit/profile_text.h"

#include <criterion/criterion.h>
#include <string.h>

static const char sample[] = "stacks 1\nevents Ir Calls\nobject 1 /a%20b/program\n"
                             "code 1 1 10\ncode 2 1 20\ncode 3 1 21\ncode 4 1 30\n"
                             "source 5 7 lib.py Cart.add\nlabel 6 syscall%20read\nfuture 1 2\n"
                             "root 1\nroot 2 region:a%20b function\n"
                             "frame 3 1 1\nframe 4 2 1\nframe 5 4 2\n"
                             "unit 1 2 5 1\nunit 1 3 2\n"
                             "cost 1 1 100 1\nruns 3 1 10\nruns 4 1 1 1 2\ncost 5 4 9 1\ncost 5 5 40\ncost 5 6 1\n"
                             "summary 241 15\n";

/* main at 0x10; work at 0x20, with step inlined at 0x21; and the body of work at 0x30. */
static void name_code(const char *object, uint64_t address, GArray *sites, G_GNUC_UNUSED void *data)
{
    cr_assert(object);
    static const char *const names[] = {NULL, "main", "_Z4workv", "_Z4workv.part.0"};
    g_array_append_vals(sites, &(struct site){.file = "a.cc", .function = names[address >> 4 & 3], .line = 3}, 1);
    if (address == 0x21)
        g_array_append_vals(sites, &(struct site){.file = "a.h", .function = "step", .inlined = true}, 1);
}

static GHashTable *read_copies(const char *text, int copies, const GPtrArray *scopes, GError **error)
{
    g_autoptr(GString) files = g_string_new(NULL);
    while (copies--)
        g_string_append_len(files, text, (gssize)strlen(text) + 1);
    return stacks_read(files, &(struct stacks_request){scopes, name_code, NULL}, error);
}

static int64_t self_of(const struct profile *profile, const char *name, int event)
{
    int64_t sum = 0;
    array_foreach (const struct profile_function *function, profile->functions)
        sum += g_str_has_prefix(function->name, name) ? function->self[event] : 0;
    return sum;
}

Test(stacks_reader, each_scope_adds_up_over_all_processes)
{
    g_autoptr(GHashTable) scopes = read_copies(sample, 2, NULL, NULL);
    cr_assert_eq(g_hash_table_size(scopes), 3);
    const struct contexts *whole = g_hash_table_lookup(scopes, SCOPE_WHOLE);
    const struct contexts *region = g_hash_table_lookup(scopes, SCOPE_REGION "a b");
    cr_assert(whole->profile->totals[0] == 482 && region->profile->totals[0] == 142);
    cr_assert(self_of(whole->profile, "step", 0) == 52 && self_of(region->profile, "step", 0) == 12);
    cr_assert_eq(self_of(whole->profile, "work()", 1), 26, "going on into its body is no further call");
    cr_assert(self_of(region->profile, "Cart.add", 0) == 80 && self_of(region->profile, "[syscall read]", 0) == 2);

    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_ptr_array_add(wanted, SCOPE_FUNCTION);
    g_autoptr(GHashTable) few = read_copies(sample, 1, wanted, NULL);
    cr_assert(g_hash_table_size(few) == 1 && g_hash_table_contains(few, SCOPE_FUNCTION));
}

Test(stacks_reader, what_is_written_for_other_tools_reads_back)
{
    g_autoptr(GHashTable) scopes = read_copies(sample, 1, NULL, NULL);
    const struct contexts *whole = g_hash_table_lookup(scopes, SCOPE_WHOLE);
    for (int calls = 0; calls <= 1; calls++) {
        g_autoptr(GString) text = contexts_to_text(whole, "two\nlines", calls);
        g_autoptr(profile) again = profile_from_text(text->str);
        cr_assert(again->totals[0] == 241 && self_of(again, "step", 0) == 26);
        cr_assert_eq(again->calls->len, calls ? whole->profile->calls->len : 0);
    }
}

Test(stacks_reader, a_file_that_is_cut_or_damaged_never_gives_other_totals)
{
    for (size_t length = 0; length < strlen(sample) - 1; length++) {
        g_autofree char *start = g_strndup(sample, length);
        g_autoptr(GError) error = NULL;
        cr_assert(!read_copies(start, 1, NULL, &error) && error, "%s", start);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        g_autofree char *text = g_strdup(sample);
        int place = g_rand_int_range(random, (int)(strstr(text, "object") - text), (int)strlen(text));
        text[place] = "0139 \n-%f"[g_rand_int_range(random, 0, 9)];
        g_autoptr(GHashTable) scopes = read_copies(text, 1, NULL, NULL);
        const struct contexts *whole = scopes ? g_hash_table_lookup(scopes, SCOPE_WHOLE) : NULL;
        cr_assert(!scopes || whole->profile->totals[0] == 241, "%s", text);
    }
}
