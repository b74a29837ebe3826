#include "harness/tally/instructions.h"

#include "harness/tally/run/call.h"
#include "harness/tally/run/causes.h"
#include "harness/tally/run/guest.h"
#include "harness/tally/schedule/clock.h"
#include "harness/tally/schedule/queue.h"
#include "harness/tally/schedule/slices.h"
#include "harness/tally/world/entropy.h"

#include "pub_tool_aspacemgr.h"

/* One cycle a nanosecond. */
static ULong read_cycles(void)
{
    clock_count_cycles();
    return clock_read(UPTIME_CLOCKS, 1);
}

#ifdef VGA_amd64
static void read_cycles_and_processor(VexGuestArchState *guest)
{
    ULong cycles = read_cycles();
    guest->guest_RAX = (UInt)cycles;
    guest->guest_RDX = cycles >> 32;
    guest->guest_RCX = 0;
}

/* 32 bits, with the carry flag above them. */
static ULong read_random(void)
{
    return 1ULL << 32 | (UInt)entropy_next();
}
#else
static ULong read_frequency(void)
{
    return SECOND;
}
#endif

static const struct replacement {
    const HChar *helper;
    void *function;
    const Bool *wanted;
} replacements[] = {
#ifdef VGA_amd64
    {"amd64g_dirtyhelper_RDTSC", read_cycles, &pin_options.clock},
    {"amd64g_dirtyhelper_RDTSCP", read_cycles_and_processor, &pin_options.clock},
    {"amd64g_dirtyhelper_RDRAND", read_random, &pin_options.entropy},
    {"amd64g_dirtyhelper_RDSEED", read_random, &pin_options.entropy},
#else
    {"arm64g_dirtyhelper_MRS_CNTVCT_EL0", read_cycles, &pin_options.clock},
    {"arm64g_dirtyhelper_MRS_CNTFRQ_EL0", read_frequency, &pin_options.clock},
#endif
};

/* The dynamic loader times itself in every program, and acts on none of it. */
static Bool is_in_loader(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;
    return path && starts_with(path_last_name(path), "ld-");
}

static void pin_helper(IRDirty *helper, Addr address)
{
    const HChar *name = helper->cee->name;
    for (UInt i = 0; i < LENGTH(replacements); i++) {
        if (!*replacements[i].wanted || !VG_STREQ(name, replacements[i].helper))
            continue;
        void *function = replacements[i].function;
        helper->cee = mkIRCallee(
            0, name, function == read_cycles && is_in_loader(address) ? (void *)clock_count_cycles : function);
    }
    /* VEX answers CPUID as one fixed model, but for three features of the host: F16C, RDRAND and RDSEED. Only the
     * last is missing from some processors with AVX2. */
    if (VG_STREQ(name, "amd64g_dirtyhelper_CPUID_avx2") && helper->args[1] && helper->args[2] && helper->args[3])
        helper->args[3] = mkIRExpr_HWord(0);
    if (VG_STREQ(name, "amd64g_dirtyhelper_SxDT") || VG_STREQ(name, "arm64g_dirtyhelper_MRS_MIDR_EL1"))
        causes_add("processor registers");
}

static void intercept_system_call(IRSB *block)
{
    IRDirty *helper = unsafeIRDirty_0_N(0, "call_begin", call_begin, mkIRExprVec_0());
    const Int first = GUEST_FIRST_REGISTER;
    helper->nFxState = 1;
    helper->fxState[0].fx = Ifx_Modify;
    helper->fxState[0].offset = first;
    helper->fxState[0].size = GUEST_IP - first;
    helper->fxState[0].nRepeats = helper->fxState[0].repeatLen = 0;
    addStmtToIRSB(block, IRStmt_Dirty(helper));
}

void instructions_pin(IRSB *block)
{
    Addr address = 0;
    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_IMark)
            address = statement->Ist.IMark.addr;
        /* The tool's own helpers are far more common, and their names do not start as VEX's do. */
        else if (statement->tag == Ist_Dirty && statement->Ist.Dirty.details->cee->name[0] == 'a')
            pin_helper(statement->Ist.Dirty.details, address);
    }
    if (block->jumpkind == Ijk_Sys_syscall)
        intercept_system_call(block);
    /* PAUSE, which marks a spin loop. */
    if (block->jumpkind == Ijk_Yield && queue_is_on())
        addStmtToIRSB(block, IRStmt_Dirty(unsafeIRDirty_0_N(0, "pause", slices_note_pause, mkIRExprVec_0())));
}
