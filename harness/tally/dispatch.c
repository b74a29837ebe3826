/* Applies the rules to each system call. */
#include "harness/tally/run/call.h"

#include "harness/tally/run/causes.h"
#include "harness/tally/run/guest.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/threads.h"
#include "harness/tally/schedule/turns.h"
#include "harness/tally/world/copies.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

enum { CALL_NUMBERS = 512, RULES_PER_CALL = 6 };

/* In the order in which they apply. Without the seal, the program is told nothing false. */
static const struct {
    const struct rule *rules;
    Bool needs_seal;
} rule_sets[] = {
    {path_rules, False},     {change_rules, True},   {metadata_rules, False}, {descriptor_rules, False},
    {directory_rules, True}, {entropy_rules, False}, {clock_rules, False},    {signal_rules, False},
    {futex_rules, False},    {thread_rules, False},  {program_rules, True},   {turn_rules, False},
    {identity_rules, False}, {user_rules, True},     {timeout_rules, False},  {machine_rules, True},
    {plain_rules, True},     {peer_rules, True},
};
static const PtrdiffT argument_registers[] = {0, GUEST_CALL_ARGUMENTS};

static const struct rule *rules[CALL_NUMBERS + 1][RULES_PER_CALL + 1];
static struct call *calls;

void call_start(void)
{
    calls = VG_(calloc)("pin.calls", VG_N_THREADS, sizeof *calls);
    for (UInt set = 0; set < LENGTH(rule_sets); set++) {
        if (rule_sets[set].needs_seal && !seal_is_on())
            continue;
        for (const struct rule *rule = rule_sets[set].rules; rule->number >= 0; rule++) {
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

/* Not of Valgrind's public interface, and so not counted on. NULL for a call that Valgrind will refuse. */
__attribute__((weak)) const void *vgModuleLocal_get_linux_syscall_entry(UInt number);

static void begin_unknown_call(const struct call *call)
{
    HChar cause[40];
    if (vgModuleLocal_get_linux_syscall_entry && !vgModuleLocal_get_linux_syscall_entry(call->number))
        return;
    VG_(sprintf)(cause, "system call %lu", call->number);
    seal_stop(cause);
    turns_expect_wait();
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
    call->changed_folders[0] = call->changed_folders[1] = call->replaced = NULL;

    seal_follow_stop();
    copies_refresh_descriptors();
    clock_charge_call();
    if (!*rules_for(call))
        begin_unknown_call(call);
    call->giving_way = threads_give_way(call);
    for (const struct rule **rule = rules_for(call); *rule && !call->answered && !call->giving_way; rule++) {
        call->rule = *rule;
        if (call->rule->before)
            call->rule->before(call);
    }
    threads_enter_call(call);
    write_changed_registers(call, call->number, call->arguments);
}

static void apply_after_rules(struct call *call)
{
    call->repeating = False;
    for (const struct rule **rule = rules_for(call); *rule; rule++) {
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
