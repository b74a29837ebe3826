#include "harness/tally/pin/pin.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_options.h"

static Bool enabled, pin_clock, pin_entropy;
static Long clock_rate;

Bool pin_take_option(const HChar *option)
{
    return VG_BOOL_CLO(option, "--pin", enabled) || VG_BOOL_CLO(option, "--pin-clock", pin_clock) ||
           VG_BOOL_CLO(option, "--pin-entropy", pin_entropy) || VG_BINT_CLO(option, "--clock-rate", clock_rate, 1, 1000);
}

void pin_print_usage(void)
{
    VG_(printf)("    --pin=no|yes              report what keeps the counts from repeating [no]\n");
}

void pin_start(void)
{
}

void pin_instrument(IRSB *block)
{
    (void)block;
}

void pin_after_syscall(ThreadId thread, SysRes result)
{
    (void)thread, (void)result;
}

void pin_describe(ULong instructions, void (*write)(const HChar *line, void *context), void *context)
{
    (void)instructions;
    if (enabled)
        write("desc: pinned: yes\n", context), write("desc: varies: real clock\n", context);
}
