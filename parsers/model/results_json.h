/* The result file, as docs/formats.md describes it. Keys that this release does not know are passed over. */
#pragma once

#include "parsers/model/json_values.h"
#include "parsers/model/results.h"

json_t *result_to_json(const struct result *result);
json_t *results_to_json(const struct results *results);

/* Errors name the benchmark and key; the caller adds the file. */
struct result *result_from_json(json_t *row, GError **error);
struct results *results_from_json(json_t *root, GError **error);
