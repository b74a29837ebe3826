#include "compare/history/collector.h"
#include "compare/history/view.h"
#include "parsers/notes/write.h"
#include "tests/unit/compare/sides.h"

#define MOST_COMMITS 400
#define MILLISECOND 1e6

/* For each commit, its entries, each with the one row "a". */
static GPtrArray *entries[MOST_COMMITS];
static struct history *found;

static void forget(void)
{
    for (int i = 0; i < MOST_COMMITS; i++)
        g_clear_pointer(&entries[i], g_ptr_array_unref);
    g_clear_pointer(&found, history_free);
}

TestSuite(history, .fini = forget);

static char *id_of(unsigned commit)
{
    return g_strdup_printf("%012u%028u", commit, 0);
}

static struct results *add_entry(unsigned commit)
{
    struct results *entry = side_of("{'name': 'a', 'stability': 'exact'}");
    entry->commit = id_of(commit);
    if (!entries[commit])
        entries[commit] = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_ptr_array_add(entries[commit], entry);
    return entry;
}

static struct results *entry_on(unsigned commit)
{
    return entries[commit] ? entries[commit]->pdata[entries[commit]->len - 1] : add_entry(commit);
}

static struct result *row_on(unsigned commit)
{
    return entry_on(commit)->rows->pdata[0];
}

static struct count *count(unsigned commit, double instructions)
{
    return result_set_count(row_on(commit), "Ir", (int64_t)instructions);
}

static void time_alone(unsigned commit, char *machine, double milliseconds)
{
    result_add_sample(row_on(commit), "wall_ns", milliseconds * MILLISECOND, &(struct batch){.machine = machine});
}

static void time_pairs(unsigned old, unsigned new, char *machine, unsigned pairs, double milliseconds, double ratio)
{
    static unsigned runs;
    g_autofree char *pair = g_strdup_printf("%012u..%012u/%u", old, new, runs++);
    for (unsigned i = 0; i < pairs; i++) {
        struct batch batch = {.machine = machine, .pair = pair};
        result_add_sample(row_on(old), "wall_ns", milliseconds * MILLISECOND + i, &batch);
        result_add_sample(row_on(new), "wall_ns", milliseconds * MILLISECOND * ratio + i + 0.5, &batch);
    }
}

static GString *note_on(unsigned commit)
{
    GString *note = g_string_new(NULL);
    for (guint i = 0; entries[commit] && i < entries[commit]->len; i++)
        note_append_entry(note, entries[commit]->pdata[i]);
    return note;
}

/* Here an id is a letter for a library and a digit for its version, or "none". "old" has no manifest. */
static bool libraries_agree(const char *id, const char *other_id, const void *data G_GNUC_UNUSED)
{
    return id[0] != other_id[0] && !g_str_equal(id, "old") && !g_str_equal(other_id, "old");
}

static void analyse(unsigned commits, GRand *vandal)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < commits; i++)
        g_ptr_array_add(ids, id_of(i));
    history_free(found);
    found = history_new(ids);
    struct rules rules = {0};
    g_autoptr(collector) collector = collector_new(found, &rules, NULL, NULL);
    collector_use_manifests(collector, libraries_agree, NULL);
    for (unsigned i = commits; i--;) {
        g_autoptr(GString) note = note_on(i);
        if (vandal && note->len)
            note->str[g_rand_int_range(vandal, 0, note->len)] = "\t\n\",]}-9e"[g_rand_int_range(vandal, 0, 10)];
        collector_add_note(collector, i, note->str);
    }
    collector_finish(collector);
}

/* The steps, oldest first, such as "exact 2-3, suspected 5-7". */
static void expect_steps(unsigned commits, const char *expected)
{
    analyse(commits, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = found->steps->len; i--;) {
        const struct step *step = found->steps->pdata[i];
        g_string_append_printf(text, "%s%s %u-%u", text->len ? ", " : "", step_state_names[step->state], step->from,
                               step->to);
    }
    cr_assert_str_eq(text->str, expected, "found '%s', not '%s'", text->str, expected);
}

static const struct track *track(void)
{
    return found->tracks->pdata[0];
}

static double normal(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

Test(history, planted_steps_in_counts_are_found_exactly_and_the_rest_is_drift)
{
    for (guint32 seed = 0; seed < 20; seed++, forget()) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) planted = g_string_new(NULL);
        double work = 1e9, drift = 1;
        count(0, work);
        for (unsigned i = 1; i < 60; i++) {
            bool step = !g_rand_int_range(random, 0, 8);
            double ratio = !step ? g_rand_double_range(random, 1, 1.009) : g_rand_boolean(random) ? 1.011 : 0.9;
            count(i, work *= ratio);
            drift *= step ? 1 : ratio;
            if (step)
                g_string_append_printf(planted, "%sexact %u-%u", planted->len ? ", " : "", i - 1, i);
        }
        expect_steps(60, planted->str);
        cr_assert_float_eq(track_drifting_trend(track())->drift, drift - 1, 1e-6);
    }
}

