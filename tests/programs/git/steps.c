/* Its instructions are in proportion to STEPS, which a test's commits change. */
#include "steps.h"

static const char *volatile embedded_path = __FILE__;

__attribute__((noinline)) static void spin(void)
{
    for (volatile long step = 0; step < STEPS * 1000L; step++)
        continue;
}

int main(void)
{
    spin();
    return !*embedded_path;
}
