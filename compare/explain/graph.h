/* The call graph of both sides together: edges, calls and inclusive costs. */
#pragma once

#include "compare/explain/explanation.h"

/* Does nothing unless both sides have call edges in the explanation's metric. Calls already known are kept. */
void graph_add(struct explanation *explanation, const struct evidence sides[OLD_AND_NEW]);

/* Every function, each after its callees unless the call closes a cycle. */
GPtrArray *graph_callees_first(const struct explanation *explanation);
