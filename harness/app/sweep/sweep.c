#include "harness/app/sweep/sweep.h"

#include "harness/git/worktree.h"
#include "harness/measure/trial.h"
#include "harness/store/toolchain.h"
#include "parsers/model/text_file.h"
#include "parsers/suite/reader.h"

#include <string.h>

#define SUITE_LIMIT_BYTES (16 << 20)

static struct suite *copy_suite(const struct sweep *sweep)
{
    return suite_parse_stored("", sweep->suite_text, strlen(sweep->suite_text), NULL);
}

struct sweep *sweep_new(const char *suite_path, const char *suite_text, GError **error)
{
    g_autoptr(sweep) sweep = g_new0(struct sweep, 1);
    sweep->builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_tree_unref);
    size_t length = suite_text ? strlen(suite_text) : 0;
    sweep->suite_text =
        suite_text ? g_strdup(suite_text) : text_file_read(suite_path, SUITE_LIMIT_BYTES, &length, error);
    if (!sweep->suite_text ||
        !(sweep->suite = (suite_text ? suite_parse_stored : suite_parse)(suite_path, sweep->suite_text, length, error)))
        return NULL;
    return g_steal_pointer(&sweep);
}

void sweep_free(struct sweep *sweep)
{
    if (!sweep)
        return;
    g_free(sweep->suite_text);
    g_clear_pointer(&sweep->suite, suite_free);
    g_hash_table_unref(sweep->builds);
    passes_free(sweep->passes);
    g_free(sweep);
}

const struct variant *sweep_variant(const struct sweep *sweep, const char *name)
{
    array_foreach (const struct variant *variant, sweep->suite->variants) {
        if (!g_strcmp0(variant->name, name))
            return variant;
    }
    return NULL;
}

/* A commit whose own suite cannot be read gets the sweep's, with the reason in *@fault. */
static struct suite *suite_of_commit(const struct sweep *sweep, const char *commit, GError **fault, GError **error)
{
    GError *problem = NULL;
    g_autoptr(GString) text =
        sweep->suite_file ? repository_read_file(sweep->repository, commit, sweep->suite_file, &problem) : NULL;
    if (problem) {
        g_propagate_error(error, problem);
        return NULL;
    }
    struct suite *own = text ? suite_parse_stored(sweep->suite_file, text->str, text->len, fault) : NULL;
    return own ? own : copy_suite(sweep);
}

static struct checkout *open_checkout(const struct sweep *sweep, const char *commit, bool check_out, GError **error)
{
    bool namespaces = sweep->settings->namespaces;
    if (check_out)
        return worktree_of_revision(sweep->repository, commit, sweep->folder, namespaces, error);
    struct checkout *checkout = checkout_new_temporary(sweep->folder, namespaces, error);
    if (checkout)
        checkout->foreign = g_strdup(sweep->repository->root);
    return checkout;
}

bool sweep_check_globs(const struct sweep *sweep, GError **error)
{
    struct checkout *checkout = open_checkout(sweep, NULL, false, error);
    g_autoptr(side) side = checkout ? side_new(NULL, checkout, copy_suite(sweep), sweep->settings) : NULL;
    return side && side_select(side, sweep->globs, error);
}

bool sweep_suite_is_edited(const struct sweep *sweep)
{
    g_autofree char *change =
        sweep->suite_file
            ? output_to_line(repository_git(sweep->repository, NULL, "--literal-pathspecs", "diff", "--name-only",
                                            "--diff-filter=M", "HEAD", "--", sweep->suite_file))
            : NULL;
    return change && *change;
}

/* A variant's variables are described as if the command set them, so that a compiler named there counts too. */
static void describe_build(struct sweep *sweep, struct side *side)
{
    const char *command = side_build_command(side);
    g_autofree char *variables = side->variant ? fields_join(side->variant->variables, " ") : NULL;
    g_autofree char *whole =
        g_strconcat(command ? command : "", variables && *variables ? "\n" : NULL, variables, NULL);
    GTree *build = g_hash_table_lookup(sweep->builds, whole);
    if (!build) {
        toolchain_describe(sweep->repository, sweep->folder, command ? whole : NULL, build = fields_new());
        g_hash_table_insert(sweep->builds, g_steal_pointer(&whole), build);
    }
    fields_set_all(side->results->build, build);
}

static bool is_wanted(const struct sweep *sweep, const struct job *job, GHashTable *partners,
                      const struct benchmark *benchmark)
{
    if (!name_selected(benchmark->name, sweep->globs) ||
        (job->benchmarks && !g_strv_contains((const char *const *)job->benchmarks, benchmark->name)))
        return false;
    const struct benchmark *partner = partners ? g_hash_table_lookup(partners, benchmark->name) : NULL;
    if (!partner)
        return !partners;
    g_autofree char *own = benchmark_digest(benchmark), *other = benchmark_digest(partner);
    return g_str_equal(own, other);
}

static struct side *open_side(struct sweep *sweep, const struct job *job, struct job_sides *sides, bool check_out,
                              GError **error)
{
    const char *commit = sides->new ? job->old : job->commit;
    g_autoptr(GError) fault = NULL;
    g_autoptr(suite) suite = suite_of_commit(sweep, commit, &fault, error);
    struct checkout *checkout = suite ? open_checkout(sweep, commit, check_out, error) : NULL;
    if (!checkout)
        return NULL;
    /* A commit from before the suite may lack its folder too. */
    g_autofree char *folder = g_build_filename(checkout->root, checkout->folder, NULL);
    g_mkdir_with_parents(folder, 0777);
    g_autofree char *label = g_strndup(commit, SHORT_COMMIT);
    struct side *side = side_new(label, checkout, g_steal_pointer(&suite), &sides->settings);
    side->results->commit = g_strdup(commit);
    const struct variant *variant = sweep_variant(sweep, job->variant);
    if (variant)
        side_use_variant(side, variant);
    describe_build(sweep, side);
    if (sides->new || !job->counts)
        side->phases &= ~PHASE_COUNT;

    g_autoptr(GHashTable) partners = sides->new ? suite_index(sides->new->suite) : NULL;
    array_foreach (const struct benchmark *benchmark, side->suite->benchmarks) {
        struct trial *trial = is_wanted(sweep, job, partners, benchmark) ? side_add_trial(side, benchmark) : NULL;
        if (trial && fault) {
            g_autofree char *message = g_strconcat("the build has no valid suite: ", fault->message, NULL);
            result_fail(trial->result, STATUS_FAILED, message);
        }
    }
    side->built = side->broken = fault;
    return side;
}

struct job_sides *job_sides_open(struct sweep *sweep, const struct job *job, bool check_out, GError **error)
{
    g_autoptr(job_sides) sides = g_new0(struct job_sides, 1);
    sides->settings = *sweep->settings;
    sides->settings.samples = job->samples;
    sides->settings.passes = sweep->passes && !job->rerun ? sweep->passes->lists : NULL;
    if (job->rerun)
        sides->settings.runs = 0;
    if (!(sides->new = open_side(sweep, job, sides, check_out, error)) ||
        (job->old && !(sides->old = open_side(sweep, job, sides, check_out, error))))
        return NULL;
    return g_steal_pointer(&sides);
}

void job_sides_free(struct job_sides *sides)
{
    side_free(sides->old);
    side_free(sides->new);
    g_free(sides);
}
