#include "harness/tally/schedule/server.h"

#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/elapsed.h"
#include "harness/tally/schedule/queue.h"

/* Many servers go on starting up after they listen, and a few never rest. */
#define SETTLING_STEP MILLISECOND
#define SETTLING_LIMIT SECOND

static Bool is_server(const struct task *task)
{
    return pin_options.server_port && task == &run->tasks[FIRST_TASK + 1];
}

Bool server_is_outsider(void)
{
    return pin_options.server_port && !process->serves;
}

void server_adopt(struct task *child)
{
    child->serves = process->serves || is_server(child);
    child->is_counting = process->is_counting;
}

static Bool is_running(void)
{
    queue_foreach (thread)
        if (run->tasks[thread->process].serves)
            return True;
    return False;
}

void server_await(const struct task *child)
{
    if (!is_server(child))
        return;
    while (!run->server_listens && is_running())
        queue_wait(AWAITS_CHILD, ANY_CHANNEL, False, NEVER);
    if (!run->server_listens) {
        VG_(fmsg)("tally cannot follow the program: the server ended before it listened\n");
        seal_end_run();
    }
    for (Long limit = self->time + SETTLING_LIMIT * pin_options.clock_rate;
         queue_next_runnable() != NEVER && self->time < limit;)
        queue_wait(AWAITS_SIGNAL, ANY_CHANNEL, False, self->time + SETTLING_STEP * pin_options.clock_rate);
    run->server_is_ready = True;
    elapsed_restart();
}

void server_note_listening(void)
{
    run->server_listens = True;
    queue_wake_parents();
}

Bool server_drops_counts(Bool reports)
{
    if (!pin_options.server_port || process->is_counting)
        return False;
    process->is_counting = process->serves && run->server_is_ready;
    return process->is_counting || reports;
}

void server_end_process(void)
{
    if (!pin_options.server_port || process != &run->tasks[FIRST_TASK])
        return;
    queue_foreach (thread) {
        if (run->tasks[thread->process].serves) {
            run->tasks[thread->process].killed = True;
            queue_wake(thread);
        }
    }
}
