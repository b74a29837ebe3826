/* A file that is written piece by piece and replaced in one step, through a link too; or else a stream. */
#pragma once

#include "parsers/model/error.h"

struct sink;

/* The file that writing to @path would replace; NULL for a stream. A NULL @path is stdout. */
char *sink_file(const char *path);

/* Failures wait for sink_close(), which writes the @rest and frees the sink. */
struct sink *sink_open(const char *path);
void sink_write(const char *text, size_t length, void *destination);
bool sink_close(struct sink *sink, const char *rest, GError **error);
