/* The output file of a process image, which is one program in one process.
 *
 * The file is created empty before the image runs, and filled when it ends. So a file that is empty or cut short shows
 * that a process was not counted in full. The first image of a run replaces an old file, as Cachegrind does; any later
 * one whose name is taken uses NAME.1, NAME.2 and so on. */
#pragma once

#include "pub_tool_basics.h"

/* Creates the file, and one for each forked child. Exits with a message if it cannot. */
void image_start(void);

/* Call when a thread resumes. */
void image_resume(void);

/* Fills the file. */
void image_finish(void);

/* These fill the file ahead of an exec, and empty it again if the exec fails. */
void image_before_syscall(UInt number, const UWord *arguments);
void image_after_syscall(UInt number);
