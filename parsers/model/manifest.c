#include "parsers/model/manifest.h"

#include "parsers/model/digest.h"

#include <string.h>

struct manifest *manifest_new(void)
{
    struct manifest *manifest = g_atomic_rc_box_new0(struct manifest);
    manifest->inside = fields_new();
    manifest->outside = fields_new();
    return manifest;
}

struct manifest *manifest_ref(struct manifest *manifest)
{
    return manifest ? g_atomic_rc_box_acquire(manifest) : NULL;
}

static void clear(void *data)
{
    struct manifest *manifest = data;
    g_tree_unref(manifest->inside);
    g_tree_unref(manifest->outside);
}

void manifest_unref(struct manifest *manifest)
{
    if (manifest)
        g_atomic_rc_box_release_full(manifest, clear);
}

char *manifest_part_to_text(GTree *part)
{
    GString *text = g_string_new(NULL);
    fields_foreach (node, part) {
        g_autofree char *path = g_strescape(field_key(node), NULL);
        g_string_append_printf(text, "%s\t%s\n", path, field_value(node));
    }
    return g_string_free(text, FALSE);
}

bool manifest_part_read(GTree *part, const char *text)
{
    for (const char *end; *text; text = end + 1) {
        size_t length = strcspn(text, "\t\n");
        end = strchr(text, '\n');
        if (!end || !length || text[length - 1] == '\\' || !g_str_has_prefix(text + length, "\tk="))
            return false;
        g_autofree char *escaped = g_strndup(text, length);
        g_tree_replace(part, g_strcompress(escaped), g_strndup(text + length + 1, end - text - length - 1));
    }
    return true;
}

char *manifest_part_id(GTree *part)
{
    g_autofree char *text = manifest_part_to_text(part);
    return strong_digest_of(text, strlen(text));
}

static const char *next_fact(const char *fact)
{
    fact += strcspn(fact, " ");
    return fact + strspn(fact, " ");
}

static const char *find_fact(const char *facts, char use)
{
    while (*facts && *facts != use)
        facts = next_fact(facts);
    return *facts ? facts : NULL;
}

bool facts_have(const char *facts, char use)
{
    return find_fact(facts, use);
}

char *facts_uses(const char *facts)
{
    GString *uses = g_string_new(NULL);
    for (; *facts; facts = next_fact(facts))
        g_string_append_c(uses, *facts);
    return g_string_free(uses, FALSE);
}

bool facts_contradict(const char *a, const char *b, const char *ignored)
{
    for (; *a; a = next_fact(a)) {
        const char *other = strchr(ignored, *a) ? NULL : find_fact(b, *a);
        size_t length = strcspn(a, " ");
        if (other && (length != strcspn(other, " ") || strncmp(a, other, length) != 0))
            return true;
    }
    return false;
}

const char *manifest_contradiction(GTree *a, GTree *b)
{
    fields_foreach (node, a) {
        const char *other = fields_get(b, field_key(node));
        if (other && facts_contradict(field_value(node), other, "t"))
            return field_key(node);
    }
    return NULL;
}
