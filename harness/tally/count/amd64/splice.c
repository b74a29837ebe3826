#include "harness/tally/count/amd64/splice.h"

#include "harness/tally/count/amd64/exits.h"
#include "harness/tally/count/amd64/steps.h"
#include "harness/tally/count/amd64/streamline.h"

#include "libvex.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"

/* Valgrind allows a translation 60,000 bytes. Each step and each access takes at least 8 of them. */
enum { MAX_SIZE = 65536, MAX_STEPS = MAX_SIZE / 8, MARKER_BASE = 0x7a110000 };

enum step_kind { STEP_COUNT, STEP_WORK, STEP_UNIT, STEP_ACCESS, STEP_CONDITIONAL, STEP_INDIRECT };

struct step {
    enum step_kind kind;
    union {
        ULong *counter;
        UInt unit;
        struct {
            const struct access *accesses;
            UInt access_count;
        };
        struct {
            UInt work, costly;
        };
        struct branch branch;
    };
};

/* The block being translated. A marker's number is that of the steps to be done once it is passed. */
static struct step steps[MAX_STEPS];
static UInt step_count, steps_done;
static struct access all_accesses[MAX_STEPS];
static UInt access_count;
static UChar instruction_sizes[MAX_SIZE];
static UInt instruction_count;

Bool splice_start(void)
{
    return steps_start();
}

static void add_step(struct step step)
{
    tl_assert(step_count < MAX_STEPS);
    steps[step_count++] = step;
}

static void add_marker(IRSB *block, IRExpr *value)
{
    addStmtToIRSB(block, IRStmt_Put(MARKER_BASE + step_count, value ? value : ir_word(0)));
}

static void add_batch(IRSB *block, const struct batch *batch)
{
    for (UInt i = 0; i < batch->counter_count; i++)
        add_step((struct step){STEP_COUNT, .counter = batch->counters[i]});
    if (batch->work)
        add_step((struct step){STEP_WORK, .work = batch->work, .costly = batch->costly});
    if (batch->unit)
        add_step((struct step){STEP_UNIT, .unit = batch->unit});

    /* Each marker brings one value, and serves the accesses up to the next that needs another. */
    tl_assert(access_count + batch->access_count <= MAX_STEPS);
    struct access *accesses = &all_accesses[access_count];
    access_count += batch->access_count;
    IRExpr *value = NULL;
    for (UInt i = 0; i < batch->access_count; i++) {
        accesses[i] = batch->accesses[i];
        Bool needs_another = value && accesses[i].base && !eqIRAtom(value, accesses[i].base);
        if (needs_another)
            add_marker(block, value);
        if (needs_another || i == 0)
            add_step((struct step){STEP_ACCESS, .accesses = &accesses[i]});
        steps[step_count - 1].access_count++;
        value = accesses[i].base ? accesses[i].base : value;
    }

    const struct branch *branch = &batch->branch;
    if (branch->kind == BRANCH_INDIRECT) {
        if (value)
            add_marker(block, value);
        value = branch->value;
    }
    if (branch->kind != BRANCH_NONE)
        add_step((struct step){branch->kind == BRANCH_INDIRECT ? STEP_INDIRECT : STEP_CONDITIONAL, .branch = *branch});
    add_marker(block, value);
}

IRSB *splice_instrument(IRSB *block)
{
    struct block_price price = pipeline_price(block);
    return instrument_block(streamline_block(block), price, add_batch);
}

struct rewrite {
    struct translation translation;
    const VexTranslateArgs *request;
    const struct branch *pending; /* the conditional branch that the next exit stands for */
};

static void check_room(const struct rewrite *rewrite)
{
    const struct translation *translation = &rewrite->translation;
    tl_assert(code_size(&translation->hot) + code_size(&translation->cold) <= (UInt)rewrite->request->host_bytes_size);
}

static void do_steps(struct rewrite *rewrite, UInt end, enum reg value)
{
    struct translation *translation = &rewrite->translation;
    tl_assert(steps_done < end && end <= step_count && !rewrite->pending);
    for (; steps_done < end; steps_done++) {
        const struct step *step = &steps[steps_done];
        if (step->kind == STEP_COUNT)
            steps_count(translation, step->counter);
        else if (step->kind == STEP_WORK)
            steps_work(translation, step->work, step->costly);
        else if (step->kind == STEP_UNIT)
            steps_unit(translation, step->unit);
        else if (step->kind == STEP_ACCESS)
            for (UInt i = 0; i < step->access_count;)
                i += steps_access(translation, step->accesses + i, step->access_count - i, value);
        else if (step->kind == STEP_INDIRECT)
            steps_indirect(translation, &step->branch, value);
        else
            rewrite->pending = &step->branch;
        check_room(rewrite);
    }
}

