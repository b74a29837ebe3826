#include "harness/tally/world/directories.h"

#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/world/inodes.h"
#include "harness/tally/world/system_files.h"

#include "pub_tool_mallocfree.h"

#include <linux/fs.h>

/* Taken whole at the first read, so that removing entries while listing skips none. */
struct listing {
    UInt fd;
    XArray *names;
    Word position;
    struct listing *next;
};

static struct listing *listings;

static struct listing *find(UInt fd)
{
    struct listing *listing = listings;
    while (listing && listing->fd != fd)
        listing = listing->next;
    return listing;
}

void directories_forget(UInt first, UInt last)
{
    for (struct listing **link = &listings, *listing; (listing = *link);) {
        if (listing->fd < first || listing->fd > last) {
            link = &listing->next;
            continue;
        }
        *link = listing->next;
        names_free(listing->names);
        VG_(free)(listing);
    }
}

static Word take_listing(Int fd)
{
    HChar path[PATH_MAX];
    kernel_path_of(fd, path);
    Long first_hidden = starts_with(path, "/proc/") ? kernel_first_private_fd() : 0;
    Bool lists_descriptors = first_hidden && VG_STREQ(path_last_name(path), "fd");
    if (system_files_is_shared_directory(path))
        causes_add(path);

    struct listing *listing = VG_(malloc)("pin.listing", sizeof *listing);
    *listing = (struct listing){fd, names_new(), 0, listings};
    listings = listing;
    Word result = view_list(fd, listing->names);
    for (Word i = VG_(sizeXA)(listing->names); lists_descriptors && i-- > 0;) {
        if (VG_(strtoll10)(names_at(listing->names, i), NULL) >= first_hidden) {
            VG_(free)(names_at(listing->names, i));
            VG_(removeIndexXA)(listing->names, i);
        }
    }
    names_sort(listing->names);
    if (result < 0)
        directories_forget(fd, fd);
    return result;
}

/* The folder above a private one may be real. */
static struct inode *find_entry(Int fd, const HChar *name, struct stat *status)
{
    HChar stored[PATH_MAX];
    struct entry above;
    struct file_name file = {fd, name, False};
    if (run->changed_files && VG_STREQ(name, "..") && view_find(file, &above) == 0) {
        view_stored_path(&above, stored);
        file.path = stored;
    }
    return inodes_find(file, status);
}

static Word fill(struct listing *listing, UChar *buffer, SizeT room)
{
    SizeT used = 0;
    for (; listing->position < VG_(sizeXA)(listing->names); listing->position++) {
        const HChar *stored = names_at(listing->names, listing->position), *name = path_last_name(stored);
        SizeT size = VG_ROUNDUP(__builtin_offsetof(struct kernel_entry, name) + VG_(strlen)(name) + 1, 8);
        if (used + size > room)
            return used ? (Word)used : -EINVAL;
        /* Not every file system gives types, or the numbers that stat gives. */
        struct stat status = {0};
        struct inode *inode = find_entry(listing->fd, stored, &status);
        struct kernel_entry *entry = VG_(memset)(buffer + used, 0, size);
        entry->number = inodes_number(inode);
        entry->next_position = listing->position + 1;
        entry->size = size;
        entry->type = (status.st_mode & S_IFMT) >> 12;
        VG_(strcpy)(entry->name, name);
        used += size;
    }
    return used;
}

static void skip_kernel(struct call *call)
{
    call_answer(call, 0);
}

static void list(struct call *call)
{
    Int fd = call->arguments[1];
    SizeT room = (UInt)call->arguments[3];
    UChar *buffer = program_writable(call->arguments[2], room);
    call->result = !buffer ? -EFAULT : find(fd) ? 0 : take_listing(fd);
    if (call->result == 0)
        call->result = fill(find(fd), buffer, room);
}

static void seek(struct call *call)
{
    struct listing *listing = find(call->arguments[1]);
    Word whence = (Int)call->arguments[3], position = call->arguments[2];
    if (!listing)
        return;
    if (whence == SEEK_SET && position == 0) {
        directories_forget(listing->fd, listing->fd);
        return;
    }
    position += whence == SEEK_CUR ? listing->position : whence == SEEK_END ? VG_(sizeXA)(listing->names) : 0;
    if (position >= 0)
        listing->position = position;
    call_answer(call, position >= 0 ? position : -EINVAL);
}

const struct rule directory_rules[] = {
    {__NR_getdents64, .before = skip_kernel, .after = list},
    {__NR_lseek, .before = seek},
    END_OF_RULES,
};
