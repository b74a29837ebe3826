#include "harness/store/coverage.h"
#include "harness/store/journal.h"
#include "harness/store/memory.h"
#include "tests/unit/git_fixture.h"

#include <criterion/criterion.h>

#define KEY "0123"
#define PROGRAM "checkout/program"

static struct repository *project;

static void set_up(void)
{
    git_fixture_set_up();
    g_autofree char *cache = g_build_filename(g_getenv("HOME"), "cache", NULL);
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    project = repository_open(".", NULL);
}

static void tear_down(void)
{
    repository_free(project);
    git_fixture_tear_down();
}

TestSuite(store, .init = set_up, .fini = tear_down);

static struct result *first_row(const struct results *results)
{
    return results->rows->pdata[0];
}

/* HEAD's row "a", which ran a @program and read one @outside file with that @content. */
static struct results *row_that_used(const char *program, const char *outside, const char *content)
{
    g_autofree char *head = repository_resolve(project, "HEAD", NULL);
    struct results *results = counted(head, "tally", "a", 1234567);
    struct result *row = first_row(results);
    row->manifest = manifest_new();
    row->manifest->is_local = g_str_has_prefix(outside, "/home");
    g_tree_insert(row->manifest->inside, g_strdup(PROGRAM), g_strconcat("k=file c=", program, NULL));
    g_tree_insert(row->manifest->outside, g_strdup(outside), g_strconcat("k=file c=", content, NULL));
    g_tree_replace(row->hashes, g_strdup(HASH_INSIDE), manifest_part_id(row->manifest->inside));
    g_tree_replace(row->hashes, g_strdup(HASH_OUTSIDE), manifest_part_id(row->manifest->outside));
    fields_set(row->hashes, HASH_KEY, KEY);
    return results;
}

static void add_to(const struct repository *repository, struct results *results)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    g_ptr_array_add(list, results);
    cr_assert(store_add(repository, list, NULL));
}

static void record(const char *program)
{
    g_autoptr(results) results = row_that_used(program, "/usr/lib/libc.so", "1");
    add_to(project, results);
}

static bool ran_program(const struct manifest *manifest, void *program)
{
    return g_str_has_suffix(fields_get(manifest->inside, PROGRAM), program);
}

/* How many rows the notes in @root have for that program. */
static guint recalled_in(const char *root, char *program)
{
    const struct memory *memory = memory_new();
    memory_consider(memory, root, NULL);
    GPtrArray *rows = memory->recall(memory, KEY, ran_program, program);
    guint count = array_length(rows);
    g_clear_pointer(&rows, g_ptr_array_unref);
    memory_free(memory);
    return count;
}

static void edit_notes(const char *script)
{
    shell("git checkout -q refs/notes/benchgrind; %s; git add -A; git commit -qm edit;"
          "git update-ref refs/notes/benchgrind HEAD; git checkout -q main",
          script);
}

Test(store, recalls_a_row_of_an_ancestor_only_if_its_manifest_holds)
{
    cr_assert_eq(recalled_in("..", "one"), 0);
    cr_assert_eq(recalled_in(".", "one"), 0);
    record("one");
    shell("git commit -q --allow-empty -m two");
    record("two");
    shell("git commit -q --allow-empty -m three; git notes --ref benchgrind add -m remark;"
          "test $(git notes --ref benchgrind list | wc -l) = 3; git notes --ref benchgrind prune; git fsck --strict;"
          "test $(git ls-tree -r refs/notes/benchgrind manifests | wc -l) = 3");
    cr_assert_eq(recalled_in(".", "one"), 1);
    cr_assert_eq(recalled_in(".", "two"), 1);
    cr_assert_eq(recalled_in(".", "three"), 0);
}

Test(store, passes_over_damage_until_the_commit_is_recorded_again)
{
    static const char *const scripts[] = {"sed -i 's/=one/=one-one/' manifests/*/*", "rm -r manifests",
                                          "sed -i s/1234567/1/ ?\?/*"};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        record("one");
        cr_assert_eq(recalled_in(".", "one"), 1);
        edit_notes(scripts[i]);
        cr_assert_eq(recalled_in(".", "one"), 0, "%s", scripts[i]);
    }
}

Test(store, recalls_regions_but_never_those_of_another_build)
{
    g_autoptr(results) results = row_that_used("one", "/usr/lib/libc.so", "1"), marked = counted(NULL, "tally", "a", 5);
    first_row(marked)->region = g_strdup("loop");
    first_row(results)->reused = true;
    g_ptr_array_add(results->rows, g_ptr_array_steal_index(marked->rows, 0));
    add_to(project, results);
    cr_assert_eq(recalled_in(".", "one"), 2);
    shell("test -z \"$(git notes --ref benchgrind show | grep reused)\"");
    record("two");
    cr_assert_neq(recalled_in(".", "two"), 2);
}

