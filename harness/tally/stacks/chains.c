#include "harness/tally/stacks/chains.h"

#include "harness/tally/stacks/cells.h"
#include "harness/tally/stacks/contexts.h"
#include "harness/tally/stacks/positions.h"
#include "harness/tally/watch/guest.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

#define NO_LIMIT (~(Addr)0)

enum {
    FIRST_DEPTH = 256,
    MAX_DEPTH = 1 << 22,
    ARGUMENT_ROOM = 1024, /* what a callee may take off its caller's stack; less than any coroutine's whole stack */
};

struct chain chain;
Addr chains_limit;

static struct chain *paused;
static ThreadId running;

void chains_start(void)
{
    paused = VG_(calloc)("tally.chains", VG_N_THREADS, sizeof *paused);
}

inline void chains_pop_to(struct link *top)
{
    chain.top = top;
    chains_limit = top->caller_stack;
    cells_enter(top->context);
}

static void make_room(void)
{
    SizeT depth = chain.top - chain.links, size = VG_MAX(2 * (chain.end - chain.links), FIRST_DEPTH);
    if (size > MAX_DEPTH) {
        chain.top = chain.links;
        return;
    }
    chain.links = VG_(realloc)("tally.chain", chain.links, size * sizeof *chain.links);
    chain.top = chain.links + depth;
    chain.end = chain.links + size;
}

void chains_resume(ThreadId thread)
{
    paused[running] = chain;
    running = thread;
    chain = paused[thread];
    if (!chain.links) {
        make_room();
        *chain.top = (struct link){.caller_stack = NO_LIMIT};
    }
    chains_pop_to(chain.top);
}

void chains_forget(ThreadId thread)
{
    struct chain *old = thread == running ? &chain : &paused[thread];
    old->top = old->links;
}

static void find_context(struct link *link)
{
    link->context =
        link->position ? contexts_enter(link[-1].context, link->position, link->function) : link[-1].context;
}

static void find_contexts(void)
{
    for (struct link *link = chain.links + 1; link <= chain.top; link++)
        find_context(link);
    chains_pop_to(chain.top);
}

void chains_set_root(UInt root)
{
    if (chain.links->context == root)
        return;
    chain.links->context = root;
    find_contexts();
}

static inline struct link *add_link(void)
{
    if (UNLIKELY(chain.top + 1 == chain.end))
        make_room();
    return ++chain.top;
}

void chains_push(struct link link)
{
    *add_link() = link;
    chains_move_top(link.position);
}

void chains_move_top(UInt position)
{
    chain.top->position = position;
    find_context(chain.top);
    chains_pop_to(chain.top);
}

/* The call whose function has @stack in its frame, if that is not the top one. */
static struct link *holder_of(Addr stack)
{
    for (struct link *link = chain.top; link > chain.links; link--) {
        Addr room = link[-1].caller_stack - link->caller_stack;
        if (stack - link->caller_stack < (room <= MAX_FRAME_SIZE ? room : ARGUMENT_ROOM))
            return link - 1;
    }
    return NULL;
}

/* Code without a symbol is known by the address at which it was called. */
static void meet_site(struct site *site, Addr stack)
{
    const struct link *own = chain.top;
    if (!site->function) {
        struct code_traits callee = code_at(own->callee);
        site->function = own->callee && callee.kind != CODE_STUB ? code_position(&callee, own->callee) : site->position;
    }
    if (own > chain.links)
        site_learn(site, stack, own->caller_stack, own->return_address);
}

static inline void push_site(struct site *site, Addr stack, Addr target, Addr return_address, enum link_kind kind)
{
    if (UNLIKELY(!site->frame_size))
        meet_site(site, stack);
    struct link *link = add_link();
    if (site->from != link[-1].context) {
        site->from = link[-1].context;
        site->to = contexts_enter(site->from, site->position, site->function);
    }
    *link = (struct link){stack, return_address, target, site->position, site->function, site->to, kind};
    chains_pop_to(link);
}

void chains_call(struct site *site, Addr stack, Addr target)
{
    if (UNLIKELY(stack >= chains_limit))
        chains_pop_to(holder_of(stack) ?: chain.top);
    push_site(site, stack, target, site->return_address, LINK_CALL);
}

/* Functions may jump to each other without end, so each is in the chain once. */
void chains_tail_call(struct site *site, Addr stack, Addr target, Addr return_address)
{
    for (struct link *link = chain.top; link->caller_stack == stack && link->kind <= LINK_JUMP; link--) {
        if (link->callee == target || (link->kind == LINK_JUMP && link->position == site->position)) {
            chains_pop_to(link);
            return;
        }
    }
    push_site(site, stack, target, return_address, LINK_JUMP);
}

void chains_tail_call_if_last(struct site *site, Addr stack, Addr target, Addr return_address)
{
    if (stack == chains_limit && chain.top->kind <= LINK_JUMP)
        chains_tail_call(site, stack, target, return_address);
}

/* Returns False, with the chain as it was, if the caller of @site's function is unknown. */
static Bool walk_from(const struct site *site, Addr stack)
{
    site = site_caller(site, &stack);
    if (!site)
        return False;
    for (chain.top = chain.links; site; site = site_caller(site, &stack))
        *add_link() = (struct link){stack, site->return_address, .position = site->position, site->function};
    for (struct link *low = chain.links + 1, *high = chain.top; low < high; low++, high--) {
        struct link kept = *low;
        *low = *high;
        *high = kept;
    }
    find_contexts();
    return True;
}

void chains_arrive(Addr stack, Addr address, Bool may_be_new_stack)
{
    const struct site *site = sites_find(address);
    Bool is_walkable = site && site->kind == SITE_CALL;
    if (stack < chains_limit && (is_walkable ? chains_limit - stack == site->frame_size : site || !may_be_new_stack))
        return;
    struct link *holder = holder_of(stack);
    Bool fits = holder && is_walkable && holder->caller_stack - stack == site->frame_size;
    if (!fits && is_walkable && walk_from(site, stack))
        return;
    if (holder)
        chains_pop_to(holder);
    else if (is_walkable || (may_be_new_stack && !site && code_at(address).object))
        chains_pop_to(chain.links);
}

static inline Bool end_top_call(Addr stack, Addr target)
{
    struct link *top = chain.top;
    Addr caller_stack = top->caller_stack;
    if (stack != caller_stack && (target != top->return_address || stack - caller_stack >= ARGUMENT_ROOM))
        return False;
    while (top->caller_stack == caller_stack && top->kind != LINK_SIGNAL)
        top--;
    chains_pop_to(top);
    return True;
}

void chains_return(Addr stack, Addr target)
{
    if (UNLIKELY(!end_top_call(stack, target)))
        chains_arrive(stack, target, True);
}

/* Where a call pushes nothing, a function may jump with the stack pointer as its caller had it. */
void chains_jump(Addr stack, Addr target)
{
    if (target == chain.top->return_address ? !end_top_call(stack, target) : PUSHED_BY_CALL || stack != chains_limit)
        chains_arrive(stack, target, False);
}

void chains_switch(Addr stack, Addr target)
{
    if (stack + PUSHED_BY_CALL != chains_limit || sites_find(target))
        chains_arrive(stack, target, True);
}
