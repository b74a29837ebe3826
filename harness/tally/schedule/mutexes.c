#include "harness/tally/schedule/mutexes.h"

#include "harness/tally/run/identity.h"
#include "harness/tally/schedule/blocking.h"
#include "harness/tally/schedule/futexes.h"
#include "harness/tally/schedule/queue.h"

#include <linux/futex.h>

/* Without the schedule, a blocked locker looks again this often, which is how it notices its deadline. */
#define RETRY_INTERVAL (10 * MILLISECOND)

static Bool swap(UInt *word, UInt expected, UInt wanted)
{
    return __atomic_compare_exchange_n(word, &expected, wanted, False, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static Int operation_of(const struct call *call)
{
    return call->original[2] & FUTEX_CMD_MASK;
}

static Bool is_lock(const struct call *call)
{
    return operation_of(call) == FUTEX_LOCK_PI || operation_of(call) == LOCK_PI_ON_ANY_CLOCK;
}

static Bool deadline_has_passed(const struct call *call)
{
    const struct timespec *deadline = program_memory(call->original[4], sizeof *deadline);
    Bool is_date = operation_of(call) == FUTEX_LOCK_PI || (call->original[2] & FUTEX_CLOCK_REALTIME);
    Long now = kernel_clock(is_date ? CLOCK_REALTIME : CLOCK_MONOTONIC);
    return deadline && nanoseconds_from(deadline->tv_sec, deadline->tv_nsec) <= now;
}

/* -EAGAIN if another thread has it. Then *@seen is what the word holds. */
static Word try_lock(UInt *word, UInt *seen)
{
    UInt id = identity_of_this_thread(), owner;
    do {
        *seen = __atomic_load_n(word, __ATOMIC_SEQ_CST);
        owner = *seen & FUTEX_TID_MASK;
    } while (!swap(word, *seen, *seen | FUTEX_WAITERS | (owner ? 0 : id)));
    *seen |= FUTEX_WAITERS;
    return !owner ? 0 : owner == id ? -EDEADLK : -EAGAIN;
}

Word mutexes_lock(struct call *call, Addr address, Int clock)
{
    UInt *word = program_writable(address, sizeof *word), seen;
    Long deadline = blocking_deadline(call->arguments[4], clock);
    if (!word || deadline < 0)
        return word ? deadline : -EFAULT;
    Word result;
    while ((result = try_lock(word, &seen)) == -EAGAIN) {
        result = futexes_wait(call, word, deadline);
        if (result == -EINTR)
            call_repeat(call);
        if (result < 0)
            break;
    }
    return result;
}

static void lock_in_real_time(struct call *call, UInt *word)
{
    UInt seen;
    Word result = try_lock(word, &seen);
    if (result != -EAGAIN || deadline_has_passed(call)) {
        call_answer(call, result == -EAGAIN ? -ETIMEDOUT : result);
        return;
    }
    call->time.it_value = timespec_from(RETRY_INTERVAL);
    call->arguments[2] = FUTEX_WAIT;
    call->arguments[3] = seen;
    call->arguments[4] = (UWord)&call->time.it_value;
}

static void release(UInt *word, UInt value)
{
    __atomic_store_n(word, value, __ATOMIC_SEQ_CST);
    futexes_wake_one(word);
}

static Bool is_ours(const UInt *word)
{
    return word && (Int)(*word & FUTEX_TID_MASK) == identity_of_this_thread();
}

static void begin_futex(struct call *call)
{
    Int operation = operation_of(call);
    if (!(is_lock(call) && !queue_is_on()) && operation != FUTEX_TRYLOCK_PI && operation != FUTEX_UNLOCK_PI)
        return;
    UInt *word = program_writable(call->arguments[1], sizeof *word);
    if (!word) {
        call_answer(call, -EFAULT);
    } else if (operation == FUTEX_TRYLOCK_PI) {
        call_answer(call, try_lock(word, &(UInt){0}));
    } else if (is_lock(call)) {
        lock_in_real_time(call, word);
    } else if (is_ours(word)) {
        release(word, 0);
        call_answer(call, 0);
    } else {
        call_answer(call, -EPERM);
    }
}

static void end_futex(struct call *call)
{
    if (is_lock(call) && !call->answered && !queue_is_on())
        call_repeat(call);
}

void mutexes_end_thread(void)
{
    Addr address = 0;
    SizeT size;
    kernel(__NR_get_robust_list, 0, &address, &size);
    const struct robust_list_head *head = program_memory(address, sizeof *head);
    const struct robust_list *entry = head ? &head->list : NULL;
    for (UInt i = 0; entry && i < ROBUST_LIST_LIMIT; i++) {
        /* The low bit of a link marks a priority-inheritance mutex. */
        entry = program_memory((Addr)entry->next & ~1UL, sizeof *entry);
        if (!entry || entry == &head->list)
            return;
        UInt *word = program_writable((Addr)entry + head->futex_offset, sizeof *word);
        if (is_ours(word))
            release(word, (*word & FUTEX_WAITERS) | FUTEX_OWNER_DIED);
    }
}

const struct rule mutex_rules[] = {
    {__NR_futex, .before = begin_futex, .after = end_futex},
    END_OF_RULES,
};
