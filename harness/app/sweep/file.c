#include "harness/app/sweep/file.h"

#include "harness/store/parts.h"
#include "parsers/model/results_json.h"

struct contents {
    const struct store *store;
    json_t *list;
    struct parts *parts;
};

static void add_results(const struct results *results, void *data)
{
    const struct contents *contents = data;
    json_array_append_new(contents->list, results_to_json(results));
    store_attach_manifests(contents->store, results);
    parts_gather(contents->parts, results);
}

json_t *sweep_file_encode(const struct driver *driver, const GPtrArray *commits, GError **error)
{
    const struct sweep_plan *plan = &driver->plan;
    g_autoptr(json_t) list = json_array();
    g_autoptr(store) store = store_open(driver->repository, error);
    g_auto(parts) parts = PARTS_EMPTY;
    if (!store || !store_each(store, commits, add_results, &(struct contents){store, list, &parts}, error))
        return NULL;
    json_t *heading = json_pack("{ss ss si si si sb si si sO}", "from", plan->commits->pdata[0], "to",
                                plan->commits->pdata[plan->commits->len - 1], "every", plan->every, "shard",
                                plan->shard, "shards", plan->shards, "paired", plan->paired, "ran", driver->ran,
                                "unfinished", driver->unfinished, "options", driver->request->options);
    json_t *root = json_pack("{si so sO}", "format", FORMAT_VERSION, "sweep", heading, "results", list);
    parts_to_json(&parts, root);
    return root;
}

static bool decode_heading(json_t *root, struct sweep_heading *heading, GError **error)
{
    int paired;
    if (json_unpack(root, "{s{ss ss si si si sb si so} so}", "sweep", "from", &heading->from, "to", &heading->to,
                    "every", &heading->every, "shard", &heading->shard, "shards", &heading->shards, "paired", &paired,
                    "unfinished", &heading->unfinished, "options", &heading->options, "results", &heading->results) ||
        !json_is_array(heading->results) || !heading->every || heading->every > G_MAXINT ||
        heading->shard > heading->shards || heading->shards > PLAN_MAX_SHARDS)
        return fail(error, ERROR_INPUT, "this is not what 'sweep -o FILE.json' writes");
    heading->paired = paired;
    return true;
}

json_t *sweep_file_read(const char *path, struct sweep_heading *heading, GError **error)
{
    g_autoptr(json_t) root = json_read_file(path, error);
    if (root && json_check_format(root, error) && decode_heading(root, heading, error))
        return g_steal_pointer(&root);
    if (root)
        g_prefix_error(error, "%s: ", path);
    return NULL;
}
