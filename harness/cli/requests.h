/* From options to the parts that several commands' requests have. */
#pragma once

#include "harness/app/sides.h"
#include "harness/cli/command.h"

#define SIDES_HELP                                                                                                     \
    "SIDES is one of:\n"                                                                                               \
    "  OLD_FILE NEW_FILE\n"                                                                                            \
    "  --commands 'OLD' 'NEW'...\n"                                                                                    \
    "  --dirs OLD NEW\n"                                                                                               \
    "  --revs OLD [NEW]\n\n"

struct context context_of(const struct options *options);
void context_clear(struct context *context);
DEFINE_AUTO(context)

/* The path that --suite gives, or the default. */
const char *suite_path(const struct options *options);

/* The operands, with what the options say about commands. */
struct sides_request operands_of(const struct options *options);

/* The same for two sides, of the kind that the options say. */
bool read_sides(const struct options *options, struct sides_request *request, GError **error);
