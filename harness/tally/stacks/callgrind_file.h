/* Callgrind's format, which has calls from function to function in place of contexts. Valgrind's debug information
 * gives the names. */
#pragma once

#include "harness/tally/stacks/cells.h"

void callgrind_file_write(const struct count *counts);
