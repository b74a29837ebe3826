/* Writes indented JSON whose long lists are made one item at a time. As a tree they take seven times the text's size.
 */
#pragma once

#include "compare/report/table.h"

struct json_stream;
typedef json_t *json_encoder(const void *item);

struct json_stream *json_stream_new(const struct table *table);
void json_stream_free(struct json_stream *stream);
DEFINE_AUTOPTR(json_stream)

/* A new value that stands for the list of @items, which it borrows. It may lie in objects, but not in a list. */
json_t *json_stream_list(struct json_stream *stream, const GPtrArray *items, json_encoder *encode);

/* Returns what was not drained. */
char *json_stream_write(struct json_stream *stream, json_t *root);
