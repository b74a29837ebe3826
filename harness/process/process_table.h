/* The processes that /proc lists. Free of GLib. */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/types.h>

/*
 * A flag that open() ignores, and by which a call escapes the watch on a build. Once benchgrind is killed every
 * watched call fails, and the launcher must still find the processes to end.
 */
#define O_UNWATCHED O_ASYNC

struct process_entry {
    pid_t id, parent, group;
};

/* Reads the next entry of @folder, which is /proc or a process's task folder. Returns false at the end. */
bool process_table_next(DIR *folder, struct process_entry *entry);
