/*
 * The files as a sealed run sees them. A name stands for the file in the seal's mirror of the root if there is one, and
 * else for the real file, unless that or a folder above it has been hidden. A folder that is in both stays the real
 * one, and shows the entries of both. Names are only ever added to the hidden, so processes need no lock.
 */
#pragma once

#include "harness/tally/run/run.h"

/* A file as for openat(); an empty path means the descriptor itself. */
struct file_name {
    Int directory;
    const HChar *path;
    Bool follow;
};

enum layer {
    LAYER_ABSENT,
    LAYER_REAL,
    LAYER_PRIVATE,
    LAYER_KERNEL, /* in /proc or /sys, or open without a real file to protect, such as a pipe or stdout */
};

struct entry {
    HChar path[PATH_MAX]; /* canonical, as the program sees it */
    struct stat status;
    enum layer layer, parent_layer;
    Bool diverted;     /* the kernel would make something else of the name */
    Bool wants_folder; /* the name ended in a slash */
    Bool ends_in_dots;
    Bool by_descriptor; /* a real file, whose path may lead to another by now, or to none */
};

/* Returns minus errno if the way to the last name fails. Takes @name's follow literally, whatever ends the path. */
Word view_find(struct file_name name, struct entry *entry);

/* The file that @fd is open on, whatever the run has done to its name. */
Word view_find_open(Int fd, struct entry *entry);

/* Where the mirror has, or would have, the canonical @path. */
void view_private_path(const HChar *path, HChar private[PATH_MAX]);

/* What the kernel has to be given for @entry. */
void view_stored_path(const struct entry *entry, HChar stored[PATH_MAX]);

/* The reverse, for a canonical path from the kernel. Points into @stored, or at a constant. */
const HChar *view_shown_path(const HChar *stored);
void view_path_of(Int fd, HChar path[PATH_MAX]);

/* From now on the real file at @path, and all below it, is out of sight. */
void view_hide(const HChar *path);

/* Adds the entries of the open folder @fd, in no order. Those from the mirror of a real folder come as whole paths. */
Word view_list(Int fd, XArray *names);
Word view_list_entry(const struct entry *folder, XArray *names);
