#include "harness/tally/count/pipeline.h"

#include "harness/tally/count/operations.h"
#include "harness/tally/count/prices.h"

#include "pub_tool_guest.h"
#include "pub_tool_libcbase.h"

enum { SLOT_SIZE = 8, SLOTS = sizeof(VexGuestArchState) / SLOT_SIZE + 1, REMEMBERED_STORES = 16, LOAD_BITS = 64 };

/* VEX spells one instruction in many operations, so only the slowest on the way through an instruction counts. */
struct value {
    UInt start, latency, instruction;
    Int root; /* as an address it is this unknown, or 0 for none, plus the offset */
    Long offset;
    ULong slots; /* of the guest's state, modulo 64, that it came from */
    ULong loads; /* likewise the instructions whose loads it came from */
};

struct pass {
    const IRSB *block;
    struct value *temporaries, slots[SLOTS];
    UChar written[SLOTS];
    struct {
        struct value address, data;
    } stores[REMEMBERED_STORES];
    UInt store_count;
    ULong load_slots[LOAD_BITS]; /* what the address of each load came from */
    Int roots;

    UInt instruction, busy, instruction_busy, loads, stores_work, longest;
    Bool feeds_itself;
    ULong chasers;

    struct weight weights[MAX_WEIGHTS];
    UInt weight_count; /* only the first run counts */
    UInt weighed_path; /* the longest before the current instruction */
};

static UInt ready(const struct value *value)
{
    return value->start + value->latency;
}

static void merge(const struct pass *pass, struct value *sum, const struct value *input)
{
    Bool is_own = input->instruction == pass->instruction;
    sum->start = VG_MAX(sum->start, is_own ? input->start : ready(input));
    sum->latency = VG_MAX(sum->latency, is_own ? input->latency : 0);
    sum->slots |= input->slots;
    sum->loads |= input->loads;
}

static struct value atom(const struct pass *pass, const IRExpr *atom)
{
    if (atom->tag == Iex_RdTmp)
        return pass->temporaries[atom->Iex.RdTmp.tmp];
    Bool is_word = atom->tag == Iex_Const && atom->Iex.Const.con->tag == Ico_U64;
    return (struct value){.offset = is_word ? atom->Iex.Const.con->Ico.U64 : 0};
}

static void merge_atom(const struct pass *pass, struct value *sum, const IRExpr *atom)
{
    if (atom->tag == Iex_RdTmp)
        merge(pass, sum, &pass->temporaries[atom->Iex.RdTmp.tmp]);
}

static struct value fresh(struct pass *pass)
{
    return (struct value){.instruction = pass->instruction, .root = ++pass->roots};
}

static struct value get(struct pass *pass, UInt offset)
{
    UInt slot = offset / SLOT_SIZE;
    return pass->written[slot] ? pass->slots[slot] : (struct value){.root = -1 - slot, .slots = 1ULL << slot % 64};
}

static void put(struct pass *pass, UInt offset, const IRExpr *data)
{
    struct value value = atom(pass, data);
    UInt first = offset / SLOT_SIZE, size = sizeofIRType(typeOfIRExpr(pass->block->tyenv, data));
    for (UInt slot = first; slot <= (offset + size - 1) / SLOT_SIZE; slot++) {
        pass->slots[slot] = value;
        pass->written[slot] = True;
    }
    ULong own = 1ULL << first % 64;
    pass->feeds_itself |= (value.slots & own) && ready(&value) > 1;
    for (ULong loads = value.loads; loads; loads &= loads - 1)
        if (pass->load_slots[__builtin_ctzll(loads)] & own)
            pass->chasers |= loads & -loads;
}

static struct value load(struct pass *pass, const IRExpr *from)
{
    struct value address = atom(pass, from), loaded = fresh(pass);
    pass->loads++;
    for (UInt i = pass->store_count; i-- > 0 && pass->store_count - i <= REMEMBERED_STORES;) {
        const struct value *stored = &pass->stores[i % REMEMBERED_STORES].address;
        if (stored->root != address.root || stored->offset != address.offset)
            continue;
        loaded = pass->stores[i % REMEMBERED_STORES].data;
        loaded.start = ready(&loaded) + CYCLES_OF_FORWARDING;
        loaded.latency = 0;
        loaded.instruction = pass->instruction;
        return loaded;
    }
    merge(pass, &loaded, &address);
    UInt bit = (pass->instruction - 1) % LOAD_BITS;
    pass->load_slots[bit] = address.slots;
    loaded.loads |= 1ULL << bit;
    loaded.start += CYCLES_OF_LOAD;
    loaded.latency = 0;
    return loaded;
}

