#include "harness/native/registers.h"

#include <libunwind.h>

#define BIT(number) (UINT64_C(1) << (number))

#if defined(__x86_64__)
#include <asm/perf_regs.h>

/* A sample cannot hold the segment registers, which lie between the two runs. */
#define MASK ((BIT(PERF_REG_X86_IP + 1) - 1) | (BIT(PERF_REG_X86_R15 + 1) - BIT(PERF_REG_X86_R8)))
const uint64_t registers_stack_pointer = BIT(PERF_REG_X86_SP);
const unsigned return_address_size = 8;

static int perf_number(int number)
{
    static const int named[] = {
        [UNW_X86_64_RAX] = PERF_REG_X86_AX, [UNW_X86_64_RDX] = PERF_REG_X86_DX, [UNW_X86_64_RCX] = PERF_REG_X86_CX,
        [UNW_X86_64_RBX] = PERF_REG_X86_BX, [UNW_X86_64_RSI] = PERF_REG_X86_SI, [UNW_X86_64_RDI] = PERF_REG_X86_DI,
        [UNW_X86_64_RBP] = PERF_REG_X86_BP, [UNW_X86_64_RSP] = PERF_REG_X86_SP,
    };
    if (number >= UNW_X86_64_R8)
        return number == UNW_X86_64_RIP ? PERF_REG_X86_IP : PERF_REG_X86_R8 + number - UNW_X86_64_R8;
    return named[number];
}

#elif defined(__aarch64__)
#include <asm/perf_regs.h>

#define MASK (BIT(PERF_REG_ARM64_PC + 1) - 1)
const uint64_t registers_stack_pointer = BIT(PERF_REG_ARM64_SP);
const unsigned return_address_size = 0;

static int perf_number(int number)
{
    return number;
}

#else
#define MASK UINT64_C(0)
const uint64_t registers_stack_pointer = 0;
const unsigned return_address_size = 0;

static int perf_number(int number)
{
    return number;
}
#endif

const uint64_t registers_for_unwinding = MASK;

int register_position(int number)
{
    if (number < 0 || number >= __builtin_popcountll(MASK))
        return -1;
    return __builtin_popcountll(MASK & (BIT(perf_number(number)) - 1));
}
