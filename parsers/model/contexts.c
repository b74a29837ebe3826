#include "parsers/model/contexts.h"

#include <string.h>

static guint site_hash(const void *key)
{
    const struct site *site = key;
    return hash_words(site->function, site->file, site->line);
}

static gboolean site_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct site, index)) == 0;
}

static guint context_hash(const void *key)
{
    const struct call_context *context = key;
    return hash_words(context->caller, context->site, 0);
}

static gboolean context_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct call_context, first_callee)) == 0;
}

struct contexts *contexts_new(const struct profile *like)
{
    struct contexts *contexts = g_new(struct contexts, 1);
    *contexts =
        (struct contexts){profile_new(), g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                          g_hash_table_new(site_hash, site_equal), g_hash_table_new(context_hash, context_equal)};
    profile_adopt_header(contexts->profile, like);
    return contexts;
}

void contexts_free(struct contexts *contexts)
{
    g_hash_table_unref(contexts->site_index);
    g_hash_table_unref(contexts->context_index);
    g_ptr_array_unref(contexts->sites);
    g_ptr_array_unref(contexts->all);
    profile_free(contexts->profile);
    g_free(contexts);
}

static const char *intern(struct contexts *contexts, const char *text)
{
    return profile_intern(contexts->profile, text ? text : PROFILE_UNKNOWN);
}

const struct site *contexts_site(struct contexts *contexts, const struct site *wanted)
{
    struct site key = {intern(contexts, wanted->object),
                       intern(contexts, wanted->file),
                       intern(contexts, wanted->function),
                       wanted->line,
                       wanted->kind,
                       wanted->inlined,
                       contexts->sites->len};
    struct site *site = g_hash_table_lookup(contexts->site_index, &key);
    if (!site) {
        site = g_memdup2(&key, sizeof key);
        g_hash_table_add(contexts->site_index, site);
        g_ptr_array_add(contexts->sites, site);
    }
    return site;
}

struct call_context *contexts_enter(struct contexts *contexts, struct call_context *caller, const struct site *site)
{
    struct call_context key = {caller, site, NULL, caller ? caller->first_callee : NULL, contexts->all->len};
    struct call_context *context = g_hash_table_lookup(contexts->context_index, &key);
    if (context)
        return context;
    context = memcpy(g_malloc0(sizeof key + contexts->profile->events->len * sizeof(int64_t)), &key, sizeof key);
    g_hash_table_add(contexts->context_index, context);
    g_ptr_array_add(contexts->all, context);
    if (caller)
        caller->first_callee = context;
    return context;
}

/* A context on the way from the bottom of the stack to the one that is being added. */
struct level {
    struct profile_function *function;
    int64_t inclusive[];
};

struct settling {
    struct profile *profile;
    int calls_column;
    GHashTable *depths; /* from a function's name to how often it is on the stack */
    GArray *levels;
};

static struct level *level_from_top(const struct settling *settling, guint distance)
{
    GArray *levels = settling->levels;
    return (struct level *)(levels->data + (size_t)(levels->len - 1 - distance) * g_array_get_element_size(levels));
}

static int change_depth(struct settling *settling, const struct site *site, int change)
{
    int depth = GPOINTER_TO_INT(g_hash_table_lookup(settling->depths, site->function)) + change;
    g_hash_table_insert(settling->depths, (char *)site->function, GINT_TO_POINTER(depth));
    return depth;
}

/* A function that is on the stack already is marked as Callgrind marks it, so that recursion counts once. */
static void enter(struct settling *settling, const struct call_context *context)
{
    struct profile *profile = settling->profile;
    const struct site *site = context->site;
    g_autofree char *again = change_depth(settling, site, 1) > 1 ? g_strconcat(site->function, "'2", NULL) : NULL;
    struct profile_function *function =
        profile_function(profile, site->object, site->file, again ? profile_intern(profile, again) : site->function);
    function->inlined |= site->inlined;
    g_array_set_size(settling->levels, settling->levels->len + 1);
    level_from_top(settling, 0)->function = function;

    int64_t *sums[] = {profile->totals, function->self, profile_line(profile, function, site->file, site->line)->self,
                       level_from_top(settling, 0)->inclusive};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        costs_add(sums[i], context->self, profile->events->len);
}

static void leave(struct settling *settling, const struct call_context *context)
{
    guint events = settling->profile->events->len;
    if (context->caller) {
        struct level *callee = level_from_top(settling, 0), *caller = level_from_top(settling, 1);
        struct profile_call *call = profile_call(settling->profile, caller->function, callee->function);
        call->line = context->caller->site->line;
        call->count += settling->calls_column < 0 ? 0 : context->self[settling->calls_column];
        costs_add(call->inclusive, callee->inclusive, events);
        costs_add(caller->inclusive, callee->inclusive, events);
    }
    change_depth(settling, context->site, -1);
    g_array_set_size(settling->levels, settling->levels->len - 1);
}

/* Without recursion, since stacks may be of any depth. */
static void settle_stack(struct settling *settling, const struct call_context *context)
{
    while (context) {
        enter(settling, context);
        if (context->first_callee) {
            context = context->first_callee;
            continue;
        }
        for (leave(settling, context); context->caller && !context->next_sibling; leave(settling, context))
            context = context->caller;
        context = context->next_sibling;
    }
}

void contexts_settle(struct contexts *contexts)
{
    struct profile *profile = contexts->profile;
    g_autoptr(GHashTable) depths = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) levels = g_array_new(false, true, sizeof(struct level) + profile->events->len * sizeof(int64_t));
    struct settling settling = {profile, profile_event(profile, CALLS_EVENT), depths, levels};
    array_foreach (const struct call_context *context, contexts->all)
        if (!context->caller)
            settle_stack(&settling, context);
}

static void add_flat(struct contexts *contexts, const struct profile_function *function, const char *file, guint line,
                     const int64_t *costs)
{
    struct site site = {.object = function->object, .file = file, .function = function->name, .line = line};
    costs_add(contexts_enter(contexts, NULL, contexts_site(contexts, &site))->self, costs,
              contexts->profile->events->len);
}

struct contexts *contexts_of_flat_profile(const struct profile *flat)
{
    struct contexts *contexts = contexts_new(flat);
    array_foreach (const struct profile_line *line, flat->lines)
        add_flat(contexts, line->function, line->file, line->number, line->self);
    if (flat->lines->len == 0)
        array_foreach (const struct profile_function *function, flat->functions)
            add_flat(contexts, function, function->file, 0, function->self);
    return contexts;
}
