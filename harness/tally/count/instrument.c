#include "harness/tally/count/instrument.h"

#include "harness/tally/count/calls.h"
#include "harness/tally/count/options.h"
#include "harness/tally/count/predictor.h"
#include "harness/tally/count/prices.h"
#include "harness/tally/count/strings.h"
#include "harness/tally/count/tracer.h"
#include "harness/tally/run/draw.h"

#include "pub_tool_libcbase.h"

enum { REMEMBERED_SETS = 4 };

struct tracer tracer;

/* References wait here until there are 16, or the block may end. Cachegrind settles at just these points, and when an
 * instruction faults it loses the references that were waiting, so equal counts need equal points. */
struct walk {
    IRSB *out;
    back_end *add_batch;
    IRExpr **definitions; /* of the block's own temporaries, where seen */

    struct block_price price;
    UInt work, costly; /* that the next batch adds */

    Addr first_instruction, instruction;
    UInt length, instruction_count;
    Bool is_string;
    struct place *place;

    struct reference waiting[SHAPE_MAX_ACCESSES];
    UInt waiting_count;
    Bool may_modify; /* the last reference is a read that a write to the same bytes would be part of */

    Addr fetched[REMEMBERED_SETS]; /* lines of code that are the newest in their sets; 1 for none */
};

/* Notes that the line at @address is now the newest in its set, and returns whether it was already. */
static Bool fetch_line(struct walk *walk, Addr address)
{
    const struct cache *cache = &caches[CACHE_I1];
    Addr *fetched = &walk->fetched[cache_set(cache, address) % REMEMBERED_SETS];
    Addr before = *fetched;
    *fetched = cache_line(cache, address);
    return before == *fetched;
}

/* Sets base and offset, so that accesses near one pointer keep only that pointer in a register. */
static void split_address(const struct walk *walk, IRExpr *address, struct access *access)
{
    if (address->tag == Iex_Const) {
        access->offset = address->Iex.Const.con->Ico.U64;
        return;
    }
    for (;;) {
        access->base = address;
        const IRExpr *sum = !walk->definitions ? NULL : walk->definitions[address->Iex.RdTmp.tmp];
        if (!sum || sum->tag != Iex_Binop || (sum->Iex.Binop.op != Iop_Add64 && sum->Iex.Binop.op != Iop_Sub64) ||
            sum->Iex.Binop.arg1->tag != Iex_RdTmp || sum->Iex.Binop.arg2->tag != Iex_Const)
            return;
        ULong step = sum->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
        Long offset = access->offset + (sum->Iex.Binop.op == Iop_Add64 ? step : -step);
        if (offset < -(1L << 30) || offset > 1L << 30)
            return;
        access->offset = offset;
        address = sum->Iex.Binop.arg1;
    }
}

static void plan_access(struct walk *walk, const struct reference *reference, struct batch *batch)
{
    struct access access = {
        .level = reference->event == EVENT_IR ? CACHE_I1 : CACHE_D1,
        .size = reference->size,
        .flags = reference->flags,
        .misses = &reference->place->counts[reference->event + 1],
        .reference = reference,
    };
    split_address(walk, reference->address, &access);
    if (access.level == CACHE_I1) {
        access.offset = draw_fetched_address(access.offset);
        access.starts_in_newest = fetch_line(walk, access.offset);
        if (fetch_line(walk, access.offset + access.size - 1) && access.starts_in_newest)
            return;
    }
    batch->accesses[batch->access_count++] = access;
}

static struct shape shape_of(const struct reference *references, UInt count, enum branch_kind branch)
{
    struct shape shape = {.conditionals = branch == BRANCH_CONDITIONAL, .indirects = branch == BRANCH_INDIRECT};
    for (UInt i = 0; i < count; i++) {
        shape.fetches += references[i].event == EVENT_IR;
        shape.reads += references[i].event == EVENT_DR;
        shape.writes += references[i].event == EVENT_DW;
        shape.calls += references[i].is_call;
    }
    return shape;
}

