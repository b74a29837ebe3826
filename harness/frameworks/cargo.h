/* From `cargo bench` to the programs that it would run. */
#pragma once

#include "harness/frameworks/framework.h"

/* A command that is not cargo's is taken for such a program. */
bool cargo_build(struct compilation *compilation, GError **error);
char **cargo_prebuild(char **command);

/* The name of the target that @program was built from. */
char *cargo_target_of(const struct program *program);
