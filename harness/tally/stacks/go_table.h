/* The functions, lines and inlined calls of a Go program without debug information. Since Go 1.18, its runtime keeps
 * tables of them in these forms. */
#pragma once

#include "pub_tool_basics.h"

struct go_module;

/* The tables of the object whose data starts at @data, or NULL. */
const struct go_module *go_module_find(Addr data);

/* False if @address is in no Go function. */
Bool go_function_at(const struct go_module *module, Addr address, Addr *start, Addr *end);

/* For an address that is in one. */
UInt go_position(const struct go_module *module, Addr address);
