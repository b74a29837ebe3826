/* Who held the peak. A page belongs to the code that first touched it, until it is given back. */
#pragma once

#include "pub_tool_basics.h"

void holders_start(void);

/* How many pages have been touched by code that is yet to be named. */
extern Word holders_unplaced;

/* Names that code. */
void holders_place(UInt context, UInt position);

/* For a forked child, which has to touch its pages again. */
void holders_forget(void);

/* The run's peak so far, in bytes. A process that ends before the last peak has no share in it. */
Long holders_peak(void);

/* Brings the cells' share of that peak up to date. */
void holders_flush(void);

/* Call when the cells have been reset. The pages stay held. */
void holders_reset(void);
