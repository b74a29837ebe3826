#include "harness/tally/schedule/deadlock.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_stacktrace.h"
#include "pub_tool_threadstate.h"

enum { FRAMES = 12 };

void deadlock_announce(void)
{
    VG_(fmsg)("tally found a deadlock: every thread waits, and none has a timeout\n");
}

void deadlock_show_thread(Int id, enum awaited awaited)
{
    static const HChar *const objects[] = {[AWAITS_SIGNAL] = "a signal",
                                           [AWAITS_FUTEX] = "a lock, a condition or a thread",
                                           [AWAITS_CHILD] = "a child",
                                           [AWAITS_DESCRIPTOR] = "a pipe, a socket or a file lock"};
    VG_(umsg)("Thread %d of %s waits for %s\n", id, path_last_name(VG_(args_the_exename)), objects[awaited]);
    VG_(get_and_pp_StackTrace)(VG_(get_running_tid)(), FRAMES);
}
