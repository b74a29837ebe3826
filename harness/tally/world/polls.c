/* poll, select and epoll, under the schedule. */
#include "harness/tally/schedule/blocking.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/world/descriptors.h"

#include <linux/eventpoll.h>
#include <linux/poll.h>

/* A rule's data is the timeout, its kind one of these, and its flags the signal mask. */
enum { MILLISECONDS, TIMESPEC, TIMEVAL };

enum { SET_COUNT = 3, FIRST_SET = 2, WORD_BITS = 64, MOST_SELECTED = 1 << 16 };

/* Which epoll descriptor does is not kept, since it can be copied. */
static Bool epoll_watches_outside;

static const ULong *mask_of(const struct call *call)
{
    const Addr *indirect = program_memory(ARGUMENT(call, flags), sizeof *indirect);
    return indirect && call->number == __NR_pselect6 ? program_memory(*indirect, sizeof(ULong))
                                                     : (const ULong *)indirect;
}

static Long deadline_of(const struct call *call)
{
    if (call->rule->kind == MILLISECONDS)
        return (Int)ARGUMENT(call, data) < 0 ? NEVER : clock_elapsed() + (Int)ARGUMENT(call, data) * MILLISECOND;
    const struct timeval *time = program_memory(ARGUMENT(call, data), sizeof *time);
    if (call->rule->kind == TIMESPEC || !time)
        return blocking_deadline(ARGUMENT(call, data), DURATION);
    if (time->tv_sec < 0 || time->tv_usec < 0)
        return -EINVAL;
    return clock_elapsed() + nanoseconds_from(time->tv_sec + time->tv_usec / 1000000, time->tv_usec % 1000000 * 1000);
}

static Word await(struct call *call, Word (*attempt)(struct call *call), Bool outside, Bool tells_time_left)
{
    Long deadline = deadline_of(call);
    if (deadline < 0)
        return deadline;
    Word result = blocking_wait(call, (struct wait){attempt, AWAITS_DESCRIPTOR, .outside = outside,
                                                    .deadline = deadline, .mask = mask_of(call)});
    void *left = program_writable(ARGUMENT(call, data), sizeof(struct timespec));
    if (!tells_time_left || !left || call->rule->kind == MILLISECONDS || deadline == NEVER || call->abandoned)
        return result;
    if (call->rule->kind == TIMEVAL)
        *(struct timeval *)left = timeval_from(blocking_time_left(deadline));
    else
        *(struct timespec *)left = timespec_from(blocking_time_left(deadline));
    return result;
}

static Word try_poll(struct call *call)
{
    Word result = kernel(__NR_ppoll, call->arguments[1], call->arguments[2], &(struct timespec){0});
    return result ? result : NOT_YET;
}

static Word poll(struct call *call)
{
    UInt count = call->arguments[2];
    const struct pollfd *polled = program_memory(call->arguments[1], count * sizeof *polled);
    Bool outside = False;
    for (UInt i = 0; polled && i < count; i++)
        outside |= polled[i].events && descriptors_note_outside(polled[i].fd);
    return await(call, try_poll, outside, True);
}

static SizeT set_size(const struct call *call)
{
    return VG_ROUNDUP(VG_MIN((UInt)call->arguments[1], MOST_SELECTED), WORD_BITS) / 8;
}

/* The kernel clears the sets when nothing is ready, so it gets copies. */
static Word try_select(struct call *call)
{
    static ULong copies[SET_COUNT][MOST_SELECTED / WORD_BITS];
    ULong *sets[SET_COUNT];
    for (UInt i = 0; i < SET_COUNT; i++) {
        const void *set = program_writable(call->arguments[FIRST_SET + i], set_size(call));
        if (!set && call->arguments[FIRST_SET + i] && set_size(call))
            return -EFAULT;
        sets[i] = set ? VG_(memcpy)(copies[i], set, set_size(call)) : NULL;
    }
    Word result = kernel(__NR_pselect6, VG_MIN((Int)call->arguments[1], MOST_SELECTED), sets[0], sets[1], sets[2],
                         &(struct timespec){0});
    for (UInt i = 0; result > 0 && i < SET_COUNT; i++)
        if (sets[i])
            VG_(memcpy)((void *)call->arguments[FIRST_SET + i], sets[i], set_size(call));
    return result ? result : NOT_YET;
}

static Word select(struct call *call)
{
    Bool outside = False;
    ULong *sets[SET_COUNT];
    for (UInt i = 0; i < SET_COUNT; i++) {
        sets[i] = program_writable(call->arguments[FIRST_SET + i], set_size(call));
        for (Int fd = 0; sets[i] && fd < VG_MIN((Int)call->arguments[1], MOST_SELECTED); fd++)
            outside |= (sets[i][fd / WORD_BITS] >> fd % WORD_BITS & 1) && descriptors_note_outside(fd);
    }
    Word result = await(call, try_select, outside, True);
    for (UInt i = 0; result == 0 && i < SET_COUNT; i++)
        if (sets[i])
            VG_(memset)(sets[i], 0, set_size(call));
    return result;
}

static Word try_epoll(struct call *call)
{
    Word result = kernel(__NR_epoll_pwait, call->arguments[1], call->arguments[2], call->arguments[3], 0, NULL);
    return result ? result : NOT_YET;
}

static Word epoll(struct call *call)
{
    return await(call, try_epoll, epoll_watches_outside, False);
}

static void control_epoll(struct call *call)
{
    if (call->result == 0 && call->arguments[2] == EPOLL_CTL_ADD)
        epoll_watches_outside |= descriptors_note_outside(call->arguments[3]);
    queue_wake_channel(ANY_CHANNEL);
}

static void leave_unmasking_to_valgrind(struct call *call)
{
    if (blocking_unmasks_signal(call, mask_of(call)))
        call_defer(call, NULL);
}

const struct rule poll_rules[] = {
    {__NR_ppoll, leave_unmasking_to_valgrind, .instead = poll, .data = 3, .flags = 4, .kind = TIMESPEC},
    {__NR_pselect6, leave_unmasking_to_valgrind, .instead = select, .data = 5, .flags = 6, .kind = TIMESPEC},
    {__NR_epoll_pwait, leave_unmasking_to_valgrind, .instead = epoll, .data = 4, .flags = 5, .kind = MILLISECONDS},
    {__NR_epoll_pwait2, leave_unmasking_to_valgrind, .instead = epoll, .data = 4, .flags = 5, .kind = TIMESPEC},
    {__NR_epoll_ctl, .after = control_epoll},
#ifdef VGA_amd64
    {__NR_poll, .instead = poll, .data = 3, .kind = MILLISECONDS},
    {__NR_select, .instead = select, .data = 5, .kind = TIMEVAL},
    {__NR_epoll_wait, .instead = epoll, .data = 4, .kind = MILLISECONDS},
#endif
    END_OF_RULES,
};
