#include "harness/tally/count/predictor.h"

#include "harness/tally/run/draw.h"

enum { ROWS = 128, TARGETS = 512 };

#ifdef VGA_arm64
enum { INSTRUCTION_ALIGNMENT = 4 };
#else
enum { INSTRUCTION_ALIGNMENT = 1 };
#endif

UChar *predictor_counters(Addr address)
{
    static UChar counters[ROWS][PREDICTOR_HISTORY_MASK + 1] __attribute__((aligned(64)));
    return counters[draw_predicted_address(address) / INSTRUCTION_ALIGNMENT % ROWS];
}

Addr *predictor_target(Addr address)
{
    static Addr targets[TARGETS];
    return &targets[draw_predicted_address(address) / INSTRUCTION_ALIGNMENT % TARGETS];
}
