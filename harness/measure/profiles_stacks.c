#include "harness/measure/profiles_stacks.h"
#include "harness/simulate/places.h"

#include "harness/process/unwind/source_map.h"
#include "parsers/profile/writer.h"

struct naming {
    const struct stage *stage;
    GHashTable *maps; /* by the object's path as the run saw it */
};

static void name_code(const char *object, uint64_t address, GArray *sites, void *data)
{
    struct naming *naming = data;
    struct source_map *map = g_hash_table_lookup(naming->maps, object);
    if (!map) {
        g_autofree char *native = places_as_native(naming->stage, object);
        g_autofree char *path = stage_real_path(naming->stage, native);
        map = source_map_open(path);
        g_hash_table_insert(naming->maps, g_strdup(object), map);
    }
    source_map_find(map, address, sites);
}

bool subject_read_stacks(struct subject *subject, const GString *files, GError **error)
{
    g_autoptr(GHashTable) maps =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)source_map_free);
    struct naming naming = {subject->trial->stage, maps};
    subject->scopes = stacks_read(files, &(struct stacks_request){subject->plan.scopes, name_code, &naming}, error);
    return subject->scopes;
}

bool subject_keep_stacks(const struct subject *subject, const char *path, bool calls, GError **error)
{
    const struct benchmark *benchmark = subject->trial->benchmark;
    g_autofree char *scope = scope_of_row(benchmark, NULL);
    const struct contexts *contexts = g_hash_table_lookup(subject->scopes, scope);
    g_autoptr(GString) text = contexts ? contexts_to_text(contexts, benchmark->command, calls) : NULL;
    return !text || g_file_set_contents(path, text->str, (gssize)text->len, error);
}
