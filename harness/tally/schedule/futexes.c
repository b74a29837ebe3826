#include "harness/tally/schedule/futexes.h"

#include "harness/tally/schedule/blocking.h"
#include "harness/tally/schedule/mutexes.h"
#include "harness/tally/schedule/queue.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_vki.h"

#include <linux/futex.h>
#include <linux/mman.h>

/* A shared mapping, or a private one that took its place. The latest that holds an address counts. */
struct mapping {
    Addr start, end;
    struct futex_key key; /* of its start; no object if it is private */
};

static XArray *mappings;

static const struct mapping *find_mapping(Addr start, Addr end)
{
    for (Word i = mappings ? VG_(sizeXA)(mappings) : 0; i-- > 0;) {
        const struct mapping *mapping = VG_(indexXA)(mappings, i);
        if (mapping->start < end && start < mapping->end)
            return mapping;
    }
    return NULL;
}

static struct futex_key shared_key(Addr address)
{
    const struct mapping *mapping = find_mapping(address, address + 1);
    return mapping ? (struct futex_key){mapping->key.object, mapping->key.offset + address - mapping->start}
                   : (struct futex_key){0};
}

static struct futex_key key_of(Addr address, UWord operation)
{
    struct futex_key key = operation & FUTEX_PRIVATE_FLAG ? (struct futex_key){0} : shared_key(address);
    return key.object ? key : (struct futex_key){self->process, address};
}

static void add_mapping(Addr start, SizeT size, struct futex_key key)
{
    struct mapping added = {start, start + VG_PGROUNDUP(size), key};
    if (!mappings)
        mappings = VG_(newXA)(VG_(malloc), "pin.mappings", VG_(free), sizeof added);
    for (Word i = VG_(sizeXA)(mappings); i-- > 0;) {
        const struct mapping *old = VG_(indexXA)(mappings, i);
        if (added.start <= old->start && old->end <= added.end)
            VG_(removeIndexXA)(mappings, i);
    }
    if (key.object || find_mapping(added.start, added.end))
        VG_(addToXA)(mappings, &added);
}

static void end_map(struct call *call)
{
    const UWord *argument = call->arguments;
    struct futex_key key = {0};
    struct stat file;
    if (call->result < 0)
        return;
    if ((argument[4] & MAP_SHARED) && !(argument[4] & MAP_ANONYMOUS) && kernel(__NR_fstat, argument[5], &file) == 0 &&
        S_ISREG(file.st_mode))
        key = (struct futex_key){scramble(scramble(file.st_dev) + file.st_ino), argument[6]};
    else if (argument[4] & MAP_SHARED)
        key.object = MAX_TASKS + run->schedule.shared_mappings++;
    add_mapping(call->result, argument[2], key);
}

static void end_remap(struct call *call)
{
    if (call->result >= 0)
        add_mapping(call->result, call->arguments[3], shared_key(call->arguments[1]));
}

static struct thread *longest_waiter(struct futex_key key, UInt bits, ULong ticket_limit)
{
    struct thread *first = NULL;
    queue_foreach (thread)
        if ((thread->futex_bits & bits) && thread->futex.object == key.object && thread->futex.offset == key.offset &&
            thread->futex_ticket < (first ? first->futex_ticket : ticket_limit))
            first = thread;
    return first;
}

/* Like the kernel, wakes one if asked for none. */
static Word wake(struct futex_key key, Int most, UInt bits)
{
    Word woken = 0;
    for (struct thread *thread; woken < VG_MAX(most, 1) && (thread = longest_waiter(key, bits, ~0ULL)); woken++) {
        thread->futex_bits = 0;
        queue_wake(thread);
    }
    return woken;
}

void futexes_wake_one(const UInt *word)
{
    if (queue_is_on())
        wake(key_of((Addr)word, 0), 1, FUTEX_BITSET_MATCH_ANY);
    else
        kernel(__NR_futex, word, FUTEX_WAKE, 1);
}

static Word try_woken(struct call *call)
{
    (void)call;
    return self->futex_bits ? NOT_YET : 0;
}

static Word wait_for_bits(struct call *call, const UInt *word, UInt bits, Long deadline)
{
    struct thread *thread = self;
    thread->futex = key_of((Addr)word, call->arguments[2]);
    thread->futex_bits = bits;
    thread->futex_ticket = run->schedule.futex_tickets++;
    Word result = blocking_wait(call, (struct wait){try_woken, AWAITS_FUTEX, .deadline = deadline,
                                                    .timed_out = -ETIMEDOUT, .restarts = !call->arguments[4]});
    thread->futex_bits = 0;
    return result;
}

