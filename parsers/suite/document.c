#include "parsers/suite/document.h"

#include "parsers/model/spelling.h"

#include <string.h>

#define MAX_DEPTH 32
#define MAX_ANCHORS 10000
#define MAX_EXPANDED_BYTES (128 << 20)
#define BYTES_PER_NODE 64

struct document {
    char *name;
    yaml_document_t yaml;
    size_t spent;
};

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

static bool fail_syntax(const char *name, const char *text, size_t length, const yaml_parser_t *parser, GError **error)
{
    /* For bad bytes libyaml gives only an offset, and for the rest only a line. */
    bool bad_bytes = parser->error == YAML_READER_ERROR;
    size_t line = 0, start = 0;
    for (size_t i = 0; i < length && (bad_bytes ? i < parser->problem_offset : line < parser->problem_mark.line); i++)
        if (text[i] == '\n')
            line++, start = i + 1;

    if (bad_bytes)
        return fail(error, ERROR_INPUT, "%s:%zu: %s; save the file as UTF-8", name, line + 1, parser->problem);
    if (text[start + strspn(text + start, " -")] == '\t')
        return fail(error, ERROR_INPUT, "%s:%zu: YAML cannot be indented with a tab; use spaces", name, line + 1);
    const char *no_break = g_strstr_len(text, start + strcspn(text + start, "\n"), "\xC2\xA0");
    if (no_break && (no_break == text || strchr(":- \n", no_break[-1])))
        return fail(error, ERROR_INPUT, "%s:%zu: a no-break space stands here or above, where YAML needs a plain one",
                    name, line + 1);
    if (parser->context && parser->context_mark.line != line)
        return fail(error, ERROR_INPUT, "%s:%zu: %s, %s that begins on line %zu", name, line + 1, parser->problem,
                    parser->context, parser->context_mark.line + 1);
    return fail(error, ERROR_INPUT, "%s:%zu: %s; check the indentation, and quote text that has ': ' or braces in it",
                name, line + 1, parser->problem);
}

static bool has_anchor(const yaml_event_t *event)
{
    return (event->type == YAML_SCALAR_EVENT && event->data.scalar.anchor) ||
           (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.anchor) ||
           (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.anchor);
}

static void parser_start(yaml_parser_t *parser, const char *text, size_t length)
{
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, length);
}

/* libyaml's loader takes quadratic time over nesting and anchors, so these are counted first. */
static bool check_shape(const char *name, const char *text, size_t length, GError **error)
{
    g_auto(yaml_parser_t) parser = {0};
    parser_start(&parser, text, length);
    for (int depth = 0, anchors = 0, documents = 0;;) {
        g_auto(yaml_event_t) event = {0};
        if (!yaml_parser_parse(&parser, &event))
            return fail_syntax(name, text, length, &parser, error);
        if (event.type == YAML_STREAM_END_EVENT)
            return documents || fail(error, ERROR_INPUT, "%s is empty", name);

        size_t line = event.start_mark.line + 1;
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        documents += event.type == YAML_DOCUMENT_START_EVENT;
        anchors += has_anchor(&event);
        if (depth > MAX_DEPTH)
            return fail(error, ERROR_INPUT, "%s:%zu: nested deeper than the limit of %d", name, line, MAX_DEPTH);
        if (anchors > MAX_ANCHORS)
            return fail(error, ERROR_INPUT, "%s:%zu: more anchors than the limit of %d", name, line, MAX_ANCHORS);
        if (documents > 1 && depth)
            return fail(error, ERROR_INPUT, "%s:%zu: a second document begins here; keep to one", name, line);
    }
}

struct document *document_parse(const char *name, const char *text, size_t length, GError **error)
{
    if (!check_shape(name, text, length, error))
        return NULL;
    g_auto(yaml_parser_t) parser = {0};
    parser_start(&parser, text, length);
    g_autoptr(document) document = g_new0(struct document, 1);
    document->name = g_strdup(name);
    if (!yaml_parser_load(&parser, &document->yaml)) {
        fail_syntax(name, text, length, &parser, error);
        return NULL;
    }
    return g_steal_pointer(&document);
}

void document_free(struct document *document)
{
    yaml_document_delete(&document->yaml);
    g_free(document->name);
    g_free(document);
}

yaml_node_t *document_root(struct document *document)
{
    return yaml_document_get_root_node(&document->yaml);
}

