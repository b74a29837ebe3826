#include "compare/explain/charges.h"

#include "compare/explain/formula.h"

#include <math.h>
#include <string.h>

/* An allocator's or an interpreter's work for the same request varies by about this much. */
#define SAME_WITHIN 0.01

/* What a context's callers say about it. Each member may be NULL. */
struct descent {
    const struct call_context *owner;   /* the nearest of the user's, which may be itself */
    const struct call_context *library; /* the frame that best says what the owner called */
    const struct call_context *waker;   /* of the thread that ended a wait: its nearest frame of the user's */
    const struct call_context *heir;    /* of the user's frames only: the edited call that led here */
    const struct call_context *via;     /* the next of the user's frames after that call */
};

struct calls {
    const struct suspect *caller, *callee;
    double count[OLD_AND_NEW];
};

struct side {
    int index;
    const struct evidence *evidence;
    const struct seat *seats;
    struct descent *descents;
    struct formula metric;
    struct suspect *outside;
    GHashTable *calls; /* between the user's functions, for both sides */
};

static const struct seat *seat_of(const struct side *side, const struct call_context *context)
{
    return &side->seats[context->site->index];
}

static struct suspect *suspect_of(const struct side *side, const struct call_context *context)
{
    return context ? seat_of(side, context)->suspect : NULL;
}

static const struct call_context *owner_below(const struct side *side, const struct call_context *context)
{
    return context->caller ? side->descents[context->caller->index].owner : NULL;
}

static guint calls_hash(const void *key)
{
    const struct calls *calls = key;
    return hash_words(calls->caller, calls->callee, 0);
}

static gboolean calls_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct calls, count)) == 0;
}

static guint charge_hash(const void *key)
{
    const struct charge *charge = key;
    return hash_words(charge->suspect, charge->callee, charge->place) ^ g_direct_hash(charge->end);
}

static gboolean charge_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct charge, cost)) == 0;
}

static struct calls *calls_between(const struct side *side, const struct call_context *caller,
                                   const struct call_context *callee)
{
    struct calls key = {.caller = suspect_of(side, caller), .callee = suspect_of(side, callee)};
    if (!g_hash_table_contains(side->calls, &key))
        g_hash_table_add(side->calls, g_memdup2(&key, sizeof key));
    return g_hash_table_lookup(side->calls, &key);
}

/* A script is not helped by hearing of its interpreter, unless that is all there is. */
static int telling(const struct side *side, const struct call_context *owner, const struct call_context *context)
{
    if (!context || suspect_of(side, context)->unnamed)
        return !!context;
    return owner->site->kind == SITE_SCRIPT && context->site->kind != SITE_SCRIPT ? 2 : 3;
}

static void find_owner(struct side *side, const struct call_context *context)
{
    struct descent *descent = &side->descents[context->index];
    static const struct descent bottom;
    const struct descent *below = context->caller ? &side->descents[context->caller->index] : &bottom;
    if (below->waker || context->site->kind == SITE_WAKING) {
        *descent = (struct descent){below->owner, below->library, .waker = below->waker};
        if (!below->waker || seat_of(side, context)->own)
            descent->waker = context;
        return;
    }
    descent->owner = seat_of(side, context)->own ? context : below->owner;
    if (!descent->owner || descent->owner == context)
        return;
    const struct call_context *earlier = below->library;
    bool better = telling(side, descent->owner, context) > telling(side, descent->owner, earlier);
    descent->library = better ? context : earlier;
}

static void weigh_suspects(struct side *side)
{
    const struct contexts *contexts = side->evidence->contexts;
    struct formula work, calls;
    formula_for(side->evidence, "Ir", &work);
    formula_for(side->evidence, CALLS_EVENT, &calls);
    array_foreach (const struct call_context *context, contexts->all) {
        find_owner(side, context);
        const struct call_context *owner = side->descents[context->index].owner;
        struct suspect *suspect = suspect_of(side, owner ? owner : context);
        suspect->work[side->index] += formula_apply(&work, context->self);
        suspect->held[side->index] += formula_apply(&side->metric, context->self);

        double entries = formula_apply(&calls, context->self);
        if (!owner || owner == context)
            suspect->calls[side->index] += entries;
        if (entries && owner == context && owner_below(side, context))
            calls_between(side, owner_below(side, context), context)->count[side->index] += entries;
    }
}

static bool differ(double old, double new)
{
    return fabs(new - old) > SAME_WITHIN * fmax(old, new);
}

static bool calls_are_known(const struct suspect *suspect)
{
    return !suspect->inlined[OLD] && !suspect->inlined[NEW] && (suspect->calls[OLD] || suspect->calls[NEW]);
}