static void plan_counters(const struct walk *walk, struct batch *batch)
{
    const struct reference *waiting = walk->waiting;

    /* The last stretch belongs to the current instruction, and so does the branch. */
    UInt start = 0;
    for (UInt end = 1; end <= walk->waiting_count; end++) {
        struct place *next = end < walk->waiting_count ? waiting[end].place : walk->place;
        if (next == waiting[start].place)
            continue;
        struct shape shape = shape_of(&waiting[start], end - start, BRANCH_NONE);
        batch->counters[batch->counter_count++] = costs_runs(waiting[start].place, shape);
        start = end;
    }
    struct shape shape = shape_of(&waiting[start], walk->waiting_count - start, batch->branch.kind);
    batch->counters[batch->counter_count++] = costs_runs(walk->place, shape);
}

static void plan_batch(struct walk *walk, struct branch branch, struct batch *batch)
{
    batch->counter_count = batch->access_count = batch->unit = 0;
    batch->branch = branch;
    batch->work = walk->work;
    batch->costly = walk->costly;
    walk->work = walk->costly = 0;
    plan_counters(walk, batch);
    for (UInt i = 0; options.simulate_caches && i < walk->waiting_count; i++)
        plan_access(walk, &walk->waiting[i], batch);
    if (tracer.plan)
        tracer.plan(batch, walk->waiting, walk->waiting_count, &walk->price);
    walk->waiting_count = 0;
    walk->may_modify = False;
}

static void settle_with_branch(struct walk *walk, struct branch branch)
{
    if (!walk->waiting_count && branch.kind == BRANCH_NONE)
        return;
    struct batch batch;
    plan_batch(walk, branch, &batch);
    walk->add_batch(walk->out, &batch);
}

static void settle(struct walk *walk)
{
    settle_with_branch(walk, (struct branch){.kind = BRANCH_NONE});
}

static void add_reference(struct walk *walk, enum event event, IRExpr *address, UInt size)
{
    if (walk->waiting_count == SHAPE_MAX_ACCESSES)
        settle(walk);
    Bool chases = event == EVENT_DR && walk->price.chasers >> (walk->instruction_count - 1) % 64 & 1;
    walk->waiting[walk->waiting_count++] =
        (struct reference){event,
                           walk->place,
                           walk->instruction,
                           address,
                           size,
                           event == EVENT_IR && costs_is_call(walk->instruction),
                           (event == EVENT_DW ? ACCESS_WRITES : 0) | (chases ? ACCESS_CHASES : 0)};
    walk->may_modify = event == EVENT_DR;
}

/* Instructions that save or restore whole register files are counted by their first bytes alone. */
static void add_data(struct walk *walk, enum event event, IRExpr *address, UInt size)
{
    if (!options.simulate_caches)
        return;
    size = VG_MIN(size, cache_shortest_line());
    if (event == EVENT_DW && walk->may_modify) {
        struct reference *read = &walk->waiting[walk->waiting_count - 1];
        walk->may_modify = False;
        if (read->size == size && eqIRAtom(read->address, address)) {
            read->flags |= ACCESS_WRITES;
            return;
        }
    }
    add_reference(walk, event, address, size);
}

static void settle_if(struct walk *walk, IRExpr *guard)
{
    struct batch batch;
    plan_batch(walk, (struct branch){.kind = BRANCH_NONE}, &batch);
    calls_add_guarded_batch(walk->out, &batch, guard);
}

static void add_guarded_data(struct walk *walk, enum event event, IRExpr *address, IRType type, IRExpr *guard)
{
    if (!options.simulate_caches)
        return;
    settle(walk);
    add_data(walk, event, address, sizeofIRType(type));
    settle_if(walk, guard);
}

static struct branch branch_here(const struct walk *walk, enum branch_kind kind, IRExpr *value)
{
    return (struct branch){
        .kind = options.simulate_branches ? kind : BRANCH_NONE,
        .site = predictor_site(walk->instruction),
        .value = value,
        .misses = &walk->place->counts[kind == BRANCH_CONDITIONAL ? EVENT_BCM : EVENT_BIM],
        .instruction = walk->instruction,
    };
}

