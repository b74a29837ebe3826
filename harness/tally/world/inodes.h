/* The files that the run has met, numbered in that order, with their pinned times. Names here are the kernel's. */
#pragma once

#include "harness/tally/world/view.h"

void inodes_start(void);

/* Replaces the numbers, owner, times and whatever else differs between copies of one file. */
void inodes_pin_status(struct file_name name, struct stat *status);

/* These return NULL if there is no such file. */
struct inode *inodes_find(struct file_name name, struct stat *status);
/* For a file just created, whose real number may be that of a deleted one. */
struct inode *inodes_create(struct file_name name);

/* Makes no record, and so is NULL for a file that the run has not met. */
struct inode *inodes_known(const struct stat *status);

/* From now on @original stands for the file @copy too. */
Bool inodes_alias(struct file_name copy, const struct inode *original);

/* The type and permissions, as the run has set them. */
UInt inodes_mode(const struct inode *inode, const struct stat *status);

/* The program read the file or asked about it, and did not merely list its folder. Under the seal the view
 * has noted that already. */
void inodes_note_use(struct file_name name, struct inode *inode, const struct stat *status);

/* Sets the file's time to now. */
void inodes_touch(struct inode *inode);

ULong inodes_number(const struct inode *inode);
