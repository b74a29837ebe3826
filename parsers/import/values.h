/* Lines, numbers and names as other tools write them. */
#pragma once

#include "parsers/model/json_values.h"

#define NO_REASON "no reason was given"

/* Cuts @text in place, and removes a terminal's colours. Free only the list, which ends with NULL. */
char **lines_split(char *text);

bool lines_hold(char **lines, const char *text);

/* A list of the lines that are JSON objects and hold @mark. An error starts with the line and a colon. */
json_t *json_lines(char **lines, const char *mark, GError **error);

/* NULL unless @object has a string under @key. */
const char *text_of(const json_t *object, const char *key);

/* NaN unless @object has a number under @key. */
double number_of(json_t *object, const char *key);

/* Whether all of @text is a number. */
bool number_in(const char *text, double *number);

/* NaN for what is no unit of time. */
double nanoseconds_in(const char *unit);
