/* Shorthand for building flat VEX IR. Guest and host words have 64 bits. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_machine.h"
#include "pub_tool_tooliface.h"

static inline IRExpr *ir_word(ULong value)
{
    return IRExpr_Const(IRConst_U64(value));
}

/* Appends a statement that evaluates @value, and returns the temporary that holds it. */
static inline IRExpr *ir_bind(IRSB *block, IRExpr *value)
{
    IRTemp temporary = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, value));
    addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

#define GUEST_OFFSET(name) ((Int)offsetof(VexGuestArchState, guest_##name))

static inline IRExpr *guest_register(IRSB *block, Int offset)
{
    return ir_bind(block, IRExpr_Get(offset, Ity_I64));
}

/* Appends a call of @function, which returns nothing. The caller may still set the call's guard. */
static inline IRDirty *ir_call(IRSB *block, const HChar *name, void *function, IRExpr **arguments)
{
    IRDirty *call = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(function), arguments);
    addStmtToIRSB(block, IRStmt_Dirty(call));
    return call;
}

/* Moves the statements from @first on to just before the statement at @index. */
static inline void ir_move(IRSB *block, Int first, Int index)
{
    for (; first < block->stmts_used; first++, index++) {
        IRStmt *statement = block->stmts[first];
        VG_(memmove)(block->stmts + index + 1, block->stmts + index, (first - index) * sizeof statement);
        block->stmts[index] = statement;
    }
}
