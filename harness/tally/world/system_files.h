/* Stand-ins for the files that describe the machine, the user and the process. */
#pragma once

#include "pub_tool_basics.h"

/* A new descriptor for the stand-in of @path, or a negative number if it has none. */
Int system_files_open(const HChar *path, Int flags);

/* @path is to look absent. */
Bool system_files_hide(const HChar *path);

/* Makes a cause of @path, in /proc or /sys, unless it is known to repeat. */
void system_files_note_unpinned(const HChar *path);

/* @path is a link to one of the process's open files. */
Bool system_files_is_descriptor(const HChar *path);

/* @path is this process's link to its executable. */
Bool system_files_is_executable(const HChar *path);

/* Other programs, or the harness's mounts, decide what is in @path. */
Bool system_files_is_shared_directory(const HChar *path);