Test(store, keeps_the_manifests_of_both_in_a_merge_and_prefers_a_sound_one)
{
    shell("git commit -q --allow-empty -m two; git clone -q . ../clone; git reset -q --hard HEAD~");
    record("one");
    g_autoptr(repository) clone = repository_open("../clone", NULL);
    g_autoptr(results) theirs = row_that_used("two", "/usr/lib/libc.so", "1");
    g_free(theirs->commit);
    theirs->commit = repository_resolve(clone, "HEAD", NULL);
    add_to(clone, theirs);
    edit_notes("sed -i s/libc/damage/ manifests/*/*");
    cr_assert(store_fetch(project, "../clone", NULL) && store_push(project, "../clone", NULL));
    cr_assert_eq(recalled_in("../clone", "one"), 1);
    cr_assert_eq(recalled_in("../clone", "two"), 1);
}

static void ignore_results(const struct job *job G_GNUC_UNUSED, const struct results *results G_GNUC_UNUSED,
                           const void *data G_GNUC_UNUSED)
{
}

static char *outside_after_journal(const char *outside, const char *content)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    g_autoptr(results) results = row_that_used("one", outside, content);
    g_autoptr(journal) journal = journal_open("../journal", NULL);
    g_ptr_array_add(list, results);
    cr_assert(journal_add(journal->folder, &(struct job){.commit = results->commit}, list, NULL));
    cr_assert(journal_store(journal, project, &(struct journal_reader){.results = ignore_results}, NULL));
    return g_strdup(fields_get(first_row(results)->hashes, HASH_OUTSIDE));
}

Test(store, tells_a_changed_outside_file_from_another_one_and_shares_no_private_path)
{
    g_autofree char *before = outside_after_journal("/home/user/words", "1");
    g_autofree char *after = outside_after_journal("/home/user/words", "2");
    shell("test -z \"$(git log -p refs/notes/benchgrind | grep -e /home -e checkout/ -e '\"key\"')\"");
    g_autofree char *other = outside_after_journal("/usr/lib/libm.so", "1");
    cr_assert_eq(recalled_in(".", "one"), 1);

    g_autoptr(store) store = store_open(project, NULL);
    cr_assert(store_outsides_agree(store, before, other, NULL));
    cr_assert_not(store_outsides_agree(store, before, after, NULL));
    cr_assert_not(store_outsides_agree(store, other, "0123456789abcdef", NULL));
    cr_assert_not(store_outsides_agree(store, other, NULL, NULL));
}

static bool is_covered(struct job job, const struct results *wanted, bool retry_failed)
{
    struct outline *outline = outline_new(wanted, NULL);
    struct coverage coverage = {&job, outline, job.old ? outline : NULL, false};
    g_autoptr(GArray) coverages = g_array_new(FALSE, FALSE, sizeof coverage);
    g_array_append_val(coverages, coverage);
    g_autoptr(store) store = store_open(project, NULL);
    cr_assert(store_cover(store, coverages, NULL, retry_failed, NULL));
    outline_free(outline);
    return g_array_index(coverages, struct coverage, 0).covered;
}

Test(store, covers_a_job_only_with_all_that_it_would_add)
{
    g_autoptr(results) old = row_that_used("one", "/usr/lib/libc.so", "1");
    shell("git commit -q --allow-empty -m two");
    g_autoptr(results) new = row_that_used("two", "/usr/lib/libc.so", "1");
    struct job counts = {.commit = new->commit, .counts = true};
    struct job pairs = {.commit = new->commit, .old = old->commit, .samples = true};
    result_add_sample(first_row(new), "wall_ns", 1, &(struct batch){.machine = "elsewhere"});
    add_to(project, new);
    cr_assert(is_covered(counts, new, false));
    cr_assert_not(is_covered((struct job){.commit = new->commit, .samples = true}, new, false));
    cr_assert_not(is_covered(pairs, new, false));

    result_fail(first_row(old), STATUS_FAILED, "the build failed");
    add_to(project, old);
    cr_assert(is_covered(pairs, new, false));
    cr_assert_not(is_covered(pairs, new, true));

    g_autofree char *prefix = job_pair_prefix(&pairs);
    result_add_sample(first_row(new), "wall_ns", 1, &(struct batch){.machine = "elsewhere", .pair = prefix});
    add_to(project, new);
    cr_assert(is_covered(pairs, new, true));
    pairs.rerun = 2;
    cr_assert_not(is_covered(pairs, new, true));

    fields_set(first_row(new)->hashes, HASH_DEFINITION, "another");
    cr_assert_not(is_covered(counts, new, false));
}
