#include "harness/tally/run/call.h"

#include "pub_tool_mallocfree.h"

void call_answer(struct call *call, Word result)
{
    call->answered = True;
    call->result = result;
    call->number = __NR_getppid;
}

void call_defer(struct call *call, Word (*perform)(struct call *call))
{
    call->deferred = perform;
    call->deferring_rule = call->rule;
}

Word call_make(const struct call *call)
{
    const UWord *argument = call->arguments;
    return kernel(call->number, argument[1], argument[2], argument[3], argument[4], argument[5], argument[6]);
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

const void *call_memory(const struct call *call, Addr address, SizeT size)
{
    return address - (Addr)call->scratch < sizeof call->scratch ? (const void *)address : program_memory(address, size);
}

HChar *call_buffer(struct call *call, UInt position)
{
    if (!call->buffers[position])
        call->buffers[position] = VG_(malloc)("pin.argument", PATH_MAX);
    return call->buffers[position];
}
