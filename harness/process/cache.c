#include "harness/process/cache.h"

#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRIMS_PER_LIMIT 16 /* so the limit is overshot by about a sixteenth */
#define BLOCK_BYTES 4096

struct item {
    char *path;
    time_t used;
    size_t size;
};

char *cache_folder(const char *part)
{
    g_autofree char *root = g_build_filename(g_get_user_cache_dir(), PACKAGE, NULL);
    g_autofree char *folder = g_build_filename(root, part, NULL);
    g_autofree char *ignore = g_build_filename(root, ".gitignore", NULL);
    struct stat status;
    if (!g_path_is_absolute(root) || g_mkdir_with_parents(folder, 0700) || stat(root, &status) ||
        status.st_uid != geteuid())
        return NULL;
    /* Some CI services keep a cache only inside the work tree. */
    if (access(ignore, F_OK))
        g_file_set_contents_full(ignore, "*\n", -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    return g_steal_pointer(&folder);
}

static int newest_first(const void *a, const void *b)
{
    time_t x = ((const struct item *)a)->used, y = ((const struct item *)b)->used;
    return (x < y) - (x > y);
}

static void trim(char *folder, size_t limit)
{
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(struct item));
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const struct stat *status = entry->fts_statp;
        if (entry->fts_info == FTS_F)
            g_array_append_vals(
                items, &(struct item){g_strdup(entry->fts_path), status->st_mtime, status->st_size + BLOCK_BYTES}, 1);
        else if (entry->fts_info == FTS_DP && entry->fts_level)
            rmdir(entry->fts_path);
    }
    g_clear_pointer(&walk, fts_close);
    g_array_sort(items, newest_first);
    size_t total = 0;
    for (guint i = 0; i < items->len; i++) {
        struct item *item = &g_array_index(items, struct item, i);
        total += item->size;
        if (total > limit)
            unlink(item->path);
        g_free(item->path);
    }
}

char *cache_lend(const char *part, size_t expected, size_t limit)
{
    char *folder = cache_folder(part);
    if (folder && g_random_double() * (double)limit < (double)(expected + BLOCK_BYTES) * TRIMS_PER_LIMIT)
        trim(folder, limit);
    return folder;
}

void cache_write(const char *part, const char *name, const char *content, size_t size, size_t limit)
{
    g_autofree char *folder = cache_lend(part, size, limit);
    if (!folder)
        return;
    g_autofree char *path = g_build_filename(folder, name, NULL), *parent = g_path_get_dirname(path);
    mkdir(parent, 0700);
    g_file_set_contents_full(path, content, (gssize)size,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
}
