/* A YAML file, read with limits. Every error names the file and line. */
#pragma once

#include "parsers/model/error.h"

#include <yaml.h>

struct document;

struct entry {
    const char *key;
    yaml_node_t *key_node;
    yaml_node_t *value;
};

struct document *document_parse(const char *name, const char *text, size_t length, GError **error);
void document_free(struct document *document);
DEFINE_AUTOPTR(document)

yaml_node_t *document_root(struct document *document);

/* Puts the place of @node in front of @error, which is set already. Returns false. */
bool document_place(struct document *document, const yaml_node_t *node, GError **error);
#define document_fail(document, node, error, ...)                                                                      \
    (fail(error, ERROR_INPUT, __VA_ARGS__), document_place(document, node, error))

/* Counts @bytes against the limit on what aliases and parameters may expand to. */
bool document_spend(struct document *document, const yaml_node_t *node, size_t bytes, GError **error);

/* Nothing at all, "~" or "null". */
bool node_is_null(const yaml_node_t *node);

/* The text of a single value. @what names it in errors. */
const char *document_text(struct document *document, yaml_node_t *node, const char *what, GError **error);

/* The nodes of a list; any other node counts as a list of one. */
GPtrArray *document_items(struct document *document, yaml_node_t *node, GError **error);

/* The struct entry items of a mapping, with "<<" merged in. A repeated key is an error. */
GArray *document_entries(struct document *document, yaml_node_t *node, const char *what, GError **error);

/* Sets values[i] to the value of keys[i], or leaves it NULL. Keys match in any case; unknown ones are errors. */
bool document_pick(struct document *document, yaml_node_t *node, const char *what, const char *const *keys,
                   yaml_node_t **values, GError **error);
