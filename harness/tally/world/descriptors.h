/* Reads and writes, by what is behind the descriptor. */
#pragma once

#include "pub_tool_basics.h"

/* @fd is about to name another file, or none. */
void descriptors_forget(Int fd);

/* Whether a character device reaches nothing outside the run. */
Bool descriptors_is_own_device(ULong device);

/* Notes the pipes and sockets that a new run inherits. */
void descriptors_start(void);

/* Whether something outside the run may make @fd ready. That is then noted as a cause. */
Bool descriptors_note_outside(Int fd);
