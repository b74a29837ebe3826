/* The launcher's descendants. It is their subreaper, so each one that loses its parent becomes its child. */
#pragma once

#include "harness/process/protocol.h"

#include <unistd.h>

/* The socket to benchgrind. */
#define CHANNEL STDIN_FILENO

/* Needs SIGCHLD blocked. Returns false with errno set. */
bool tree_adopt(void);

int64_t monotonic_ns(void);

/*
 * Waits for @command, then up to @linger seconds for the others, and fills in the status, the usage and
 * children_left. Returns the time when the last of them was seen to end, or -1 if benchgrind hung up first.
 */
int64_t tree_wait(pid_t command, double linger, struct reply *reply);

/* Waits until no descendant is left or benchgrind hangs up. */
void tree_keep(void);

/* Ends every descendant: by SIGTERM, so that a build can remove its half-written files, and soon by SIGKILL. */
void tree_end(void);
