/* Why a row changed: the functions with their source lines, and a flame graph to explore. */
#pragma once

#include "compare/verdict/row.h"

/* blame.css and blame.js, which the build embeds. */
extern const char blame_style[], blame_script[];

void html_append_blame(GString *out, const struct row *row);

/* Once, after all @rows. */
void html_append_blame_assets(GString *out, const GPtrArray *rows);
