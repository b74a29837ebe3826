#include "harness/tally/world/transfers.h"

#include "harness/tally/run/causes.h"
#include "harness/tally/schedule/blocking.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/slices.h"
#include "harness/tally/world/sockets.h"

#include <asm/socket.h>
#include <linux/poll.h>
#include <linux/uio.h>

enum { SPLICE_NEVER_BLOCKS = 2 };

/* Where a call has its MSG_ flags, or 0. */
static UInt flags_position(UWord number)
{
    if (number == __NR_sendmsg || number == __NR_recvmsg)
        return 3;
    return number == __NR_sendto || number == __NR_recvfrom || number == __NR_sendmmsg || number == __NR_recvmmsg ? 4
                                                                                                                  : 0;
}

static UWord message_flags(const struct call *call)
{
    return call->arguments[flags_position(call->number)];
}

static Bool is_writing(const struct call *call)
{
    return call->ends[call->end_count - 1].events == POLLOUT;
}

/* The buffers of a call that has to move them whole, and their number; 0 for any other call. */
static UWord whole_parts(const struct call *call, struct iovec *single, const struct iovec **parts)
{
    const UWord *argument = call->arguments;
    if (!is_writing(call) && (message_flags(call) & (MESSAGE_WAIT_ALL | MESSAGE_PEEK)) != MESSAGE_WAIT_ALL)
        return 0;
    if (!is_writing(call) && sockets_option(argument[1], SOL_SOCKET, SO_TYPE) != STREAM_TYPE)
        return 0;
    switch (call->number) {
    case __NR_write:
    case __NR_sendto:
    case __NR_recvfrom:
        *single = (struct iovec){(void *)argument[2], argument[3]};
        *parts = single;
        return 1;
    case __NR_writev:
    case __NR_pwritev2:
        *parts = (const struct iovec *)argument[2];
        return argument[3];
    case __NR_sendmsg:
    case __NR_recvmsg:
        *parts = ((const struct message *)argument[2])->parts;
        return ((const struct message *)argument[2])->part_count;
    default:
        return 0;
    }
}

/* What is left of the buffer in which the call has got so far. The kernel has checked the list by now. */
static struct iovec rest_of(const struct call *call)
{
    struct iovec single;
    const struct iovec *parts = NULL;
    SizeT skipped = call->moved;
    for (UWord i = 0, count = whole_parts(call, &single, &parts); i < count; skipped -= parts[i++].iov_len)
        if (skipped < parts[i].iov_len)
            return (struct iovec){(UChar *)parts[i].iov_base + skipped, parts[i].iov_len - skipped};
    return (struct iovec){0};
}

static Word move_some(const struct call *call)
{
    if (!call->moved)
        return call_make(call);
    struct iovec rest = rest_of(call);
    UWord number = !flags_position(call->number) ? __NR_write : is_writing(call) ? __NR_sendto : __NR_recvfrom;
    return kernel(number, call->arguments[1], rest.iov_base, rest.iov_len, message_flags(call));
}

/* Nobody can see the flag change, since nobody else runs. Those outside the run could, so theirs are asked first. */
static Word move_without_blocking(const struct call *call)
{
    const struct end *ends = call->ends;
    for (UInt i = 0; i < call->end_count; i++) {
        struct pollfd ready = {.fd = ends[i].fd, .events = ends[i].events};
        if (ends[i].outside && kernel(__NR_ppoll, &ready, 1, &(struct timespec){0}) == 0)
            return -EAGAIN;
    }
    for (UInt i = 0; i < call->end_count; i++)
        if (!ends[i].outside)
            kernel(__NR_fcntl, ends[i].fd, F_SETFL, ends[i].flags | O_NONBLOCK);
    Word result = move_some(call);
    for (UInt i = 0; i < call->end_count; i++)
        if (!ends[i].outside)
            kernel(__NR_fcntl, ends[i].fd, F_SETFL, ends[i].flags);
    return result;
}

static void note_result(const struct call *call, Word result)
{
    for (UInt i = 0; i < call->end_count; i++) {
        if (call->ends[i].channel == NETWORK_CHANNEL)
            sockets_settle(call, &call->ends[i], result);
        if (result != -EAGAIN)
            queue_wake_channel(call->ends[i].channel);
    }
    if (result == -EPIPE)
        slices_deliver_signals();
}

static Word try_transfer(struct call *call)
{
    for (;;) {
        Word result = move_without_blocking(call);
        note_result(call, result);
        if (result == -EINPROGRESS)
            continue;
        if (result == -EAGAIN || result == -EALREADY)
            return NOT_YET;
        if (result <= 0)
            return result;
        call->moved += result;
        if (!rest_of(call).iov_len)
            return call->moved;
    }
}

