/* The processes that /proc lists. Free of GLib. */
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <sys/types.h>

struct process_entry {
    pid_t id, parent, group;
};

/* Reads the next entry of @folder, which is /proc or a process's task folder. Returns false at the end. */
bool process_table_next(DIR *folder, struct process_entry *entry);
