/* Stacks of live processes, as text: libunwind walks them and libdw names the frames. */
#pragma once

#include <glib.h>

/* Appends "NAME (SITUATION):" and the frames of @thread, which the calling thread holds in a ptrace stop. */
void backtrace_append(GString *text, pid_t thread, const char *situation);

/* Where the threads of the descendants of @ancestor stand. NULL if there are none, or ptrace is refused. */
char *backtrace_descendants(pid_t ancestor);
