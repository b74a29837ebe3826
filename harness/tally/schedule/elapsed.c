#include "harness/tally/schedule/elapsed.h"

#include "harness/tally/run/identity.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/server.h"

_Static_assert(sizeof run->schedule.origin == ELAPSED_COUNT * sizeof(ULong), "the schedule keeps a reading");

static ULong previous[ELAPSED_COUNT];

void elapsed_read(ULong times[ELAPSED_COUNT])
{
    if (!self) {
        VG_(memset)(times, 0, sizeof previous);
        return;
    }
    clock_catch_up();
    const ULong *origin = run->schedule.origin;
    times[ELAPSED_ALL] = self->path.length - origin[ELAPSED_ALL];
    times[ELAPSED_SLEEP] = self->path.sleep - origin[ELAPSED_SLEEP];
    times[ELAPSED_DISK] = self->path.disk - origin[ELAPSED_DISK];
    times[ELAPSED_LOCKS] = run->schedule.lock_time - origin[ELAPSED_LOCKS];
}

void elapsed_note_pause(void)
{
    elapsed_read(previous);
}

void elapsed_read_previous(ULong times[ELAPSED_COUNT])
{
    VG_(memcpy)(times, previous, sizeof previous);
}

static void take_longer(struct path *path, const struct path *other)
{
    if (other->length > path->length)
        *path = *other;
}

void elapsed_note_wait(enum wait_kind kind, Long length, const struct path *other)
{
    Long before = self->path.length;
    if (other) {
        take_longer(&self->path, other);
    } else if (!server_is_outsider()) {
        self->path.length += length;
        self->path.sleep += kind == WAIT_SLEEP ? length : 0;
        self->path.disk += kind == WAIT_DISK ? length : 0;
    }
    Long waited = self->path.length - before;
    if (kind == WAIT_LOCK && !server_is_outsider())
        run->schedule.lock_time += waited;
    if (waited && estimate_observer.wait_ended)
        estimate_observer.wait_ended(kind, waited, self->waker ? identity_of(&run->tasks[self->waker]) : 0);
}

void elapsed_note_end(void)
{
    /* Of a server, only what its clients waited for counts. */
    if (!process->serves)
        take_longer(&run->schedule.longest_ended, &self->path);
}

void elapsed_join_ended(void)
{
    if (self)
        take_longer(&self->path, &run->schedule.longest_ended);
}

void elapsed_restart(void)
{
    ULong now[ELAPSED_COUNT];
    queue_foreach (thread)
        take_longer(&self->path, &thread->path);
    queue_foreach (thread)
        thread->path = self->path;
    elapsed_read(now);
    for (enum elapsed kind = 0; kind < ELAPSED_COUNT; kind++)
        run->schedule.origin[kind] += now[kind];
}

/* A thread that is woken takes over the waker's path, which may have less of one part than its own had. */
void elapsed_format(const ULong times[ELAPSED_COUNT], HChar *text)
{
    static const HChar *const names[] = {"est_wall_ns", "est_sleep_ns", "est_disk_ns", "est_lock_ns"};
    *text = '\0';
    for (enum elapsed kind = 0; self && estimate_is_whole() && kind < ELAPSED_COUNT; kind++)
        text += VG_(sprintf)(text, " %s=%lld", names[kind], VG_MAX((Long)times[kind], 0));
}
