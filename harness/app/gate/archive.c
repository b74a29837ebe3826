#include "harness/app/gate/archive.h"

#include "harness/store/memory.h"
#include "harness/store/toolchain.h"

static void remark_on(struct archive *archive, const char *trouble, GError **error)
{
    if (*error)
        g_ptr_array_add(archive->remarks, g_strdup_printf("%s: %s", trouble, (*error)->message));
    g_clear_error(error);
}

static void *gather(void *data)
{
    struct archive *archive = data;
    g_autoptr(GError) error = NULL;
    toolchain_describe(archive->repository, archive->folder, archive->build_command, archive->build);
    if (archive->remote)
        store_fetch(archive->repository, archive->remote, &error);
    remark_on(archive, "The stored results could not be fetched", &error);

    g_autofree char *damage = NULL;
    archive->store = store_open(archive->repository, &error);
    archive->entries = archive->store ? store_read(archive->store, archive->base, &damage, &error) : NULL;
    if (archive->entries)
        archive->timeline = timeline_new(archive->store, archive->base, &error);
    remark_on(archive, "The stored results could not be read", &error);
    if (!archive->entries)
        archive->entries = g_ptr_array_new();
    if (damage)
        g_ptr_array_add(archive->remarks,
                        g_strdup_printf("The note on %.*s is damaged (%s); 'benchgrind record' there mends it.",
                                        SHORT_COMMIT, archive->base, damage));
    return NULL;
}

static void wait_for(void *archive)
{
    archive_wait(archive);
}

void archive_start(struct archive *archive, const struct memory *memory)
{
    memory_await(memory, wait_for, archive);
    archive->build = fields_new();
    archive->remarks = g_ptr_array_new_with_free_func(g_free);
    archive->thread = g_thread_new("archive", gather, archive);
}

void archive_wait(struct archive *archive)
{
    g_clear_pointer(&archive->thread, g_thread_join);
}

void archive_clear(struct archive *archive)
{
    archive_wait(archive);
    g_clear_pointer(&archive->build, g_tree_unref);
    g_clear_pointer(&archive->entries, g_ptr_array_unref);
    g_clear_pointer(&archive->remarks, g_ptr_array_unref);
    timeline_free(archive->timeline);
    store_free(archive->store);
}

GHashTable *archive_drift_origins(struct archive *archive, const struct results *base, const struct rules *rules)
{
    g_autoptr(GError) error = NULL;
    GHashTable *origins = archive->timeline
                              ? drift_origins(archive->store, archive->timeline, base, archive->entries, rules, &error)
                              : NULL;
    remark_on(archive, "Drift is not known", &error);
    return origins;
}
