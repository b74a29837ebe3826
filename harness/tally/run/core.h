/* Parts of Valgrind's core that its public headers leave out. configure checks that they link. */
#pragma once

#include "pub_tool_basics.h"
#include "pub_tool_vki.h"

/* The status of a thread that has let go of the big lock outside a system call. Signals stay blocked. */
enum { CORE_YIELDING = 4 };

void VG_(release_BigLock)(ThreadId thread, UInt status, const HChar *who);
void VG_(acquire_BigLock)(ThreadId thread, const HChar *who);
Bool VG_(is_exiting)(ThreadId thread);

/* These tell the program's own view. */
SysRes VG_(do_sys_sigprocmask)(ThreadId thread, Int how, vki_sigset_t *wanted, vki_sigset_t *old);
SysRes VG_(do_sys_sigaction)(Int signal, const vki_sigaction_toK_t *wanted, vki_sigaction_fromK_t *old);

/* Its public wrapper, am_shadow_alloc(), has another type from one release of Valgrind to the next. */
SysRes VG_(am_mmap_anon_float_valgrind)(SizeT size);

/* NULL for a call that Valgrind will refuse. */
const void *vgModuleLocal_get_linux_syscall_entry(UInt number);