Word futexes_wait(struct call *call, const UInt *word, Long deadline)
{
    return wait_for_bits(call, word, FUTEX_BITSET_MATCH_ANY, deadline);
}

static Word wait_if_unchanged(struct call *call, UInt bits, Int clock)
{
    const UInt *word = program_memory(call->arguments[1], sizeof *word);
    Long deadline = blocking_deadline(call->arguments[4], clock);
    if (deadline < 0 || !word)
        return word ? deadline : -EFAULT;
    return *word == (UInt)call->arguments[3] ? wait_for_bits(call, word, bits, deadline) : -EAGAIN;
}

static Word requeue(const UWord *argument, Int operation)
{
    struct futex_key from = key_of(argument[1], argument[2]), to = key_of(argument[5], argument[2]);
    const UInt *word = program_memory(argument[1], sizeof *word);
    Int to_wake = argument[3], to_move = argument[4];
    if (to_wake < 0 || to_move < 0)
        return -EINVAL;
    if (operation != FUTEX_REQUEUE && (!word || *word != (UInt)argument[6]))
        return word ? -EAGAIN : -EFAULT;
    /* These waiters take the second futex by themselves. */
    if (operation == FUTEX_CMP_REQUEUE_PI)
        return wake(from, VG_MIN(to_move, MAX_THREADS) + 1, FUTEX_BITSET_MATCH_ANY);

    Word woken = to_wake ? wake(from, to_wake, FUTEX_BITSET_MATCH_ANY) : 0, moved = 0;
    ULong limit = run->schedule.futex_tickets;
    for (struct thread *thread; moved < to_move && (thread = longest_waiter(from, FUTEX_BITSET_MATCH_ANY, limit));
         moved++) {
        thread->futex = to;
        thread->futex_ticket = run->schedule.futex_tickets++;
    }
    return woken + moved;
}

static Word change_and_wake(const UWord *argument)
{
    Int *word = program_writable(argument[5], sizeof *word);
    if (!word)
        return -EFAULT;
    UInt code = argument[6], change = code >> 28 & 7, test = code >> 24 & 15;
    Int operand = (Int)(code << 8) >> 20, other = (Int)(code << 20) >> 20, old = *word;
    if (code >> 28 & FUTEX_OP_OPARG_SHIFT)
        operand = 1U << (operand & 31);
    const Int changed[] = {operand, (UInt)old + operand, old | operand, old & ~operand, old ^ operand};
    const Bool holds[] = {old == other, old != other, old<other, old <= other, old> other, old >= other};
    if (change >= LENGTH(changed) || test >= LENGTH(holds))
        return -ENOSYS;
    *word = changed[change];
    Word woken = wake(key_of(argument[1], argument[2]), argument[3], FUTEX_BITSET_MATCH_ANY);
    return woken + (holds[test] ? wake(key_of(argument[5], argument[2]), argument[4], FUTEX_BITSET_MATCH_ANY) : 0);
}

static Word perform(struct call *call)
{
    const UWord *argument = call->arguments;
    Int operation = argument[2] & FUTEX_CMD_MASK;
    Int clock = argument[2] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    UInt bits = operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAKE_BITSET ? argument[6] : FUTEX_BITSET_MATCH_ANY;
    if (!bits || argument[1] % sizeof(UInt))
        return -EINVAL;
    switch (operation) {
    case FUTEX_WAIT:
        return wait_if_unchanged(call, bits, DURATION);
    case FUTEX_WAIT_BITSET:
        return wait_if_unchanged(call, bits, clock);
    case FUTEX_WAIT_REQUEUE_PI: {
        Word result = wait_if_unchanged(call, bits, clock);
        return result < 0 ? result : mutexes_lock(call, argument[5], clock);
    }
    case FUTEX_LOCK_PI:
        return mutexes_lock(call, argument[1], CLOCK_REALTIME);
    case LOCK_PI_ON_ANY_CLOCK:
        return mutexes_lock(call, argument[1], clock);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
        return wake(key_of(argument[1], argument[2]), argument[3], bits);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
    case FUTEX_CMP_REQUEUE_PI:
        return requeue(argument, operation);
    case FUTEX_WAKE_OP:
        return change_and_wake(argument);
    default:
        return -ENOSYS;
    }
}

const struct rule futex_rules[] = {
    {__NR_futex, .instead = perform},
    {__NR_mmap, .after = end_map},
    {__NR_mremap, .after = end_remap},
    END_OF_RULES,
};