static Long socket_deadline(const struct end *end)
{
    struct timeval timeout = {0};
    Int size = sizeof timeout, option = end->events == POLLOUT ? SO_SNDTIMEO_OLD : SO_RCVTIMEO_OLD;
    if (end->channel == LOCAL_CHANNEL || end->channel == NETWORK_CHANNEL)
        kernel(__NR_getsockopt, end->fd, SOL_SOCKET, option, &timeout, &size);
    Long time = nanoseconds_from(timeout.tv_sec, timeout.tv_usec * 1000);
    return time ? clock_elapsed() + time : NEVER;
}

static Word transfer(struct call *call)
{
    struct wait wait = {try_transfer, AWAITS_DESCRIPTOR, call->end_count == 1 ? call->ends[0].channel : ANY_CHANNEL,
                        .timed_out = -EAGAIN};
    Bool blocks = !(message_flags(call) & MESSAGE_DO_NOT_WAIT) &&
                  !(call->number == __NR_splice && (call->arguments[6] & SPLICE_NEVER_BLOCKS));
    for (UInt i = 0; i < call->end_count; i++) {
        call->ends[i].flags = kernel(__NR_fcntl, call->ends[i].fd, F_GETFL);
        blocks &= !(call->ends[i].flags & O_NONBLOCK);
        wait.outside |= call->ends[i].outside;
    }
    if (!blocks) {
        Word result = call_make(call);
        note_result(call, result);
        return result;
    }

    call->moved = 0;
    wait.deadline = socket_deadline(&call->ends[0]);
    wait.restarts = wait.deadline == NEVER;
    Word result = blocking_wait(call, wait);
    if (!call->moved)
        return result;
    call->repeating = False;
    return call->moved;
}

void transfers_begin(struct call *call, Short events, ULong channel, Bool outside)
{
    call->ends[call->end_count++] = (struct end){ARGUMENT(call, fd), .events = events, outside, channel};
    call_defer(call, transfer);
}

static Word try_open(struct call *call)
{
    Word fd = call_make(call);
    return fd == -ENXIO ? NOT_YET : fd;
}

/* Looking into an empty pipe fails if it has a writer, and finds its end if not. */
static Word try_writer(struct call *call)
{
    Int spare[2];
    struct pollfd ready = {.fd = call->ends[0].fd, .events = POLLIN};
    if (kernel(__NR_ppoll, &ready, 1, &(struct timespec){0}) != 0 || kernel(__NR_pipe2, spare, 0) < 0)
        return 0;
    Word result = kernel(__NR_tee, ready.fd, spare[1], 1, SPLICE_NEVER_BLOCKS);
    kernel(__NR_close, spare[0]);
    kernel(__NR_close, spare[1]);
    return result ? 0 : NOT_YET;
}

/* The rule's data is the flags. */
static Word open_pipe(struct call *call)
{
    UWord flags = ARGUMENT(call, data);
    struct wait wait = {try_open, AWAITS_DESCRIPTOR, .deadline = NEVER, .restarts = True};
    ARGUMENT(call, data) |= O_NONBLOCK;
    Word fd = flags & O_NONBLOCK ? call_make(call) : blocking_wait(call, wait);
    ARGUMENT(call, data) = flags;
    if (fd < 0)
        return fd;
    queue_wake_channel(ANY_CHANNEL);
    kernel(__NR_fcntl, fd, F_SETFL, flags);
    if (flags & (O_NONBLOCK | O_ACCMODE | O_PATH))
        return fd;

    call->ends[0].fd = fd;
    wait.attempt = try_writer;
    Word result = blocking_wait(call, wait);
    if (result < 0)
        kernel(__NR_close, fd);
    return result < 0 ? result : fd;
}

void transfers_open_pipe(struct call *call)
{
    call_defer(call, open_pipe);
}

static Word try_lock(struct call *call)
{
    UWord command = call->arguments[2];
    command = call->number == __NR_flock ? command | LOCK_NB : command == F_SETLKW ? F_SETLK : F_OFD_SETLK;
    Word result = kernel(call->number, call->arguments[1], command, call->arguments[3]);
    if (result != -EAGAIN && result != -EACCES)
        return result;
    if (call->ends[0].outside)
        causes_add("file locks");
    return NOT_YET;
}

static Word lock(struct call *call)
{
    return blocking_wait(call, (struct wait){try_lock, AWAITS_DESCRIPTOR, .outside = call->ends[0].outside,
                                             .deadline = NEVER, .restarts = True});
}

void transfers_lock(struct call *call, Bool outside)
{
    call->ends[0].outside = outside;
    call_defer(call, lock);
}