static void store(struct pass *pass, const IRExpr *address, const IRExpr *data)
{
    UInt place = pass->store_count++ % REMEMBERED_STORES;
    pass->stores[place].address = atom(pass, address);
    pass->stores[place].data = atom(pass, data);
    Bool is_wide = sizeofIRType(typeOfIRExpr(pass->block->tyenv, data)) > 16;
    pass->stores_work += is_wide ? WORK_OF_WIDE_STORE : WORK_OF_STORE;
}

static void occupy(struct pass *pass, UInt cycles)
{
    pass->instruction_busy = VG_MAX(pass->instruction_busy, cycles);
}

static void merge_operands(const struct pass *pass, struct value *sum, const IRExpr *value)
{
    IRExpr *operands[5] = {NULL}, **operand = operands;
    if (value->tag == Iex_Unop) {
        operands[0] = value->Iex.Unop.arg;
    } else if (value->tag == Iex_Binop) {
        operands[0] = value->Iex.Binop.arg1, operands[1] = value->Iex.Binop.arg2;
    } else if (value->tag == Iex_Triop) {
        operands[0] = value->Iex.Triop.details->arg2, operands[1] = value->Iex.Triop.details->arg3;
    } else if (value->tag == Iex_Qop) {
        const IRQop *four = value->Iex.Qop.details;
        operands[0] = four->arg1, operands[1] = four->arg2, operands[2] = four->arg3, operands[3] = four->arg4;
    } else if (value->tag == Iex_ITE) {
        operands[0] = value->Iex.ITE.cond, operands[1] = value->Iex.ITE.iftrue, operands[2] = value->Iex.ITE.iffalse;
    } else if (value->tag == Iex_CCall) {
        operand = value->Iex.CCall.args;
    }
    for (; *operand; operand++)
        merge_atom(pass, sum, *operand);
}

static struct value evaluate(struct pass *pass, const IRExpr *value)
{
    if (value->tag == Iex_Get)
        return get(pass, value->Iex.Get.offset);
    if (value->tag == Iex_Load)
        return load(pass, value->Iex.Load.addr);
    if (value->tag == Iex_RdTmp || value->tag == Iex_Const)
        return atom(pass, value);

    /* Cores add constants to pointers and counters while they rename them. */
    IROp operation = value->tag == Iex_Binop ? value->Iex.Binop.op : Iop_INVALID;
    if ((operation == Iop_Add64 || operation == Iop_Sub64) && value->Iex.Binop.arg2->tag == Iex_Const) {
        struct value moved = atom(pass, value->Iex.Binop.arg1);
        ULong step = value->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
        moved.offset += operation == Iop_Add64 ? step : -step;
        return moved;
    }

    struct value result = fresh(pass);
    struct timing timing = operation_timing(value);
    merge_operands(pass, &result, value);
    result.latency = VG_MAX(result.latency, timing.latency);
    occupy(pass, timing.busy);
    return result;
}

static void define(struct pass *pass, IRTemp temporary, struct value value)
{
    if (temporary == IRTemp_INVALID)
        return;
    pass->temporaries[temporary] = value;
    pass->longest = VG_MAX(pass->longest, ready(&value));
}

static void end_instruction(struct pass *pass)
{
    if (pass->instruction - 1 < pass->weight_count)
        pass->weights[pass->instruction - 1].weight +=
            pass->instruction_busy * CYCLE + (pass->longest - pass->weighed_path) * EXPOSED_PATH;
    pass->weighed_path = pass->longest;
    pass->busy += pass->instruction_busy;
    pass->instruction_busy = 0;
}

