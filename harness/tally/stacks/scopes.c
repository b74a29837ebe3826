#include "harness/tally/stacks/scopes.h"

#include "harness/tally/run/run.h"
#include "harness/tally/stacks/contexts.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/stacks/table.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

#define REGION_PREFIX "region:"

enum { MAX_SCOPES = 127, MAX_ROOTS = 1 << 16 };

/* Ordered by address, so that a set has one form. */
struct set {
    UInt count;
    const HChar *names[MAX_SCOPES + 1];
};

static struct set **owned;
static struct table roots, sets_of_roots;
static Bool has_callers_outside;

void scopes_start(Bool keeps_outside)
{
    has_callers_outside = keeps_outside;
    owned = VG_(calloc)("tally.scopes", VG_N_THREADS, sizeof *owned);
}

static const HChar *scope_named(const HChar *region)
{
    HChar text[sizeof "function" + (region ? VG_(strlen)(region) : 0)];
    return positions_text(text, VG_(sprintf)(text, region ? REGION_PREFIX "%s" : "function", region));
}

static struct set *set_of(ThreadId owner)
{
    if (!owned[owner])
        owned[owner] = VG_(calloc)("tally.scopes", 1, sizeof **owned);
    return owned[owner];
}

static UInt place_in(const struct set *set, const HChar *name)
{
    UInt i = 0;
    while (i < set->count && set->names[i] < name)
        i++;
    return i;
}

static void add(struct set *set, const HChar *name)
{
    UInt i = place_in(set, name);
    if (set->count == MAX_SCOPES || (i < set->count && set->names[i] == name))
        return;
    VG_(memmove)(set->names + i + 1, set->names + i, (set->count++ - i) * sizeof name);
    set->names[i] = name;
}

static void take_out(struct set *set, const HChar *name)
{
    UInt i = place_in(set, name);
    if (i < set->count && set->names[i] == name)
        VG_(memmove)(set->names + i, set->names + i + 1, (--set->count - i) * sizeof name);
}

/* Tells the descendants, in other address spaces, which regions count them. */
static void publish(void)
{
    if (!run || !process->ledger)
        return;
    struct ledger *ledger = &run->ledgers[process->ledger - 1];
    HChar *end = ledger->regions;
    for (UInt i = 0; i < set_of(0)->count; i++) {
        SizeT size = VG_(strlen)(set_of(0)->names[i]) + 1;
        if (end + size < ledger->regions + sizeof ledger->regions)
            end = (HChar *)VG_(memcpy)(end, set_of(0)->names[i], size) + size;
    }
    *end = '\0';
}

void scopes_open(ThreadId owner, const HChar *name)
{
    add(set_of(owner), scope_named(name));
    if (!owner)
        publish();
}

void scopes_close(ThreadId owner, const HChar *name)
{
    take_out(set_of(owner), scope_named(name));
    if (!owner)
        publish();
}

void scopes_forget(ThreadId thread)
{
    if (owned[thread])
        owned[thread]->count = 0;
}

void scopes_disown(void)
{
    const HChar *function = scope_named(NULL);
    for (ThreadId owner = 0; owner < VG_N_THREADS; owner++)
        for (UInt i = owned[owner] ? owned[owner]->count : 0; i-- > 0;)
            if (owned[owner]->names[i] != function)
                take_out(owned[owner], owned[owner]->names[i]);
}

static void add_owned(struct set *set, ThreadId owner)
{
    for (UInt i = 0; owned[owner] && i < owned[owner]->count; i++)
        add(set, owned[owner]->names[i]);
}

static void add_inherited(struct set *set)
{
    for (const struct task *task = process; run && task->parent;) {
        task = &run->tasks[task->parent];
        UInt ledger = task->ledger;
        for (const HChar *name = ledger ? run->ledgers[ledger - 1].regions : ""; *name; name += VG_(strlen)(name) + 1)
            add(set, positions_text(name, VG_(strlen)(name)));
    }
}

static UInt root_of(const struct set *set)
{
    SizeT size = set->count * sizeof *set->names;
    ULong key = key_of_bytes(set->names, size);
    if (roots.count >= MAX_ROOTS && set->count && !table_find(&roots, key))
        return root_of(&(struct set){0});
    ULong *root = table_at(&roots, key);
    if (!*root) {
        *root = contexts_add_root(set->count || has_callers_outside);
        void *names = VG_(calloc)("tally.scopes", set->count + 1, sizeof *set->names);
        *table_at(&sets_of_roots, *root) = (Addr)VG_(memcpy)(names, set->names, size);
    }
    return *root;
}

UInt scopes_root(ThreadId thread)
{
    struct set set;
    set.count = 0;
    add_owned(&set, thread);
    add_owned(&set, 0);
    add_inherited(&set);
    return root_of(&set);
}

const HChar *const *scopes_of_root(UInt root)
{
    return (const HChar *const *)table_get(&sets_of_roots, root);
}
