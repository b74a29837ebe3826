/* tally's own format for stacks, which docs/tally.md describes. */
#pragma once

#include "harness/tally/stacks/cells.h"

void tree_file_write(const struct count *counts);
