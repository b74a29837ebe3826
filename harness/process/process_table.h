/* The processes that /proc lists. Free of GLib. */
#ifndef HARNESS_PROCESS_PROCESS_TABLE_H
#define HARNESS_PROCESS_PROCESS_TABLE_H

#include <dirent.h>
#include <stdbool.h>
#include <sys/types.h>

struct process_entry {
    pid_t id, parent, group;
};

/* Reads the next entry of @folder, which is /proc or a process's task folder. Returns false at the end. */
bool process_table_next(DIR *folder, struct process_entry *entry);

#endif
