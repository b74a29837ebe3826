#include "parsers/model/fields.h"

#include <string.h>

static int compare_keys(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

GTree *fields_new(void)
{
    return g_tree_new_full(compare_keys, NULL, g_free, g_free);
}

GTree *fields_copy(GTree *fields)
{
    GTree *copy = fields_new();
    fields_set_all(copy, fields);
    return copy;
}

void fields_set(GTree *fields, const char *key, const char *value)
{
    if (value)
        g_tree_insert(fields, g_strdup(key), g_strdup(value));
    else
        g_tree_remove(fields, key);
}

void fields_set_all(GTree *fields, GTree *from)
{
    fields_foreach (node, from)
        fields_set(fields, field_key(node), field_value(node));
}

const char *fields_get(GTree *fields, const char *key)
{
    return g_tree_lookup(fields, key);
}

const char *field_key(GTreeNode *node)
{
    return g_tree_node_key(node);
}

const char *field_value(GTreeNode *node)
{
    return g_tree_node_value(node);
}

static const char *first_not_in(GTree *fields, GTree *other)
{
    fields_foreach (node, fields)
        if (g_strcmp0(field_value(node), fields_get(other, field_key(node))))
            return field_key(node);
    return NULL;
}

const char *fields_difference(GTree *a, GTree *b)
{
    const char *key = first_not_in(a, b);
    return key ? key : first_not_in(b, a);
}

char *fields_join(GTree *fields, const char *separator)
{
    GString *text = g_string_new(NULL);
    fields_foreach (node, fields)
        g_string_append_printf(text, "%s%s=%s", text->len ? separator : "", field_key(node), field_value(node));
    return g_string_free(text, FALSE);
}
