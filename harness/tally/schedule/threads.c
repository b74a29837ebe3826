#include "harness/tally/schedule/threads.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

#include <linux/futex.h>

/* On the pinned clock. Halved each time it runs out, so that a program that spins without PAUSE wastes little. */
#define FIRST_PATIENCE (64 * MILLISECOND)
#define LEAST_PATIENCE (MILLISECOND / 4)

enum state {
    RUNNING,
    AWAY,    /* in a call that may block */
    WAITING, /* on a private futex */
    READY,   /* woken, and held until its turn */
    STATES,
};

struct thread {
    enum state state;
    UInt gate; /* the futex that it really waits on */
    Addr address;
    UInt bits;
    ULong ticket;
    Long ready_since;
    Bool has_new_child;
};

static struct thread *threads;
static ThreadId highest;
static UInt count = 1, count_in[STATES];
static ULong tickets;
static Long patience = FIRST_PATIENCE;

void threads_start(void)
{
    threads = VG_(calloc)("pin.threads", VG_N_THREADS, sizeof *threads);
}

UInt threads_count(void)
{
    return count;
}

static UInt running_count(void)
{
    return count - count_in[AWAY] - count_in[WAITING] - count_in[READY];
}

Bool threads_are_busy_besides(ThreadId thread)
{
    return running_count() + count_in[READY] > (threads[thread].state == RUNNING);
}

static void set_state(struct thread *thread, enum state state)
{
    count_in[thread->state]--;
    count_in[state]++;
    thread->state = state;
    thread->ticket = tickets++;
    thread->ready_since = run->elapsed;
    if (thread - threads > highest)
        highest = thread - threads;
}

static struct thread *first_in_line(enum state state, Addr address, UInt bits)
{
    struct thread *first = NULL;
    for (struct thread *thread = threads; count_in[state] && thread <= &threads[highest]; thread++)
        if (thread->state == state && (state == READY || (thread->address == address && (thread->bits & bits))) &&
            (!first || thread->ticket < first->ticket))
            first = thread;
    return first;
}

void threads_release_one(void)
{
    struct thread *next = first_in_line(READY, 0, 0);
    if (!next)
        return;
    set_state(next, RUNNING);
    __atomic_store_n(&next->gate, 1, __ATOMIC_SEQ_CST);
    kernel(__NR_futex, &next->gate, FUTEX_WAKE_PRIVATE, 1);
}

static void keep_one_running(void)
{
    if (running_count() == 0)
        threads_release_one();
}

void threads_check_patience(void)
{
    const struct thread *next = first_in_line(READY, 0, 0);
    if (!next || run->elapsed - next->ready_since < patience * pin_options.clock_rate)
        return;
    if (patience > LEAST_PATIENCE)
        patience /= 2;
    threads_release_one();
}

void threads_add(ThreadId creator)
{
    count++;
    threads[creator].has_new_child = True;
}

void threads_remove(ThreadId thread)
{
    threads_leave_call(thread);
    threads[thread].has_new_child = False;
    count--;
    keep_one_running();
}

void threads_reset_in_child(ThreadId survivor)
{
    VG_(memset)(threads, 0, (highest + 1) * sizeof *threads);
    VG_(memset)(count_in, 0, sizeof count_in);
    threads[survivor].has_new_child = False;
    count = 1;
}

static void wait_at_gate(struct call *call, enum state state)
{
    struct thread *thread = &threads[call->thread];
    thread->gate = 0;
    set_state(thread, state);
    call->arguments[1] = (UWord)&thread->gate;
    call->arguments[2] = FUTEX_WAIT_PRIVATE; /* Valgrind refuses FUTEX_WAIT_BITSET on the tool's memory */
    call->arguments[3] = 0;
}

static void go_to_back_of_line(struct call *call)
{
    wait_at_gate(call, READY);
    call->number = __NR_futex;
    call->arguments[4] = 0;
    keep_one_running();
}

