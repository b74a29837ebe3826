#include "harness/tally/schedule/contention.h"

#include "harness/tally/count/cache.h"
#include "harness/tally/count/estimate.h"
#include "harness/tally/count/options.h"
#include "harness/tally/run/draw.h"
#include "harness/tally/schedule/queue.h"

enum { LOOK_ACCESSES = 384, LOOK_INTERVAL = 100000 /* nanoseconds */, LINES = 2048, LINE_BITS = 6 };
enum { WHOLE = 256, MOST_LOSS = 8 * WHOLE };

struct user {
    const struct thread *thread;
    ULong look;
    Bool wrote;
};

static struct line {
    UWord number;
    ULong arrival; /* in work: when it last travelled */
    struct user users[2];
} lines[LINES];

static struct {
    struct thread *thread; /* NULL between looks */
    ULong serial, start;
    UInt accesses, transfers;
} look;

static Bool runs_beside(const struct thread *other)
{
    return other != self && other->task && other->process == self->process && other->awaits == AWAITS_TURN;
}

static Bool is_rival(const struct user *user, Bool writes)
{
    return user->thread && (writes || user->wrote) && runs_beside(user->thread) && user->thread->look == user->look;
}

static void end_look(void)
{
    look.thread = NULL;
    cache_watch(NULL);
}

static void note_access(Addr address, Bool writes)
{
    UWord number = draw_shared_address(address) >> LINE_BITS;
    struct line *line = &lines[scramble(number) % LINES];
    if (line->number != number)
        *line = (struct line){.number = number};
    struct user *users = line->users;
    UInt own = users[0].thread == self ? 0 : users[1].thread == self ? 1 : users[1].look < users[0].look;
    if ((is_rival(&users[0], writes) || is_rival(&users[1], writes)) &&
        recent.work - line->arrival >= (ULong)CYCLES_OF_HOLDING * CYCLE) {
        line->arrival = recent.work;
        look.transfers++;
    }
    users[own] = (struct user){self, look.serial, writes || (users[own].look == look.serial && users[own].wrote)};

    if (++look.accesses < LOOK_ACCESSES)
        return;
    ULong lost = (ULong)look.transfers * CYCLES_OF_TRANSFER * CYCLE;
    self->contention = VG_MIN(lost * WHOLE / (recent.work - look.start + 1), MOST_LOSS);
    self->look = look.serial;
    end_look();
}

static Bool has_company(void)
{
    queue_foreach (thread)
        if (runs_beside(thread))
            return True;
    return False;
}

void contention_resume(Bool preempted)
{
    if (look.thread && look.thread != self)
        end_look();
    Bool is_due = preempted && !look.thread && self->cpu_time >= self->next_look;
    if ((!is_due && !self->contention) || !options.simulate_caches || pin_options.cpus == 1)
        return;
    if (is_due)
        self->next_look = self->cpu_time + LOOK_INTERVAL * pin_options.clock_rate;
    if (!has_company()) {
        self->contention = 0;
    } else if (is_due) {
        look.thread = self;
        look.serial++;
        look.start = recent.work;
        look.accesses = look.transfers = 0;
        cache_watch(note_access);
    }
}

ULong contention_loss(ULong work)
{
    return work * self->contention / WHOLE;
}
