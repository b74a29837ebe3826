/* What a run needs so that tally also writes its call stacks. */
#pragma once

#include "harness/process/stage.h"

struct stacks_wish {
    bool outside;      /* of regions and the counted function too */
    unsigned runtimes; /* a bit for each that is told to name its code */
    bool sealed;
    GString *files; /* ends up with the text of each file, and a NUL after each */
};

/* These three do nothing without a @wish. @private is that folder as the run sees it. */
void stacks_add_options(const struct stacks_wish *wish, GPtrArray *arguments, const char *private);
void stacks_add_variables(const struct stacks_wish *wish, GTree *variables);
bool stacks_collect(const struct stacks_wish *wish, const char *folder, GError **error);

/* Equal for two wishes that give the same stacks. */
char *stacks_describe(const struct stacks_wish *wish);

/* The runtimes that a run used, by its @profiles. */
unsigned runtimes_of_profiles(GPtrArray *profiles);

/* Those that the benchmark seems to use, by its command and by a @manifest of it, which may be NULL. */
unsigned runtimes_expected(const struct benchmark *benchmark, const struct manifest *manifest);