Test(history, a_count_that_varies_steps_only_beyond_its_spread)
{
    for (enum stability stability = 0; stability <= STABILITY_VARIES; stability += 2, forget()) {
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        for (unsigned i = 0; i < MOST_COMMITS; i++) {
            struct count *counted = count(i, (i < 300 ? 1e6 : 1.5e6) * (1 + 0.01 * normal(random)));
            row_on(i)->stability = stability;
            if (stability == STABILITY_VARIES) {
                row_on(i)->count_runs = 5;
                counted->max += g_rand_int_range(random, 1, 30000);
            }
        }
        expect_steps(MOST_COMMITS, "exact 299-300");
        cr_assert_null(track_drifting_trend(track()));
    }
}

Test(history, a_change_below_its_floor_is_neither_a_step_nor_a_drift)
{
    static const double counts[] = {40, 43, 46, 90};
    for (unsigned i = 0; i < G_N_ELEMENTS(counts); i++)
        count(i, counts[i]);
    expect_steps(G_N_ELEMENTS(counts), "exact 2-3");
    cr_assert_null(track_drifting_trend(track()));
}

Test(history, the_stored_spread_decides_between_two_commits)
{
    for (unsigned i = 0; i < 2; i++) {
        count(i, 1000 + 100 * i)->max += 30;
        row_on(i)->stability = STABILITY_VARIES;
        row_on(i)->count_runs = 5;
    }
    expect_steps(2, "");
    count(0, 1000)->max += 10;
    count(1, 1100)->max += 10;
    expect_steps(2, "exact 0-1");
    row_on(1)->count_runs = 2;
    expect_steps(2, "");
    row_on(1)->count_runs = 5;
    row_on(1)->clock_bound = true;
    expect_steps(2, "");
}

Test(history, another_fingerprint_definition_compiler_or_library_is_a_break)
{
    static const char *const causes[] = {"fingerprint", "definition", "toolchain", "libraries"};
    static const char *const keys[] = {"valgrind", HASH_DEFINITION, "toolchain", HASH_OUTSIDE};
    for (size_t cause = 0; cause < G_N_ELEMENTS(causes); cause++, forget()) {
        for (unsigned i = 0; i < 4; i++) {
            count(i, i < 2 ? 1000 : 2000);
            GTree *fields[] = {entry_on(i)->fingerprint, row_on(i)->hashes, entry_on(i)->build, row_on(i)->hashes};
            fields_set(fields[cause], keys[cause], i < 2 ? "old" : "new");
        }
        expect_steps(4, "");
        cr_assert_not(history_regressed(found));
        cr_assert_eq(track()->ruptures->len, 1);
        cr_assert_str_eq(g_array_index(track()->ruptures, struct rupture, 0).cause, causes[cause]);
    }
}

Test(history, a_commit_answers_for_a_library_that_it_begins_to_use_but_not_for_its_update)
{
    static const char *const libraries[] = {"none", "m1", "m2", "none"};
    for (unsigned i = 0; i < G_N_ELEMENTS(libraries); i++) {
        count(i, i < 1 ? 1000 : i < 2 ? 3000 : 6000);
        fields_set(row_on(i)->hashes, HASH_OUTSIDE, libraries[i]);
    }
    expect_steps(4, "exact 0-1");
    cr_assert_eq(track()->ruptures->len, 1);
    cr_assert_eq(g_array_index(track()->ruptures, struct rupture, 0).to, 2);
}

Test(history, a_commit_that_edits_the_build_command_answers_for_the_result)
{
    for (unsigned i = 0; i < 4; i++) {
        count(i, i < 2 ? 1000 : 2000);
        fields_set(entry_on(i)->build, "command", i < 2 ? "O2" : "O0");
        fields_set(entry_on(i)->build, "toolchain", i < 2 ? "old" : "new");
    }
    expect_steps(4, "exact 1-2");
}

Test(history, runners_that_take_turns_are_each_compared_with_themselves)
{
    for (unsigned i = 0; i < 10; i++) {
        count(i, (i % 2 ? 1000 : 3000) * (i < 5 ? 1 : 2));
        fields_set(entry_on(i)->fingerprint, "cpu", i % 2 ? "avx2" : "sse2");
    }
    expect_steps(10, "exact 4-5");
    cr_assert_eq(track()->ruptures->len, 0);
}

