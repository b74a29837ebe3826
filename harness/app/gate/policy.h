/* What a change is held to: the base's limits, and the trailers that accept going past them. */
#pragma once

#include "compare/verdict/comparison.h"
#include "harness/git/repository.h"
#include "parsers/model/suite.h"

/* Gives @head the thresholds, "gate:" and "drift:" of @base. Returns whether that overruled anything. */
bool policy_impose(struct suite *head, const struct suite *base);

/* Fails the rows of @base that give no verdict through a flaw that @head has mended, so that a trailer can accept them.
 */
void fail_mended_rows(struct results *base, const struct results *head);

/* An empty array for struct acceptance. */
GPtrArray *acceptances_new(void);

/* Adds those in the message of @commit. What is wrong with a trailer goes to @problems (char *), unless that is NULL.
 */
void acceptances_add(GPtrArray *acceptances, const struct commit *commit, GPtrArray *problems);
