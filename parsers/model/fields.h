/* Maps from text to text, sorted by key: parameters, fingerprints, variables. */
#pragma once

#include <glib.h>

#define fields_foreach(node, fields)                                                                                   \
    for (GTreeNode * (node) = g_tree_node_first(fields); (node); (node) = g_tree_node_next(node))

GTree *fields_new(void);
GTree *fields_copy(GTree *fields);

/* Copies both strings. A NULL @value removes the key. */
void fields_set(GTree *fields, const char *key, const char *value);
void fields_set_all(GTree *fields, GTree *from);
const char *fields_get(GTree *fields, const char *key);

const char *field_key(GTreeNode *node);
const char *field_value(GTreeNode *node);

/* The first key whose value differs or that only one side has; NULL if the two are equal. */
const char *fields_difference(GTree *a, GTree *b);

/* "key=value" for each field, with @separator between them. */
char *fields_join(GTree *fields, const char *separator);
