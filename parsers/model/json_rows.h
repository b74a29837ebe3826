/*
 * Parses a file of ours with its rows, the items of "benchmarks", left as text until each is wanted. As one tree a
 * large file takes seven times its size.
 */
#pragma once

#include "parsers/model/json_values.h"

/* Like json_parse(), but only json_take_row() can read the rows. Files of other tools are parsed whole. */
json_t *json_parse_sparingly(const char *name, const char *text, size_t length, GError **error);

/* A new reference to an item of @rows, from any parse. A row that was left as text can be taken once. */
json_t *json_take_row(json_t *rows, size_t index, GError **error);
