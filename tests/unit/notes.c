#include "harness/app/gate/drift.h"
#include "parsers/model/results_json.h"
#include "parsers/notes/details.h"
#include "parsers/notes/merge.h"
#include "parsers/notes/scan.h"
#include "parsers/notes/write.h"
#include "tests/unit/git_fixture.h"

#include <criterion/criterion.h>

#define WRITERS 8

/* Stored notes must open in every later release, so this text never changes. */
static const char layout_1[] =
    "benchgrind 1 c0ffee 1111 2222 2\n"
    "{\"format\":1,\"fingerprint\":{\"engine\":\"tally\"}}\n"
    "[\"Ir\",[\"wall_ns\",\"m\"]]\n"
    "{\"name\":\"a\"}\texact\td\to\t9007199254740993 2.5\t{\"status\":\"ok\",\"samples\":{\"wall_ns\":[2,3]}}\n"
    "{\"name\":\"b\",\"variant\":\"O2\"}\tfailed\td\t-\t- -\t{\"status\":\"failed\"}\n";

static struct results *decode(char *text, const char *commit)
{
    struct note_entry entry;
    return note_next_entry(&text, commit, &entry) ? note_decode_entry(&entry, NULL) : NULL;
}

static GString *merge(const char *earlier, const char *later)
{
    g_autoptr(GString) first = g_string_new(earlier), second = g_string_new(later);
    return note_merge(first, second, "c0ffee");
}

static struct result *row_of(const struct results *results, guint index)
{
    cr_assert(results && index < results->rows->len);
    return results->rows->pdata[index];
}

Test(note_text, opens_the_first_layout)
{
    g_autofree char *text = g_strdup(layout_1), *again = g_strdup(layout_1), *rest = again;
    g_autoptr(results) side = decode(text, "c0ffee");
    cr_assert_eq(result_count(row_of(side, 0), "Ir")->value, 9007199254740993);
    cr_assert_str_eq(row_of(side, 1)->variant, "O2");

    struct note_entry entry;
    struct note_row row;
    double numbers[2];
    cr_assert(note_next_entry(&rest, "c0ffee", &entry) && note_next_row(&entry, &row));
    cr_assert(note_numbers(&row, numbers, 2) && numbers[1] == 2.5 && !note_numbers(&row, numbers, 1));
    cr_assert(note_next_row(&entry, &row) && note_numbers(&row, numbers, 2) && isnan(numbers[0]));
}

Test(note_text, is_damaged_if_cut_anywhere_or_copied_to_another_commit)
{
    for (size_t size = 0; size < strlen(layout_1) - 1; size++) {
        g_autofree char *text = g_strndup(layout_1, size);
        cr_assert_null(decode(text, "c0ffee"), "cut at %zu", size);
    }
    g_autofree char *text = g_strdup(layout_1);
    cr_assert_null(decode(text, "decaf"));
}

Test(note_text, settles_after_one_merge_whatever_its_bytes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *text = g_strconcat(layout_1, layout_1, NULL);
        for (int flips = g_rand_int_range(random, 0, 4); flips--;)
            text[g_rand_int_range(random, 0, 2 * strlen(layout_1))] =
                "\t\n -1\"{}[],x"[g_rand_int_range(random, 0, 12)];
        g_autoptr(GString) once = merge(text, "");
        g_autoptr(GString) twice = merge(once->str, once->str);
        cr_assert_str_eq(once->str, twice->str);
    }
}

Test(note_text, keeps_any_name_and_nothing_that_a_program_said)
{
    g_autoptr(results) side = counted("c0ffee", "tally", "\t\nbenchgrind 1 \"é\x1b", 7);
    struct result *failed = result_new("failed");
    g_ptr_array_add(side->rows, failed);
    result_fail(failed, STATUS_FAILED, "the build failed: SECRET");
    failed->command = g_strdup("SECRET");
    failed->stderr_tail = g_strdup("SECRET");
    failed->backtrace = g_strdup("SECRET");
    fields_set(failed->absent, "Ir", "it ran /SECRET");
    g_autoptr(GString) note = g_string_new(NULL);
    note_append_entry(note, side);
    cr_assert_null(strstr(note->str, "SECRET"));

    g_autoptr(results) read = decode(note->str, "c0ffee");
    g_autoptr(json_t) before = result_to_json(row_of(side, 0)), after = result_to_json(row_of(read, 0));
    cr_assert(json_equal(before, after));
    cr_assert_str_eq(row_of(read, 1)->error, "the build failed");
}