/* A new thread is not in a system call, so it is its creator that we can hold. */
Bool threads_give_way(struct call *call)
{
    Bool gives_way = threads[call->thread].has_new_child && running_count() > 1;
    threads[call->thread].has_new_child = False;
    if (gives_way)
        go_to_back_of_line(call);
    return gives_way;
}

void threads_enter_call(struct call *call)
{
    if (count == 1)
        return;
    if (threads[call->thread].state == RUNNING && !call->is_quick && !call->answered)
        set_state(&threads[call->thread], AWAY);
    keep_one_running();
}

void threads_leave_call(ThreadId thread)
{
    if (threads[thread].state != RUNNING)
        set_state(&threads[thread], RUNNING);
}

static Int wake(Addr address, Int most, UInt bits)
{
    Int woken = 0;
    for (struct thread *thread; (woken == 0 || woken < most) && (thread = first_in_line(WAITING, address, bits));
         woken++)
        set_state(thread, READY);
    return woken;
}

static void begin_wait(struct call *call, UInt bits)
{
    const UInt *word = program_memory(call->arguments[1], sizeof *word);
    if (!word || *word != (UInt)call->arguments[3]) {
        call_answer(call, word ? -EAGAIN : -EFAULT);
        return;
    }
    threads[call->thread].address = call->arguments[1];
    threads[call->thread].bits = bits;
    wait_at_gate(call, WAITING);
}

static void begin_futex(struct call *call)
{
    const UWord *argument = call->original;
    Int operation = argument[2] & FUTEX_CMD_MASK;
    UInt bits = operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAKE_BITSET ? argument[6] : FUTEX_BITSET_MATCH_ANY;
    if (count == 1 || !pin_options.clock || !(argument[2] & FUTEX_PRIVATE_FLAG) || !bits)
        return;
    if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) {
        begin_wait(call, bits);
    } else if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) {
        call_answer(call, wake(argument[1], argument[3], bits));
    } else if (operation == FUTEX_REQUEUE || operation == FUTEX_CMP_REQUEUE || operation == FUTEX_WAKE_OP) {
        /* Waking too many is allowed. The kernel does the rest of the operation before they can run. */
        wake(argument[1], count, bits);
        wake(argument[5], count, bits);
        call->is_quick = True;
    }
}

static void end_futex(struct call *call)
{
    const struct thread *thread = &threads[call->thread];
    if (call->arguments[1] == (UWord)&thread->gate && thread->state != WAITING)
        call->result = 0;
}

static void begin_yield(struct call *call)
{
    call->is_quick = True;
    if (count_in[READY])
        go_to_back_of_line(call);
}

static void end_yield(struct call *call)
{
    call->result = 0;
}

static void mark_quick(struct call *call)
{
    call->is_quick = True;
}

#define QUICK(name)                                                                                                    \
    {                                                                                                                  \
        __NR_##name, .before = mark_quick                                                                              \
    }

/* Any call not known to be quick lets another thread in, so that a blocked thread never holds the others up. */
// clang-format off
const struct rule thread_rules[] = {
    {__NR_futex, .before = begin_futex, .after = end_futex},
    {__NR_sched_yield, .before = begin_yield, .after = end_yield},
    QUICK(mmap), QUICK(munmap), QUICK(mremap), QUICK(mprotect), QUICK(madvise), QUICK(brk),
    QUICK(rt_sigprocmask), QUICK(rt_sigaction), QUICK(rt_sigreturn), QUICK(sigaltstack), QUICK(set_robust_list),
    QUICK(clock_gettime), QUICK(gettimeofday), QUICK(getrusage), QUICK(getrandom), QUICK(prctl),
    QUICK(getpid), QUICK(gettid), QUICK(sched_getaffinity), QUICK(getcwd), QUICK(readlinkat),
    QUICK(fstat), QUICK(newfstatat), QUICK(statx), QUICK(lseek), QUICK(close), QUICK(epoll_ctl),
    /* For these, threads_remove() or the end of the process follows. */
    QUICK(exit), QUICK(exit_group),
    END_OF_RULES,
};
// clang-format on
