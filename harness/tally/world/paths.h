/* Calls that open or look up files by name. */
#pragma once

#include "harness/tally/run/call.h"
#include "harness/tally/world/inodes.h"

/* The kind of a rule whose call acts on a symbolic link itself. */
enum { NO_FOLLOW = 1 };

/* The file that the call acts on, from the rule's fd, path and AT_ flags. */
struct file_name paths_name(const struct call *call);

/*
 * For a before rule: hides what describes the real machine, puts real ids into paths in /proc, and shows the view.
 * The manifest gets @uses and @access.
 */
void paths_look_up(struct call *call, const HChar *uses, Int access);

/* Without the seal: this image has written a file that outlasts the run, or Python's bytecode. */
extern Bool paths_wrote_files, paths_wrote_bytecode;