static void visit_exit(struct walk *walk, const IRStmt *exit)
{
    IRJumpKind jump = exit->Ist.Exit.jk;
    Bool is_branch =
        (jump == Ijk_Boring || jump == Ijk_Call || jump == Ijk_Ret) && !(walk->is_string && options.steps_strings);
    struct branch branch = branch_here(walk, is_branch ? BRANCH_CONDITIONAL : BRANCH_NONE, exit->Ist.Exit.guard);
    branch.inverted = exit->Ist.Exit.dst->Ico.U64 == walk->instruction + walk->length;
    settle_with_branch(walk, branch);
}

static UInt size_of(const struct walk *walk, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(walk->out->tyenv, value));
}

static void visit_dirty(struct walk *walk, const IRDirty *call)
{
    if (call->mFx == Ifx_Read || call->mFx == Ifx_Modify)
        add_data(walk, EVENT_DR, call->mAddr, call->mSize);
    if (call->mFx == Ifx_Write || call->mFx == Ifx_Modify)
        add_data(walk, EVENT_DW, call->mAddr, call->mSize);
}

static void visit_swap(struct walk *walk, const IRCAS *swap)
{
    UInt size = size_of(walk, swap->dataLo) * (swap->dataHi ? 2 : 1);
    add_data(walk, EVENT_DR, swap->addr, size);
    add_data(walk, EVENT_DW, swap->addr, size);
}

static void visit_exclusive(struct walk *walk, const IRStmt *statement)
{
    IRExpr *address = statement->Ist.LLSC.addr;
    if (statement->Ist.LLSC.storedata) {
        add_data(walk, EVENT_DW, address, size_of(walk, statement->Ist.LLSC.storedata));
        return;
    }
    add_data(walk, EVENT_DR, address, size_of(walk, IRExpr_RdTmp(statement->Ist.LLSC.result)));
    /* Stores of ours between the load and its store could break the reservation every time. */
    settle(walk);
}

static void begin_instruction(struct walk *walk, const IRStmt *mark)
{
    /* A full queue is settled while the current place is still that of its last reference. */
    if (walk->waiting_count == SHAPE_MAX_ACCESSES)
        settle(walk);
    walk->instruction = mark->Ist.IMark.addr;
    walk->length = mark->Ist.IMark.len ? mark->Ist.IMark.len : VG_MIN_INSTR_SZB;
    walk->place = costs_place(walk->instruction);
    walk->is_string = strings_decode(walk->instruction, walk->length).element_size != 0;
    if (!walk->instruction_count++)
        walk->first_instruction = walk->instruction;
    if (walk->instruction == walk->first_instruction) {
        walk->work += walk->price.work;
        walk->costly += walk->price.costly;
    } else if (walk->is_string) {
        walk->work += BUSY_STRING_START * CYCLE;
        walk->costly += BUSY_STRING_START * CYCLE;
    }
    add_reference(walk, EVENT_IR, ir_word(walk->instruction), walk->length);
}

static void visit(struct walk *walk, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_IMark:
        begin_instruction(walk, statement);
        break;
    case Ist_WrTmp: {
        IRExpr *value = statement->Ist.WrTmp.data;
        walk->definitions[statement->Ist.WrTmp.tmp] = value;
        if (value->tag == Iex_Load)
            add_data(walk, EVENT_DR, value->Iex.Load.addr, sizeofIRType(value->Iex.Load.ty));
        break;
    }
    case Ist_Store:
        add_data(walk, EVENT_DW, statement->Ist.Store.addr, size_of(walk, statement->Ist.Store.data));
        break;
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType widened, loaded;
        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        add_guarded_data(walk, EVENT_DR, load->addr, loaded, load->guard);
        break;
    }
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        add_guarded_data(walk, EVENT_DW, store->addr, typeOfIRExpr(walk->out->tyenv, store->data), store->guard);
        break;
    }
    case Ist_Dirty:
        visit_dirty(walk, statement->Ist.Dirty.details);
        break;
    case Ist_CAS:
        visit_swap(walk, statement->Ist.CAS.details);
        break;
    case Ist_LLSC:
        visit_exclusive(walk, statement);
        break;
    case Ist_Exit:
        visit_exit(walk, statement);
        break;
    default:
        break;
    }
}

