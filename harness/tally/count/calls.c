#include "harness/tally/count/calls.h"

#include "harness/tally/count/predictor.h"

/* Six arguments fit in registers, and an access takes two. */
enum { ACCESSES_PER_CALL = 3 };

/* All that is constant about an access goes in one argument. */
static ULong pack(const struct access *access)
{
    return (Addr)access->misses << 16 | access->level << 15 | access->size;
}

static inline void simulate(Addr address, ULong packed)
{
    const struct cache *cache = &caches[packed >> 15 & 1];
    UInt size = packed & 0x7fff;
    if (!cache_try_hint(cache, address, size))
        cache_access(cache, address, size, (ULong *)(packed >> 16));
}

static void simulate_one(Addr address, ULong packed)
{
    simulate(address, packed);
}

static void simulate_two(Addr first, ULong first_packed, Addr second, ULong second_packed)
{
    simulate(first, first_packed);
    simulate(second, second_packed);
}

static void simulate_three(Addr first, ULong first_packed, Addr second, ULong second_packed, Addr third,
                           ULong third_packed)
{
    simulate(first, first_packed);
    simulate(second, second_packed);
    simulate(third, third_packed);
}

static void predict(UChar *counters, ULong taken, ULong *misses)
{
    predictor_learn(counters, taken, misses);
}

static IRExpr *load(IRSB *block, const void *word)
{
    return ir_bind(block, IRExpr_Load(Iend_LE, Ity_I64, ir_word((Addr)word)));
}

static void store(IRSB *block, void *word, IRExpr *value)
{
    addStmtToIRSB(block, IRStmt_Store(Iend_LE, ir_word((Addr)word), value));
}

static IRExpr *widen(IRSB *block, IRExpr *bit)
{
    return ir_bind(block, IRExpr_Unop(Iop_1Uto64, bit));
}

static void add_to(IRSB *block, ULong *counter, IRExpr *amount)
{
    store(block, counter, ir_bind(block, IRExpr_Binop(Iop_Add64, load(block, counter), amount)));
}

static IRExpr *address_of(IRSB *block, const struct access *access)
{
    if (!access->base)
        return ir_word(access->offset);
    if (!access->offset)
        return access->base;
    return ir_bind(block, IRExpr_Binop(Iop_Add64, access->base, ir_word(access->offset)));
}

static IRDirty *add_accesses(IRSB *block, const struct access *accesses, UInt count)
{
    static void *const functions[ACCESSES_PER_CALL] = {simulate_one, simulate_two, simulate_three};

    IRExpr **arguments = LibVEX_Alloc((2 * count + 1) * sizeof *arguments);
    for (UInt i = 0; i < count; i++) {
        arguments[2 * i] = address_of(block, &accesses[i]);
        arguments[2 * i + 1] = ir_word(pack(&accesses[i]));
    }
    arguments[2 * count] = NULL;
    return ir_call(block, "simulate", functions[count - 1], arguments);
}

static void add_conditional(IRSB *block, const struct branch *branch)
{
    IRExpr *taken = widen(block, branch->value);
    if (branch->inverted)
        taken = ir_bind(block, IRExpr_Binop(Iop_Xor64, taken, ir_word(1)));
    IRExpr *counters = ir_word((Addr)predictor_counters(branch->address));
    ir_call(block, "predict", predict, mkIRExprVec_3(counters, taken, ir_word((Addr)branch->misses)));
}

static void add_indirect(IRSB *block, const struct branch *branch)
{
    Addr *target = predictor_target(branch->address);
    IRExpr *missed = ir_bind(block, IRExpr_Binop(Iop_CmpNE64, load(block, target), branch->value));
    add_to(block, branch->misses, widen(block, missed));
    store(block, target, branch->value);
}

void calls_add_guarded_batch(IRSB *block, const struct batch *batch, IRExpr *guard)
{
    for (UInt i = 0; i < batch->counter_count; i++)
        add_to(block, batch->counters[i], guard ? widen(block, guard) : ir_word(1));
    for (UInt i = 0; i < batch->access_count; i += ACCESSES_PER_CALL) {
        IRDirty *call = add_accesses(block, &batch->accesses[i], VG_MIN(batch->access_count - i, ACCESSES_PER_CALL));
        if (guard)
            call->guard = guard;
    }
}

static void add_batch(IRSB *block, const struct batch *batch)
{
    calls_add_guarded_batch(block, batch, NULL);
    if (batch->branch.kind == BRANCH_CONDITIONAL)
        add_conditional(block, &batch->branch);
    else if (batch->branch.kind == BRANCH_INDIRECT)
        add_indirect(block, &batch->branch);
}

IRSB *calls_instrument(IRSB *block)
{
    return instrument_block(block, add_batch);
}
