/* Callgrind may spread one process over files: NAME.1, NAME.2 and last NAME, each with -01, -02 for separate threads.
 */
#pragma once

#include "parsers/profile/reader.h"

/* The first thread's file if @path is the empty one that --separate-threads leaves, and otherwise @path. */
char *profile_main_file(const char *path);

bool profile_same_process(const struct profile *first, const struct profile *second);

/*
 * If @profile has the end of its process, adds the parts and threads that it lacks from the files beside that one.
 * Fails if any is then missing or repeated. Only one dump on its own may be less than a process, and then @portion says
 * what it is, such as "part 2".
 */
bool profile_complete(struct profile *profile, enum profile_detail detail, char **portion, GError **error);

/* Reads @path and completes it. */
struct profile *profile_read_process(const char *path, enum profile_detail detail, char **portion, GError **error);
