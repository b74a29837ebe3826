#include "harness/tally/pin/directories.h"

#include "harness/tally/pin/call.h"
#include "harness/tally/pin/causes.h"
#include "harness/tally/pin/inodes.h"
#include "harness/tally/pin/system_files.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_xarray.h"

#include <linux/fs.h>

/* The kernel's struct linux_dirent64. */
struct entry {
    ULong number;
    Long next_position;
    UShort size;
    UChar type;
    HChar name[];
};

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

static HChar *name_at(const struct listing *listing, Word position)
{
    return *(HChar **)VG_(indexXA)(listing->names, position);
}

void directories_forget(UInt first, UInt last)
{
    for (struct listing **link = &listings, *listing; (listing = *link);) {
        if (listing->fd < first || listing->fd > last) {
            link = &listing->next;
            continue;
        }
        *link = listing->next;
        for (Word i = 0; i < VG_(sizeXA)(listing->names); i++)
            VG_(free)(name_at(listing, i));
        VG_(deleteXA)(listing->names);
        VG_(free)(listing);
    }
}

/* Programs expect "." and ".." first. */
static Int rank(const HChar *name)
{
    return VG_STREQ(name, ".") ? 0 : VG_STREQ(name, "..") ? 1 : 2;
}

static Int compare_names(const void *left, const void *right)
{
    const HChar *first = *(HChar *const *)left, *second = *(HChar *const *)right;
    return rank(first) != rank(second) ? rank(first) - rank(second) : VG_(strcmp)(first, second);
}

static Word take_listing(Int fd)
{
    static ULong buffer[4096];
    HChar path[PATH_MAX];
    kernel_path_of(fd, path);
    Long first_hidden = starts_with(path, "/proc/") ? kernel_first_private_fd() : 0;
    Bool lists_descriptors = first_hidden && VG_STREQ(path_last_name(path), "fd");
    if (system_files_is_shared_directory(path))
        causes_add(path);

    struct listing *listing = VG_(malloc)("pin.listing", sizeof *listing);
    *listing = (struct listing){fd, VG_(newXA)(VG_(malloc), "pin.names", VG_(free), sizeof(HChar *)), 0, listings};
    listings = listing;
    Word size;
    while ((size = kernel(__NR_getdents64, fd, buffer, sizeof buffer)) > 0) {
        for (Word offset = 0; offset < size;) {
            const struct entry *entry = (void *)((UChar *)buffer + offset);
            offset += entry->size;
            if (lists_descriptors && VG_(strtoll10)(entry->name, NULL) >= first_hidden)
                continue;
            HChar *name = VG_(strdup)("pin.name", entry->name);
            VG_(addToXA)(listing->names, &name);
        }
    }
    VG_(setCmpFnXA)(listing->names, compare_names);
    VG_(sortXA)(listing->names);
    if (size < 0)
        directories_forget(fd, fd);
    return size;
}

static Word fill(struct listing *listing, UChar *buffer, SizeT room)
{
    SizeT used = 0;
    for (; listing->position < VG_(sizeXA)(listing->names); listing->position++) {
        const HChar *name = name_at(listing, listing->position);
        SizeT size = VG_ROUNDUP(__builtin_offsetof(struct entry, name) + VG_(strlen)(name) + 1, 8);
        if (used + size > room)
            return used ? (Word)used : -EINVAL;
        /* Not every file system gives types, or the numbers that stat gives. */
        struct stat status = {0};
        struct inode *inode = inodes_find((struct file_name){listing->fd, name, False}, &status);
        struct entry *entry = VG_(memset)(buffer + used, 0, size);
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
