#include "harness/tally/count/calls.h"

#include "harness/tally/count/estimate.h"
#include "harness/tally/count/predictor.h"
#include "harness/tally/count/stalls.h"
#include "harness/tally/count/tracer.h"

/* Six arguments fit in registers, and an access takes two. */
enum { ACCESSES_PER_CALL = 3 };

/* All that is constant about an access goes in one argument. */
static ULong pack(const struct access *access)
{
    return (Addr)access->misses << 16 | access->level << 15 | access->flags | access->size;
}

static inline void simulate(Addr address, ULong packed)
{
    const struct cache *cache = &caches[packed >> 15 & 1];
    if (!cache_try_hint(cache, address, packed & ACCESS_SIZE_MASK))
        cache_access(cache, address, packed & 0x7fff, (ULong *)(packed >> 16));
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

static void predict(UWord site, ULong taken, ULong *misses)
{
    ULong state = predictor_counters(site)[recent.history & PREDICTOR_HISTORY_MASK];
    recent.history = recent.history * 2 + taken;
    if (state != taken * PREDICTOR_STRONGLY_TAKEN)
        stalls_conditional(0, 0, site, misses);
}

static void predict_target(UWord site, Addr target, ULong *misses)
{
    Addr *predicted = predictor_target(site);
    stalls_indirect(stalls_path_factor(site), target, *predicted != target);
    *misses += *predicted != target;
    *predicted = target;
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
    ir_call(block, "predict", predict, mkIRExprVec_3(ir_word(branch->site), taken, ir_word((Addr)branch->misses)));
}

static void add_indirect(IRSB *block, const struct branch *branch)
{
    ir_call(block, "predict_target", predict_target,
            mkIRExprVec_3(ir_word(branch->site), branch->value, ir_word((Addr)branch->misses)));
}

static void add_if(IRSB *block, ULong *counter, ULong amount, IRExpr *guard)
{
    if (amount)
        add_to(block, counter,
               guard ? ir_bind(block, IRExpr_ITE(guard, ir_word(amount), ir_word(0))) : ir_word(amount));
}

static void run_unit(UWord unit)
{
    if (recent.row[unit].context != recent.context)
        tracer.claim(unit);
    recent.row[unit].runs++;
}

static void trace(IRSB *block, void (*function)(UWord), UInt argument, IRExpr *guard)
{
    IRDirty *call = argument ? ir_call(block, "trace", function, mkIRExprVec_1(ir_word(argument))) : NULL;
    if (call && guard)
        call->guard = guard;
}

void calls_add_guarded_batch(IRSB *block, const struct batch *batch, IRExpr *guard)
{
    for (UInt i = 0; i < batch->counter_count; i++)
        add_if(block, batch->counters[i], 1, guard);
    add_if(block, &recent.work, batch->work, guard);
    add_if(block, &estimate.work[COST_COSTLY], batch->costly, guard);
    trace(block, run_unit, batch->unit, guard);
    UInt step = batch->unit ? 1 : ACCESSES_PER_CALL;
    for (UInt i = 0; i < batch->access_count; i += step) {
        IRDirty *call = add_accesses(block, &batch->accesses[i], VG_MIN(batch->access_count - i, step));
        if (guard)
            call->guard = guard;
        trace(block, tracer.note, batch->accesses[i].tag, guard);
    }
}

static void add_batch(IRSB *block, const struct batch *batch)
{
    calls_add_guarded_batch(block, batch, NULL);
    if (batch->branch.kind == BRANCH_CONDITIONAL)
        add_conditional(block, &batch->branch);
    else if (batch->branch.kind == BRANCH_INDIRECT)
        add_indirect(block, &batch->branch);
    trace(block, tracer.note, batch->branch.tag, NULL);
}

IRSB *calls_instrument(IRSB *block)
{
    return instrument_block(block, pipeline_price(block), add_batch);
}