static void visit(struct pass *pass, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_IMark:
        end_instruction(pass);
        if (pass->instruction++ == pass->weight_count && pass->weight_count < MAX_WEIGHTS &&
            (!pass->weight_count || statement->Ist.IMark.addr != pass->weights[0].instruction))
            pass->weights[pass->weight_count++] = (struct weight){statement->Ist.IMark.addr, WORK_OF_INSTRUCTION};
        break;
    case Ist_WrTmp:
        define(pass, statement->Ist.WrTmp.tmp, evaluate(pass, statement->Ist.WrTmp.data));
        break;
    case Ist_Put:
        put(pass, statement->Ist.Put.offset, statement->Ist.Put.data);
        break;
    case Ist_Store:
        store(pass, statement->Ist.Store.addr, statement->Ist.Store.data);
        break;
    case Ist_LoadG:
        define(pass, statement->Ist.LoadG.details->dst, fresh(pass));
        break;
    case Ist_Dirty:
        define(pass, statement->Ist.Dirty.details->tmp, fresh(pass));
        occupy(pass, operation_helper_busy(statement->Ist.Dirty.details));
        break;
    case Ist_CAS:
        define(pass, statement->Ist.CAS.details->oldLo, fresh(pass));
        define(pass, statement->Ist.CAS.details->oldHi, fresh(pass));
        occupy(pass, BUSY_ATOMIC);
        break;
    case Ist_LLSC:
        define(pass, statement->Ist.LLSC.result, fresh(pass));
        break;
    case Ist_MBE:
        occupy(pass, BUSY_ATOMIC);
        break;
    default:
        break;
    }
}

static void run_pass(struct pass *pass)
{
    for (Int i = 0; i < pass->block->stmts_used; i++)
        visit(pass, pass->block->stmts[i]);
    end_instruction(pass);
}

/* How much later each further run would end, if the block ran again and again. The second run is still settling. */
static UInt recurrence(struct pass *pass)
{
    run_pass(pass);
    UInt before = pass->longest;
    run_pass(pass);
    return pass->longest - before;
}

static Bool is_address(const IRConst *target, Addr address)
{
    return target->Ico.U64 == address;
}

/* VEX unrolls a short loop, so there may be several @copies. An exit of an atomic instruction is only its retry. */
static Bool is_loop(const IRSB *block, UInt *copies)
{
    Addr start = 0, current = 0;
    Bool loops = False;
    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_IMark) {
            current = statement->Ist.IMark.addr;
            start = start ? start : current;
            *copies += current == start;
        } else if (statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring && current != start) {
            loops |= is_address(statement->Ist.Exit.dst, start);
        }
    }
    return loops || (block->next->tag == Iex_Const && is_address(block->next->Iex.Const.con, start));
}

struct block_price pipeline_price(const IRSB *block)
{
    static struct pass pass;
    pass.block = block;
    pass.temporaries = LibVEX_Alloc(block->tyenv->types_used * sizeof *pass.temporaries);
    __builtin_memset(pass.written, 0, sizeof pass.written);
    pass.store_count = pass.instruction = pass.busy = pass.loads = pass.stores_work = pass.longest = pass.roots = 0;
    pass.chasers = pass.feeds_itself = False;
    pass.weight_count = 0;
    run_pass(&pass);

    UInt copies = 0;
    Bool loops = is_loop(block, &copies);
    if (!copies)
        return (struct block_price){0};
    UInt flow = VG_MAX(VG_MAX(pass.instruction * WORK_OF_INSTRUCTION, pass.loads * WORK_OF_LOAD),
                       VG_MAX(pass.stores_work, copies * WORK_OF_BLOCK));
    UInt busy = pass.busy * CYCLE, work = VG_MAX(flow + busy, loops ? 0 : pass.longest * EXPOSED_PATH);
    ULong chasers = pass.chasers;
    UInt exposed = loops ? CYCLE : EXPOSED_RECURRENCE;
    if (loops || (pass.feeds_itself && pass.longest * exposed > work)) {
        UInt chain = recurrence(&pass) * exposed;
        work = VG_MAX(work, chain);
    }
    return (struct block_price){(work + copies - 1) / copies, busy ? (work - flow) / copies : 0, chasers, pass.weights,
                                pass.weight_count};
}
