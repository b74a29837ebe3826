#include "harness/tally/run/call.h"

#include "pub_tool_mallocfree.h"

void call_answer(struct call *call, Word result)
{
    call->answered = True;
    call->result = result;
    call->number = __NR_getppid;
}

void call_repeat(struct call *call)
{
    call->repeating = True;
}

Int call_directory(const struct call *call)
{
    return call->rule->fd ? (Int)ARGUMENT(call, fd) : AT_FDCWD;
}

const HChar *call_path(const struct call *call)
{
    const HChar *path = call_text(call, call->rule->path);
    return path ? path : "";
}

const HChar *call_text(const struct call *call, UInt position)
{
    Addr address = call->arguments[position];
    return address == call->original[position] ? program_string(address) : (const HChar *)address;
}

HChar *call_buffer(struct call *call, UInt position)
{
    if (!call->buffers[position])
        call->buffers[position] = VG_(malloc)("pin.argument", PATH_MAX);
    return call->buffers[position];
}
