#include "harness/tally/stacks/python.h"

#include "harness/tally/stacks/cells.h"
#include "harness/tally/stacks/chains.h"
#include "harness/tally/stacks/python_code.h"
#include "harness/tally/stacks/transfers.h"
#include "harness/tally/watch/guest.h"

/* The interpreter keeps a frame of its own on the C stack, within this much of its caller's. */
enum { INTERPRETER_FRAME_SIZE = 4096, INSTRUCTION_SIZE = 2 };

/* The code of the frame that last stored. A frame that is in the chain keeps its code alive. */
static struct {
    const struct link *link;
    Addr frame;
    const struct python_code *code;
} latest;

static void enter_interpreter(Addr stack, Addr return_address)
{
    chains_push((struct link){stack + PUSHED_BY_CALL, return_address, .kind = LINK_INTERPRETER});
}

/* Makes @frame's link the top one. */
static void go_to_frame(Addr frame, const struct python_code *code)
{
    struct link *link = chain.top;
    Addr caller = python_caller_of(frame);
    while (link->kind == LINK_INTERPRETED && link->callee != frame && link->callee != caller)
        link--;
    if (link->kind == LINK_INTERPRETED && link->callee == frame && link->function == code->function) {
        chains_pop_to(link);
        return;
    }
    if (link->kind == LINK_INTERPRETED)
        chains_pop_to(link->callee == frame ? link - 1 : link);
    cells_add(chain.top->context, atom_of(code->function, EVENT_CALLS), 1);
    chains_push((struct link){chain.top->caller_stack, chain.top->return_address, frame, code->function, code->function,
                              .kind = LINK_INTERPRETED});
}

/* A frame is given its first instruction before it is linked to its caller, and perhaps never runs. */
static void note_instruction(Addr frame, Addr instruction)
{
    const struct link *top = chain.top;
    if (top->kind < LINK_INTERPRETER)
        return;
    const struct python_code *code = latest.code;
    Bool is_latest =
        top == latest.link && frame == latest.frame && frame == top->callee && top->function == code->function;
    if (!is_latest && (top->caller_stack - frame < INTERPRETER_FRAME_SIZE || !(code = python_code_of(frame))))
        return;
    SizeT index = (instruction - code->instructions) / INSTRUCTION_SIZE;
    if (index - 1 >= code->count - 1) {
        latest.link = is_latest ? top : NULL;
        return;
    }
    if (!is_latest) {
        go_to_frame(frame, code);
        latest = (typeof(latest)){chain.top, frame, code};
    }
    if (code->positions[index] && code->positions[index] != chain.top->position)
        chains_move_top(code->positions[index]);
}

/* The pointer to the frame, if the statement at @index may store where its instruction is. */
static IRExpr *stored_frame(const IRSB *block, Int index)
{
    const IRStmt *store = block->stmts[index];
    if (store->tag != Ist_Store || store->Ist.Store.addr->tag != Iex_RdTmp || store->Ist.Store.data->tag != Iex_RdTmp ||
        typeOfIRExpr(block->tyenv, store->Ist.Store.data) != Ity_I64)
        return NULL;
    while (index-- > 0) {
        const IRStmt *statement = block->stmts[index];
        if (statement->tag != Ist_WrTmp || statement->Ist.WrTmp.tmp != store->Ist.Store.addr->Iex.RdTmp.tmp)
            continue;
        const IRExpr *sum = statement->Ist.WrTmp.data;
        Bool is_field = sum->tag == Iex_Binop && sum->Iex.Binop.op == Iop_Add64 &&
                        sum->Iex.Binop.arg2->tag == Iex_Const &&
                        sum->Iex.Binop.arg2->Iex.Const.con->Ico.U64 == PYTHON_INSTRUCTION_FIELD;
        return is_field ? sum->Iex.Binop.arg1 : NULL;
    }
    return NULL;
}

void python_instrument(IRSB *block, const struct code_traits *traits, Addr address)
{
    static UInt interpreter;
    if (traits->landmarks[PYTHON_EVALUATOR] + traits->bias == address && python_code_start(traits)) {
        interpreter = traits->object;
        Int first = block->stmts_used;
        IRExpr *stack = guest_register(block, STACK_POINTER);
        ir_call(block, "enter_interpreter", enter_interpreter, mkIRExprVec_2(stack, guest_return_address(block)));
        move_statements(block, first, 0);
    }
    for (Int i = 0; interpreter && traits->object == interpreter && i < block->stmts_used; i++) {
        IRExpr *frame = stored_frame(block, i);
        if (!frame)
            continue;
        ir_call(block, "note_instruction", note_instruction, mkIRExprVec_2(frame, block->stmts[i]->Ist.Store.data));
        move_statements(block, block->stmts_used - 1, i + 1);
    }
}
