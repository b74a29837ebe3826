#include "harness/tally/count/predictor.h"

#include "harness/tally/run/draw.h"

enum { TARGETS = 512 };

#ifdef VGA_arm64
enum { INSTRUCTION_ALIGNMENT = 4 };
#else
enum { INSTRUCTION_ALIGNMENT = 1 };
#endif

UChar predictor_rows[PREDICTOR_ROWS][PREDICTOR_HISTORY_MASK + 1] __attribute__((aligned(64)));

UInt predictor_site(Addr address)
{
    return draw_predicted_address(address) / INSTRUCTION_ALIGNMENT;
}

Addr *predictor_target(UInt site)
{
    static Addr targets[TARGETS];
    return &targets[site % TARGETS];
}
