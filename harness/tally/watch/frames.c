#include "harness/tally/watch/frames.h"

#include "harness/tally/watch/guest.h"

#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

#define NO_LIMIT (~(Addr)0)

static struct frame (*frames)[FRAME_KIND_COUNT];
static ThreadId running;

/* The lowest stack pointer at which an open call of the running thread may be over. */
static Addr limit = NO_LIMIT;

void frames_start(void)
{
    frames = VG_(calloc)("tally.frames", VG_N_THREADS, sizeof *frames);
}

const struct frame *frames_of(ThreadId thread, enum frame_kind kind)
{
    return &frames[thread][kind];
}

void frames_forget(ThreadId thread)
{
    for (enum frame_kind kind = 0; kind < FRAME_KIND_COUNT; kind++)
        frames[thread][kind].caller_stack = 0;
}

void frames_resume(ThreadId thread)
{
    running = thread;
    limit = NO_LIMIT;
    for (enum frame_kind kind = 0; kind < FRAME_KIND_COUNT; kind++)
        if (frames[thread][kind].caller_stack)
            limit = VG_MIN(limit, frames[thread][kind].caller_stack);
}

static Bool is_on_signal_stack(Addr stack)
{
    return stack - VG_(thread_get_altstack_min)(running) < VG_(thread_get_altstack_size)(running);
}

static Bool is_on_thread_stack(Addr stack)
{
    return VG_(thread_get_stack_max)(running) + 1 - stack <= VG_(thread_get_stack_size)(running) &&
           !is_on_signal_stack(stack);
}

Bool frames_enter(enum frame_kind kind, Addr stack, Addr return_address, void (*leave)(Bool returned, UWord result))
{
    struct frame *frame = &frames[running][kind];
    if (frame->caller_stack)
        return False;
    Bool off_stack = kind == FRAME_FUNCTION && !is_on_thread_stack(stack);
    *frame = (struct frame){stack + PUSHED_BY_CALL, return_address, off_stack, leave};
    limit = VG_MIN(limit, frame->caller_stack);
    return True;
}

/* Where a call pushes nothing, a tail call through a register looks like a return but for the register. */
static Bool is_tail_call(Addr target)
{
#ifdef VGA_amd64
    (void)target;
    return False;
#else
    Addr link;
    VG_(get_shadow_regs_area)(running, (UChar *)&link, 0, GUEST_OFFSET(X30), sizeof link);
    return target != link;
#endif
}

/* A higher stack pointer says nothing if it is on another stack. Allocators never switch to a coroutine. */
static Bool is_over(enum frame_kind kind, const struct frame *frame, Addr stack, Addr target)
{
    if (!frame->caller_stack || stack < frame->caller_stack)
        return False;
    if (stack == frame->caller_stack)
        return !is_tail_call(target);
    if (kind == FRAME_ALLOCATOR)
        return !is_on_signal_stack(stack);
    return !frame->off_stack && is_on_thread_stack(stack);
}

static void unwind(Addr stack, Addr target, UWord result)
{
    for (enum frame_kind kind = 0; kind < FRAME_KIND_COUNT; kind++) {
        struct frame *frame = &frames[running][kind];
        if (is_over(kind, frame, stack, target)) {
            frame->leave(target == frame->return_address, result);
            frame->caller_stack = 0;
        }
    }
    frames_resume(running);
}

/* The value that @block leaves in the stack pointer, if it sets one. */
static IRExpr *final_stack(const IRSB *block)
{
    for (Int i = block->stmts_used - 1; i >= 0; i--)
        if (block->stmts[i]->tag == Ist_Put && block->stmts[i]->Ist.Put.offset == STACK_POINTER)
            return block->stmts[i]->Ist.Put.data;
    return NULL;
}

/* longjmp and the unwinders set the stack pointer and jump through a register. A switch statement does not pay. */
void frames_instrument(IRSB *block)
{
    Bool returns = block->jumpkind == Ijk_Ret;
    if (!returns && (block->jumpkind != Ijk_Boring || block->next->tag == Iex_Const))
        return;
    IRExpr *stack = final_stack(block);
    if (!stack && !returns)
        return;
    if (!stack)
        stack = guest_register(block, STACK_POINTER);

    IRExpr *lowest = ir_bind(block, IRExpr_Load(Iend_LE, Ity_I64, ir_word((Addr)&limit)));
    IRExpr *reached = ir_bind(block, IRExpr_Binop(Iop_CmpLE64U, lowest, stack));
    ir_call(block, "unwind", unwind, mkIRExprVec_3(stack, block->next, guest_register(block, RESULT)))->guard = reached;
}
