/* The simulated processor's registers. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_guest.h"
#include "pub_tool_machine.h"

#define GUEST(field) __builtin_offsetof(VexGuestArchState, field)
#define GUEST_FIRST_REGISTER (GUEST(host_EvC_COUNTER) + 8)

#ifdef VGA_amd64
#define GUEST_IP GUEST(guest_RIP)
#define GUEST_SP GUEST(guest_RSP)
#define GUEST_CALL_NUMBER GUEST(guest_RAX)
#define GUEST_CALL_RESULT GUEST(guest_RAX)
#define GUEST_CALL_ARGUMENTS                                                                                           \
    GUEST(guest_RDI), GUEST(guest_RSI), GUEST(guest_RDX), GUEST(guest_R10), GUEST(guest_R8), GUEST(guest_R9)
#define GUEST_CALL_LENGTH 2
#define GUEST_SIGNAL_INFO GUEST(guest_RSI)
#else
#define GUEST_IP GUEST(guest_PC)
#define GUEST_SP GUEST(guest_XSP)
#define GUEST_CALL_NUMBER GUEST(guest_X8)
#define GUEST_CALL_RESULT GUEST(guest_X0)
#define GUEST_CALL_ARGUMENTS                                                                                           \
    GUEST(guest_X0), GUEST(guest_X1), GUEST(guest_X2), GUEST(guest_X3), GUEST(guest_X4), GUEST(guest_X5)
#define GUEST_CALL_LENGTH 4
#define GUEST_SIGNAL_INFO GUEST(guest_X1)
#endif

static inline UWord guest_get(ThreadId thread, PtrdiffT offset)
{
    UWord value;
    VG_(get_shadow_regs_area)(thread, (UChar *)&value, 0, offset, sizeof value);
    return value;
}

/* The backward and indirect jumps that are left of Valgrind's slice; -1 once it has ended. */
static inline Int guest_countdown(ThreadId thread)
{
    return (Int)guest_get(thread, GUEST(host_EvC_COUNTER));
}

static inline void guest_set_countdown(ThreadId thread, Int jumps)
{
    VG_(set_shadow_regs_area)(thread, 0, GUEST(host_EvC_COUNTER), sizeof jumps, (const UChar *)&jumps);
}

static inline void guest_set(ThreadId thread, PtrdiffT offset, UWord value)
{
    VG_(set_shadow_regs_area)(thread, 0, offset, sizeof value, (const UChar *)&value);
}
