/* The regions and the function that a thread is inside. Each set of them has a tree of contexts of its own. */
#pragma once

#include "pub_tool_basics.h"

/* Outside all scopes, contexts have callers only if @keeps_outside. */
void scopes_start(Bool keeps_outside);

/* @owner is a thread, or 0 for the process and its descendants. @name is a region's, or NULL for the function. */
void scopes_open(ThreadId owner, const HChar *name);
void scopes_close(ThreadId owner, const HChar *name);

/* For a thread that is about to begin. */
void scopes_forget(ThreadId thread);

/* In a forked child, open regions stay the parent's. */
void scopes_disown(void);

UInt scopes_root(ThreadId thread);

/* The scopes of @root, as "function" or "region:NAME", and then NULL. */
const HChar *const *scopes_of_root(UInt root);
