/* Work of Valgrind's that tally can do without. The linker sends Valgrind's own calls here, where configure found that
 * it can. No count depends on any of this. */
#include "harness/tally/options.h"

#ifdef TALLY_WRAPS_vgPlain_di_notify_mmap
ULong __real_vgPlain_di_notify_mmap(Addr address, Bool allow_own_files, Int descriptor);

/* Reading symbols and debug information is most of the cost of a short run, and totals need no names. */
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool allow_own_files, Int descriptor)
{
    if (options.detail == DETAIL_TOTALS)
        return 0;
    return __real_vgPlain_di_notify_mmap(address, allow_own_files, descriptor);
}
#endif
