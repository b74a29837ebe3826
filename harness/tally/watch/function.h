/* --count-function: what each thread does from entering that function until it has left it. */
#pragma once

#include "harness/tally/watch/goroutines.h"
#include "harness/tally/watch/symbols.h"

#include "pub_tool_libcprint.h"
#include "pub_tool_tooliface.h"

/* @name is NULL if no function is to be counted. */
void function_start(const HChar *name);

/* Whether the function starts at @symbol. */
Bool function_claims(const struct symbol *symbol);

/* For a symbol of Go, in place of function_claims(). */
enum go_role function_go_role(const struct symbol *symbol);

/* Whether the function is one of Go's. */
Bool function_is_go(void);

/* Appends what must precede the function's first instruction. */
void function_instrument(IRSB *block);

/* Call when @thread has gone, before its frames are forgotten. */
void function_end_thread(ThreadId thread);

/* In a forked child, for each thread that stayed behind. */
void function_forget_thread(ThreadId thread);

void function_reset(void);
void function_describe(VgFile *file);
