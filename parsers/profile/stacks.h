/* Reads the files of tally's --stacks-out-file, which harness/tally/stacks/tree_file.h describes. */
#pragma once

#include "parsers/model/contexts.h"

/* The parts of a run that have contexts of their own. */
#define SCOPE_WHOLE ""
#define SCOPE_FUNCTION "function"
#define SCOPE_REGION "region:" /* and its name */

/* Appends a struct site for each function at @address, outermost first. Their strings last until the next call. */
typedef void code_namer(const char *object, uint64_t address, GArray *sites, void *data);

struct stacks_request {
    const GPtrArray *scopes; /* char *; NULL for all */
    code_namer *name_code;
    void *data;
};

/*
 * Adds up @files, the text of each with a NUL after it. Returns a table from each scope that was asked for and reached
 * to its settled struct contexts; NULL, with the line in @error, if a file is malformed or cut short.
 */
GHashTable *stacks_read(const GString *files, const struct stacks_request *request, GError **error);
