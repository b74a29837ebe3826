#include "harness/tally/stacks/python.h"

#include "harness/tally/stacks/cells.h"
#include "harness/tally/stacks/chains.h"
#include "harness/tally/stacks/python_code.h"
#include "harness/tally/watch/guest.h"

enum { INTERPRETER_FRAME_SIZE = 4096, INSTRUCTION_SIZE = 2, MAX_NEW_CALLERS = 200 };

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

/* Since 3.12, each run of the interpreter has a frame there that is none of the program's. */
static Bool is_on_c_stack(Addr frame)
{
    return chain.top->caller_stack - frame < INTERPRETER_FRAME_SIZE;
}

/* The link of @frame among those of the innermost run of the interpreter, or else that run's own. */
static struct link *link_of(Addr frame)
{
    struct link *link = chain.top;
    while (link->kind == LINK_INTERPRETED && link->callee != frame)
        link--;
    return link;
}

/* The frame that had the interpreter called. */
static Addr frame_under(const struct link *interpreter)
{
    while (interpreter > chain.links && interpreter->kind != LINK_INTERPRETED)
        interpreter--;
    return interpreter->callee;
}

static void push_frame(Addr frame, UInt function, UInt position)
{
    chains_push((struct link){chain.top->caller_stack, chain.top->return_address, frame, position, function,
                              .kind = LINK_INTERPRETED});
}

/* Ends the chain with @frame, or with nothing for 0. Usually it is there already, but a greenlet brings its own. */
static void go_to_caller(Addr frame, UInt room)
{
    struct link *link = frame == chain.top->callee ? chain.top : link_of(frame);
    if (link->kind == LINK_INTERPRETED || !frame || !room || frame == frame_under(link)) {
        chains_pop_to(link);
        return;
    }
    go_to_caller(python_caller_of(frame), room - 1);
    const struct python_code *code = is_on_c_stack(frame) ? NULL : python_code_of(frame);
    SizeT index = code ? (python_instruction_of(frame) - code->instructions) / INSTRUCTION_SIZE : 0;
    if (code && index < code->count && code->positions[index])
        push_frame(frame, code->function, code->positions[index]);
}

/* Makes @frame's link the top one. */
static void go_to_frame(Addr frame, UInt function)
{
    /* After a change of stacks, the interpreter goes on without having been called. */
    if (chain.top == chain.links)
        chains_push((struct link){chain.top->caller_stack - 1, .kind = LINK_INTERPRETER});
    Addr previous = python_caller_of(frame);
    struct link *own = previous == chain.top->callee ? chain.top : link_of(frame);
    if (own->kind == LINK_INTERPRETED && own->callee == frame && own->function == function) {
        chains_pop_to(own);
        return;
    }
    go_to_caller(previous, MAX_NEW_CALLERS);
    cells_add(chain.top->context, atom_of(function, EVENT_CALLS), 1);
    push_frame(frame, function, function);
}

/* A frame is given its first instruction before it is linked to its caller, and perhaps never runs. */
static void note_instruction(Addr frame, Addr instruction)
{
    const struct link *top = chain.top;
    if (top->kind < LINK_INTERPRETER && top > chain.links)
        return;
    const struct python_code *code = latest.code;
    Bool is_latest =
        top == latest.link && frame == latest.frame && frame == top->callee && top->function == code->function;
    if (!is_latest && (is_on_c_stack(frame) || !(code = python_code_of(frame))))
        return;
    SizeT index = (instruction - code->instructions) / INSTRUCTION_SIZE;
    if (index - 1 >= code->count - 1) {
        latest.link = is_latest ? top : NULL;
        return;
    }
    if (!is_latest) {
        go_to_frame(frame, code->function);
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
        ir_move(block, first, 0);
    }
    for (Int i = 0; interpreter && traits->object == interpreter && i < block->stmts_used; i++) {
        IRExpr *frame = stored_frame(block, i);
        if (!frame)
            continue;
        ir_call(block, "note_instruction", note_instruction, mkIRExprVec_2(frame, block->stmts[i]->Ist.Store.data));
        ir_move(block, block->stmts_used - 1, i + 1);
    }
}
