/* Cargo can be told to build every checkout in one folder, where it takes one side's programs for the other's. */
#pragma once

#include "harness/process/checkout.h"
#include "parsers/model/fields.h"

/*
 * Where a build's @variables or Cargo's settings name such a folder, sets variables that move it into the checkout,
 * which the build sees at @root. Returns the folders (char *) that are thus given up.
 */
GPtrArray *cargo_keep_inside(const struct checkout *checkout, const char *root, GTree *variables);
