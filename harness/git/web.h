#pragma once

#include "harness/git/repository.h"

/*
 * The web address that a commit's id follows: git's setting benchgrind.commitUrl, or else a guess from the remote,
 * without its user name and password. NULL unless that gives an http or https address.
 */
char *repository_commit_url(const struct repository *repository);
