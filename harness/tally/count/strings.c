#include "harness/tally/count/strings.h"

#include "pub_tool_guest.h"
#include "pub_tool_libcassert.h"

#ifdef VGA_amd64
enum { MOVE = 0xa4, COMPARE = 0xa6, STORE = 0xaa, LOAD = 0xac, SCAN = 0xae, WORDS_PER_STEP = STRING_STEP / 8 };

struct string strings_decode(Addr address, UInt length)
{
    const UChar *bytes = (const UChar *)address;
    if (length < 2)
        return (struct string){0};
    UChar opcode = bytes[length - 1], kind = opcode & ~1;
    if (kind != MOVE && kind != COMPARE && kind != STORE && kind != LOAD && kind != SCAN)
        return (struct string){0};

    Bool repeats = False, is_plain = True;
    UInt size = 4;
    for (UInt i = 0; i + 1 < length; i++) {
        if (bytes[i] == 0xf2 || bytes[i] == 0xf3)
            repeats = True;
        else if (bytes[i] == 0x66)
            size = 2;
        else if ((bytes[i] & 0xf0) == 0x40)
            size = bytes[i] & 8 ? 8 : size;
        else if (bytes[i] == 0x64 || bytes[i] == 0x65 || bytes[i] == 0x67)
            is_plain = False;
        else
            return (struct string){0};
    }
    return (struct string){!repeats     ? 0
                           : opcode & 1 ? size
                                        : 1,
                           kind == MOVE || kind == COMPARE || kind == LOAD, kind == COMPARE || kind == SCAN,
                           kind == MOVE || kind == STORE, is_plain};
}

static IRExpr *apply(IRSB *block, IROp operation, IRExpr *value, ULong constant)
{
    return ir_bind(block, IRExpr_Binop(operation, value, ir_word(constant)));
}

static IRExpr *both(IRSB *block, IRExpr *first, IRExpr *second)
{
    return ir_bind(block, IRExpr_Binop(Iop_And1, first, second));
}

struct string_step strings_look(IRSB *block, struct string string)
{
    IRExpr *left = guest_register(block, GUEST_OFFSET(RCX));
    IRExpr *odd = apply(block, Iop_And64, left, STRING_STEP / string.element_size - 1);
    return (struct string_step){both(block, apply(block, Iop_CmpEQ64, odd, 0), apply(block, Iop_CmpNE64, left, 0)),
                                guest_register(block, GUEST_OFFSET(RSI)), guest_register(block, GUEST_OFFSET(RDI))};
}

static void advance(IRSB *block, IRExpr *leaps, Int offset, Long amount)
{
    IRExpr *before = guest_register(block, offset);
    IRExpr *after = ir_bind(block, IRExpr_ITE(leaps, apply(block, Iop_Add64, before, amount), before));
    addStmtToIRSB(block, IRStmt_Put(offset, after));
}

static IRExpr *word_to_store(IRSB *block, struct string string, IRExpr *source, IRExpr *leaps)
{
    if (string.reads_source) {
        IRTemp word = newIRTemp(block->tyenv, Ity_I64);
        addStmtToIRSB(block, IRStmt_LoadG(Iend_LE, ILGop_Ident64, word, source, ir_word(0), leaps));
        return IRExpr_RdTmp(word);
    }
    ULong mask = ~0ULL >> (64 - 8 * string.element_size);
    return apply(block, Iop_Mul64, apply(block, Iop_And64, guest_register(block, GUEST_OFFSET(RAX)), mask),
                 ~0ULL / mask);
}

void strings_leap(IRSB *block, struct string string, struct string_step step, Addr address)
{
    if (!string.writes_target || !string.is_plain)
        return;
    IRExpr *leaps = both(block, step.is_due, apply(block, Iop_CmpEQ64, guest_register(block, GUEST_OFFSET(DFLAG)), 1));
    if (string.reads_source) {
        IRExpr *distance = ir_bind(block, IRExpr_Binop(Iop_Sub64, step.target, step.source));
        IRExpr *shifted = apply(block, Iop_Add64, distance, STRING_STEP - 1);
        leaps = both(block, leaps, ir_bind(block, IRExpr_Binop(Iop_CmpLE64U, ir_word(2 * STRING_STEP - 1), shifted)));
    }
    for (ULong i = 0; i < WORDS_PER_STEP; i++) {
        IRExpr *word = word_to_store(block, string, apply(block, Iop_Add64, step.source, 8 * i), leaps);
        addStmtToIRSB(block, IRStmt_StoreG(Iend_LE, apply(block, Iop_Add64, step.target, 8 * i), word, leaps));
    }
    if (string.reads_source)
        advance(block, leaps, GUEST_OFFSET(RSI), STRING_STEP);
    advance(block, leaps, GUEST_OFFSET(RDI), STRING_STEP);
    advance(block, leaps, GUEST_OFFSET(RCX), -(Long)(STRING_STEP / string.element_size));
    addStmtToIRSB(block, IRStmt_Exit(leaps, Ijk_Boring, IRConst_U64(address), GUEST_OFFSET(RIP)));
}
#else
struct string strings_decode(Addr address, UInt length)
{
    (void)address, (void)length;
    return (struct string){0};
}

struct string_step strings_look(IRSB *block, struct string string)
{
    (void)block, (void)string;
    VG_(tool_panic)("only x86 has string instructions");
}

void strings_leap(IRSB *block, struct string string, struct string_step step, Addr address)
{
    (void)step, (void)address;
    strings_look(block, string);
}
#endif
