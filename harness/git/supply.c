#include "harness/git/supply.h"

#include "harness/git/inventory.h"
#include "harness/git/lfs.h"
#include "harness/git/worktree.h"
#include "harness/process/builds/kept.h"
#include "harness/process/files.h"
#include "harness/process/shared.h"
#include "parsers/model/digest.h"

#include <string.h>
#include <unistd.h>

/* Among the sources, as no file can have these names. */
#define SOURCE_HEAD "/head"
#define SOURCE_REFS "/refs"

struct git_supply {
    struct supply supply;
    struct repository *repository;
    char *commit;
};

static bool fill_all(const struct repository *repository, const char *commit, const struct checkout *checkout,
                     GError **error)
{
    if (!worktree_fill(repository, commit, checkout->root, error))
        return false;
    array_foreach (const char *path, checkout->shared)
        if (!shared_copy(checkout, path, !commit, error))
            return false;
    /* A commit from before the suite may lack its folder too. */
    g_autofree char *folder = g_build_filename(checkout->root, checkout->folder, NULL);
    g_mkdir_with_parents(folder, 0777);
    return true;
}

static bool fill(const struct supply *supply, const struct checkout *checkout, GError **error)
{
    const struct git_supply *self = (const struct git_supply *)supply;
    return fill_all(self->repository, self->commit, checkout, error);
}

static bool update_file(const struct checkout *checkout, const char *name)
{
    g_autofree char *from = g_build_filename(checkout->foreign, name, NULL);
    g_autofree char *to = g_build_filename(checkout->root, name, NULL);
    struct stat source, target;
    if (lstat(from, &source) || lstat(to, &target) || !S_ISREG(source.st_mode) || !S_ISREG(target.st_mode) ||
        (source.st_mode ^ target.st_mode) & S_IXUSR || path_passes_link(from) || path_passes_link(to) ||
        g_str_has_suffix(name, ".gitattributes"))
        return false;
    return files_are_equal(from, to) || (!unlink(to) && file_copy(from, to, source.st_mode));
}

static bool update(const struct supply *supply, const struct checkout *checkout, GTree *earlier)
{
    const struct git_supply *self = (const struct git_supply *)supply;
    if (g_tree_nnodes(earlier) != g_tree_nnodes(supply->sources))
        return false;
    fields_foreach (node, supply->sources) {
        const char *name = field_key(node), *was = fields_get(earlier, name), *is = field_value(node);
        if (!was)
            return false;
        bool is_current = g_str_equal(was, is) ||
                          (g_str_equal(name, SOURCE_HEAD)   ? worktree_set_head(self->repository, is, checkout->root)
                           : g_str_equal(name, SOURCE_REFS) ? worktree_copy_refs(self->repository, checkout->root, NULL)
                                                            : update_file(checkout, name));
        if (!is_current)
            return false;
    }
    return lfs_fill(self->repository, checkout->root, NULL);
}

static void supply_free(struct supply *supply)
{
    struct git_supply *self = (struct git_supply *)supply;
    g_free(supply->name);
    g_free(supply->key);
    g_tree_unref(supply->sources);
    repository_free(self->repository);
    g_free(self->commit);
    g_free(self);
}

static void digest_folder(GChecksum *digest, const char *path)
{
    g_autoptr(GTree) signatures = folder_signatures(path, NULL);
    digest_add(digest, path);
    fields_foreach (node, signatures) {
        digest_add(digest, field_key(node));
        digest_add(digest, field_value(node));
    }
}

static char *key_of(const struct checkout_request *request)
{
    g_autoptr(GChecksum) digest = digest_new();
    array_foreach (const char *shared, request->shared) {
        g_autofree char *path = g_build_filename(request->repository->root, shared, NULL);
        digest_folder(digest, path);
    }
    g_autofree char *store = lfs_store(request->repository);
    if (store)
        digest_folder(digest, store);
    /* Settings and attributes decide what a checkout writes. */
    static const char *const settings[] = {"config", "info/attributes", "shallow"};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *path = g_build_filename(request->repository->common_folder, settings[i], NULL);
        g_autofree char *content = digest_of_file(path);
        digest_add(digest, content);
    }
    return strong_digest_finish(digest);
}

static bool list_sources(const struct checkout_request *request, GTree *sources)
{
    g_autoptr(GString) refs = worktree_list_refs(request->repository, NULL);
    g_autofree char *of_refs = refs ? digest_of_text(refs->str) : NULL;
    g_autofree char *head = request->commit ? NULL : repository_resolve(request->repository, "HEAD", NULL);
    fields_set(sources, SOURCE_REFS, of_refs);
    fields_set(sources, SOURCE_HEAD, head);
    return refs && (request->commit || inventory_files(request->repository, sources, NULL));
}

static struct checkout *open_kept(const struct checkout_request *request)
{
    struct git_supply *self = g_new(struct git_supply, 1);
    *self = (struct git_supply){
        .supply = {g_strconcat(request->repository->root, " ", request->commit, NULL), key_of(request), fields_new(),
                   fill, update, supply_free},
        .repository = repository_copy(request->repository),
        .commit = g_strdup(request->commit),
    };
    struct checkout *checkout = list_sources(request, self->supply.sources)
                                    ? kept_open(&self->supply, request->folder, request->namespaces)
                                    : NULL;
    if (!checkout)
        supply_free(&self->supply);
    return checkout;
}

struct checkout *checkout_supply(const struct checkout_request *request, GError **error)
{
    g_autoptr(checkout) checkout = request->build ? open_kept(request) : NULL;
    if (!checkout)
        checkout = checkout_new_temporary(request->folder, request->namespaces, error);
    if (!checkout)
        return NULL;
    checkout->foreign = g_strdup(request->repository->root);
    array_foreach (const char *path, request->shared)
        g_ptr_array_add(checkout->shared, g_strdup(path));
    bool filled = checkout->kept ? kept_fill(checkout, request->build, error)
                                 : fill_all(request->repository, request->commit, checkout, error);
    return filled ? g_steal_pointer(&checkout) : NULL;
}
