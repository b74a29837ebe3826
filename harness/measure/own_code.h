/* Tells from a manifest whether a side ran its own code on its own inputs. */
#pragma once

#include "harness/measure/trial.h"
#include "parsers/model/manifest.h"

/* Whether there is another version of the project that the side could run by mistake. */
bool own_code_is_in_doubt(const struct checkout *checkout);

/* For an open trial. Without a @manifest only the command's program is known. The error names the cure. */
bool own_code_check(const struct trial *trial, const struct manifest *manifest, GError **error);
