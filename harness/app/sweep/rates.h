#pragma once

#include "parsers/model/results.h"

/* Adds IPC and the miss and stall rates, run by run, wherever a freshly timed row has both of their events. */
void rates_derive(struct result *result);
