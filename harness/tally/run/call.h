/* System calls. Valgrind's own hook cannot change arguments, so generated code calls call_begin() just before each. */
#pragma once

#include "harness/tally/run/run.h"

struct call;

/* What to do around one system call, which may have several rules. A call with none stops a sealed run. */
struct rule {
    Int number;
    void (*before)(struct call *call);
    void (*after)(struct call *call);
    /* Which argument is which, counted from 1; 0 for one that the call lacks. */
    UChar fd, path, data, flags;
    UChar kind;                         /* for the rule's own use */
    Word (*instead)(struct call *call); /* see call_defer() */
};
#define END_OF_RULES                                                                                                   \
    {                                                                                                                  \
        .number = -1                                                                                                   \
    }

/* A descriptor on which a call may block. */
struct end {
    Int fd, flags;
    Short events;
    Bool outside;
    ULong channel;
};

/* Before the call, rules may change number and arguments; the program gets its registers back afterwards. */
struct call {
    ThreadId thread;
    const struct rule *rule;
    UWord number, arguments[7]; /* counted from 1; arguments[0] stays 0 */
    UWord original_number, original[7];
    Word result; /* minus errno for a failure */
    Bool pending, answered, repeating;
    Bool abandoned; /* the thread was told to exit while it waited */
    ULong first_turn;
    Word (*deferred)(struct call *call);
    const struct rule *deferring_rule;

    /* For rules to keep things in from before to after. */
    Bool creates, reads_real;
    struct end ends[2];
    UInt end_count;
    SizeT moved;
    struct task *child;
    struct thread *child_thread;
    struct inode *changed_folders[2], *replaced;
    UInt room;
    HChar *buffers[7]; /* see call_buffer() */
    struct itimerspec time;
    _Alignas(UWord) HChar scratch[128];
};

#define ARGUMENT(call, role) ((call)->arguments[(call)->rule->role])

extern const struct rule change_rules[], clock_rules[], descriptor_rules[], directory_rules[], disk_rules[],
    entropy_rules[], futex_rules[], identity_rules[], limit_rules[], mutex_rules[], poll_rules[], refused_rules[],
    machine_rules[], metadata_rules[], path_rules[], peer_rules[], program_rules[], signal_rules[], sleep_rules[],
    socket_rules[], timer_rules[], user_rules[], plain_rules[], address_rules[];

void call_start(void);
void call_begin(void);

/* Returns the call, or NULL if it is not over for the program. */
const struct call *call_end(ThreadId thread, Word result);

/* Skips the kernel and the remaining before rules. The after rules still run. */
void call_answer(struct call *call, Word result);

/* Has @perform give the result instead of Valgrind, once all before rules have run and none has answered. Unlike a
 * rule, it may wait for another turn. NULL takes that back. */
void call_defer(struct call *call, Word (*perform)(struct call *call));

/* Makes the call as it now stands, past Valgrind. */
Word call_make(const struct call *call);

/* From a deferred function or an after rule: the thread makes the same call again. */
void call_repeat(struct call *call);

/* A signal handler is about to run: puts back the registers of a call that will be restarted. */
void call_interrupt(ThreadId thread);

/* Drops the call of a thread that is gone. */
void call_forget(ThreadId thread);
void call_reset_in_child(ThreadId survivor);

/* The directory that the call's path is relative to, and that path: "" if it has none or it is unreadable. */
Int call_directory(const struct call *call);
const HChar *call_path(const struct call *call);

/* The string that is the call's argument @position by now, or NULL if it is unreadable. */
const HChar *call_text(const struct call *call, UInt position);

/* Like program_memory(), but a rule may have put the call's scratch in its place. */
const void *call_memory(const struct call *call, Addr address, SizeT size);

/* PATH_MAX bytes for the argument @position to point at, until the call ends. */
HChar *call_buffer(struct call *call, UInt position);
