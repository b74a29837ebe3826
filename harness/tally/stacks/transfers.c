#include "harness/tally/stacks/transfers.h"

#include "harness/tally/stacks/chains.h"
#include "harness/tally/watch/guest.h"

enum stack_change { STACK_KEPT, STACK_MOVED, STACK_REPLACED };

struct instruction {
    IRSB *block;
    struct code_traits traits;
    Addr address, end;
};

static Bool comes_from_stack(const IRSB *block, Int before, const IRExpr *value)
{
    for (Int i = before - 1; i >= 0 && value->tag == Iex_RdTmp; i--) {
        const IRStmt *statement = block->stmts[i];
        if (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.tmp != value->Iex.RdTmp.tmp)
            continue;
        value = statement->Ist.WrTmp.data;
        if (value->tag == Iex_Binop)
            value = value->Iex.Binop.arg1;
    }
    return value->tag == Iex_Get && (value->Iex.Get.offset == STACK_POINTER || value->Iex.Get.offset == FRAME_POINTER);
}

static enum stack_change change_of_stack(const IRSB *block)
{
    for (Int i = block->stmts_used - 1; i >= 0; i--)
        if (block->stmts[i]->tag == Ist_Put && block->stmts[i]->Ist.Put.offset == STACK_POINTER)
            return comes_from_stack(block, i, block->stmts[i]->Ist.Put.data) ? STACK_MOVED : STACK_REPLACED;
    return STACK_KEPT;
}

/* The stack pointer of the caller, at a function's first instruction. */
static IRExpr *caller_stack(IRSB *block)
{
    return ir_bind(block, IRExpr_Binop(Iop_Add64, guest_register(block, STACK_POINTER), ir_word(PUSHED_BY_CALL)));
}

static void add_transfer(IRSB *block, void (*helper)(Addr, Addr), Bool only_past_top)
{
    IRExpr *stack = guest_register(block, STACK_POINTER), *guard = IRExpr_Const(IRConst_U1(True));
    if (only_past_top) {
        IRExpr *limit = ir_bind(block, IRExpr_Load(Iend_LE, Ity_I64, ir_word((Addr)&chains_limit)));
        guard = ir_bind(block, IRExpr_Binop(Iop_CmpLE64U, limit, stack));
    }
    ir_call(block, "transfer", helper, mkIRExprVec_2(stack, block->next))->guard = guard;
}

static void add_call(const struct instruction *call)
{
    IRSB *block = call->block;
    struct site *site = sites_add(&call->traits, call->address, call->end, False);
    if (site->kind != SITE_SILENT)
        ir_call(block, "call", chains_call, mkIRExprVec_3(ir_word((Addr)site), caller_stack(block), block->next));
}

static IRDirty *add_tail_call(const struct instruction *jump, void *helper, IRExpr *target)
{
    IRExpr *site = ir_word((Addr)sites_add(&jump->traits, jump->address, jump->end, True));
    IRExpr *stack = caller_stack(jump->block);
    return ir_call(jump->block, "tail_call", helper,
                   mkIRExprVec_4(site, stack, target, guest_return_address(jump->block)));
}

/* A jump to a symbol is a tail call. One to other code may only be on the way between a function and its cold part, so
 * the stack pointer has to show that the frame is gone. NULL if it is neither. */
static IRDirty *add_direct_jump(const struct instruction *jump, Addr target)
{
    const struct code_traits *from = &jump->traits;
    if ((from->kind != CODE_NATIVE && from->kind != CODE_LOADER) || (target >= from->start && target < from->end))
        return NULL;
    struct code_traits to = code_at(target);
    if (to.kind == CODE_STUB || (to.start == target && to.is_named && !to.is_cold))
        return add_tail_call(jump, chains_tail_call, ir_word(target));
    Bool leaves = to.start && !to.is_cold && !from->is_cold && (from->start || to.start == target);
    return leaves ? add_tail_call(jump, chains_tail_call_if_last, ir_word(target)) : NULL;
}

/* Returns how many statements went in before the exit at @index. */
static Int add_side_exit(const struct instruction *jump, Int index)
{
    IRSB *block = jump->block;
    const IRStmt *exit = block->stmts[index];
    Int first = block->stmts_used;
    IRDirty *call = exit->Ist.Exit.jk == Ijk_Boring ? add_direct_jump(jump, exit->Ist.Exit.dst->Ico.U64) : NULL;
    if (call)
        call->guard = exit->Ist.Exit.guard;
    ir_move(block, first, index);
    return block->stmts_used - first;
}

/* longjmp, the unwinders and coroutines set the stack pointer and jump through a register. A switch statement stays
 * in its function, and does not pay. */
static void add_indirect_jump(const struct instruction *jump)
{
    IRSB *block = jump->block;
    const struct code_traits *traits = &jump->traits;
    enum stack_change change = change_of_stack(block);
    if (change == STACK_REPLACED && traits->kind == CODE_NATIVE) {
        add_transfer(block, chains_switch, False);
        return;
    }
    if (change != STACK_KEPT)
        add_transfer(block, chains_jump, True);
    /* The loader's jump to a function that it has just bound is only the end of the stub. */
    if (traits->start && (traits->kind == CODE_NATIVE || (traits->kind == CODE_LOADER && change != STACK_REPLACED))) {
        IRExpr *offset = ir_bind(block, IRExpr_Binop(Iop_Sub64, block->next, ir_word(traits->start)));
        IRExpr *leaves = ir_bind(block, IRExpr_Binop(Iop_CmpLE64U, ir_word(traits->end - traits->start), offset));
        add_tail_call(jump, chains_tail_call_if_last, block->next)->guard = leaves;
    }
}

void transfers_instrument(IRSB *block, const struct code_traits *traits)
{
    struct instruction last = {block, *traits, 0, 0};
    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_IMark) {
            last.address = statement->Ist.IMark.addr;
            last.end = last.address + statement->Ist.IMark.len;
            if (last.traits.start && last.address >= last.traits.end)
                last.traits = code_at(last.address);
        } else if (statement->tag == Ist_Exit && last.address) {
            i += add_side_exit(&last, i);
        }
    }

    if (block->jumpkind == Ijk_Call)
        add_call(&last);
    else if (block->jumpkind == Ijk_Ret)
        add_transfer(block, chains_return, traits->kind == CODE_RUNTIME || traits->kind == CODE_GENERATED);
    else if (block->jumpkind == Ijk_Boring && block->next->tag != Iex_Const)
        add_indirect_jump(&last);
    else if (block->jumpkind == Ijk_Boring)
        add_direct_jump(&last, block->next->Iex.Const.con->Ico.U64);
}
