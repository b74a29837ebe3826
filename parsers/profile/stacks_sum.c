#include "parsers/profile/stacks_sum.h"

struct scope_sum {
    struct contexts *contexts;
    GPtrArray *sites; /* its own, by the index of the site in stacks_sum.positions; NULL until needed */
};

struct known_name {
    char *name;
    enum function_piece piece;
};

static void scope_free(void *data)
{
    struct scope_sum *scope = data;
    g_clear_pointer(&scope->contexts, contexts_free);
    g_ptr_array_unref(scope->sites);
    g_free(scope);
}

static void known_name_free(void *data)
{
    g_free(((struct known_name *)data)->name);
    g_free(data);
}

struct stacks_sum *stacks_sum_new(char **events, const GPtrArray *wanted_scopes)
{
    g_autoptr(profile) header = profile_new();
    for (; *events; events++)
        profile_add_event(header, *events);
    struct stacks_sum *sum = g_new(struct stacks_sum, 1);
    *sum = (struct stacks_sum){wanted_scopes,
                               contexts_new(header),
                               profile_event(header, CALLS_EVENT),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, scope_free),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, known_name_free),
                               g_ptr_array_new_with_free_func(g_free)};
    return sum;
}

void stacks_sum_free(struct stacks_sum *sum)
{
    contexts_free(sum->positions);
    g_hash_table_unref(sum->scopes);
    g_hash_table_unref(sum->names);
    g_ptr_array_unref(sum->targets);
    g_free(sum);
}

static const struct known_name *normalise(struct stacks_sum *sum, const char *symbol)
{
    struct known_name *known = g_hash_table_lookup(sum->names, symbol);
    if (!known) {
        struct function_traits traits;
        known = g_new(struct known_name, 1);
        known->name = function_name_normalise(symbol, &traits);
        known->piece = traits.piece;
        g_hash_table_insert(sum->names, g_strdup(symbol), known);
    }
    return known;
}

struct position stacks_sum_position(struct stacks_sum *sum, const struct position *outer, const struct site *sites,
                                    guint count)
{
    struct position position = outer ? *outer : (struct position){0};
    for (guint i = 0; i < count; i++) {
        struct site site = sites[i];
        const struct known_name *known = normalise(sum, site.function ? site.function : PROFILE_UNKNOWN);
        site.function = known->name;
        position.piece = position.sites ? position.piece : known->piece;
        position.sites = contexts_enter(sum->positions, position.sites, contexts_site(sum->positions, &site));
    }
    return position;
}

static struct target *target_new(struct stacks_sum *sum, struct target target)
{
    g_ptr_array_add(sum->targets, g_memdup2(&target, sizeof target));
    return sum->targets->pdata[sum->targets->len - 1];
}

struct target *stacks_sum_root(struct stacks_sum *sum, const char *name, struct target *others)
{
    if (sum->wanted && !g_ptr_array_find_with_equal_func((GPtrArray *)sum->wanted, name, g_str_equal, NULL))
        return others;
    struct scope_sum *scope = g_hash_table_lookup(sum->scopes, name);
    if (!scope) {
        scope = g_new(struct scope_sum, 1);
        *scope = (struct scope_sum){contexts_new(sum->positions->profile), g_ptr_array_new()};
        g_hash_table_insert(sum->scopes, g_strdup(name), scope);
    }
    return target_new(sum, (struct target){scope, NULL, others});
}

/* Returns the innermost context. *@outermost is that of the function that was really called. */
static struct call_context *enter(const struct target *stack, const struct call_context *sites,
                                  struct call_context **outermost)
{
    struct call_context *caller = sites->caller ? enter(stack, sites->caller, outermost) : stack->context;
    struct scope_sum *scope = stack->scope;
    guint index = sites->site->index;
    if (index >= scope->sites->len)
        g_ptr_array_set_size(scope->sites, (int)index + 1);
    if (!scope->sites->pdata[index])
        scope->sites->pdata[index] = (void *)contexts_site(scope->contexts, sites->site);
    struct call_context *context = contexts_enter(scope->contexts, caller, scope->sites->pdata[index]);
    if (!sites->caller)
        *outermost = context;
    return context;
}

struct target *stacks_sum_frame(struct stacks_sum *sum, const struct target *stack, struct position position)
{
    struct target *targets = NULL;
    for (struct call_context *outermost; stack; stack = stack->next)
        targets = target_new(sum, (struct target){stack->scope, enter(stack, position.sites, &outermost), targets});
    return targets;
}

/* A function that the compiler split is entered once more when it goes on into its next piece. */
static bool is_call(const struct call_context *entered, enum function_piece piece)
{
    const struct site *from = entered->caller ? entered->caller->site : NULL;
    bool from_its_head = from && !from->inlined && from->function == entered->site->function;
    return piece == PIECE_WHOLE || (piece == PIECE_BODY && !from_its_head);
}

void stacks_sum_add(struct stacks_sum *sum, const struct target *stack, struct position position, const int64_t *costs,
                    int64_t times)
{
    int events = (int)sum->positions->profile->events->len;
    for (; stack; stack = stack->next) {
        struct call_context *outermost, *innermost = enter(stack, position.sites, &outermost);
        for (int event = 0; event < events; event++) {
            if (event != sum->calls_column)
                cost_add_times(&innermost->self[event], costs[event], times);
            else if (is_call(outermost, position.piece))
                cost_add_times(&outermost->self[event], costs[event], times);
        }
    }
}

GHashTable *stacks_sum_take(struct stacks_sum *sum)
{
    GHashTable *taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)contexts_free);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sum->scopes);
    for (void *name, *value; g_hash_table_iter_next(&iterator, &name, &value);) {
        struct scope_sum *scope = value;
        contexts_settle(scope->contexts);
        g_hash_table_insert(taken, g_strdup(name), g_steal_pointer(&scope->contexts));
    }
    return taken;
}