/* Unless a predictor needs it, VEX puts off the load of a jump's target until after Cachegrind has settled. */
static Bool is_late_load(const IRSB *block, Int index)
{
    const IRStmt *statement = block->stmts[index];
    return !options.simulate_branches && index == block->stmts_used - 1 && statement->tag == Ist_WrTmp &&
           block->next->tag == Iex_RdTmp && block->next->Iex.RdTmp.tmp == statement->Ist.WrTmp.tmp;
}

/* Counts the loop of a string instruction, which starts at @first, once for each whole step. */
static void count_string(struct walk *walk, const IRSB *block, Int first, struct string string)
{
    walk->price = (struct block_price){.work = WORK_OF_STRING_STEP};
    begin_instruction(walk, block->stmts[first]);
    addStmtToIRSB(walk->out, block->stmts[first]);
    struct string_step step = strings_look(walk->out, string);
    walk->definitions = NULL;
    if (string.reads_source)
        add_data(walk, EVENT_DR, step.source, STRING_STEP);
    walk->may_modify = False;
    if (string.reads_target || string.writes_target)
        add_data(walk, string.writes_target ? EVENT_DW : EVENT_DR, step.target, STRING_STEP);
    settle_if(walk, step.is_due);
    strings_leap(walk->out, string, step, walk->instruction);

    for (Int i = first + 1; i < block->stmts_used; i++) {
        /* VEX has unrolled the loop, and one copy is enough. */
        if (block->stmts[i]->tag == Ist_IMark) {
            walk->out->next = ir_word(walk->instruction);
            walk->out->jumpkind = Ijk_Boring;
            break;
        }
        addStmtToIRSB(walk->out, block->stmts[i]);
    }
}

IRSB *instrument_block(const IRSB *block, struct block_price price, back_end *add_batch)
{
    SizeT definitions_size = block->tyenv->types_used * sizeof(IRExpr *);
    struct walk walk = {
        .out = deepCopyIRSBExceptStmts(block),
        .add_batch = add_batch,
        .definitions = VG_(memset)(LibVEX_Alloc(definitions_size), 0, definitions_size),
        .price = price,
        .fetched = {1, 1, 1, 1},
    };

    /* What precedes the first instruction is Valgrind's, such as its check for modified code. */
    Int i = 0;
    for (; i < block->stmts_used && block->stmts[i]->tag != Ist_IMark; i++)
        addStmtToIRSB(walk.out, block->stmts[i]);
    if (i == block->stmts_used)
        return walk.out;

    struct string string = strings_decode(block->stmts[i]->Ist.IMark.addr, block->stmts[i]->Ist.IMark.len);
    if (string.element_size && options.steps_strings) {
        count_string(&walk, block, i, string);
        return walk.out;
    }
    if (string.element_size)
        walk.price = (struct block_price){.work = VG_MAX(WORK_OF_STRING_STEP * string.element_size / STRING_STEP, 1)};

    for (; i < block->stmts_used; i++) {
        visit(&walk, block->stmts[i]);
        if (is_late_load(block, i))
            settle(&walk);
        addStmtToIRSB(walk.out, block->stmts[i]);
    }
    Bool is_indirect = (block->jumpkind == Ijk_Boring || block->jumpkind == Ijk_Call) && block->next->tag == Iex_RdTmp;
    settle_with_branch(&walk, branch_here(&walk, is_indirect ? BRANCH_INDIRECT : BRANCH_NONE, block->next));
    return walk.out;
}
