/* The counts so far, as text. */
#pragma once

#include "harness/tally/count/costs.h"

#include "pub_tool_libcprint.h"

/* Writes Cachegrind's format. The summary line comes last, so a file that has it is whole. */
void report_write(VgFile *file);

/* Prints the totals to Valgrind's log. */
void report_log_totals(void);
