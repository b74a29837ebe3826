/* The files that the run has met, numbered in that order, with their pinned times. A file is named as for openat(),
 * and an empty path means the descriptor itself. */
#pragma once

#include "harness/tally/pin/run.h"

struct file_name {
    Int directory;
    const HChar *path;
    Bool follow;
};

void inodes_start(void);

/* Replaces the numbers, owner, times and whatever else differs between copies of one file. */
void inodes_pin_status(struct file_name name, struct stat *status);

/* These return NULL if there is no such file. */
struct inode *inodes_find(struct file_name name, struct stat *status);
/* For a file just created, whose real number may be that of a deleted one. */
struct inode *inodes_create(struct file_name name);

/* The program read the file or asked about it, and did not merely list its folder. */
void inodes_note_use(struct file_name name, struct inode *inode, const struct stat *status);

/* Sets the file's time to now. */
void inodes_touch(struct inode *inode);
void inodes_note_change(const struct inode *inode);

ULong inodes_number(const struct inode *inode);

/* This image has changed a file that outlasts the run. */
extern Bool inodes_wrote_files;
