/* Applies the rules to each system call. */
#include "harness/tally/run/call.h"

#include "harness/tally/run/causes.h"
#include "harness/tally/run/guest.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/slices.h"
#include "harness/tally/world/copies.h"
#include "harness/tally/world/refused_calls.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

enum { CALL_NUMBERS = 512, RULES_PER_CALL = 8 };

enum need { ALWAYS, SEALED, SCHEDULED };

/* In the order in which they apply. Without the seal, the program is told nothing false. */
static const struct {
    const struct rule *rules;
    enum need need;
} rule_sets[] = {
    {path_rules, ALWAYS},      {change_rules, SEALED},   {metadata_rules, ALWAYS}, {descriptor_rules, ALWAYS},
    {directory_rules, SEALED}, {entropy_rules, ALWAYS},  {clock_rules, ALWAYS},    {signal_rules, ALWAYS},
    {mutex_rules, ALWAYS},     {futex_rules, SCHEDULED}, {program_rules, SEALED},  {identity_rules, ALWAYS},
    {user_rules, SEALED},      {sleep_rules, SCHEDULED}, {timer_rules, SCHEDULED}, {poll_rules, SCHEDULED},
    {machine_rules, SEALED},   {limit_rules, ALWAYS},    {plain_rules, SEALED},    {socket_rules, SCHEDULED},
    {peer_rules, SEALED},      {refused_rules, ALWAYS},  {address_rules, ALWAYS},  {disk_rules, SCHEDULED},
};
static const PtrdiffT argument_registers[] = {0, GUEST_CALL_ARGUMENTS};

static const struct rule *rules[CALL_NUMBERS + 1][RULES_PER_CALL + 1];
static struct call *calls;

void call_start(void)
{
    calls = VG_(calloc)("pin.calls", VG_N_THREADS, sizeof *calls);
    for (UInt set = 0; set < LENGTH(rule_sets); set++) {
        if ((rule_sets[set].need == SEALED && !seal_is_on()) || (rule_sets[set].need == SCHEDULED && !queue_is_on()))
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
    if (call->number != call->original_number || call->deferred)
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
    call->answered = call->repeating = call->abandoned = call->creates = False;
    call->deferred = NULL;
    call->end_count = 0;
    call->number = call->original_number = guest_get(thread, GUEST_CALL_NUMBER);
    for (UInt i = 1; i < LENGTH(argument_registers); i++)
        call->arguments[i] = call->original[i] = guest_get(thread, argument_registers[i]);
    call->changed_folders[0] = call->changed_folders[1] = call->replaced = NULL;

    seal_follow_stop();
    copies_refresh_descriptors();
    clock_begin_call(call->number);
    call->first_turn = run->schedule.turns;
    if (call->number != __NR_sched_yield)
        slices_note_call();
    for (const struct rule **rule = rules_for(call); *rule && !call->answered; rule++) {
        call->rule = *rule;
        if (call->rule->instead)
            call_defer(call, call->rule->instead);
        if (call->rule->before)
            call->rule->before(call);
    }
    if (call->answered)
        call->deferred = NULL;
    else if (!call->deferred)
        refused_calls_check(call, *rules_for(call) != NULL);
    /* Valgrind gets a call that does nothing. Not until it returns may the big lock be let go. */
    write_changed_registers(call, call->deferred ? __NR_getppid : call->number, call->arguments);
}

static void apply_after_rules(struct call *call)
{
    for (const struct rule **rule = rules_for(call); *rule; rule++) {
        call->rule = *rule;
        if (call->rule->after)
            call->rule->after(call);
    }
}

const struct call *call_end(ThreadId thread, Word result)
{
    struct call *call = &calls[thread];
    if (!call->pending) {
        causes_add("32-bit system calls");
        return NULL;
    }
    call->rule = call->deferring_rule;
    if (!call->answered)
        call->result = call->deferred ? call->deferred(call) : result;
    if (!call->abandoned && !call->repeating)
        apply_after_rules(call);

    call->pending = False;
    write_changed_registers(call, call->original_number, call->original);
    if (call->repeating) {
        guest_set(thread, GUEST_CALL_NUMBER, call->original_number);
        guest_set(thread, argument_registers[1], call->original[1]);
        guest_set(thread, GUEST_IP, guest_get(thread, GUEST_IP) - GUEST_CALL_LENGTH);
    } else if (call->original_number != __NR_rt_sigreturn) {
        guest_set(thread, GUEST_CALL_RESULT, call->result);
    }
    return call->repeating || call->abandoned ? NULL : call;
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
    calls[thread].pending = False;
}

void call_reset_in_child(ThreadId survivor)
{
    /* Reading first spares the child a copy of each page. */
    for (ThreadId thread = 1; thread < VG_N_THREADS; thread++)
        if (thread != survivor && calls[thread].pending)
            call_forget(thread);
}
