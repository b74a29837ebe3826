#include "harness/tally/count/amd64/streamline.h"

#include "pub_tool_guest.h"

/* How VEX numbers the operation that last set the flags: after "copy" come additions and subtractions, then those with
 * a carry, then logic, each in four sizes. */
enum { LAST_WITHOUT_CARRY = 8, FIRST_LOGIC = 17, LAST_LOGIC = 20, UNKNOWN_OPERATION = 255 };

enum { VECTOR_SIZE = 32, WORD_SIZE = 8 };

/* What is known at a point of the block. */
struct knowledge {
    ULong operation;   /* that the current instruction stored for the flags */
    UInt zero_vectors; /* a bit for each register whose lower half was just cleared */
};

static Bool may_fault(const IRStmt *statement)
{
    if (statement->tag != Ist_WrTmp)
        return statement->tag != Ist_Put && statement->tag != Ist_IMark && statement->tag != Ist_NoOp &&
               statement->tag != Ist_AbiHint && statement->tag != Ist_Exit;
    const IRExpr *value = statement->Ist.WrTmp.data;
    if (value->tag != Iex_Binop)
        return value->tag == Iex_Load;
    IROp operation = value->Iex.Binop.op;
    return operation == Iop_DivModU64to32 || operation == Iop_DivModS64to32 || operation == Iop_DivModU128to64 ||
           operation == Iop_DivModS128to64;
}

/* A bit for the general register that holds @offset, if any. */
static UInt general_register(Int offset)
{
    return offset >= GUEST_OFFSET(RAX) && offset < GUEST_OFFSET(R15) + WORD_SIZE
               ? 1U << (offset - GUEST_OFFSET(RAX)) / WORD_SIZE
               : 0;
}

static UInt vector_register(Int offset)
{
    return offset >= GUEST_OFFSET(YMM0) && offset < GUEST_OFFSET(YMM16)
               ? 1U << (offset - GUEST_OFFSET(YMM0)) / VECTOR_SIZE
               : 0;
}

/* Every exit sets the instruction pointer itself, so a store to it matters only to a fault. Returns for each statement
 * the general registers that are read whole later on. */
static UInt *look_ahead(IRSB *block)
{
    UInt *read_later = LibVEX_Alloc(block->stmts_used * sizeof *read_later);
    UInt read = 0;
    Bool fault_ahead = False;
    for (Int i = block->stmts_used - 1; i >= 0; i--) {
        const IRStmt *statement = block->stmts[i];
        read_later[i] = read;
        fault_ahead |= may_fault(statement);
        if (statement->tag == Ist_Put && statement->Ist.Put.offset == GUEST_OFFSET(RIP)) {
            if (!fault_ahead)
                block->stmts[i] = IRStmt_NoOp();
            fault_ahead = False;
        }
        const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
        if (value && value->tag == Iex_Get && value->Iex.Get.ty == Ity_I64)
            read |= general_register(value->Iex.Get.offset);
        if (value && value->tag == Iex_Get && value->Iex.Get.offset == GUEST_OFFSET(RIP))
            fault_ahead = True;
    }
    return read_later;
}

/* VEX stores four words for the flags, and clears those that the operation ignores, which only Memcheck needs. */
static Bool is_ignored_operand(const struct knowledge *knowledge, Int offset, const IRExpr *value)
{
    Bool is_logic = knowledge->operation >= FIRST_LOGIC && knowledge->operation <= LAST_LOGIC;
    if (value->tag != Iex_Const)
        return False;
    return offset == GUEST_OFFSET(CC_NDEP) ? is_logic || knowledge->operation <= LAST_WITHOUT_CARRY
                                           : is_logic && offset == GUEST_OFFSET(CC_DEP2);
}

/* The next two widen a store to part of a register, since a wider load after it would stall for some 14 cycles. */
static IRStmt *widen_to_vector(IRSB *out, Int offset, IRExpr *value, IRType type)
{
    if (type == Ity_F64 || type == Ity_F32)
        value = ir_bind(out, IRExpr_Unop(type == Ity_F64 ? Iop_ReinterpF64asI64 : Iop_ReinterpF32asI32, value));
    return IRStmt_Put(offset,
                      ir_bind(out, IRExpr_Unop(sizeofIRType(type) == 8 ? Iop_64UtoV128 : Iop_32UtoV128, value)));
}

static IRStmt *widen_to_word(IRSB *out, Int offset, IRExpr *value, IRType type)
{
    IRExpr *before = ir_bind(out, IRExpr_Get(offset, Ity_I64));
    IRExpr *kept = ir_bind(out, IRExpr_Binop(Iop_And64, before, ir_word(~0ULL << 8 * sizeofIRType(type))));
    IRExpr *low = ir_bind(out, IRExpr_Unop(type == Ity_I8 ? Iop_8Uto64 : Iop_16Uto64, value));
    return IRStmt_Put(offset, ir_bind(out, IRExpr_Binop(Iop_Or64, kept, low)));
}

/* Returns what to do in place of @put, if anything. */
static IRStmt *streamline_put(IRSB *out, struct knowledge *knowledge, IRStmt *put, UInt read_later)
{
    Int offset = put->Ist.Put.offset;
    IRExpr *value = put->Ist.Put.data;
    if (offset == GUEST_OFFSET(CC_OP))
        knowledge->operation = value->tag == Iex_Const ? value->Iex.Const.con->Ico.U64 : UNKNOWN_OPERATION;
    if (is_ignored_operand(knowledge, offset, value))
        return NULL;

    UInt vector = vector_register(offset);
    if (!vector && !(general_register(offset) & read_later))
        return put;
    IRType type = typeOfIRExpr(out->tyenv, value);
    if (!vector) {
        Bool is_low_part = (type == Ity_I8 || type == Ity_I16) && offset % WORD_SIZE == 0;
        return is_low_part ? widen_to_word(out, offset, value, type) : put;
    }

    Bool is_lowest = (offset - GUEST_OFFSET(YMM0)) % VECTOR_SIZE == 0;
    Bool was_zero = (knowledge->zero_vectors & vector) != 0;
    knowledge->zero_vectors &= ~vector;
    if (is_lowest && type == Ity_V128 && value->tag == Iex_Const && !value->Iex.Const.con->Ico.V128)
        knowledge->zero_vectors |= vector;
    Bool is_lane = type == Ity_I64 || type == Ity_F64 || type == Ity_I32 || type == Ity_F32;
    return is_lowest && was_zero && is_lane ? widen_to_vector(out, offset, value, type) : put;
}

IRSB *streamline_block(IRSB *block)
{
    const UInt *read_later = look_ahead(block);
    IRSB *out = deepCopyIRSBExceptStmts(block);
    struct knowledge knowledge = {.operation = UNKNOWN_OPERATION};
    for (Int i = 0; i < block->stmts_used; i++) {
        IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_IMark)
            knowledge.operation = UNKNOWN_OPERATION;
        else if (statement->tag == Ist_Dirty)
            knowledge.zero_vectors = 0;
        else if (statement->tag == Ist_Put)
            statement = streamline_put(out, &knowledge, statement, read_later[i]);
        if (statement && statement->tag != Ist_NoOp)
            addStmtToIRSB(out, statement);
    }
    return out;
}
