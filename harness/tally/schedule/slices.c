#include "harness/tally/schedule/slices.h"

#include "harness/tally/run/draw.h"
#include "harness/tally/run/guest.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/contention.h"
#include "harness/tally/schedule/elapsed.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/timers.h"

enum {
    LEAD_TIME = 100000, /* how far a thread may usually get ahead of the next */
    PAUSES_PER_TURN = 64,

    /* A thread spins if it has the same registers at two looks. These are apart by a multiple of this, which a loop of
     * up to six ticks divides. */
    LOOK_TICKS = 120,
    LONGEST_LOOK_TICKS = LOOK_TICKS << 9,
    /* While it spins for a sleeper, a tick takes this long. No longer, since the registers may mislead. */
    SPIN_TICK_TIME = 400,
};

static struct {
    ULong turn;
    Long others_due, lead;
    Bool delivers, yields, stops_for_signals;
    UInt pauses;
    ULong registers, look_interval, next_look;
} slice;

static Long scaled(Long time)
{
    return time * pin_options.clock_rate;
}

/* With one fixed lead, a thread that drops and takes a lock in a loop could hold it at the end of every turn. */
static Long draw_lead(void)
{
    ULong lot = scramble(run->schedule.turns + draw_lot(LOT_SCHEDULE, 0));
    return lot % 4 == 0 ? 0 : scaled(LEAD_TIME / 2 + (lot >> 2) % LEAD_TIME);
}

static void begin_turn(void)
{
    slice.lead = draw_lead();
    slice.turn = run->schedule.turns;
    slice.yields = False;
    slice.pauses = slice.registers = 0;
    slice.look_interval = LOOK_TICKS;
    slice.next_look = run->ticks + LOOK_TICKS;
}

static Long end_of_turn(void)
{
    return slice.others_due == NEVER ? NEVER : slice.others_due + slice.lead;
}

static Long next_timer(void)
{
    return process->next_timer ? process->next_timer : NEVER;
}

void slices_resume(ThreadId thread)
{
    run->schedule.rechecked = False;
    contention_resume(self->was_preempted);
    if (slice.turn != run->schedule.turns)
        begin_turn();
    if (queue_has_news())
        slice.others_due = queue_next_due();
    slice.stops_for_signals = slice.delivers || self->signalled;
    slice.delivers = self->signalled = False;

    Long end = VG_MIN(end_of_turn(), next_timer()), ticks = 0;
    if (!slice.stops_for_signals && !slice.yields) {
        if (end == NEVER)
            return;
        ticks = VG_MIN(clock_ticks_for(end - self->time), (Long)(slice.next_look - run->ticks));
        ticks = VG_MAX(ticks, 1);
    }
    if (ticks < guest_countdown(thread))
        guest_set_countdown(thread, ticks);
}

/* With the top of the stack, where a loop that calls a function may keep its counter, as any in Go does. */
static ULong hash_registers(ThreadId thread)
{
    enum { REGISTER_BYTES = sizeof(VexGuestArchState) - GUEST_FIRST_REGISTER, STACK_BYTES = 256 };
    ULong words[(REGISTER_BYTES + STACK_BYTES) / sizeof(ULong)] = {0}, hash = 0;
    VG_(get_shadow_regs_area)(thread, (UChar *)words, 0, GUEST_FIRST_REGISTER, REGISTER_BYTES);
    const void *stack = program_memory(VG_(get_SP)(thread), STACK_BYTES);
    if (stack)
        VG_(memcpy)((UChar *)words + REGISTER_BYTES, stack, STACK_BYTES);
    for (UInt i = 0; i < LENGTH(words); i++)
        hash = (hash << 5 | hash >> 59) * 0x9e3779b97f4a7c15 + words[i];
    return hash;
}

/* Looks get rarer while a thread works, and stay frequent for one that spun in its last turn. */
static Bool is_spinning(ThreadId thread)
{
    if (run->ticks < slice.next_look)
        return False;
    ULong before = slice.registers;
    slice.registers = hash_registers(thread);
    if (slice.registers != before && before && !self->spins && slice.look_interval < LONGEST_LOOK_TICKS)
        slice.look_interval *= 2;
    slice.next_look = run->ticks + slice.look_interval;
    return slice.registers == before;
}

/* The time passes as if the thread had spun on, but the work is not counted. */
static void fall_behind(Bool spins)
{
    Long until = queue_next_runnable(), sleeper = VG_MIN(slice.others_due, next_timer());
    if (until == NEVER && spins && !pin_options.repeats_work)
        until = VG_MIN(sleeper, self->time + scaled(SPIN_TICK_TIME * slice.look_interval));
    if (until == NEVER || until < self->time)
        return;
    /* Registers that stand still are only a hint, which must not make the program seem slower. */
    if (!spins)
        elapsed_note_wait(WAIT_SPIN, until + 1 - self->time, NULL);
    clock_spend(until + 1 - self->time);
}

void slices_pause(ThreadId thread)
{
    self->was_preempted = guest_countdown(thread) < 0;
    /* After any other stop, Valgrind has unfinished business that another thread could spoil. */
    if (!self->was_preempted || slice.stops_for_signals)
        return;
    Bool is_alone = slice.others_due == NEVER && !process->next_timer;
    Bool spins = !is_alone && !slice.yields && is_spinning(thread);
    if (spins || slice.yields)
        fall_behind(spins);
    if (spins || slice.yields || self->time >= end_of_turn()) {
        self->spins = spins;
        if (!queue_switch())
            return;
    }
    timers_fire();
}

void slices_deliver_signals(void)
{
    slice.delivers = True;
}

void slices_yield(void)
{
    slice.yields = queue_next_runnable() != NEVER;
}

void slices_note_pause(void)
{
    if (++slice.pauses % PAUSES_PER_TURN == 0)
        slices_yield();
}

void slices_note_call(void)
{
    slice.registers = 0;
}
