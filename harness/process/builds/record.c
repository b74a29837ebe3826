#include "harness/process/builds/record.h"

#include "parsers/model/digest.h"

#include <string.h>

/* The file is a digest of the rest, then for each part its keys and values and an empty key. A null ends each. */
#define PARTS(record)                                                                                                  \
    {                                                                                                                  \
        &(record)->about, &(record)->sources, &(record)->files, &(record)->digests, &(record)->outside,                \
            &(record)->installed, &(record)->lineage.steps, &(record)->lineage.products                                \
    }

void build_record_init(struct build_record *record)
{
    GTree **parts[] = PARTS(record);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        *parts[i] = fields_new();
}

void build_record_clear(struct build_record *record)
{
    GTree **parts[] = PARTS(record);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_clear_pointer(parts[i], g_tree_unref);
}

void build_record_read(struct build_record *record, const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &text, &size, NULL) || size <= STRONG_DIGEST_DIGITS)
        return;
    const char *next = text + STRONG_DIGEST_DIGITS, *end = text + size;
    g_autofree char *digest = strong_digest_of(next, end - next);
    if (!g_str_has_prefix(text, digest))
        return;
    GTree **parts[] = PARTS(record);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++, next++) {
        while (next < end && *next && strchr(next, 0) < end) {
            const char *value = strchr(next, 0) + 1;
            fields_set(*parts[i], next, value);
            next = strchr(value, 0) + 1;
        }
    }
}

void build_record_write(struct build_record *record, const char *path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    GTree **parts[] = PARTS(record);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        fields_foreach (node, *parts[i]) {
            g_string_append_c(g_string_append(text, field_key(node)), 0);
            g_string_append_c(g_string_append(text, field_value(node)), 0);
        }
        g_string_append_c(text, 0);
    }
    g_autofree char *digest = strong_digest_of(text->str, text->len);
    g_string_prepend(text, digest);
    g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}