Test(history, a_step_spans_the_commits_that_failed)
{
    count(0, 1000);
    result_fail(row_on(1), STATUS_FAILED, "the build failed");
    count(2, 2000);
    result_fail(add_entry(2)->rows->pdata[0], STATUS_FAILED, "another compiler failed");
    expect_steps(3, "exact 0-2");
    cr_assert(history_revision(found, 1)->broken && !history_revision(found, 2)->broken);
    g_autofree char *text = history_render_table(&(struct history_view){found, .options = &(struct report_options){0}});
    assert_contains(text, "000000000002, or the broken 000000000001");
}

Test(history, a_step_in_time_is_suspected_until_pairs_confirm_or_refute_it)
{
    for (unsigned i = 0; i < 30; i++)
        time_alone(i, "m", (i < 10 ? 10 : i < 29 ? 13 : 17) + 0.01 * (i % 3));
    expect_steps(30, "suspected 9-10, suspected 28-29");
    cr_assert_not(history_regressed(found));
    time_pairs(9, 10, "other", 30, 10, 1);
    expect_steps(30, "suspected 28-29");
    time_pairs(28, 29, "other", 8, 10, 1.3);
    expect_steps(30, "suspected 28-29");
    add_entry(28);
    time_pairs(28, 29, "other", 12, 10, 1.3);
    expect_steps(30, "confirmed 28-29");
    cr_assert_eq(((struct step *)found->steps->pdata[0])->reruns, 2);
    cr_assert(history_regressed(found));
}

Test(history, raw_times_of_different_machines_are_never_compared)
{
    for (unsigned i = 0; i < 40; i++)
        time_alone(i, i < 20 ? "fast" : "slow", i < 20 ? 10 : 20);
    expect_steps(40, "");
}

Test(history, pairs_are_pooled_only_within_a_class_of_machines)
{
    time_pairs(0, 1, "one", 10, 10, 1.3);
    time_pairs(0, 1, "two", 10, 50, 1.3);
    expect_steps(2, "suspected 0-1");
    g_autoptr(GTree) alike = fields_new();
    fields_set(alike, "class", "c");
    g_hash_table_insert(entry_on(1)->machines, g_strdup("one"), g_tree_ref(alike));
    g_hash_table_insert(entry_on(1)->machines, g_strdup("two"), g_tree_ref(alike));
    expect_steps(2, "confirmed 0-1");
}

Test(history, the_narrowest_confirmed_step_stands_for_the_wider_ones)
{
    time_pairs(0, 8, "m", 30, 10, 1.5);
    time_pairs(0, 4, "m", 30, 10, 1);
    time_pairs(4, 8, "m", 30, 10, 1.5);
    time_pairs(5, 6, "m", 30, 10, 1.5);
    expect_steps(9, "confirmed 5-6");
}

Test(history, times_less_than_a_microsecond_apart_are_ties)
{
    time_pairs(0, 1, "m", 40, 0.0001, 0.8);
    expect_steps(2, "");
    g_autoptr(comparison) live = compare_sides(g_ptr_array_steal_index(entries[0], 0),
                                               g_ptr_array_steal_index(entries[1], 0), (struct rules){0});
    cr_assert_eq(row_at(live, 0)->verdict, VERDICT_UNCHANGED);
}

Test(history, noise_and_stalls_raise_few_suspicions_and_a_real_step_is_rarely_missed)
{
    unsigned caught = 0, others = 0, rounds = 40;
    for (guint32 seed = 0; seed < rounds; seed++, forget()) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        for (unsigned i = 0; i < 100; i++)
            time_alone(i, "m", (i < 60 ? 10 : 11) * (1 + 0.02 * normal(random)) * (i % 23 == 11 ? 3 : 1));
        analyse(100, NULL);
        array_foreach (const struct step *step, found->steps) {
            cr_assert_eq(step->state, STEP_SUSPECTED);
            ++*(step->from < 60 && step->to >= 60 ? &caught : &others);
        }
    }
    cr_assert_geq(caught, rounds - 2, "caught %u", caught);
    cr_assert_leq(others, 3, "%u false suspicions", others);
}

Test(history, damaged_notes_still_give_sound_reports)
{
    for (unsigned i = 0; i < 6; i++) {
        count(i, i < 3 ? 1000 : 2000)->max += 5;
        row_on(i)->stability = STABILITY_VARIES;
        time_pairs(i, i + 1, "m", 3, 10, 1.2);
    }
    unsigned damaged = 0;
    for (guint32 seed = 0; seed < 300; seed++) {
        g_autoptr(GRand) vandal = g_rand_new_with_seed(seed);
        analyse(7, vandal);
        damaged += found->damaged;
        struct history_view view = {found, .options = &(struct report_options){0}};
        g_autofree char *text = history_render_json(&view), *page = history_render_html(&view);
        g_autoptr(json_t) root = json_loads(text, 0, NULL);
        cr_assert(root && g_utf8_validate(page, -1, NULL), "seed %u", seed);
    }
    cr_assert_gt(damaged, 0);
}
