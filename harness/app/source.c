#include "harness/app/source.h"

#include "harness/frameworks/framework.h"
#include "harness/git/inventory.h"
#include "harness/git/supply.h"
#include "harness/process/environment.h"
#include "harness/store/memory.h"
#include "harness/store/toolchain.h"
#include "parsers/suite/reader.h"

/* Without a limit, one commit whose build hangs would stall the sweep of every night. */
#define DEFAULT_BUILD_SECONDS (4 * 3600)

static void add_shared(const struct project *project, const struct suite *suite)
{
    array_foreach (const char *path, suite->shared) {
        g_autofree char *whole = g_build_filename(project->repository->root, project->folder, path, NULL);
        g_autofree char *plain = g_canonicalize_filename(whole, "/");
        const char *rest = path_under(plain, project->repository->root);
        if (rest && *rest && !path_under(rest, "/.git"))
            texts_add_once(project->seen->shared, rest + 1);
    }
}

/* The new side comes first, so the old one also gets what only the new one's suite shares. */
static bool find_shared(const struct source *source, GError **error)
{
    const struct project *project = source->project;
    if (!project->seen->has_dependencies && !inventory_dependencies(project->repository, project->seen->shared, error))
        return false;
    project->seen->has_dependencies = true;
    if (project->suite)
        add_shared(project, project->suite);
    add_shared(project, source->suite);
    return true;
}

static struct checkout *outline_checkout(const struct project *project, bool namespaces, GError **error)
{
    struct checkout *checkout = checkout_new_temporary(project->folder, namespaces, error);
    if (!checkout)
        return NULL;
    checkout->foreign = g_strdup(project->repository->root);
    g_autofree char *folder = g_build_filename(checkout->root, checkout->folder, NULL);
    g_mkdir_with_parents(folder, 0777);
    return checkout;
}

static struct checkout *check_out(const struct source *source, const struct settings *settings, GError **error)
{
    const struct project *project = source->project;
    if (!source->silent)
        settings->progress("Checking out", source->label, 0, 0);
    if (source->outline)
        return outline_checkout(project, settings->namespaces, error);
    if ((!source->commit && !project_check_paths(project, source->suite, error)) || !find_shared(source, error))
        return NULL;
    const struct variant *variant = source->variant;
    const char *command = variant && variant->build ? variant->build : source->suite->build;
    g_autofree char *build = source->kept && settings->memory
                                 ? environment_describe_build(command, variant ? variant->variables : NULL)
                                 : NULL;
    struct checkout_request request = {project->repository,   source->commit, project->folder,
                                       project->seen->shared, build,          settings->namespaces};
    return checkout_supply(&request, error);
}

static void describe_origin(const struct source *source, struct side *side)
{
    g_autofree char *git = g_build_filename(side->checkout->root, ".git", NULL);
    g_autoptr(repository) own =
        source->folder && g_file_test(git, G_FILE_TEST_EXISTS) ? repository_open(side->checkout->root, NULL) : NULL;
    const struct repository *repository = source->folder ? own : source->project->repository;
    struct results *results = side->results;
    enum changes changes;
    results->commit = repository ? repository_resolve(repository, "HEAD", NULL) : NULL;
    results->dirty = results->commit && (!repository_changes(repository, &changes, NULL) || changes == CHANGES_TRACKED);
}

/* A variant's variables are described as if the command set them, so that a compiler named there counts too. */
static void describe_build(const struct project *project, struct side *side)
{
    const char *command = side_build_command(side);
    g_autofree char *variables = side->variant ? fields_join(side->variant->variables, " ") : NULL;
    g_autofree char *whole =
        g_strconcat(command ? command : "", variables && *variables ? "\n" : NULL, variables, NULL);
    GTree *build = g_hash_table_lookup(project->builds, whole);
    if (!build) {
        build = fields_new();
        toolchain_describe(project->repository, project->folder, command ? whole : NULL, build);
        g_hash_table_insert(project->builds, g_steal_pointer(&whole), build);
    }
    fields_set_all(side->results->build, build);
}

struct side *side_open(struct source source, const struct settings *settings, GError **error)
{
    g_autoptr(suite) suite = source.suite;
    if (suite && source.kept && settings->memory)
        frameworks_extend_build(suite);
    g_autoptr(checkout) checkout = source.folder || !suite ? source.folder : check_out(&source, settings, error);
    if (!suite || !checkout)
        return NULL;
    struct side *side = side_new(source.label, g_steal_pointer(&checkout), g_steal_pointer(&suite), settings);
    if (source.commit)
        side->results->commit = g_strdup(source.commit);
    else if (!source.no_origin)
        describe_origin(&source, side);
    if (!source.outline)
        memory_consider(settings->memory, source.folder ? side->checkout->root : source.project->repository->root,
                        source.commit);
    if (source.variant)
        side_use_variant(side, source.variant);
    if (source.described)
        describe_build(source.project, side);
    return side;
}

bool settings_open_for_commits(struct settings *settings, const struct context *context, double build_timeout,
                               GError **error)
{
    if (!settings_open(settings, context, error))
        return false;
    settings->saved = true;
    settings->build_timeout = build_timeout ? build_timeout : DEFAULT_BUILD_SECONDS;
    return true;
}

struct side *side_of_commit(const struct project *project, const char *commit, const char *variant, bool outline,
                            const struct settings *settings, GError **fault, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GString) text =
        project->suite_file ? repository_read_file(project->repository, commit, project->suite_file, &problem) : NULL;
    if (!check_refusal(problem, error))
        return NULL;
    struct suite *own = text ? suite_parse_stored(project->suite_file, text->str, text->len, fault) : NULL;
    g_autofree char *label = g_strndup(commit, SHORT_COMMIT);
    struct source source = {label,
                            own ? own : project_copy_suite(project),
                            project_variant(project, variant),
                            .project = project,
                            .commit = commit,
                            .outline = outline,
                            .silent = true,
                            .described = true};
    struct side *side = side_open(source, settings, error);
    if (side)
        side->built = side->broken = text && !own;
    return side;
}
