#pragma once

#include "harness/git/repository.h"
#include "parsers/model/fields.h"

/*
 * Fills @build, a results' field of that name, with hashes of all that turns a commit into programs: the suite's
 * @folder, its build @command, which may be NULL, and the compilers and variables that such a command would use.
 */
void toolchain_describe(const struct repository *repository, const char *folder, const char *command, GTree *build);
