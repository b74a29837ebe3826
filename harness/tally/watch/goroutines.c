#include "harness/tally/watch/goroutines.h"

#include "harness/tally/run/kernel.h"
#include "harness/tally/watch/guest.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_oset.h"
#include "pub_tool_threadstate.h"

/* How the runtime's g and gobuf begin. Its assembly and cgo rely on the same. */
struct goroutine {
    Addr stack_low, stack_high;
};
struct saved_context {
    Addr stack, next_instruction, goroutine;
};

struct open_call {
    Addr goroutine;
    SizeT depth;
};

static const struct goroutine_events *events;
static OSet *open_calls;
static struct open_call **calls_of_threads;
static struct open_call *current; /* the running thread's, where generated code can test it */

void goroutines_start(const struct goroutine_events *chosen)
{
    events = chosen;
    open_calls = VG_(OSetGen_Create)(0, NULL, VG_(malloc), "tally.goroutines", VG_(free));
    calls_of_threads = VG_(calloc)("tally.goroutines", VG_N_THREADS, sizeof(struct open_call *));
}

enum go_role goroutines_role(const HChar *symbol)
{
    if (VG_STREQ(symbol, "runtime.schedule"))
        return GO_SCHEDULE;
    return VG_STREQ(symbol, "runtime.gogo.abi0") ? GO_SWITCH : GO_NONE;
}

void goroutines_resume(ThreadId thread)
{
    current = calls_of_threads ? calls_of_threads[thread] : NULL;
}

void goroutines_end_thread(ThreadId thread)
{
    calls_of_threads[thread] = NULL;
}

static void switch_to(struct open_call *call)
{
    if (current)
        events->depart();
    current = calls_of_threads[VG_(get_running_tid)()] = call;
    if (current)
        events->arrive();
}

/* 0 if @stack is not the goroutine's, as in a signal handler or while the runtime works for it. */
static SizeT depth_of(const struct goroutine *goroutine, Addr stack)
{
    return goroutine && stack >= goroutine->stack_low && stack < goroutine->stack_high ? goroutine->stack_high - stack
                                                                                       : 0;
}

static Bool is_over(const struct open_call *call, Addr stack)
{
    SizeT depth = depth_of((const struct goroutine *)call->goroutine, stack);
    return depth && depth <= call->depth;
}

static void forget(struct open_call *call)
{
    if (call == current)
        switch_to(NULL);
    VG_(OSetGen_FreeNode)(open_calls, VG_(OSetGen_Remove)(open_calls, &call->goroutine));
}

static void enter(Addr goroutine, Addr stack)
{
    if (current)
        return;
    struct open_call *call = VG_(OSetGen_Lookup)(open_calls, &goroutine);
    SizeT depth = depth_of(program_memory(goroutine, sizeof(struct goroutine)), stack);
    if (call || !depth) {
        events->lose();
        return;
    }
    call = VG_(OSetGen_AllocNode)(open_calls, sizeof *call);
    *call = (struct open_call){goroutine, depth};
    VG_(OSetGen_Insert)(open_calls, call);
    switch_to(call);
}

static void enter_scheduler(void)
{
    switch_to(NULL);
}

/* A goroutine goes on above an open call if it has recovered from a panic, or if Goexit() left it to be used again. */
static void resume_goroutine(Addr stack)
{
    const struct saved_context *context = *(const struct saved_context *const *)(stack + sizeof(Addr));
    struct open_call *call = VG_(OSetGen_Lookup)(open_calls, &context->goroutine);
    Bool has_left = call && is_over(call, context->stack);
    switch_to(has_left ? NULL : call);
    if (has_left)
        forget(call);
}

static void pass_return(Addr stack)
{
    if (is_over(current, stack))
        forget(current);
}

void goroutines_instrument_entry(IRSB *block, enum go_role role)
{
    IRExpr *stack = guest_register(block, STACK_POINTER);
    if (role == GO_FUNCTION)
        ir_call(block, "enter_go_function", enter, mkIRExprVec_2(guest_register(block, GOROUTINE), stack));
    if (role == GO_SCHEDULE)
        ir_call(block, "enter_scheduler", enter_scheduler, mkIRExprVec_0());
    if (role == GO_SWITCH)
        ir_call(block, "resume_goroutine", resume_goroutine, mkIRExprVec_1(stack));
}

void goroutines_instrument_return(IRSB *block)
{
    if (block->jumpkind != Ijk_Ret)
        return;
    IRExpr *call = ir_bind(block, IRExpr_Load(Iend_LE, Ity_I64, ir_word((Addr)&current)));
    IRExpr *is_inside = ir_bind(block, IRExpr_Binop(Iop_CmpNE64, call, ir_word(0)));
    ir_call(block, "pass_return", pass_return, mkIRExprVec_1(guest_register(block, STACK_POINTER)))->guard = is_inside;
}
