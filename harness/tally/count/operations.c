#include "harness/tally/count/operations.h"

#include "harness/tally/count/prices.h"

#include "pub_tool_libcbase.h"

#define CLASS(latency, busy, ...)                                                                                      \
    {                                                                                                                  \
        {latency, busy}, (const IROp[])                                                                                \
        {                                                                                                              \
            __VA_ARGS__, Iop_INVALID                                                                                   \
        }                                                                                                              \
    }

// clang-format off
static const struct {
    struct timing timing;
    const IROp *members;
} classes[] = {
    CLASS(CYCLES_OF_MULTIPLY, 0,
          Iop_Mul8, Iop_Mul16, Iop_Mul32, Iop_Mul64, Iop_MullS8, Iop_MullS16, Iop_MullS32, Iop_MullS64, Iop_MullU8,
          Iop_MullU16, Iop_MullU32, Iop_MullU64, Iop_Mul16x8, Iop_Mul32x4, Iop_Mul16x16, Iop_Mul32x8,
          Iop_MulHi16Ux8, Iop_MulHi16Sx8, Iop_MulHi16Ux16, Iop_MulHi16Sx16),
    CLASS(CYCLES_OF_FLOAT, 0,
          Iop_Add32F0x4, Iop_Sub32F0x4, Iop_Mul32F0x4, Iop_Add64F0x2, Iop_Sub64F0x2, Iop_Mul64F0x2, Iop_CmpF64,
          Iop_F64toI32S, Iop_F64toI64S, Iop_I64StoF64, Iop_I32StoF64, Iop_F64toF32, Iop_RoundF64toInt,
          Iop_RoundF32toInt),
    CLASS(CYCLES_OF_DIVIDE, BUSY_DIVIDE,
          Iop_DivU32, Iop_DivS32, Iop_DivU64, Iop_DivS64, Iop_DivModU64to32, Iop_DivModS64to32, Iop_DivModU128to64,
          Iop_DivModS128to64, Iop_DivF32, Iop_DivF64, Iop_Div32F0x4, Iop_Div64F0x2, Iop_Div32Fx4, Iop_Div64Fx2,
          Iop_Div32Fx8, Iop_Div64Fx4),
    CLASS(CYCLES_OF_ROOT, BUSY_ROOT,
          Iop_SqrtF32, Iop_SqrtF64, Iop_Sqrt32F0x4, Iop_Sqrt64F0x2, Iop_Sqrt32Fx4, Iop_Sqrt64Fx2, Iop_Sqrt32Fx8,
          Iop_Sqrt64Fx4),
    CLASS(BUSY_SLOW_MICROCODE, BUSY_SLOW_MICROCODE,
          Iop_SinF64, Iop_CosF64, Iop_TanF64, Iop_AtanF64, Iop_Yl2xF64, Iop_Yl2xp1F64, Iop_2xm1F64, Iop_PRemF64,
          Iop_PRem1F64),
};
// clang-format on

static struct timing timing_or(IROp operation, UChar usual_latency)
{
    static struct timing timings[Iop_LAST - Iop_INVALID];
    if (!timings[Iop_Mul8 - Iop_INVALID].latency)
        for (UInt i = 0; i < sizeof classes / sizeof *classes; i++)
            for (const IROp *member = classes[i].members; *member != Iop_INVALID; member++)
                timings[*member - Iop_INVALID] = classes[i].timing;
    struct timing timing = timings[operation - Iop_INVALID];
    return timing.latency ? timing : (struct timing){usual_latency, 0};
}

/* One operand mostly means a change of width, which is free, and three a rounding mode. */
struct timing operation_timing(const IRExpr *value)
{
    switch (value->tag) {
    case Iex_Unop:
        return timing_or(value->Iex.Unop.op, 0);
    case Iex_Binop:
        return timing_or(value->Iex.Binop.op, 1);
    case Iex_Triop:
        return timing_or(value->Iex.Triop.details->op, CYCLES_OF_FLOAT);
    case Iex_Qop:
        return timing_or(value->Iex.Qop.details->op,
                         value->Iex.Qop.details->op == Iop_64x4toV256 ? 1 : CYCLES_OF_FLOAT);
    default:
        return (struct timing){1, 0};
    }
}

UInt operation_helper_busy(const IRDirty *helper)
{
    const HChar *name = helper->cee->name;
    return VG_(strstr)(name, "_CPUID") || VG_(strstr)(name, "_RD") ? BUSY_SLOW_MICROCODE : BUSY_MICROCODE;
}
