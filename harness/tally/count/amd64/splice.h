/* The fast back end, which puts its own machine code in the midst of VEX's.
 *
 * A call from IR makes VEX save registers and load arguments even when the access turns out to change nothing. So this
 * back end leaves only markers in the IR: Puts to offsets far outside the guest state, each of which VEX compiles to
 * one store. The linker sends VEX's finished translation through here, and each such store, which names the register
 * that holds the value, is replaced with the steps that it stands for. */
#pragma once

#include "harness/tally/count/instrument.h"

/* Returns False if this back end cannot serve the options given. */
Bool splice_start(void);

/* Returns a copy of @block that will count its events once it is assembled. */
IRSB *splice_instrument(IRSB *block);

/* Stands in for LibVEX_Translate(). */
VexTranslateResult splice_translate(VexTranslateArgs *request);