static void append_timed(GString *note, char *machine, double wall)
{
    g_autoptr(results) side = counted("c0ffee", "tally", "a", 0);
    g_ptr_array_set_size(row_of(side, 0)->counts, 0);
    result_add_sample(row_of(side, 0), "wall_ns", wall, &(struct batch){.machine = machine});
    note_append_entry(note, side);
}

Test(note_text, adds_up_counts_and_machines_and_keeps_later_layouts)
{
    g_autoptr(results) first = counted("c0ffee", "tally", "a", 7), failure = counted("c0ffee", "tally", "a", 7);
    g_autoptr(GString) note = g_string_new("rubbish\nbenchgrind 2 unheard of\n");
    note_append_entry(note, first);
    append_timed(note, "one", 10);
    append_timed(note, "two", 20);
    append_timed(note, "one", 11);
    result_fail(row_of(failure, 0), STATUS_TIMEOUT, "late");
    note_append_entry(note, failure);

    g_autoptr(GString) merged = merge(note->str, "");
    cr_assert(strstr(merged->str, "\t7 11 20\t") && g_str_has_suffix(merged->str, "\nbenchgrind 2 unheard of\n"));
    g_autoptr(results) read = decode(merged->str, "c0ffee");
    cr_assert_eq(result_series(row_of(read, 0), "wall_ns")->values->len, 2);
    cr_assert_eq(row_of(read, 0)->stability, STABILITY_EXACT);
}

Test(note_text, keeps_unknown_keys_at_any_level_when_their_row_is_measured_again)
{
    static const char stored[] =
        "benchgrind 1 c0ffee 1111 2222 1\n"
        "{\"format\":1,\"fingerprint\":{},\"top\":[1],\"machines\":{\"m\":{\"rack\":\"r7\"}}}\n"
        "[\"Ir\",[\"wall_ns\",\"m\"]]\n"
        "{\"name\":\"a\"}\texact\t-\t-\t5 "
        "2\t{\"status\":\"ok\",\"row\":0.30000000000000004,\"samples\":{\"wall_ns\":[2]},"
        "\"origins\":{\"wall_ns\":{\"series\":true,\"batches\":[{\"machine\":\"m\",\"pass\":0,\"size\":1,\"batch\":3}]}"
        "}}"
        "\tseventh\n";
    static const char again[] = "benchgrind 1 c0ffee 1111 2222 1\n{\"format\":1,\"machines\":{\"m\":{}}}\n[\"Ir\"]\n"
                                "{\"name\":\"a\"}\texact\t-\t-\t6\t{}\n";
    static const char *const kept[] = {"\"top\":[1]",     "\"rack\":\"r7\"", "\"row\":0.30000000000000004",
                                       "\"series\":true", "\"batch\":3",     "}\tseventh\n"};
    g_autoptr(GString) once = merge(stored, again), twice = merge(once->str, again);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        cr_expect(strstr(twice->str, kept[i]), "%s is not in %s", kept[i], twice->str);
    cr_expect_null(strstr(twice->str, "\nbenchgrind"));
    g_autoptr(results) read = decode(twice->str, "c0ffee");
    cr_expect_eq(result_count(row_of(read, 0), "Ir")->value, 6);
}

