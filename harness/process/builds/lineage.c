#include "harness/process/builds/lineage.h"

#include "harness/process/files.h"
#include "parsers/model/digest.h"

#include <fnmatch.h>
#include <string.h>

void lineage_clear(struct lineage *lineage)
{
    g_clear_pointer(&lineage->steps, g_tree_unref);
    g_clear_pointer(&lineage->products, g_tree_unref);
}

bool is_bookkeeping(const char *name)
{
    static const char *const patterns[] = {
        "*.o.d",        "*.deps/*.P*",     "*.ninja_*", "*CMakeFiles/*depend.*", "*CMakeFiles/Makefile.cmake",
        "*build.ninja", "*/.fingerprint/*"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (!fnmatch(patterns[i], name, 0))
            return true;
    return false;
}

static char **lines_of(GTree *fields, const char *key)
{
    const char *text = fields_get(fields, key);
    return g_strsplit(text ? text : "", "\n", -1);
}

static void add_step(struct lineage *lineage, const char *file, const char *id)
{
    const char *ids = fields_get(lineage->steps, file);
    if (!ids || !strstr(ids, id))
        g_tree_insert(lineage->steps, g_strdup(file), g_strconcat(id, ids ? "\n" : NULL, ids, NULL));
}

/* From a member to the names (GTree) of the files that it or its descendants wrote. */
static GHashTable *products_by_member(const struct trace *trace, GTree *files)
{
    GHashTable *products = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_tree_unref);
    fields_foreach (node, files) {
        const GPtrArray *writers = g_hash_table_lookup(trace->writers, field_key(node));
        if (!writers || !signature_is_regular(field_value(node)) || is_bookkeeping(field_key(node)))
            continue;
        array_foreach (struct member *writer, writers) {
            for (struct member *member = writer; member; member = member->parent) {
                if (!g_hash_table_contains(products, member))
                    g_hash_table_insert(products, member, fields_new());
                fields_set(g_hash_table_lookup(products, member), field_key(node), "");
            }
        }
    }
    return products;
}

static char *add_products(struct lineage *lineage, GTree *names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    fields_foreach (node, names)
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "", field_key(node));
    char *id = digest_of_text(text->str);
    fields_set(lineage->products, id, text->str);
    return id;
}

struct lineage lineage_of_trace(const struct trace *trace, GTree *files)
{
    struct lineage lineage = {fields_new(), fields_new()};
    g_autoptr(GHashTable) products = products_by_member(trace, files);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    array_foreach (struct member *member, trace->family->members) {
        struct member *step = member;
        while (step && !g_hash_table_contains(products, step))
            step = step->parent;
        g_autoptr(GList) reads = step ? g_hash_table_get_keys(member->reads) : NULL;
        for (GList *read = reads; read; read = read->next) {
            GPtrArray *writers = g_hash_table_lookup(trace->writers, read->data);
            if (!signature_is_regular(fields_get(files, read->data)) ||
                (writers && (g_ptr_array_find(writers, member, NULL) || is_bookkeeping(read->data))))
                continue;
            if (!g_hash_table_contains(ids, step))
                g_hash_table_insert(ids, step, add_products(&lineage, g_hash_table_lookup(products, step)));
            add_step(&lineage, read->data, g_hash_table_lookup(ids, step));
        }
    }
    return lineage;
}

void lineage_add(struct lineage *lineage, const struct lineage *more)
{
    fields_set_all(lineage->products, more->products);
    fields_foreach (node, more->steps) {
        g_auto(GStrv) ids = lines_of(more->steps, field_key(node));
        for (char **id = ids; *id; id++)
            add_step(lineage, field_key(node), *id);
    }
}

static GTree *made_from(const struct lineage *lineage, const char *file)
{
    GTree *names = fields_new();
    g_auto(GStrv) ids = lines_of(lineage->steps, file);
    for (char **id = ids; *id; id++) {
        g_auto(GStrv) products = lines_of(lineage->products, *id);
        for (char **product = products; *product; product++)
            fields_set(names, *product, "");
    }
    return names;
}

bool lineage_follows(const struct lineage *lineage, const struct lineage *later, const char *file, GTree *files)
{
    g_autoptr(GTree) due = made_from(lineage, file), made = made_from(later, file);
    fields_foreach (node, due) {
        const char *product = field_key(node);
        if (!fields_get(made, product) && fields_get(files, product) && !g_str_equal(product, file))
            return false;
    }
    return true;
}
