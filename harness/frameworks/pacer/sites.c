/* The stack is unwound once for each site. After that, a look at a few of its slots tells the site again. */
#include "harness/frameworks/pacer/pacer.h"

#include <stddef.h>
#include <unwind.h>

enum { MAX_SITES = 1024, MAX_FRAMES = 64 };

static struct site sites[MAX_SITES];
static unsigned site_count;

struct walk {
    struct site *site;
    unsigned frames;
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data)
{
    struct walk *walk = data;
    struct site *site = walk->site;
    const uintptr_t *slot = (const uintptr_t *)_Unwind_GetCFA(context) - 1; // NOLINT(performance-no-int-to-ptr)
    uintptr_t address = _Unwind_GetIP(context);
    while (site->size < SITE_FRAMES && slot > site->stack && *slot != address)
        slot--;
    if (site->size < SITE_FRAMES && slot > site->stack) {
        site->returns[site->size].slot = slot;
        site->returns[site->size++].address = address;
    }
    enum role role = symbols_role_at(address);
    site->by_elapsed |= role == ROLE_ELAPSED;
    if (role == ROLE_TIMER)
        site->timer_frames = site->size;
    /* What called the Bencher is no part of the site, since the compiler may have copied that call. */
    site->in_bencher = role == ROLE_BENCHER;
    return site->in_bencher || ++walk->frames == MAX_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

const struct site *site_find(const uintptr_t *stack)
{
    for (unsigned i = site_count; i-- > 0;)
        if (site_is_at(&sites[i], stack))
            return &sites[i];
    if (site_count == MAX_SITES)
        return NULL;
    struct site *site = &sites[site_count++];
    *site = (struct site){.stack = stack};
    _Unwind_Backtrace(visit_frame, &(struct walk){.site = site});
    return site;
}