Test(note_text, keeps_each_entry_that_it_cannot_read_as_it_is)
{
    static const char *const changes[][2] = {
        {"benchgrind 1", "benchgrind 2"},
        {"c0ffee", "decaf"},
        {"2222 2", "2222 3"},
        {"2222 2", "2222 1"},
        {"\"format\":1", "\"format\":2"},
        {"\"status\":\"failed\"", "\"status\":\"unheard-of\""},
        {"\"status\":\"ok\"", "\"large\":99999999999999999999"},
        {"\texact\t", "\tlucky\t"},
        {"\"name\":\"a\"", "\"name\":\"a\",\"draw\":2"},
        {"[\"wall_ns\",\"m\"]", "[\"joules\",\"m\"]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(GString) stored = g_string_new(layout_1);
        cr_assert(g_string_replace(stored, changes[i][0], changes[i][1], 1));
        g_autoptr(GString) merged = merge(stored->str, layout_1);
        cr_expect(g_str_has_suffix(merged->str, stored->str), "%s", changes[i][1]);
        g_autoptr(results) read = decode(merged->str, "c0ffee");
        cr_expect(read && read->rows->len == 2);
    }
}

Test(note_text, is_read_around_remarks_and_keeps_each_once)
{
    static const char bytes[] = "\nafter\0\xff\n";
    g_autoptr(GString) ours = g_string_new(layout_1);
    g_string_replace(ours, "{\"name\":\"b\"", "# between\n{\"name\":\"b\"", 1);
    g_string_append_len(g_string_prepend(ours, "before\n"), bytes, sizeof bytes - 1);
    g_autofree char *copy = g_strdup(ours->str);
    g_autoptr(results) read = decode(copy, "c0ffee");
    cr_expect(read && read->rows->len == 2);

    g_autoptr(GString) theirs = g_string_append(g_string_new_len(ours->str, (gssize)ours->len), "\ntheirs\n");
    g_autoptr(GString) merged = note_merge(ours, theirs, "c0ffee");
    static const char expected[] = "}\n\nbefore\n\n# between\n\nafter\0\xff\n\ntheirs\n";
    cr_expect_arr_eq(merged->str + merged->len + 1 - sizeof expected, expected, sizeof expected);
}

Test(note_details, are_found_by_their_place_and_not_by_their_spelling)
{
    struct note_row row = {
        .details = "{\"later\":{\"count_runs\":9,\"samples\":{\"wall_ns\":[7]},\"text\":\"}\\\"]\"},\"count_runs\":5,"
                   "\"spread\":{\"Dr\":{\"min\":1,\"max\":2},\"Ir\":{\"max\":30,\"runs\":[10,30],\"min\":10}},"
                   "\"origins\":{\"wall_ns\":{\"batches\":[{\"pass\":0,\"size\":2},"
                   "{\"size\":2,\"pass\":1,\"pair\":\"p\",\"machine\":\"m\"},{\"pair\":\"q\",\"size\":2}]}},"
                   "\"samples\":{\"cpu_ns\":[8],\"wall_ns\":[1,2,3,4.5,5]}}"};
    cr_assert_eq(details_count_runs(&row), 5);
    cr_assert_eq(details_range(&row, "Ir"), 20);
    cr_assert_eq(details_range(&row, "wall_ns"), 0);

    struct sample_index index = details_index(&row);
    struct batch_cursor cursor = details_batches(&index, "wall_ns");
    struct paired_batch batch;
    cr_assert(details_next_batch(&cursor, &batch));
    cr_assert(g_str_equal(batch.pair, "p") && g_str_equal(batch.machine, "m") && batch.pass == 1 && batch.size == 2);
    double values[2];
    details_samples(&batch, values);
    cr_assert(values[0] == 3 && values[1] == 4.5);
    cr_assert_not(details_next_batch(&cursor, &batch), "the last batch lacks a sample");
}

TestSuite(notes, .init = git_fixture_set_up, .fini = git_fixture_tear_down);

/* Stores a row named after the folder @path, and pushes it if there is a remote. */
static void *write_row(void *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(repository) repository = repository_open(path, NULL);
    g_autofree char *head = repository_resolve(repository, "HEAD", NULL);
    g_autofree char *remote = repository_default_remote(repository);
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_ptr_array_add(list, counted(head, "tally", path, 1));
    bool done = store_add(repository, list, &error) && (!remote || store_push(repository, remote, &error));
    return done ? NULL : g_strdup(error->message);
}

static void expect_all_rows_after_writing_at_once(void)
{
    GThread *threads[WRITERS];
    char paths[WRITERS][sizeof "../0"];
    for (int i = 0; i < WRITERS; i++) {
        g_snprintf(paths[i], sizeof paths[i], "../%d", i);
        threads[i] = g_thread_new(NULL, write_row, paths[i]);
    }
    for (int i = 0; i < WRITERS; i++) {
        const char *problem = g_thread_join(threads[i]);
        cr_assert_null(problem, "%s", problem);
    }
    g_autoptr(repository) repository = repository_open(".", NULL);
    g_autofree char *head = repository_resolve(repository, "HEAD", NULL);
    g_autoptr(store) store = store_open(repository, NULL);
    g_autoptr(GPtrArray) entries = store_read(store, head, NULL, NULL);
    cr_assert_eq(entries->len, 1);
    cr_assert_eq(((struct results *)entries->pdata[0])->rows->len, WRITERS);
}

Test(notes, lose_no_row_of_writers_in_one_repository)
{
    shell("for i in $(seq 0 %d); do git worktree add -q --detach ../$i; done", WRITERS - 1);
    expect_all_rows_after_writing_at_once();
    shell("git notes --ref benchgrind show | grep '^benchgrind 1'; git fsck --strict");
}

Test(notes, lose_no_row_of_writers_that_push_at_once)
{
    shell("for i in $(seq 0 %d); do git clone -q . ../$i; done", WRITERS - 1);
    expect_all_rows_after_writing_at_once();
}

static void expect_origin(const struct store *store, const struct timeline *timeline, const char *name, int64_t origin)
{
    g_autoptr(results) head = counted(NULL, "tally", name, 0);
    g_autoptr(GHashTable) origins = drift_origins(store, timeline, head, NULL, &(struct rules){0}, NULL);
    g_autofree char *key = result_key(row_of(head, 0));
    const struct drift_origin *found = g_hash_table_lookup(origins, key);
    cr_assert_eq(found ? result_count(found->row, "Ir")->value : -1, origin, "%s", name);
}

Test(notes, give_each_row_its_own_start_of_drift_in_a_long_history)
{
    enum { COMMITS = 1200, ACCEPTED = 700 };
    static const int added_at[] = {0, 1, 255, 256, 257, 1031, COMMITS - 1};
    g_autoptr(GString) stream = g_string_new(NULL);
    for (int i = 0; i < COMMITS; i++)
        g_string_append_printf(stream, "commit refs/heads/long\ncommitter t <t> 1 +0000\ndata <<.\n%s\n.\n",
                               i == ACCEPTED ? "Benchmark-Accept: accepted +5%" : "step");
    g_autoptr(repository) repository = repository_open(".", NULL);
    struct git_call import = {.arguments = WORDS("fast-import"), .input = stream};
    cr_assert(output_discard(repository_call(repository, import, NULL)));

    g_autoptr(GPtrArray) commits = repository_first_parents(repository, NULL, "long", NULL);
    g_string_assign(stream, "commit " NOTES_REF "\ncommitter t <t> 1 +0000\ndata 0\n");
    for (int i = 0; i < COMMITS; i++) {
        g_autoptr(results) side = counted(commits->pdata[i], "tally", "accepted", i);
        for (size_t j = 0; j < G_N_ELEMENTS(added_at) && added_at[j] <= i; j++) {
            g_autofree char *name = g_strdup_printf("%d", added_at[j]);
            g_autoptr(results) more = counted(NULL, "tally", name, i);
            g_ptr_array_add(side->rows, g_ptr_array_steal_index(more->rows, 0));
        }
        g_string_append_printf(stream, "N inline %s\ndata <<.\n", side->commit);
        note_append_entry(stream, side);
        g_string_append(stream, ".\n");
    }
    cr_assert(output_discard(repository_call(repository, import, NULL)));

    g_autoptr(store) store = store_open(repository, NULL);
    g_autoptr(timeline) timeline = timeline_new(store, commits->pdata[COMMITS - 1], NULL);
    expect_origin(store, timeline, "accepted", ACCEPTED);
    expect_origin(store, timeline, "unknown", -1);
    for (size_t j = 0; j < G_N_ELEMENTS(added_at); j++) {
        g_autofree char *name = g_strdup_printf("%d", added_at[j]);
        expect_origin(store, timeline, name, added_at[j]);
    }
}
