/* Work of Valgrind's that tally can do without. The linker sends Valgrind's own calls here, where configure found that
 * it can. No count depends on any of this. */
#include "harness/tally/count/options.h"

#include "pub_tool_tooliface.h"

#ifdef TALLY_SKIPS_SYMBOLS
ULong __real_vgPlain_di_notify_mmap(Addr address, Bool allow_own_files, Int descriptor);

/* Reading symbols and debug information is most of the cost of a short run, and totals need no names. */
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool allow_own_files, Int descriptor)
{
    if (options.detail == DETAIL_TOTALS && !options.callgrind_file)
        return 0;
    return __real_vgPlain_di_notify_mmap(address, allow_own_files, descriptor);
}
#endif

#ifdef TALLY_SKIPS_CHECKS
void __real_sanityCheckIRSB(const IRSB *block, const HChar *caller, Bool must_be_flat, IRType word);

/* VEX checks the types of each block twice, to catch its own faults and a tool's.  */
void __wrap_sanityCheckIRSB(const IRSB *block, const HChar *caller, Bool must_be_flat, IRType word)
{
    if (options.check_ir)
        __real_sanityCheckIRSB(block, caller, must_be_flat, word);
}
#endif
