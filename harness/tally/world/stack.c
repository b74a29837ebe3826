#include "harness/tally/world/stack.h"

#include "harness/tally/run/guest.h"
#include "harness/tally/run/kernel.h"
#include "harness/tally/run/model.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/world/entropy.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcproc.h"

#include <linux/auxvec.h>

struct auxiliary {
    UWord type, value;
};

enum { RANDOM_SIZE = 16 };

/* Every kernel gives these and at least two more, whose room the random bytes take. */
static const UWord kept_types[] = {AT_HWCAP, AT_PAGESZ, AT_CLKTCK, AT_PHDR,   AT_PHENT,    AT_PHNUM,
                                   AT_BASE,  AT_FLAGS,  AT_ENTRY,  AT_UID,    AT_EUID,     AT_GID,
                                   AT_EGID,  AT_SECURE, AT_RANDOM, AT_EXECFN, AT_PLATFORM, AT_NULL};

struct stack_vectors stack_vectors;

static UWord value_of(const struct auxiliary *entry, UWord type)
{
    while (entry->type != type && entry->type != AT_NULL)
        entry++;
    return entry->type == AT_NULL ? 0 : entry->value;
}

static UWord pinned_value(const struct auxiliary *real, UWord type, Addr random)
{
    switch (type) {
    case AT_UID:
    case AT_EUID:
    case AT_GID:
    case AT_EGID:
        return seal_is_on() ? USER_ID : value_of(real, type);
    case AT_RANDOM:
        /* The real bytes are on Valgrind's own stack, at an address that depends on its options. */
        return random;
#ifdef VGA_amd64
    case AT_HWCAP:
        return 0x078bfbff; /* what every x86-64 processor has in EDX of CPUID 1 */
#endif
    default:
        return value_of(real, type);
    }
}

const HChar *stack_executable(void)
{
    const NSegment *segment = VG_(am_find_nsegment)(value_of(stack_vectors.auxiliary, AT_ENTRY));
    return segment ? VG_(am_get_filename)(segment) : NULL;
}

HChar *stack_program_name(void)
{
    return (HChar *)value_of(stack_vectors.auxiliary, AT_EXECFN);
}

void stack_pin(ThreadId thread)
{
    UWord *start = (UWord *)guest_get(thread, GUEST_SP), argument_count = start[0];
    UWord *end = start + argument_count + 2;
    while (*end++)
        continue;
    const struct auxiliary *real = (void *)end, *last = real;
    while (last->type != AT_NULL)
        last++;

    /* The strings follow the vector after some padding, at addresses that do not depend on its length. */
    Addr strings = (Addr)(last + 1);
    while (*(HChar *)strings == '\0')
        strings++;
    struct auxiliary pinned[LENGTH(kept_types)];
    UChar random[RANDOM_SIZE];
    SizeT vectors_size = (Addr)end - (Addr)start;
    Addr random_address = VG_ROUNDDN(strings - sizeof random, 16);
    UWord *new_start = (UWord *)VG_ROUNDDN(random_address - sizeof pinned - vectors_size, 16);
    for (UInt i = 0; i < LENGTH(pinned); i++)
        pinned[i] = (struct auxiliary){kept_types[i], pinned_value(real, kept_types[i], random_address)};
    kernel(__NR_getrandom, random, sizeof random, 0);
    entropy_replace(random, sizeof random);

    VG_(memmove)(new_start, start, vectors_size);
    stack_vectors = (struct stack_vectors){(HChar **)new_start + 1, (HChar **)new_start + argument_count + 2,
                                           (UChar *)new_start + vectors_size, sizeof pinned};
    VG_(memset)(start, 0, new_start > start ? (Addr)new_start - (Addr)start : 0);
    VG_(memset)(stack_vectors.auxiliary, 0, (Addr)(last + 1) - (Addr)stack_vectors.auxiliary);
    VG_(memcpy)(stack_vectors.auxiliary, pinned, sizeof pinned);
    VG_(memcpy)((void *)random_address, random, sizeof random);
    VG_(client_envp) = stack_vectors.environment;
    guest_set(thread, GUEST_SP, (Addr)new_start);
}
