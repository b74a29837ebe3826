#include "harness/tally/stacks/holders.h"

#include "harness/tally/count/estimate.h"
#include "harness/tally/count/pages.h"
#include "harness/tally/run/run.h"
#include "harness/tally/stacks/cells.h"
#include "harness/tally/stacks/table.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_xarray.h"

/* The peak only rises, so its height tells one peak from the next, and a holder is looked at only when it changes. */
struct holder {
    UInt context, position;
    Long pages;
    Long peak, pages_at_peak; /* as of its last change */
    Long pages_in_cells;
};

struct touch {
    Addr page;
    Long peak; /* just before */
};

Word holders_unplaced;

static struct table holders, pages;
static XArray *touches;

static void catch_up(struct holder *holder, Long peak)
{
    if (holder->peak != peak)
        holder->pages_at_peak = holder->pages;
    holder->peak = peak;
}

static void touch_page(Addr page)
{
    holders_unplaced = VG_(addToXA)(touches, &(struct touch){page, run->peak_pages}) + 1;
}

void holders_place(UInt context, UInt position)
{
    if (!holders_unplaced)
        return;
    ULong *slot = table_at(&holders, key_of_pair(context, position));
    if (!*slot)
        *slot = (Addr)VG_(calloc)("tally.holder", 1, sizeof(struct holder));
    struct holder *holder = (struct holder *)*slot;
    holder->context = context;
    holder->position = position;
    for (Word i = 0; i < holders_unplaced; i++) {
        const struct touch *touch = VG_(indexXA)(touches, i);
        catch_up(holder, touch->peak);
        holder->pages++;
        *table_at(&pages, touch->page + 1) = (Addr)holder;
    }
    VG_(dropTailXA)(touches, holders_unplaced);
    holders_unplaced = 0;
}

static void return_page(Addr page)
{
    ULong *slot = table_find(&pages, page + 1);
    struct holder *holder = slot ? (struct holder *)*slot : NULL;
    if (!holder)
        return;
    catch_up(holder, run->peak_pages);
    holder->pages--;
    *slot = 0;
}

void holders_start(void)
{
    touches = VG_(newXA)(VG_(malloc), "tally.touches", VG_(free), sizeof(struct touch));
    if (!run)
        return;
    estimate_observer.page_touched = touch_page;
    estimate_observer.page_returned = return_page;
}

static void visit_holders(void (*visit)(struct holder *holder))
{
    for (ULong i = 0; i < holders.size; i++)
        if (holders.entries[i].value)
            visit((struct holder *)holders.entries[i].value);
}

static void free_holder(struct holder *holder)
{
    VG_(free)(holder);
}

void holders_forget(void)
{
    visit_holders(free_holder);
    table_clear(&holders);
    table_clear(&pages);
}

Long holders_peak(void)
{
    return run ? run->peak_pages * PAGE_BYTES : 0;
}

static void flush(struct holder *holder)
{
    catch_up(holder, run->peak_pages);
    cells_add(holder->context, atom_of(holder->position, COLUMN_PEAK_BYTES),
              (holder->pages_at_peak - holder->pages_in_cells) * PAGE_BYTES);
    holder->pages_in_cells = holder->pages_at_peak;
}

void holders_flush(void)
{
    visit_holders(flush);
}

static void reset(struct holder *holder)
{
    holder->pages_in_cells = 0;
}

void holders_reset(void)
{
    visit_holders(reset);
}
