/* A long set-up, and then a short loop that the clock ends. */
#include "cases.h"

#include <benchgrind.h>

static __attribute__((noinline)) void loop_for_a_time(void)
{
    for (long end = now(CLOCK_MONOTONIC) + MILLISECOND / 8; now(CLOCK_MONOTONIC) < end;)
        spin(1000);
}

int main(void)
{
    BENCHGRIND_BEGIN("fixed");
    spin(10000000);
    BENCHGRIND_END("fixed");
    BENCHGRIND_BEGIN("timed");
    loop_for_a_time();
    BENCHGRIND_END("timed");
    return 0;
}
