/* Ctrl-C, SIGTERM and SIGHUP only raise a flag, so that work unwinds in order and cleans up after itself. */
#pragma once

#include "parsers/model/error.h"

void interrupt_catch(void);

/* Lets the signals end the process again. For work that only reads files, which may block and needs no unwinding. */
void interrupt_release(void);

/* The signal that came, or 0. */
int interrupt_signal(void);

/* Fails with ERROR_INTERRUPTED once a signal has come. */
bool interrupt_check(GError **error);

/* Becomes readable, and stays so, when a signal comes. -1 before interrupt_catch(), which poll() passes over. */
int interrupt_descriptor(void);

/* While on, this thread overlooks the first signal, so that it can still run a cleanup script. */
void interrupt_shield(bool on);
