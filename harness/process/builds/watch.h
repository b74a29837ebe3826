/* Shows each use of a path by a tree of processes before it happens, through seccomp's notifications. */
#pragma once

#include "parsers/model/error.h"

#include <sys/types.h>

enum use { USE_LOOKUP, USE_READ, USE_EXECUTE, USE_REPLACE, USE_CHANGE, USE_APPEND, USE_LINK, USE_RENAME };

struct access {
    pid_t thread;
    enum use use;
    const char *path;   /* absolute, as the process sees it; NULL if it could not be read */
    const char *origin; /* the old name, for a link or a rename */
};

struct watcher {
    bool (*allows)(const struct access *access, void *data); /* else the call fails with EACCES */
    bool sees_lookups;
    void *data;
    bool only_lookups;
};

/*
 * Calls @work on another thread, and watches all that it starts, which has to end with it and cannot gain privileges.
 * Returns false if the kernel refuses; @work has then been called all the same.
 */
bool watch_run(const struct watcher *watcher, void (*work)(void *data), void *data);
