/* System calls that Valgrind or the seal cannot take. A program's fallback for one is not what its users run. */
#pragma once

#include "harness/tally/run/call.h"

/* For a call that the rules, if it has any, have left to Valgrind. */
void refused_calls_check(struct call *call, Bool has_rules);
