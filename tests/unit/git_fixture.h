/* A real repository in a temporary folder, which is also the test's working folder. */
#pragma once

#include "harness/git/repository.h"
#include "parsers/model/results.h"

/* Leaves the test in "project", a repository with one commit, beside which others may be made. */
void git_fixture_set_up(void);
void git_fixture_tear_down(void);

/* Runs a shell script that must succeed. */
void shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Results with one exact row. */
struct results *counted(const char *commit, const char *engine, const char *name, int64_t instructions);