static bool calls_otherwise(const struct side *side, const struct call_context *caller,
                            const struct call_context *callee)
{
    if (seat_of(side, caller)->touched)
        return true;
    const double *signs = calls_are_known(suspect_of(side, callee)) ? calls_between(side, caller, callee)->count
                                                                    : suspect_of(side, caller)->work;
    return differ(signs[OLD], signs[NEW]);
}

static void find_heir(struct side *side, const struct call_context *context)
{
    const struct call_context *caller = owner_below(side, context);
    struct descent *descent = &side->descents[context->index];
    if (!caller)
        return;
    const struct suspect *suspect = suspect_of(side, caller);
    if (suspect->touched && suspect != suspect_of(side, context) && calls_otherwise(side, caller, context)) {
        descent->heir = caller;
        descent->via = context;
    } else {
        descent->heir = side->descents[caller->index].heir;
        descent->via = side->descents[caller->index].via;
    }
}

/* One that costs what it did has nothing to pass on, so code that was only moved blames nobody. */
static bool passes_blame(const struct suspect *suspect)
{
    const double *held = suspect->held, *calls = suspect->calls;
    bool same_per_call =
        calls_are_known(suspect) && calls[OLD] && calls[NEW] && !differ(held[OLD] / calls[OLD], held[NEW] / calls[NEW]);
    return differ(held[OLD], held[NEW]) && (!suspect->touched || same_per_call);
}

static struct charge charge_of(const struct side *side, const struct call_context *context)
{
    const struct descent *descent = &side->descents[context->index];
    const struct call_context *payer = descent->owner, *callee = descent->library;
    const struct call_context *end = context->site->kind == SITE_KERNEL ? context : NULL;
    const struct call_context *waker =
        descent->waker && descent->waker->site->kind != SITE_WAKING ? descent->waker : NULL;
    if (!payer && side->outside)
        return (struct charge){.suspect = side->outside, .callee = suspect_of(side, context)};
    if (!payer)
        return (struct charge){.suspect = suspect_of(side, context)};
    if (side->descents[payer->index].heir && passes_blame(suspect_of(side, payer))) {
        end = payer;
        callee = side->descents[payer->index].via;
        payer = side->descents[payer->index].heir;
    }
    const struct seat *seat = seat_of(side, payer);
    struct charge charge = {seat->suspect, seat->source, seat->place, suspect_of(side, callee),
                            .end = suspect_of(side, end)};
    charge.waker = suspect_of(side, waker);
    charge.end = charge.end == charge.callee ? NULL : charge.end;
    return charge;
}

/* A runtime's spare threads wait for as long as the program takes, whatever the reason. */
static bool is_idling(const struct side *side, const struct call_context *context)
{
    const struct descent *descent = &side->descents[context->index];
    return side->outside && !descent->owner && descent->waker;
}

static void charge_side(struct side *side, GHashTable *charges)
{
    array_foreach (const struct call_context *context, side->evidence->contexts->all) {
        if (side->descents[context->index].owner == context)
            find_heir(side, context);
        double cost = formula_apply(&side->metric, context->self);
        if (cost == 0 || is_idling(side, context))
            continue;
        struct charge key = charge_of(side, context), *charge = g_hash_table_lookup(charges, &key);
        if (!charge) {
            charge = g_memdup2(&key, sizeof key);
            g_hash_table_add(charges, charge);
            g_ptr_array_add(charge->suspect->charges, charge);
        }
        charge->cost[side->index] += cost;
        charge->suspect->cost[side->index] += cost;
    }
}

GHashTable *charges_new(struct suspects *suspects, const struct evidence evidence[OLD_AND_NEW], const char *metric)
{
    g_autoptr(GHashTable) calls = g_hash_table_new_full(calls_hash, calls_equal, g_free, NULL);
    struct side sides[OLD_AND_NEW];
    for (int side = OLD; side <= NEW; side++) {
        sides[side] = (struct side){side,
                                    &evidence[side],
                                    suspects->seats[side],
                                    g_new0(struct descent, evidence[side].contexts->all->len),
                                    .outside = suspects->outside,
                                    .calls = calls};
        formula_for(&evidence[side], metric, &sides[side].metric);
        weigh_suspects(&sides[side]);
    }
    GHashTable *charges = g_hash_table_new_full(charge_hash, charge_equal, g_free, NULL);
    for (int side = OLD; side <= NEW; side++) {
        charge_side(&sides[side], charges);
        g_free(sides[side].descents);
    }
    return charges;
}
