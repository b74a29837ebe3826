/*
 * tally's own format for stacks. Each line is a kind and its words. Text is percent-encoded, and "-" is empty. Numbers
 * are defined before their use.
 *
 *   stacks 1, events NAME...             the version and the columns; est_sixteenths is 16 times est_cycles
 *   peak BYTES                           the run's peak so far; peak_bytes counts only in the files with the highest
 *   object N PATH                        a file of code
 *   code N OBJECT HEX                    a position: an address as linked. Object 0 is unnamed generated code
 *   source N LINE FILE FUNCTION [AT]     a position that a runtime named, and where it was inlined
 *   label N TEXT                         a position that is no code. Under "waits for" is the stack that ended a wait
 *   root N [function] [region:NAME...]   an empty stack, and what it is inside
 *   frame N PARENT POSITION              a stack with one more caller
 *   cost STACK POSITION COUNT...         self costs, which add up; missing counts are 0. "end of region" is negative
 *   unit N POSITION COUNT...             a part of what one run of a piece of code costs
 *   runs STACK UNIT TIMES...             short for the costs of those runs
 *   summary COUNT...                     the sum, and the last line
 */
#pragma once

#include "harness/tally/stacks/cells.h"

void tree_file_write(const struct count *counts);
