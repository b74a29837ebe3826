#include "harness/tally/world/entropy.h"

#include "harness/tally/run/call.h"
#include "harness/tally/run/draw.h"

ULong entropy_next(void)
{
    ULong stream = (ULong)(process - run->tasks) << 44;
    return scramble((stream + ++process->entropy_drawn) * 0x9e3779b97f4a7c15 + draw_lot(LOT_ENTROPY, 0));
}

void entropy_replace(void *bytes, SizeT size)
{
    for (SizeT done = 0; pin_options.entropy && done < size; done += sizeof(ULong)) {
        ULong word = entropy_next();
        VG_(memcpy)((UChar *)bytes + done, &word, size - done < sizeof word ? size - done : sizeof word);
    }
}

static void pin_random_bytes(struct call *call)
{
    if (call->result > 0)
        entropy_replace((void *)call->arguments[1], call->result);
}

const struct rule entropy_rules[] = {
    {__NR_getrandom, .after = pin_random_bytes},
    END_OF_RULES,
};
