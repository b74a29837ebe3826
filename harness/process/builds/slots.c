#include "harness/process/builds/slots.h"

#include "harness/process/cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PART "builds"
#define MOST_SLOTS 16
#define MOST_BYTES (G_GUINT64_CONSTANT(8) << 30)

/* Only a rename tells: two mounts of one file system have the same device. */
static bool can_take_turns(const char *path)
{
    g_autoptr(scratch) there = scratch_new(true, NULL);
    g_autofree char *probe = g_build_filename(path, "probe", NULL);
    g_autofree char *moved = there ? g_build_filename(there->path, "probe", NULL) : NULL;
    mkdir(probe, 0700);
    return moved && !rename(probe, moved);
}

struct scratch *slot_claim(const char *name, bool takes_turns)
{
    g_autofree char *folder = cache_folder(PART), *real = folder ? realpath(folder, NULL) : NULL;
    if (!real)
        return NULL;
    g_autofree char *path = g_build_filename(real, name, NULL);
    mkdir(path, 0700);
    g_autoptr(scratch) slot = scratch_claim(path);
    if (!slot || futimens(slot->lock, NULL) || (takes_turns && !can_take_turns(path)))
        return NULL;
    slot->lasts = true;
    return g_steal_pointer(&slot);
}

static int newest_first(const void *one, const void *other)
{
    struct stat a = {0}, b = {0};
    stat(*(char *const *)one, &a);
    stat(*(char *const *)other, &b);
    return (a.st_mtime < b.st_mtime) - (a.st_mtime > b.st_mtime);
}

static guint64 size_of(const char *slot)
{
    g_autofree char *path = g_build_filename(slot, "size", NULL), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoull(text, NULL, 10) : 0;
}

void slot_account(const struct scratch *slot, guint64 bytes)
{
    g_autofree char *note = g_build_filename(slot->path, "size", NULL), *folder = g_path_get_dirname(slot->path);
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, bytes);
    g_file_set_contents_full(note, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);

    g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(slots, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(slots, newest_first);
    guint64 total = 0, count = 0;
    array_foreach (const char *path, slots) {
        total += size_of(path);
        if (++count > MOST_SLOTS || total > MOST_BYTES)
            scratch_free(scratch_claim(path));
    }
}