/* Matches a store of a register, or of a constant, to a marker's offset from rbp. */
static Bool replace_marker(struct rewrite *rewrite, const UChar *bytes, UInt size)
{
    enum reg value = code_stored_register(bytes, size);
    Bool stores_constant = size == 11 && bytes[0] == 0x48 && bytes[1] == STORE_LARGE && bytes[2] == (0x80 | RBP);
    UInt number = *(const UInt *)(bytes + 3) - MARKER_BASE;
    if ((value == NO_REGISTER && !stores_constant) || number > MAX_STEPS)
        return False;
    do_steps(rewrite, number, value);
    return True;
}

/* VEX uses r11 only in sequences that first load it with a constant. */
static Bool names_r11(const UChar *bytes, UInt size)
{
    for (UInt i = 0; i + 9 < size; i++)
        if (bytes[i] == 0x49 && (bytes[i + 1] == 0xbb || (bytes[i + 1] == 0xc7 && bytes[i + 2] == 0xc3)))
            return True;
    return False;
}

/* Each way out of the branch gets its own copy of the predictor, which then knows the outcome. */
static void replace_side_exit(struct rewrite *rewrite, const UChar *bytes, UInt size)
{
    struct code *hot = &rewrite->translation.hot;
    const struct branch *branch = rewrite->pending;
    if (branch)
        steps_anchor(&rewrite->translation);
    code_copy(hot, bytes, EXITS_GUARD_SIZE);
    UChar *skipped = hot->end;
    if (branch)
        steps_conditional(&rewrite->translation, branch, !branch->inverted);
    exits_copy(hot, rewrite->request, bytes + EXITS_GUARD_SIZE, size - EXITS_GUARD_SIZE);
    code_land(hot, skipped);
    if (branch)
        steps_conditional(&rewrite->translation, branch, branch->inverted);
    rewrite->pending = NULL;
}

static void rewrite_translation(const VexTranslateArgs *request, VexTranslateResult *result)
{
    static UChar hot[MAX_SIZE + STEP_MAX_SIZE], cold[MAX_SIZE + STEP_MAX_SIZE];
    static struct jump jumps[MAX_SIZE / 5 + STEP_MAX_JUMPS];
    struct rewrite rewrite = {{{hot, hot}, {cold, cold}, False, False, 0, jumps}, request, NULL};
    struct translation *translation = &rewrite.translation;

    const UChar *bytes = request->host_bytes;
    Int profile_offset = result->offs_profInc;
    for (UInt i = 0; i < instruction_count; bytes += instruction_sizes[i++]) {
        UInt size = instruction_sizes[i];
        if (bytes - request->host_bytes == profile_offset)
            result->offs_profInc = code_size(&translation->hot);
        Bool is_exit = exits_is_side_exit(request, bytes, size);
        if (replace_marker(&rewrite, bytes, size))
            continue;
        steps_yield(translation, !is_exit && names_r11(bytes, size));
        if (is_exit)
            replace_side_exit(&rewrite, bytes, size);
        else
            exits_copy(&translation->hot, request, bytes, size);
        check_room(&rewrite);
    }
    tl_assert(bytes == request->host_bytes + *request->host_bytes_used && steps_done == step_count && !rewrite.pending);

    steps_link(translation);
    VG_(memcpy)(request->host_bytes, hot, code_size(&translation->hot));
    VG_(memcpy)(request->host_bytes + code_size(&translation->hot), cold, code_size(&translation->cold));
    *request->host_bytes_used = code_size(&translation->hot) + code_size(&translation->cold);
}

/* VEX assembles one instruction and returns its size. What the ten arguments mean is no concern of ours. */
Int __real_emit_AMD64Instr(UWord, UWord, UWord, UWord, UWord, UWord, UWord, UWord, UWord, UWord);
Int __wrap_emit_AMD64Instr(UWord a, UWord b, UWord c, UWord d, UWord e, UWord f, UWord g, UWord h, UWord i, UWord j)
{
    Int size = __real_emit_AMD64Instr(a, b, c, d, e, f, g, h, i, j);
    tl_assert(instruction_count < MAX_SIZE && size < 256);
    instruction_sizes[instruction_count++] = size;
    return size;
}

VexTranslateResult __real_LibVEX_Translate(VexTranslateArgs *request);

VexTranslateResult splice_translate(VexTranslateArgs *request)
{
    step_count = steps_done = access_count = instruction_count = 0;
    VexTranslateResult result = __real_LibVEX_Translate(request);
    if (result.status == VexTransOK && step_count)
        rewrite_translation(request, &result);
    return result;
}

/* VEX optimises once more after instrumenting. There is nothing in markers to fold, and the rewrite relies on each exit
 * and marker staying as it was. */
IRSB *__real_cprop_BB(IRSB *block);
IRSB *__wrap_cprop_BB(IRSB *block)
{
    return step_count ? block : __real_cprop_BB(block);
}

void __real_do_deadcode_BB(IRSB *block);
void __wrap_do_deadcode_BB(IRSB *block)
{
    if (!step_count)
        __real_do_deadcode_BB(block);
}