bool document_place(struct document *document, const yaml_node_t *node, GError **error)
{
    g_prefix_error(error, "%s:%zu: ", document->name, node->start_mark.line + 1);
    return false;
}

bool document_spend(struct document *document, const yaml_node_t *node, size_t bytes, GError **error)
{
    document->spent += bytes;
    return document->spent <= MAX_EXPANDED_BYTES ||
           document_fail(document, node, error, "aliases and parameters expand to more than the limit of %d MiB",
                         MAX_EXPANDED_BYTES >> 20);
}

bool node_is_null(const yaml_node_t *node)
{
    static const char *const spellings[] = {"", "~", "null", NULL};
    return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           g_strv_contains(spellings, (const char *)node->data.scalar.value);
}

const char *document_text(struct document *document, yaml_node_t *node, const char *what, GError **error)
{
    if (node->type != YAML_SCALAR_NODE)
        document_fail(document, node, error, "%s must be a single value; quote it if it begins with [ or {", what);
    else if (strlen((const char *)node->data.scalar.value) != node->data.scalar.length)
        document_fail(document, node, error, "%s has a NUL character in it", what);
    else if (document_spend(document, node, node->data.scalar.length + BYTES_PER_NODE, error))
        return (const char *)node->data.scalar.value;
    return NULL;
}

GPtrArray *document_items(struct document *document, yaml_node_t *node, GError **error)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    if (node->type != YAML_SEQUENCE_NODE)
        g_ptr_array_add(items, node);
    else
        for (int *item = node->data.sequence.items.start; item < node->data.sequence.items.top; item++)
            g_ptr_array_add(items, yaml_document_get_node(&document->yaml, *item));
    return document_spend(document, node, items->len * BYTES_PER_NODE, error) ? g_steal_pointer(&items) : NULL;
}

struct gathering {
    struct document *document;
    const char *what;
    GArray *entries;
    GHashTable *taken;
};

/* A mapping's own keys win over merged ones, and earlier merges over later ones. */
static bool gather(struct gathering *gathering, yaml_node_t *node, int depth, GError **error)
{
    struct document *document = gathering->document;
    if (node->type != YAML_MAPPING_NODE)
        return document_fail(document, node, error, "%s must be pairs of the form 'key: value'", gathering->what);
    if (depth > MAX_DEPTH)
        return document_fail(document, node, error, "merges are nested deeper than the limit of %d", MAX_DEPTH);

    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    yaml_node_t *merge = NULL;
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top; pair++) {
        struct entry entry = {.key_node = yaml_document_get_node(&document->yaml, pair->key),
                              .value = yaml_document_get_node(&document->yaml, pair->value)};
        entry.key = document_text(document, entry.key_node, "a key", error);
        if (!entry.key)
            return false;
        if (!g_hash_table_add(own, (char *)entry.key))
            return document_fail(document, entry.key_node, error, "repeated key '%s'", entry.key);
        if (!strcmp(entry.key, "<<"))
            merge = entry.value;
        else if (g_hash_table_add(gathering->taken, (char *)entry.key))
            g_array_append_val(gathering->entries, entry);
    }
    if (!merge)
        return true;

    g_autoptr(GPtrArray) sources = document_items(document, merge, error);
    array_foreach (yaml_node_t *source, sources)
        if (!gather(gathering, source, depth + 1, error))
            return false;
    return sources;
}

GArray *document_entries(struct document *document, yaml_node_t *node, const char *what, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    struct gathering gathering = {document, what, entries, taken};
    return node_is_null(node) || gather(&gathering, node, 0, error) ? g_steal_pointer(&entries) : NULL;
}

bool document_pick(struct document *document, yaml_node_t *node, const char *what, const char *const *keys,
                   yaml_node_t **values, GError **error)
{
    g_autoptr(GArray) entries = document_entries(document, node, what, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        /* Such keys give anchors somewhere to live. */
        if (g_str_has_prefix(entry->key, "x-"))
            continue;
        int index = word_choose("key", entry->key, keys, error);
        if (index < 0)
            return document_place(document, entry->key_node, error);
        if (values[index])
            return document_fail(document, entry->key_node, error, "repeated key '%s'", entry->key);
        if (!node_is_null(entry->value))
            values[index] = entry->value;
    }
    return entries;
}
