#include "harness/tally/pin/call.h"

#include "harness/tally/pin/causes.h"
#include "harness/tally/pin/clock.h"
#include "harness/tally/pin/guest.h"
#include "harness/tally/pin/threads.h"
#include "harness/tally/pin/turns.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

enum { CALL_NUMBERS = 512, RULES_PER_CALL = 6 };

/* In the order in which they apply. */
static const struct rule *const rule_sets[] = {
    path_rules,     metadata_rules, descriptor_rules, directory_rules, entropy_rules,
    clock_rules,    signal_rules,   futex_rules,      thread_rules,    turn_rules,
    identity_rules, user_rules,     timeout_rules,    machine_rules,   plain_rules,
};
static const PtrdiffT argument_registers[] = {0, GUEST_CALL_ARGUMENTS};

static const struct rule *rules[CALL_NUMBERS + 1][RULES_PER_CALL + 1];
static struct call *calls;

void call_start(void)
{
    calls = VG_(calloc)("pin.calls", VG_N_THREADS, sizeof *calls);
    for (UInt set = 0; set < LENGTH(rule_sets); set++) {
        for (const struct rule *rule = rule_sets[set]; rule->number >= 0; rule++) {
            UInt used = 0;
            while (rules[rule->number][used])
                used++;
            tl_assert(used < RULES_PER_CALL);
            rules[rule->number][used] = rule;
        }
    }
}

static const struct rule **rules_for(const struct call *call)
{
    return rules[call->original_number < CALL_NUMBERS ? call->original_number : CALL_NUMBERS];
}

static void write_changed_registers(const struct call *call, UWord number, const UWord *arguments)
{
    if (call->number != call->original_number)
        guest_set(call->thread, GUEST_CALL_NUMBER, number);
    for (UInt i = 1; i < LENGTH(argument_registers); i++)
        if (call->arguments[i] != call->original[i])
            guest_set(call->thread, argument_registers[i], arguments[i]);
}

void call_begin(void)
{
    ThreadId thread = VG_(get_running_tid)();
    struct call *call = &calls[thread];
    if (call->pending) {
        /* Restarted with no handler run: an ignored signal came in. */
        causes_add("signals");
        call_interrupt(thread);
    }
    call->pending = True;
    call->thread = thread;
    call->answered = call->is_quick = call->creates = call->timed = call->put_off = False;
    call->number = call->original_number = guest_get(thread, GUEST_CALL_NUMBER);
    for (UInt i = 1; i < LENGTH(argument_registers); i++)
        call->arguments[i] = call->original[i] = guest_get(thread, argument_registers[i]);

    clock_charge_call();
    call->giving_way = threads_give_way(call);
    for (const struct rule **rule = rules_for(call); *rule && !call->answered && !call->giving_way; rule++) {
        call->rule = *rule;
        if (call->rule->before)
            call->rule->before(call);
    }
    threads_enter_call(call);
    write_changed_registers(call, call->number, call->arguments);
}

static void note_unknown_call(const struct call *call)
{
    HChar cause[40];
    VG_(sprintf)(cause, "system call %lu", call->original_number);
    causes_add(cause);
    turns_expect_wait();
}

static void apply_after_rules(struct call *call)
{
    const struct rule **rule = rules_for(call);
    call->repeating = False;
    if (!*rule && call->result != -ENOSYS)
        note_unknown_call(call);
    for (; *rule; rule++) {
        call->rule = *rule;
        if (call->rule->after)
            call->rule->after(call);
    }
}

void call_end(ThreadId thread, Word result)
{
    struct call *call = &calls[thread];
    if (!call->pending) {
        causes_add("32-bit system calls");
        return;
    }
    if (!call->answered)
        call->result = result;
    if (!call->giving_way)
        apply_after_rules(call);

    call->pending = False;
    threads_leave_call(thread);
    write_changed_registers(call, call->original_number, call->original);
    if (call->repeating || call->giving_way) {
        guest_set(thread, GUEST_CALL_NUMBER, call->original_number);
        guest_set(thread, argument_registers[1], call->original[1]);
        guest_set(thread, GUEST_IP, guest_get(thread, GUEST_IP) - GUEST_CALL_LENGTH);
    } else if (call->original_number != __NR_rt_sigreturn) {
        guest_set(thread, GUEST_CALL_RESULT, call->result);
    }
}

void call_answer(struct call *call, Word result)
{
    call->answered = True;
    call->result = result;
    call->number = __NR_getppid;
}

void call_repeat(struct call *call)
{
    call->repeating = True;
}

void call_interrupt(ThreadId thread)
{
    struct call *call = &calls[thread];
    if (call->pending)
        write_changed_registers(call, call->original_number, call->original);
    call_forget(thread);
}

void call_forget(ThreadId thread)
{
    calls[thread].pending = calls[thread].repeating = False;
    threads_leave_call(thread);
}

void call_reset_in_child(ThreadId survivor)
{
    /* Reading first spares the child a copy of each page. */
    for (ThreadId thread = 1; thread < VG_N_THREADS; thread++)
        if (thread != survivor && (calls[thread].pending || calls[thread].repeating))
            call_forget(thread);
}

Int call_directory(const struct call *call)
{
    return call->rule->fd ? (Int)ARGUMENT(call, fd) : AT_FDCWD;
}

const HChar *call_path(const struct call *call)
{
    Addr address = ARGUMENT(call, path);
    const HChar *path = address == call->original[call->rule->path] ? program_string(address) : (const HChar *)address;
    return path ? path : "";
}
